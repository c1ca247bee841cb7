// Narrow floats, SIMD words, atomics and inline PTX.
#include <cuda/atomic>
#include <cuda/semaphore>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

__global__ void halves() {
  half2 a = __floats2half2_rn(1, 2), b = __float2half2_rn(3);
  a = __hfma2(a, b, a);
  a *= a;
  assert(__low2float(a) == 16 && __half22float2(a).y == 64 && __hlt2_mask(b, __floats2half2_rn(4, 2)) == 0xffff);
  assert(__hbgt2(a, b) && a != b && __high2float(__hsub2_sat(a, b)) == 1 && __half2int_rd(half(-1.5f)) == -2);
  assert(__bfloat162float(__hmax(__float2bfloat16(257), CUDART_ONE_BF16)) == 256 && __half_raw(half(1)).x == 0x3c00);
  assert(__half_as_ushort(__float2half_rz(2049.9f)) == 0x6800 && __hgeu(CUDART_NAN_FP16, half(0)));
}

__global__ void eight_bit_floats() {
  for (int bits = 0; bits < 256; bits += 7) {
    __nv_fp8_e4m3 narrow;
    __nv_fp8_e5m2 wide;
    narrow.__x = wide.__x = bits;
    assert((bits & 0x7f) == 0x7f || __nv_fp8_e4m3(float(narrow)).__x == bits);
    assert((bits & 0x7f) >= 0x7c || __nv_fp8_e5m2(float(wide)).__x == bits);
  }
  assert(float(__nv_fp8_e4m3(1000.f)) == 448 && float(__nv_fp8_e4m3(17.f)) == 16 && float(__nv_fp8_e4m3(19.f)) == 20);
  assert(__nv_fp8_e4m3(0x1p-9f).__x == 1 && __nv_cvt_float_to_fp8(1e6f, __NV_NOSAT, __NV_E5M2) == 0x7c);
  assert(half(__nv_cvt_fp8_to_halfraw(0xc0, __NV_E4M3)) == half(-2) && ((float2)__nv_fp8x2_e4m3(float2{1, 2})).y == 2);
  assert(float4(__nv_fp8x4_e5m2(half2(1, 2), half2(3, 4))).z == 3);
}

__global__ void words() {
  assert(__vadd4(0x01ff0280, 0x01010180) == 0x02000300 && __vsubss4(0x807f0001, 0x01ff0102) == 0x807fffff);
  assert(__vaddus2(0xfffe0001, 0x00050001) == 0xffff0002 && __vcmpeq4(0x01020304, 0x01000300) == 0xff00ff00);
  assert(__vmaxs4(0xff01, 0x02fe) == 0x0201 && __vsadu4(0x0a000500, 0x000a0001) == 26 && __vabsss2(0x8000) == 0x7fff);
  assert(__vavgs4(0xfd03, 0) == 0xfe02 && __vsetltu2(0x00010005, 0x00020005) == 0x10000 && __vimax3_s32(1, 5, 2) == 5);
  assert(__fns(0b101100, 0, 2) == 3 && __dp2a_lo(0x00020003, 0x0405, 1) == 24 && __builtin_ctz(8) == 3);
  assert(__fadd_ru(1, 0x1p-30f) > 1 && __fadd_rd(1, 0x1p-30f) == 1 && __dsub_rz(1, 0x1p-60) < 1 && ilogbf(9) == 3);
  assert(min(1, 2u) + max(1.f, 2.0) == 3 && __ldg((const int*)"\1\0\0") == 1);
}

__global__ void wide_integers() {
  __int128 big = 1L << 62;
  unsigned __int128 product = (unsigned __int128)~0ul * ~0ul;
  big *= -8;
  big += 1;
  assert(big < 0 && 5 > big && long(big >> 64) == -2 && long(big) == 1 && double(-big) == 0x1p65 && sizeof big == 16);
  assert((product >> 64) == ~0ul - 1 && (product << 70 >> 70) == 1 && (1 + ~product & 3) == 3 && __int128(-3.5) == -3);
  product >>= 127;
  assert(product && product != 0);
}

__global__ void warps() {  // 32 threads
  int lane = threadIdx.x, same;
  assert(__shfl_sync(~0u, half2(lane, 1), 3) == half2(3, 1) && __shfl_xor_sync(~0u, lane, 4, 8) == (lane ^ 4));
  assert(__reduce_add_sync(~0u, lane) == 496 && __match_all_sync(~0u, 1.f, &same) && same);
  if (lane % 8 == 1) assert(__reduce_max_sync(0x02020202, lane) == 25);
}

__global__ void atomics() {  // 64 threads
  __shared__ cuda::atomic<int, cuda::thread_scope_block> count;
  __shared__ float most;
  __shared__ half2 pair;
  __shared__ unsigned flags;
  if (threadIdx.x == 0) { count = 0; most = flags = 0; pair = half2(0, 0); }
  __syncthreads();
  cuda::atomic_ref<float, cuda::thread_scope_block> largest(most);
  cuda::atomic_ref bits(flags);
  count += 2;
  count++, ++count, --count, count--;
  if (threadIdx.x % 16 == 0) largest.fetch_max(threadIdx.x, cuda::memory_order_relaxed);
  bits |= 1u << threadIdx.x % 4;
  atomicAdd(&pair, half2(1, 2));
  atomicCAS(&flags, 99, atomicOr(&flags, 0));
  __syncthreads();
  assert(count == 128 && count.load() == 128 && most == 48 && flags == 15 && pair == half2(64, 128));
}

