// Asynchronous copies and split barriers, as the rest of the prelude builds on them.
// provides: __pipeline_\w+ __mbarrier_\w+ __cl_(copy_async|alignment)

void __pipeline_memcpy_async(void* target, const void* source, size_t size, size_t zeros = 0) {
  if (size == 16) __cl_async_copy(target, source, 16, 16 - zeros);
  else if (size == 8) __cl_async_copy(target, source, 8, 8 - zeros);
  else __cl_async_copy(target, source, 4, 4 - zeros);
}
void __pipeline_commit() { __cl_async_commit(); }
void __pipeline_wait_prior(size_t newest) { __cl_async_wait(newest); }

// The share of one of `threads` in a copy. What is not aligned to a word is copied at once, as on the hardware.
template <int Align> void __cl_copy_async(void* target, const void* source, unsigned size, int rank, int threads) {
  constexpr unsigned step = min(Align, 16);
  struct Piece { char bytes[step]; };
  for (unsigned at = rank * step; at < size; at += threads * step) {
    if constexpr (step >= 4) __cl_async_copy((char*)target + at, (const char*)source + at, step, step);
    else *(Piece*)((char*)target + at) = *(const Piece*)((const char*)source + at);
  }
}
template <class T, class Size> constexpr int __cl_alignment = alignof(T);
template <class T, size_t Align> constexpr int __cl_alignment<T, cuda::aligned_size_t<Align>> = Align;

// A token is its phase's parity.
typedef unsigned long __mbarrier_t, __mbarrier_token_t;
#define TEST(name, T) \
  bool __mbarrier_##name(__mbarrier_t* barrier, T phase, ...) { return __cl_split_test(barrier, phase); }
TEST(test_wait, __mbarrier_token_t) TEST(try_wait, __mbarrier_token_t)
TEST(test_wait_parity, bool) TEST(try_wait_parity, bool)
void __mbarrier_init(__mbarrier_t* barrier, unsigned count) { __cl_split_init(barrier, count); }
void __mbarrier_inval(__mbarrier_t* barrier) { __cl_split_invalidate(barrier); }
__mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) { return __cl_split_arrive(barrier, 1); }
__mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  __cl_split_drop(barrier, 1);
  return __cl_split_arrive(barrier, 1);
}
void __pipeline_arrive_on(__mbarrier_t* barrier) { __cl_async_bind(barrier); }
