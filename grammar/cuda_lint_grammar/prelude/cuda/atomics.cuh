// The atomic functions.
// provides: atomic[A-Z]\w+ __cl_same

// Keeps an operand out of deduction, so that it converts to the type that is pointed at.
template <class T> struct __cl_same { typedef T type; };

#define ATOMIC(name, op, value, scope) \
  template <class T> T name(volatile T* address, typename __cl_same<T>::type x) { \
    return __cl_atomic_##op(address, value, __cl_##scope##_scope); \
  }
#define SCOPED(suffix, scope) \
  ATOMIC(atomicAdd##suffix, add, x, scope) ATOMIC(atomicSub##suffix, add, -x, scope) \
  ATOMIC(atomicMin##suffix, min, x, scope) ATOMIC(atomicMax##suffix, max, x, scope) \
  ATOMIC(atomicAnd##suffix, and, x, scope) ATOMIC(atomicOr##suffix, or, x, scope) \
  ATOMIC(atomicXor##suffix, xor, x, scope) ATOMIC(atomicExch##suffix, exchange, x, scope) \
  ATOMIC(atomicInc##suffix, increment, x, scope) ATOMIC(atomicDec##suffix, decrement, x, scope) \
  template <class T> \
  T atomicCAS##suffix(volatile T* address, typename __cl_same<T>::type expected, typename __cl_same<T>::type x) { \
    return __cl_atomic_compare_exchange(address, expected, x, __cl_##scope##_scope); \
  }
SCOPED(, device) SCOPED(_block, block) SCOPED(_system, device)

// A vector is atomic in each element alone.
#define ADD(member) __cl_atomic_add(&address->member, v.member)
template <class V> V atomicAdd(V* address, const typename __cl_same<V>::type v) requires(__cl_trait<V>("class")) {
  if constexpr (sizeof(V) == 4 * sizeof(v.x)) return {ADD(x), ADD(y), ADD(z), ADD(w)};
  else return {ADD(x), ADD(y)};
}
