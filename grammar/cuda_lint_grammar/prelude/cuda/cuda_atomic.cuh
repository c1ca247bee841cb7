// libcu++'s atomics and semaphores.
// provides cuda: thread_scope\w* memory_order\w* atomic atomic_ref atomic_thread_fence (binary|counting)_semaphore
// provides cuda: __cl_(atomic_base|before|after|scope)
// provides std: memory_order\w* atomic atomic_ref atomic_thread_fence

namespace std {
enum class memory_order { relaxed, consume, acquire, release, acq_rel, seq_cst };
#define NAMED(name) constexpr memory_order memory_order_##name = memory_order::name;
NAMED(relaxed) NAMED(consume) NAMED(acquire) NAMED(release) NAMED(acq_rel) NAMED(seq_cst)
template <class T> using atomic = cuda::atomic<T>;
template <class T> using atomic_ref = cuda::atomic_ref<T>;
void atomic_thread_fence(memory_order order) { cuda::atomic_thread_fence(order); }
}  // namespace std

namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };
using std::memory_order, std::memory_order_relaxed, std::memory_order_consume, std::memory_order_acquire;
using std::memory_order_release, std::memory_order_acq_rel, std::memory_order_seq_cst;

void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
  if (order == memory_order_relaxed) return;
  if (scope < thread_scope_block) __cl_fence();
  else __cl_fence(__cl_block_scope);
}

template <thread_scope Scope>
constexpr int __cl_scope = Scope < thread_scope_block ? __cl_device_scope : __cl_block_scope;
template <int Scope> void __cl_before(memory_order order) { if (order >= memory_order_release) __cl_fence(Scope); }
template <int Scope> void __cl_after(memory_order order) {
  if (order != memory_order_relaxed && order != memory_order_release) __cl_fence(Scope);
}

#define ORDER memory_order order = memory_order_seq_cst
#define UPDATE(name, op, ...) T name(T value, ORDER) const { \
    __cl_before<scope>(order); \
    T old = __cl_atomic_##op(cell(), __VA_ARGS__, scope); \
    __cl_after<scope>(order); \
    return old; \
  }
#define ASSIGNMENT(op, name) T operator op##=(T value) const { return name(value) op value; }
#define EXTREME(name, op) T fetch_##name(T value, ORDER) const { \
    __cl_before<scope>(order); \
    T old; \
    if constexpr (std::is_integral_v<T>) old = __cl_atomic_##name(cell(), value, scope); \
    else for (old = load(order); value op old && !compare_exchange_weak(old, value, order);) {} \
    __cl_after<scope>(order); \
    return old; \
  }

// `Self` says where the value is.
template <class T, int scope, class Self> struct __cl_atomic_base {
  typedef T value_type;
  auto* cell() const { return ((Self*)this)->address(); }
  T load(ORDER) const {
    T value = __cl_atomic_load(cell(), scope);
    __cl_after<scope>(order);
    return value;
  }
  void store(T value, ORDER) const {
    __cl_before<scope>(order);
    __cl_atomic_store(cell(), value, scope);
  }
  bool compare_exchange_strong(T& expected, T value, ORDER, ...) const {
    typedef std::conditional_t<sizeof(*cell()) == 8, long, std::conditional_t<sizeof(*cell()) == 4, int, short>> Bits;
    __cl_before<scope>(order);
    Bits wanted = __cl_bits<Bits>(expected);
    Bits old = __cl_atomic_compare_exchange((Bits*)cell(), wanted, __cl_bits<Bits>(value), scope);
    __cl_after<scope>(order);
    expected = __cl_bits<T>(old);
    return old == wanted;
  }
  bool compare_exchange_weak(T& expected, T value, ORDER, ...) const {
    return compare_exchange_strong(expected, value, order);
  }
  UPDATE(exchange, exchange, value) UPDATE(fetch_add, add, value) UPDATE(fetch_sub, add, -value)
  UPDATE(fetch_and, and, value) UPDATE(fetch_or, or, value) UPDATE(fetch_xor, xor, value)
  EXTREME(min, <) EXTREME(max, >)
  ASSIGNMENT(+, fetch_add) ASSIGNMENT(-, fetch_sub) ASSIGNMENT(&, fetch_and) ASSIGNMENT(|, fetch_or)
  ASSIGNMENT(^, fetch_xor)
  T operator++() const { return fetch_add(1) + 1; }
  T operator--() const { return fetch_sub(1) - 1; }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }
  operator T() const { return load(); }
  void wait(T old, ORDER) const { while (load(order) == old) {} }
  void notify_one() const {}
  void notify_all() const {}
};

// The IR has no atomics on a byte, so a small value gets a word.
template <class T, thread_scope Scope = thread_scope_system>
struct atomic : __cl_atomic_base<T, __cl_scope<Scope>, atomic<T, Scope>> {
  std::conditional_t<sizeof(T) == 1, int, T> value;
  atomic() = default;
  constexpr atomic(T value) : value(value) {}
  auto* address() { return &value; }
  T operator=(T value) { this->store(value); return value; }
};
template <class T, thread_scope Scope = thread_scope_system>
struct atomic_ref : __cl_atomic_base<T, __cl_scope<Scope>, atomic_ref<T, Scope>> {
  T* pointer;
  explicit atomic_ref(T& value) : pointer(&value) {}
  T* address() { return pointer; }
  T operator=(T value) const { this->store(value); return value; }
};

template <thread_scope Scope, long Most = INT_MAX> struct counting_semaphore {
  static constexpr int scope = __cl_scope<Scope>;
  int count;
  constexpr counting_semaphore(long count = 0) : count(count) {}
  void release(long added = 1) { __cl_fence(scope); __cl_atomic_add(&count, added, scope); }
  bool try_acquire() {
    int seen = __cl_atomic_load(&count, scope);
    if (seen <= 0 || __cl_atomic_compare_exchange(&count, seen, seen - 1, scope) != seen) return false;
    __cl_fence(scope);
    return true;
  }
  void acquire() { while (!try_acquire()) {} }
};
template <thread_scope Scope> using binary_semaphore = counting_semaphore<Scope, 1>;

}  // namespace cuda
