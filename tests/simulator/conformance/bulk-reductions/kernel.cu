// Each operation of a bulk reduction into global memory, on 64 bytes of its type.
#define REDUCE(operation) \
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." operation " [%0], [%1], 64;" \
               :: "l"(totals + at), "r"((unsigned)__cvta_generic_to_shared(staged + at)) : "memory"); \
  at += 64;

__global__ void reduce(const unsigned char* values, unsigned char* totals) {
  __shared__ __align__(16) unsigned char staged[13 * 64];
  for (int i = threadIdx.x; i < 13 * 64; i += 32) staged[i] = values[i];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x) return;
  int at = 0;
  REDUCE("add.u32")
  REDUCE("min.s32")
  REDUCE("max.u32")
  REDUCE("inc.u32")
  REDUCE("dec.u32")
  REDUCE("and.b32")
  REDUCE("xor.b64")
  REDUCE("min.s64")
  REDUCE("add.f32")
  REDUCE("add.f64")
  REDUCE("add.noftz.f16")
  REDUCE("min.f16")
  REDUCE("max.bf16")
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}
