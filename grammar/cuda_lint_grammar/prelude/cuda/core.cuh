// Barriers, fences, and the types and functions of the C headers.
// provides: __syncthreads\w* __syncwarp __threadfence\w* __trap __brkpt __nanosleep __cvta_\w+ warpSize __prof_trigger
// provides: __builtin_(unreachable|trap|assume_aligned|memset) __nvvm_get_smem_pointer memmove u?int_(fast|least)\d+_t
// provides: cuda(GridDependencySynchronize|TriggerProgrammaticLaunchCompletion) __barrier_sync(_count)?
// provides: u?int(8|16|32|64|ptr)_t s?size_t ptrdiff_t clock_t u(char|short|int|long) memset clock(64)? exit abort
// provides: __ld(g|ca|cg|cs|lu|cv) __st(wb|cg|cs|wt) __cl_copy_bytes __cl_\w+_scope
// provides std: size_t ptrdiff_t

typedef signed char int8_t;
typedef unsigned char uint8_t, uchar;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t;
typedef unsigned uint32_t, uint;
typedef long int64_t, intptr_t, ptrdiff_t, ssize_t, clock_t;
typedef unsigned long uint64_t, uintptr_t, size_t, ulong;
namespace std { using ::size_t, ::ptrdiff_t; }

typedef int8_t int_fast8_t, int_least8_t;
typedef uint8_t uint_fast8_t, uint_least8_t;
typedef int32_t int_least32_t;
typedef uint32_t uint_least32_t;
typedef long int_fast16_t, int_fast32_t, int_fast64_t, int_least64_t;
typedef unsigned long uint_fast16_t, uint_fast32_t, uint_fast64_t, uint_least64_t;

constexpr int warpSize = 32;
constexpr int __cl_block_scope = 0, __cl_cluster_scope = 1, __cl_device_scope = 2;

void __syncthreads() { __cl_barrier(); }
int __syncthreads_count(int predicate) { return __cl_barrier_count(predicate != 0); }
int __syncthreads_and(int predicate) { return __cl_barrier_count(predicate == 0) == 0; }
int __syncthreads_or(int predicate) { return __cl_barrier_count(predicate != 0) != 0; }
void __syncwarp(unsigned mask = 0xffffffff) { __cl_warp_barrier(mask); }
void __barrier_sync(unsigned number) { __cl_named_barrier(number, 0); }
void __barrier_sync_count(unsigned number, unsigned threads) { __cl_named_barrier(number, threads); }
void __threadfence_block() { __cl_fence(__cl_block_scope); }
void __threadfence_cluster() { __cl_fence(__cl_cluster_scope); }
void __threadfence() { __cl_fence(); }
void __threadfence_system() { __cl_fence(); }

void __trap() { __cl_trap(); }
void __brkpt() { __cl_trap(); }
void exit(int) { __cl_trap(); }
void abort() { __cl_trap(); }
void __builtin_unreachable() { __cl_assert(false); }
void __builtin_trap() { __cl_trap(); }
void __nanosleep(unsigned) {}
void __prof_trigger(int) {}
// These order one launch after another, and nothing within a launch.
void cudaGridDependencySynchronize() {}
void cudaTriggerProgrammaticLaunchCompletion() {}
clock_t clock() { return __cl_data<long>("the clock"); }
long long clock64() { return __cl_data<long long>("the clock"); }

template <class T> T* __builtin_assume_aligned(T* pointer, size_t) { return pointer; }
size_t __cvta_generic_to_shared(const volatile void* pointer) { return __cl_to_shared(pointer); }
unsigned __nvvm_get_smem_pointer(const void* pointer) { return __cl_to_shared(pointer); }
void* __cvta_global_to_generic(size_t address) { return (void*)address; }
void* __cvta_shared_to_generic(size_t address) { return __cl_from_shared(address); }
size_t __cvta_generic_to_global(const void* pointer) { return (size_t)pointer; }

// Cache hints change no result.
#define LOAD(name) template <class T> T name(const T* pointer) { return *pointer; }
#define STORE(name) template <class T, class U> void name(T* pointer, U value) { *pointer = value; }
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldlu)
STORE(__stwb) STORE(__stcg) STORE(__stcs) STORE(__stwt)
template <class T> T __ldcv(const T* pointer) { return *(const volatile T*)pointer; }

void* __cl_copy_bytes(void* target, const void* source, size_t size) {
  for (size_t at = 0; at < size; ++at) ((char*)target)[at] = ((const char*)source)[at];
  return target;
}

void* memset(void* target, int value, size_t size) {
  for (size_t at = 0; at < size; ++at) ((char*)target)[at] = value;
  return target;
}

void* __builtin_memset(void* target, int value, size_t size) { return memset(target, value, size); }

void* memmove(void* target, const void* source, size_t size) {
  if (target < source) return __cl_copy_bytes(target, source, size);
  while (size--) ((char*)target)[size] = ((const char*)source)[size];
  return target;
}
