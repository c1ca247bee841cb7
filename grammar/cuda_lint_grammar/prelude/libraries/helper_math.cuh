// The vector maths that the CUDA samples' helper_math.h made customary. It is used only where nothing else fits.
// provides __cl_helpers: operator\W+ make_(float|u?int)[2-4] dot cross length normalize reflect lerp clamp
// provides __cl_helpers: f(min|max|mod|rac|loor)f fabs abs min max Of

namespace __cl_helpers {

template <class V> struct Of {};
#define KNOWN(name, T, n) template <> struct Of<name##n> { typedef T type; static constexpr int count = n; };
#define FAMILY(name, T) KNOWN(name, T, 2) KNOWN(name, T, 3) KNOWN(name, T, 4)
FAMILY(float, float) FAMILY(int, int) FAMILY(uint, unsigned)

#define VECTOR template <class V, class T = typename Of<V>::type>
#define SCALAR typename Of<V>::type
#define EACH for (constexpr int i : Of<V>::count)
#define AT(v) (&v.x)[i]
#define GIVES(formula) { V result; EACH AT(result) = formula; return result; }
#define OPERATOR(op) \
  VECTOR V operator op(const V a, const V b) GIVES(AT(a) op AT(b)) \
  VECTOR V operator op(const V a, SCALAR b) GIVES(AT(a) op b) \
  VECTOR V operator op(SCALAR a, const V b) GIVES(a op AT(b)) \
  VECTOR void operator op##=(V& a, const V b) { EACH AT(a) op##= AT(b); } \
  VECTOR void operator op##=(V& a, SCALAR b) { EACH AT(a) op##= b; }
OPERATOR(+) OPERATOR(-) OPERATOR(*) OPERATOR(/)
VECTOR V operator-(const V a) GIVES(-AT(a))

#define MAKERS(name, T, n) \
  name##n make_##name##n(T all) { typedef name##n V; V result; EACH AT(result) = all; return result; } \
  template <class W, int Given = Of<W>::count> name##n make_##name##n(const W w, T last = 0) { \
    typedef name##n V; \
    V result; \
    EACH AT(result) = i < Given ? T(AT(w)) : last; \
    return result; \
  }
#define ALL_MAKERS(name, T) MAKERS(name, T, 2) MAKERS(name, T, 3) MAKERS(name, T, 4)
ALL_MAKERS(float, float) ALL_MAKERS(int, int) ALL_MAKERS(uint, unsigned)

#define PAIRWISE(name, op) VECTOR V name(const V a, const V b) GIVES(__cl_##op(AT(a), AT(b)))
PAIRWISE(fminf, min) PAIRWISE(fmaxf, max) PAIRWISE(min, min) PAIRWISE(max, max) PAIRWISE(fmodf, rem)
VECTOR V fabs(const V a) GIVES(__cl_abs(AT(a)))
VECTOR V abs(const V a) GIVES(__cl_abs(AT(a)))
VECTOR V floorf(const V a) GIVES(__cl_floor(AT(a)))
VECTOR V fracf(const V a) GIVES(AT(a) - __cl_floor(AT(a)))

#define CLAMP(T) T clamp(T x, T low, T high) { return __cl_max(low, __cl_min(x, high)); }
CLAMP(float) CLAMP(int) CLAMP(unsigned)
VECTOR V clamp(const V a, SCALAR low, SCALAR high) GIVES(clamp(AT(a), low, high))
VECTOR V clamp(const V a, const V low, const V high) GIVES(clamp(AT(a), AT(low), AT(high)))
float lerp(float a, float b, float t) { return a + t * (b - a); }
VECTOR V lerp(const V a, const V b, float t) GIVES(lerp(AT(a), AT(b), t))

VECTOR T dot(const V a, const V b) { T sum = 0; EACH sum += AT(a) * AT(b); return sum; }
VECTOR T length(const V a) { return __cl_sqrt(dot(a, a)); }
VECTOR V normalize(const V a) { return a * rsqrtf(dot(a, a)); }
float3 reflect(const float3 ray, const float3 normal) { return ray - 2.0f * normal * dot(normal, ray); }
float3 cross(const float3 a, const float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

}  // namespace __cl_helpers
