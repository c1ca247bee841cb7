// The 8-bit floats E4M3 and E5M2.
// provides: __nv_fp8\w+ __nv_saturation_t __NV_(NOSAT|SATFINITE|E4M3|E5M2) __nv_cvt_\w+ __cl_from_fp8

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
#define FORMAT __nv_fp8_interpretation_t format
#define ROUNDING __nv_saturation_t saturation, FORMAT

// E5M2 is the top of a half. E4M3 fits in one too, with another bias.
__half __cl_from_fp8(unsigned char bits, FORMAT) {
  if (format == __NV_E5M2) return __cl_bits<__half>((short)(bits << 8));
  float scaled = __cl_bits<__half>((short)((bits & 0x80) << 8 | (bits & 0x7f) << 7));
  return (bits & 0x7f) == 0x7f ? NAN : scaled * 256;
}

__nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, ROUNDING) {
  bool is_e4m3 = format == __NV_E4M3;
  int digits = is_e4m3 ? 3 : 2, least = is_e4m3 ? -6 : -14, most = is_e4m3 ? 0x7e : 0x7b;
  double size = __cl_min(__cl_abs(x), 0x1p20);
  int exponent = __cl_max((int)(__cl_bits<long>(size) >> 52) - 1023, least);
  int code = (exponent - least << digits) + (int)__cl_rint(size * __cl_bits<double>(1023L + digits - exponent << 52));
  code = __cl_min(code, most + (saturation == __NV_NOSAT));
  return x != x ? 0x7f : __cl_bits<long>(x) >> 56 & 0x80 | code;
}

#define ONE(value) __nv_cvt_double_to_fp8(value, saturation, format)
#define NARROW(name, T, value) __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T x, ROUNDING) { return ONE(value); }
#define NARROW_PAIR(name, T2) __nv_fp8x2_storage_t __nv_cvt_##name##_to_fp8x2(const T2 v, ROUNDING) { \
    return ONE(v.x) | ONE(v.y) << 8; \
  }
NARROW(float, float, x) NARROW(halfraw, __half, x) NARROW(bfloat16raw, __nv_bfloat16, x)
NARROW_PAIR(float2, float2) NARROW_PAIR(double2, double2) NARROW_PAIR(halfraw2, __half2)
NARROW_PAIR(bfloat16raw2, __nv_bfloat162)
__half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, FORMAT) { return __cl_from_fp8(bits, format); }
__half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits, FORMAT) {
  return __half2(__cl_from_fp8(bits, format), __cl_from_fp8(bits >> 8, format));
}

#define PACKED(name, Storage, kind) \
  Storage __x; \
  name() = default; \
  static Storage put(double x, int at) { return __nv_cvt_double_to_fp8(x, __NV_SATFINITE, kind) << 8 * at; }
#define FAMILY(suffix, kind) \
  struct __nv_fp8_##suffix { \
    PACKED(__nv_fp8_##suffix, __nv_fp8_storage_t, kind) \
    __nv_fp8_##suffix(double x) : __x(put(x, 0)) {} \
    operator float() const { return __cl_from_fp8(__x, kind); } \
  }; \
  struct __nv_fp8x2_##suffix { \
    PACKED(__nv_fp8x2_##suffix, __nv_fp8x2_storage_t, kind) \
    template <class T2> explicit __nv_fp8x2_##suffix(const T2 v) : __x(put(v.x, 0) | put(v.y, 1)) {} \
    explicit operator float2() const { return {GET(0, kind), GET(1, kind)}; } \
    explicit operator __half2() const { return {GET(0, kind), GET(1, kind)}; } \
  }; \
  struct __nv_fp8x4_##suffix { \
    PACKED(__nv_fp8x4_##suffix, __nv_fp8x4_storage_t, kind) \
    explicit __nv_fp8x4_##suffix(const float4 v) : __x(put(v.x, 0) | put(v.y, 1) | put(v.z, 2) | put(v.w, 3)) {} \
    template <class T2> __nv_fp8x4_##suffix(const T2 low, const T2 high) \
        : __x(put(low.x, 0) | put(low.y, 1) | put(high.x, 2) | put(high.y, 3)) {} \
    explicit operator float4() const { return {GET(0, kind), GET(1, kind), GET(2, kind), GET(3, kind)}; } \
  };
#define GET(at, kind) __cl_from_fp8(__x >> 8 * at, kind)
FAMILY(e4m3, __NV_E4M3)
FAMILY(e5m2, __NV_E5M2)
