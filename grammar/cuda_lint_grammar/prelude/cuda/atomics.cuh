// The atomic functions. Their scope is not modelled: each is atomic for the whole device.
// provides: atomic[A-Z]\w+ __cl_same

// Keeps an operand out of deduction, so that it converts to the type that is pointed at.
template <class T> struct __cl_same { typedef T type; };

#define ATOMIC(name, op, value) \
  template <class T> T name(volatile T* address, typename __cl_same<T>::type x) { \
    return __cl_atomic_##op(address, value); \
  }
#define SCOPED(scope) \
  ATOMIC(atomicAdd##scope, add, x) ATOMIC(atomicSub##scope, add, -x) ATOMIC(atomicExch##scope, exchange, x) \
  ATOMIC(atomicMin##scope, min, x) ATOMIC(atomicMax##scope, max, x) \
  ATOMIC(atomicAnd##scope, and, x) ATOMIC(atomicOr##scope, or, x) ATOMIC(atomicXor##scope, xor, x) \
  ATOMIC(atomicInc##scope, increment, x) ATOMIC(atomicDec##scope, decrement, x) \
  template <class T> \
  T atomicCAS##scope(volatile T* address, typename __cl_same<T>::type expected, typename __cl_same<T>::type x) { \
    return __cl_atomic_compare_exchange(address, expected, x); \
  }
SCOPED() SCOPED(_block) SCOPED(_system)

// A vector is atomic in each element alone.
#define ADD(member) __cl_atomic_add(&address->member, v.member)
template <class V> V atomicAdd(V* address, const typename __cl_same<V>::type v) requires(__cl_trait<V>("class")) {
  if constexpr (sizeof(V) == 4 * sizeof(v.x)) return {ADD(x), ADD(y), ADD(z), ADD(w)};
  else return {ADD(x), ADD(y)};
}
