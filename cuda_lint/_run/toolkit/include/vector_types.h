// The vector types, and dim3.
#pragma once
#include "host_defines.h"

#define __CL_VECTORS(name, T, align2, align4)                                                                       \
  typedef struct name##1 { T x; } name##1;                                                                          \
  typedef struct __align__(align2) name##2 { T x, y; } name##2;                                                     \
  typedef struct name##3 { T x, y, z; } name##3;                                                                    \
  typedef struct __align__(align4) name##4 { T x, y, z, w; } name##4;                                               \
  static inline name##1 make_##name##1(T x) { name##1 made = {x}; return made; }                                    \
  static inline name##2 make_##name##2(T x, T y) { name##2 made = {x, y}; return made; }                            \
  static inline name##3 make_##name##3(T x, T y, T z) { name##3 made = {x, y, z}; return made; }                    \
  static inline name##4 make_##name##4(T x, T y, T z, T w) { name##4 made = {x, y, z, w}; return made; }

__CL_VECTORS(char, signed char, 2, 4)
__CL_VECTORS(uchar, unsigned char, 2, 4)
__CL_VECTORS(short, short, 4, 8)
__CL_VECTORS(ushort, unsigned short, 4, 8)
__CL_VECTORS(int, int, 8, 16)
__CL_VECTORS(uint, unsigned, 8, 16)
__CL_VECTORS(long, long, 16, 16)
__CL_VECTORS(ulong, unsigned long, 16, 16)
__CL_VECTORS(longlong, long long, 16, 16)
__CL_VECTORS(ulonglong, unsigned long long, 16, 16)
__CL_VECTORS(float, float, 8, 16)
__CL_VECTORS(double, double, 16, 16)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
