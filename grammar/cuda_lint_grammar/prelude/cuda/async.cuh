// Asynchronous copies and split barriers, as the rest of the prelude builds on them.
// provides: __pipeline_\w+ __mbarrier_\w+ __cl_(gate|copy_async|finish_copies|alignment)

void __pipeline_memcpy_async(void* target, const void* source, size_t size, size_t zeros = 0) {
  if (size == 16) __cl_async_copy(target, source, 16, 16 - zeros);
  else if (size == 8) __cl_async_copy(target, source, 8, 8 - zeros);
  else __cl_async_copy(target, source, 4, 4 - zeros);
}
void __pipeline_commit() { __cl_async_commit(); }
void __pipeline_wait_prior(size_t newest) { __cl_async_wait(newest); }

// The IR cannot put off an arrival until a copy has landed, so the thread waits for its copies before it arrives.
void __cl_finish_copies() {
  __cl_async_commit();
  __cl_async_wait(0);
}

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

// An mbarrier. The count of arrivals is kept so that a wait for a parity can tell which phase it means.
struct alignas(8) __cl_gate {
  unsigned arrivals, expected;
  void start(unsigned count) {
    arrivals = 0;
    expected = count;
    __cl_split_init(this, count);
  }
  unsigned arrive() {
    __cl_atomic_add(&arrivals, 1);
    return __cl_split_arrive(this);
  }
  unsigned arrive(unsigned count) {
    for (; count > 1; --count) arrive();
    return arrive();
  }
  bool wait(unsigned phase) { __cl_split_wait(this, phase); return true; }
  bool wait_parity(unsigned parity) {
    int current = __cl_atomic_load(&arrivals) / expected, phase = current - ((current ^ parity) & 1);
    if (phase >= 0) __cl_split_wait(this, phase);
    return true;
  }
};

// A test waits as well, which is how a loop around it ends.
typedef unsigned long __mbarrier_t, __mbarrier_token_t;
#define GATE ((__cl_gate*)barrier)
void __mbarrier_init(__mbarrier_t* barrier, unsigned count) { GATE->start(count); }
void __mbarrier_inval(__mbarrier_t* barrier) {}
__mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) { return GATE->arrive(); }
bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) { return GATE->wait(token); }
bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token, ...) { return GATE->wait(token); }
bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) { return GATE->wait_parity(parity); }
bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity, ...) { return GATE->wait_parity(parity); }
__mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  __cl_unsupported("a barrier that threads drop out of", barrier);
  return 0;
}
void __pipeline_arrive_on(__mbarrier_t*) { __cl_finish_copies(); }
