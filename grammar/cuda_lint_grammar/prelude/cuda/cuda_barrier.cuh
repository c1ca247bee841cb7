// libcu++'s barriers, pipelines and asynchronous copies.
// provides cuda: barrier latch aligned_size_t memcpy_async pipeline\w* make_pipeline __cl_no_completion
// provides cuda::device: barrier_native_handle
// provides std: barrier latch

namespace cuda {

template <size_t Align> struct aligned_size_t {
  static constexpr size_t align = Align;
  size_t value;
  constexpr explicit aligned_size_t(size_t value) : value(value) {}
  constexpr operator size_t() const { return value; }
};

struct __cl_no_completion {};
template <thread_scope Scope, class Completion = __cl_no_completion> struct barrier {
  typedef unsigned long arrival_token;
  __cl_gate gate;
  barrier() = default;
  barrier(long count, ...) { gate.start(count); }
  friend void init(barrier* self, long count, ...) { self->gate.start(count); }
  void prepare() {
    if constexpr (!std::is_same_v<Completion, __cl_no_completion>) __cl_unsupported("a barrier's completion function");
    __cl_finish_copies();
  }
  arrival_token arrive() { prepare(); return gate.arrive(); }
  arrival_token arrive(long count) { prepare(); return gate.arrive(count); }
  void wait(arrival_token token) { gate.wait(token); }
  void wait_parity(bool parity) { gate.wait_parity(parity); }
  bool try_wait(arrival_token token) { return gate.wait(token); }
  bool try_wait_parity(bool parity) { return gate.wait_parity(parity); }
  void arrive_and_wait() { wait(arrive()); }
  void arrive_and_drop() { __cl_unsupported("a barrier that threads drop out of", this); }
};
namespace device {
template <class Barrier> unsigned long* barrier_native_handle(Barrier& barrier) { return (unsigned long*)&barrier; }
}  // namespace device

template <thread_scope Scope> struct latch {
  __cl_gate gate;
  latch() = default;
  latch(long count) { gate.start(count); }
  void count_down(long count = 1) { gate.arrive(count); }
  void wait() { gate.wait(0); }
  void arrive_and_wait(long count = 1) { gate.wait(gate.arrive(count)); }
};

enum class pipeline_role { producer, consumer };
template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state { long gates[2 * Stages]; };

// Each stage has one barrier for its producers to arrive at and one for its consumers. A lap of the stages is a phase.
template <thread_scope Scope> struct pipeline {
  long* gates;
  unsigned stages, head = 0, tail = 0;
  void producer_acquire() {
    if (head >= stages) __cl_split_wait(gates + stages + head % stages, head / stages - 1);
  }
  void producer_commit() {
    __cl_finish_copies();
    __cl_split_arrive(gates + head++ % stages);
  }
  void consumer_wait() { __cl_split_wait(gates + tail % stages, tail / stages); }
  void consumer_release() { __cl_split_arrive(gates + stages + tail++ % stages); }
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
template <class Barrier> void pipeline_producer_commit(pipeline<thread_scope_thread>&, Barrier&) {
  __cl_finish_copies();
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

// The barrier or the pipeline needs no note of the copy: the thread's next arrival or commit takes it along.
template <class T, class Size, class Waiter> void memcpy_async(T* target, const void* source, Size size, Waiter&) {
  __cl_copy_async<__cl_alignment<T, Size>>(target, source, size, 0, 1);
}
template <class Group, class T, class Size, class Waiter>
void memcpy_async(const Group& group, T* target, const void* source, Size size, Waiter&) {
  __cl_copy_async<__cl_alignment<T, Size>>(target, source, size, group.thread_rank(), group.size());
}

}  // namespace cuda

namespace std {
template <class Completion = cuda::__cl_no_completion>
using barrier = cuda::barrier<cuda::thread_scope_system, Completion>;
typedef cuda::latch<cuda::thread_scope_system> latch;
}  // namespace std
