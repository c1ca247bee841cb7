// m64n24 in each type, swizzle and transposition. Shared memory holds pools of small values of each type.
#include <cstdint>

#define SUMS_6 "{%0, %1, %2, %3, %4, %5}"
#define SUMS_12 SUMS_6_OPEN ", %6, %7, %8, %9, %10, %11}"
#define SUMS_6_OPEN "{%0, %1, %2, %3, %4, %5"
#define WGMMA(pool, words, instruction) \
  { \
    uint32_t d[12] = {}, a[4]; \
    for (int i = 0; i < 4; ++i) a[i] = ((const uint32_t*)(bytes + kPool * pool))[128 * i + threadIdx.x]; \
    uint64_t b = descriptors[at] + ((start + kPool * pool & 0x3FFFF) >> 4); \
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); \
    asm volatile(instruction \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), "+r"(d[7]), \
                   "+r"(d[8]), "+r"(d[9]), "+r"(d[10]), "+r"(d[11]) \
                 : "l"(b + 64), "l"(b), "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3])); \
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory"); \
    uint32_t digest = 0; \
    for (int i = 0; i < words; ++i) { \
      asm volatile("" : "+r"(d[i]) :: "memory"); \
      digest = (digest << 5 | digest >> 27) * 3 + d[i]; \
    } \
    out[threadIdx.x] = digest; \
    out += 128; \
  }

constexpr int kPool = 12288;

__global__ void products(const unsigned char* bytes, const uint64_t* descriptors, int count, uint32_t* out) {
  extern __shared__ __align__(16) unsigned char storage[];
  uint32_t unaligned = __cvta_generic_to_shared(storage), start = (unaligned + 1023) / 1024 * 1024;
  for (int i = threadIdx.x; i < 5 * kPool / 8; i += 128)
    ((uint64_t*)(storage + (start - unaligned)))[i] = ((const uint64_t*)bytes)[i];
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  for (int at = 0; at < count; ++at) {
    WGMMA(0, 12, "wgmma.mma_async.sync.aligned.m64n24k16.f32.f16.f16 " SUMS_12 ", %12, %13, 1, 1, 1, 0, 0;");
    WGMMA(0, 12, "wgmma.mma_async.sync.aligned.m64n24k16.f32.f16.f16 " SUMS_12 ", %12, %13, 1, 1, 1, 1, 0;");
    WGMMA(1, 12, "wgmma.mma_async.sync.aligned.m64n24k16.f32.bf16.bf16 " SUMS_12 ", %12, %13, 1, 1, 1, 0, 1;");
    WGMMA(0, 6, "wgmma.mma_async.sync.aligned.m64n24k16.f16.f16.f16 " SUMS_6 ", {%14, %15, %16, %17}, %13, 1, 1, -1, 1;");
    WGMMA(2, 12, "wgmma.mma_async.sync.aligned.m64n24k8.f32.tf32.tf32 " SUMS_12 ", %12, %13, 1, 1, 1;");
    WGMMA(2, 12, "wgmma.mma_async.sync.aligned.m64n24k8.f32.tf32.tf32 " SUMS_12 ", {%14, %15, %16, %17}, %13, 1, 1, 1;");
    WGMMA(3, 12, "wgmma.mma_async.sync.aligned.m64n24k32.f32.e4m3.e5m2 " SUMS_12 ", %12, %13, 1, 1, 1;");
    WGMMA(4, 12, "wgmma.mma_async.sync.aligned.m64n24k32.s32.s8.u8 " SUMS_12 ", {%14, %15, %16, %17}, %13, 1;");
  }
}
