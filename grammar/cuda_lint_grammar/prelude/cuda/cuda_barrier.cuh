// libcu++'s barriers, pipelines and asynchronous copies.
// provides cuda: barrier latch aligned_size_t memcpy_async pipeline\w* make_pipeline
// provides cuda: __cl_(no_completion|barrier_base|await)
// provides cuda::device: barrier_(native_handle|arrive_tx|expect_tx) memcpy_async_tx
// provides std: barrier latch

namespace cuda {

template <size_t Align> struct aligned_size_t {
  static constexpr size_t align = Align;
  size_t value;
  constexpr explicit aligned_size_t(size_t value) : value(value) {}
  constexpr operator size_t() const { return value; }
};

// A token is its phase's parity.
struct __cl_no_completion {};
template <class Self> struct __cl_barrier_base {
  typedef unsigned long arrival_token;
  unsigned long state;
  void wait(arrival_token token) const { __cl_split_wait(((Self*)this)->awaited(), token); }
  void wait_parity(bool parity) const { wait(parity); }
  bool try_wait(arrival_token token) const { return __cl_split_test(((Self*)this)->awaited(), token); }
  bool try_wait_parity(bool parity) const { return try_wait(parity); }
  void arrive_and_wait() { wait(((Self*)this)->arrive()); }
  void arrive_and_drop() {
    __cl_split_drop(this, 1);
    ((Self*)this)->arrive();
  }
};

// The last thread to arrive runs the completion function, and then opens a second barrier, which all wait for.
template <thread_scope Scope, class Completion = __cl_no_completion>
struct barrier : __cl_barrier_base<barrier<Scope, Completion>> {
  unsigned long completed;
  Completion completion;
  barrier() = default;
  barrier(long count, Completion function = Completion()) : completion(function) { start(count); }
  friend void init(barrier* self, long count) { self->start(count); }
  friend void init(barrier* self, long count, Completion function) {
    memcpy(&self->completion, &function, sizeof(function));
    self->start(count);
  }
  void start(long count) {
    __cl_split_init(this, count);
    __cl_split_init(&completed, 1);
  }
  void* awaited() { return &completed; }
  unsigned long arrive(long count = 1) {
    unsigned token = __cl_split_arrive(this, count);
    if (token & 2) {
      __cl_split_wait(this, token);
      completion();
      __cl_split_arrive(&completed, 1);
    }
    return token;
  }
};
template <thread_scope Scope>
struct barrier<Scope, __cl_no_completion> : __cl_barrier_base<barrier<Scope, __cl_no_completion>> {
  barrier() = default;
  barrier(long count, ...) { __cl_split_init(this, count); }
  friend void init(barrier* self, long count, ...) { __cl_split_init(self, count); }
  void* awaited() { return this; }
  unsigned long arrive(long count = 1) { return __cl_split_arrive(this, count); }
};

namespace device {
template <class Barrier> unsigned long* barrier_native_handle(Barrier& barrier) { return (unsigned long*)&barrier; }
template <class Barrier> void barrier_expect_tx(Barrier& barrier, long bytes) { __cl_split_expect(&barrier, bytes); }
template <class Barrier> unsigned long barrier_arrive_tx(Barrier& barrier, long count, long bytes) {
  __cl_split_expect(&barrier, bytes);
  return __cl_split_arrive(&barrier, count);
}
template <class Barrier> void memcpy_async_tx(void* target, const void* source, size_t size, Barrier& barrier) {
  __cl_bulk_copy(target, source, size, &barrier, 0, 0, 0);
}
}  // namespace device

template <thread_scope Scope> struct latch {
  unsigned long state;
  latch() = default;
  latch(long count) { __cl_split_init(this, count); }
  void count_down(long count = 1) { __cl_split_arrive(this, count); }
  void wait() const { __cl_split_wait(this, 0); }
  bool try_wait() const { return __cl_split_test(this, 0); }
  void arrive_and_wait(long count = 1) { count_down(count); wait(); }
};

enum class pipeline_role { producer, consumer };
template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state { long gates[2 * Stages]; };

// Each stage has one barrier for its producers to arrive at and one for its consumers. A lap of the stages is a phase.
template <thread_scope Scope> struct pipeline {
  long* gates;
  unsigned stages, head = 0, tail = 0;
  void producer_acquire() { __cl_split_wait(gates + stages + head % stages, head / stages + 1); }
  void producer_commit() {
    __cl_async_bind(gates + head % stages);
    __cl_split_arrive(gates + head++ % stages, 1);
  }
  void consumer_wait() { __cl_split_wait(gates + tail % stages, tail / stages); }
  void consumer_release() { __cl_split_arrive(gates + stages + tail++ % stages, 1); }
  bool quit() { return false; }
};

template <> struct pipeline<thread_scope_thread> {
  int unawaited = 0;
  void producer_acquire() {}
  void producer_commit() { __cl_async_commit(); ++unawaited; }
  void consumer_wait() { if (unawaited) __cl_async_wait(--unawaited); }
  void consumer_release() {}
  bool quit() { return true; }
};
pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <unsigned char Newest> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>& pipe) {
  __cl_async_wait(Newest);
  pipe.unawaited = Newest;
}
template <class Barrier> void pipeline_producer_commit(pipeline<thread_scope_thread>&, Barrier& barrier) {
  __cl_async_bind(&barrier);
}

#define MAKER(...) template <class Group, thread_scope Scope, unsigned char Stages> pipeline<Scope> \
  make_pipeline(const Group& group, pipeline_shared_state<Scope, Stages>* state __VA_OPT__(,) __VA_ARGS__)
MAKER(size_t producers, size_t consumers) {
  if (group.thread_rank() == 0) {
    for (constexpr int at : 2 * Stages) __cl_split_init(state->gates + at, at < Stages ? producers : consumers);
  }
  group.sync();
  return {state->gates, Stages};
}
MAKER() { return make_pipeline(group, state, group.size(), group.size()); }
MAKER(size_t producers) { return make_pipeline(group, state, producers, group.size() - producers); }
MAKER(pipeline_role role) {
  if constexpr (std::is_same_v<Group, cooperative_groups::thread_block>) {
    return make_pipeline(group, state, __cl_barrier_count(role == pipeline_role::producer));
  } else {
    return make_pipeline(group, state, __popc(group.ballot(role == pipeline_role::producer)));
  }
}

// A pipeline needs no note of the copy, since the thread's next commit takes it along.
template <thread_scope Scope> void __cl_await(pipeline<Scope>&) {}
template <thread_scope Scope, class Completion> void __cl_await(barrier<Scope, Completion>& barrier) {
  __cl_async_bind(&barrier);
}
template <class T, class Size, class Waiter>
void memcpy_async(T* target, const void* source, Size size, Waiter& waiter) {
  __cl_copy_async<__cl_alignment<T, Size>>(target, source, size, 0, 1);
  __cl_await(waiter);
}
template <class Group, class T, class Size, class Waiter>
void memcpy_async(const Group& group, T* target, const void* source, Size size, Waiter& waiter) {
  __cl_copy_async<__cl_alignment<T, Size>>(target, source, size, group.thread_rank(), group.size());
  __cl_await(waiter);
}

}  // namespace cuda

namespace std {
template <class Completion = cuda::__cl_no_completion>
using barrier = cuda::barrier<cuda::thread_scope_system, Completion>;
typedef cuda::latch<cuda::thread_scope_system> latch;
}  // namespace std