__global__ void message_passing() {  // 64 threads
  __shared__ int payload, ready;
  __shared__ cuda::binary_semaphore<cuda::thread_scope_block> lock;
  cuda::atomic_ref<int, cuda::thread_scope_block> flag(ready);
  if (threadIdx.x == 0) { flag = 0; new (&lock) cuda::binary_semaphore<cuda::thread_scope_block>(1); }
  __syncthreads();
  if (threadIdx.x == 0) {
    payload = 7; flag.store(1, cuda::memory_order_release); flag.notify_one(); flag.notify_all();
  }
  if (threadIdx.x == 32) { flag.wait(0, cuda::memory_order_acquire); assert(payload == 7); }
  __syncthreads();
  if (threadIdx.x % 32 == 0) { lock.acquire(); ++payload; lock.release(); }
  __syncthreads();
  assert(payload == 9);
}

__global__ void ptx_arithmetic() {
  unsigned long wide;
  unsigned word, sum = 0;
  asm("mad.wide.u32 %0, %1, %2, 5;" : "=l"(wide) : "r"(1u << 31), "r"(4));
  asm("mul.hi.u32 %0, %1, 16;" : "=r"(word) : "r"(1u << 31));
  assert(wide == (1ul << 33) + 5 && word == 8);
  asm("{ .reg .b32 t<2>; cvt.rn.f16x2.f32 t0, %1, %2; add.f16x2 %0, t0, t0; }" : "=r"(word) : "f"(2.f), "f"(1.f));
  assert(word == 0x44004000);
  asm("{ .reg .pred p; .reg .u32 i; mov.u32 i, 4;\n"
      "AGAIN%=: setp.eq.u32 p, i, 0; @p bra DONE%=; add.u32 %0, %0, i; sub.u32 i, i, 1; bra AGAIN%=;\n"
      "DONE%=: }" : "+r"(sum));
  asm("bfe.s32 %0, %1, 4, 4;" : "=r"(word) : "r"(0xe0));
  assert(sum == 10 && word == -2u);
}

__global__ void ptx_collectives() {  // 64 threads
  unsigned lane = threadIdx.x % 32, value, in_range, count;
  asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %2, 2, 0, 0xffffffff; selp.u32 %1, 1, 0, p; }"
               : "=r"(value), "=r"(in_range) : "r"(lane));
  assert(in_range == (lane >= 2) && value == lane - 2 * in_range);
  asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 0x1f, 0xffffffff;" : "=r"(value) : "r"(lane));
  asm volatile("{ .reg .pred p; setp.lo.u32 p, %1, 3; vote.sync.ballot.b32 %0, p, 0xffffffff; }" : "=r"(count)
         : "r"(lane));
  assert(value == (lane ^ 1) && count == 7);
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 3; bar.red.popc.u32 %0, 0, p; }" : "=r"(count) : "r"(lane));
  assert(count == 6);
}

__global__ void ptx_mbarrier() {  // 64 threads
  __shared__ unsigned long barrier;
  __shared__ int slots[2][64];
  unsigned address = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(address));
  __syncthreads();
  for (int round = 0; round < 4; ++round) {
    slots[round % 2][threadIdx.x] = round + threadIdx.x;
    asm volatile("mbarrier.arrive.release.cta.shared::cta.b64 _, [%0];" ::"r"(address));
    asm volatile("{ .reg .pred done; WAIT: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra WAIT; }"
                 ::"r"(address), "r"(round % 2));
    assert(slots[round % 2][63 - threadIdx.x] == round + 63 - threadIdx.x);
  }
}

__global__ void ptx_saturation_and_carries() {
  int high, low, packed;
  asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(high) : "f"(300.0f));
  asm("cvt.rni.sat.s32.f32 %0, %1;" : "=r"(low) : "f"(-200.5f));
  asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 5;" : "=r"(packed) : "r"(high), "r"(low));
  assert(high == 127 && low == -200 && packed == 0x57f80);
  asm("cvt.rmi.sat.u32.f32 %0, %1;" : "=r"(low) : "f"(-0.5f));
  asm("slct.s32.s32 %0, 3, 4, %1;" : "=r"(high) : "r"(-1));
  assert(low == 0 && high == 4);
  asm("add.cc.u32 %0, %2, 3; addc.u32 %1, 7, 0;" : "=r"(low), "=r"(high) : "r"(-1));
  assert(low == 2 && high == 8);
  asm("sub.cc.u32 %0, %2, 3; subc.u32 %1, 7, 0;" : "=r"(low), "=r"(high) : "r"(1));
  assert(low == -2 && high == 6);
}

__global__ void raw_halves_and_an_unknown_constraint() {
  constexpr __half2_raw ones = {0x3c00, 0x3c00};
  int cell = 7, loaded;
  asm("ld.u32 %0, [%1];" : "=r"(loaded) : POINTER_CONSTRAINT(&cell));
  assert(__half2(ones).y == __half(1) && loaded == 7);
}

__global__ void volatile_wide_integer() {
  volatile __int128 cells[2];
  cells[0] = 3, cells[1] = 4;
  cells[0] += cells[1];
  assert((int)cells[0] == 7);
}
