// Complex numbers, as C has to write them.
#pragma once
#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __CL_COMPLEX(C, T, f)                                                                                     \
  static inline C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }                          \
  static inline T cuCreal##f(C a) { return a.x; }                                                                 \
  static inline T cuCimag##f(C a) { return a.y; }                                                                 \
  static inline T cuCabs##f(C a) { return hypot##f(a.x, a.y); }                                                   \
  static inline C cuConj##f(C a) { return make_##C(a.x, -a.y); }                                                  \
  static inline C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                                  \
  static inline C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                                  \
  static inline C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }          \
  static inline C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }                              \
  static inline C cuCdiv##f(C a, C b) {                                                                           \
    const T size = cuCabs##f(b);                                                                                  \
    const C turned = cuCmul##f(a, make_##C(b.x / size, -b.y / size));                                             \
    return make_##C(turned.x / size, turned.y / size);                                                            \
  }

__CL_COMPLEX(cuFloatComplex, float, f)
__CL_COMPLEX(cuDoubleComplex, double, )
static inline cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
static inline cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return make_double2(a.x, a.y); }
static inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2((float)a.x, (float)a.y); }
