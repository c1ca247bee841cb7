// The host compiler's built-in functions that nvcc also takes in device code.
// provides: __builtin_((add|sub|mul)_overflow|bswap(16|32|64)|strlen)

#define CHECKED(name, op) template <class A, class B, class T> bool __builtin_##name##_overflow(A a, B b, T* result) { \
    __int128 exact = __int128(a) op __int128(b); \
    return __int128(*result = (T)exact) != exact; \
  }
CHECKED(add, +) CHECKED(sub, -) CHECKED(mul, *)

constexpr unsigned short __builtin_bswap16(unsigned short x) { return x << 8 | x >> 8; }
constexpr unsigned __builtin_bswap32(unsigned x) {
  return (unsigned)__builtin_bswap16(x) << 16 | __builtin_bswap16(x >> 16);
}
constexpr unsigned long __builtin_bswap64(unsigned long x) {
  return (unsigned long)__builtin_bswap32(x) << 32 | __builtin_bswap32(x >> 32);
}

constexpr size_t __builtin_strlen(const char* text) {
  size_t length = 0;
  while (text[length]) ++length;
  return length;
}
