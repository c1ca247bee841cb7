// What host code in a .cu file may use with no #include.
#pragma once
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <new>
#include <utility>

// A function for both sides may name these, though only the device can run it.
static const uint3 threadIdx = {}, blockIdx = {};
static const dim3 blockDim, gridDim;
static const int warpSize = 32;

#define __CL_MIN_MAX(prefix, Result, A, B)                                                        \
  static inline Result prefix##min(A a, B b) { return (Result)a < (Result)b ? a : (Result)b; }    \
  static inline Result prefix##max(A a, B b) { return (Result)a > (Result)b ? a : (Result)b; }
#define __CL_MIN_MAX_MIXED(Narrow, Wide) \
  __CL_MIN_MAX(, Wide, Wide, Wide) __CL_MIN_MAX(, Wide, Narrow, Wide) __CL_MIN_MAX(, Wide, Wide, Narrow)
#define __CL_MIN_MAX_INTEGERS(T) __CL_MIN_MAX(, T, T, T) __CL_MIN_MAX_MIXED(T, unsigned T)
__CL_MIN_MAX_INTEGERS(int)
__CL_MIN_MAX_INTEGERS(long)
__CL_MIN_MAX_INTEGERS(long long)
__CL_MIN_MAX(u, unsigned, unsigned, unsigned)
__CL_MIN_MAX(ll, long long, long long, long long)
__CL_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
static inline float min(float a, float b) { return fminf(a, b); }
static inline float max(float a, float b) { return fmaxf(a, b); }
#define __CL_MIN_MAX_REALS(A, B)                            \
  static inline double min(A a, B b) { return fmin(a, b); } \
  static inline double max(A a, B b) { return fmax(a, b); }
__CL_MIN_MAX_REALS(double, double)
__CL_MIN_MAX_REALS(float, double)
__CL_MIN_MAX_REALS(double, float)

// CUDA's additions to <math.h>. As templates, they give way to a C library or a program that has its own.
#define __CL_MATH(name, value)                                                    \
  template <class = void> double name(double x) { return value; }                 \
  template <class = void> float name(float x) { return float(name<>(double(x))); } \
  template <class = void> float name##f(float x) { return name<>(x); }
__CL_MATH(rsqrt, 1 / sqrt(x))
__CL_MATH(rcbrt, 1 / cbrt(x))
__CL_MATH(sinpi, x == floor(x) ? 0 * x : sin(M_PI * fmod(x, 2)))
__CL_MATH(cospi, sinpi<>(fmod(x, 2) + 0.5))
__CL_MATH(normcdf, erfc(-x * M_SQRT1_2) / 2)
