// GLM's matrices, which are stored column by column, and its quaternions.
// provides glm: mat [fd]?mat[2-4](x[2-4])? make_mat[2-4](x[2-4])? transpose determinant inverse outerProduct
// provides glm: matrixCompMult qua [fd]?quat make_quat conjugate dot length normalize rotate slerp angleAxis
// provides glm: (mat[34]|quat)_cast toMat[34] __cl_cofactor

namespace glm {

#define CELLS for (constexpr int i : C * R)
#define ELEMENTWISE(formula) { mat result; CELLS result.cells[i] = formula; return result; }
#define UPDATE(op, Other) constexpr mat& operator op##=(Other other) { return *this = *this op other; }

template <length_t C, length_t R, class T, qualifier Q = defaultp> struct mat {
  typedef T value_type;
  typedef vec<R, T, Q> col_type;
  typedef vec<C, T, Q> row_type;
  T cells[C * R];
  mat() = default;
  constexpr explicit mat(T diagonal) { CELLS cells[i] = i / R == i % R ? diagonal : T(0); }
  template <class... Rest> constexpr mat(T first, T second, Rest... rest) : cells{first, second, T(rest)...} {}
  constexpr mat(const col_type& a, const col_type& b) { (*this)[0] = a; (*this)[1] = b; }
  constexpr mat(const col_type& a, const col_type& b, const col_type& c) : mat(a, b) { (*this)[2] = c; }
  constexpr mat(const col_type& a, const col_type& b, const col_type& c, const col_type& d) : mat(a, b, c) {
    (*this)[3] = d;
  }
  template <length_t D, length_t S, class U, qualifier P> requires(D != C || S != R || !std::is_same_v<T, U>)
  constexpr mat(const mat<D, S, U, P>& other) {
    CELLS cells[i] = i / R < D && i % R < S ? T(other.cells[i / R * S + i % R]) : T(i / R == i % R);
  }
  static constexpr length_t length() { return C; }
  constexpr col_type& operator[](length_t column) { return *(col_type*)(cells + column * R); }
  constexpr const col_type& operator[](length_t column) const { return *(const col_type*)(cells + column * R); }

  friend constexpr mat operator+(const mat& a, const mat& b) ELEMENTWISE(a.cells[i] + b.cells[i])
  friend constexpr mat operator-(const mat& a, const mat& b) ELEMENTWISE(a.cells[i] - b.cells[i])
  friend constexpr mat operator+(const mat& a, T b) ELEMENTWISE(a.cells[i] + b)
  friend constexpr mat operator-(const mat& a, T b) ELEMENTWISE(a.cells[i] - b)
  friend constexpr mat operator*(const mat& a, T b) ELEMENTWISE(a.cells[i] * b)
  friend constexpr mat operator*(T a, const mat& b) ELEMENTWISE(a * b.cells[i])
  friend constexpr mat operator/(const mat& a, T b) ELEMENTWISE(a.cells[i] / b)
  friend constexpr mat operator-(const mat& a) ELEMENTWISE(-a.cells[i])
  UPDATE(+, const mat&) UPDATE(-, const mat&) UPDATE(*, const mat&) UPDATE(*, T) UPDATE(/, T)

  // A row times the `C` numbers at `column`.
  constexpr T row_times(int row, const T* column) const {
    T sum = cells[row] * column[0];
    for (constexpr int k : C - 1) sum += cells[(k + 1) * R + row] * column[k + 1];
    return sum;
  }
  friend constexpr col_type operator*(const mat& a, const row_type& v) {
    col_type result;
    for (constexpr int row : R) (&result.x)[row] = a.row_times(row, &v.x);
    return result;
  }
  friend constexpr row_type operator*(const col_type& v, const mat& a) { return transpose(a) * v; }
  template <length_t D> friend constexpr mat<D, R, T, Q> operator*(const mat& a, const mat<D, C, T, Q>& b) {
    mat<D, R, T, Q> result;
    for (constexpr int i : D * R) result.cells[i] = a.row_times(i % R, b.cells + i / R * C);
    return result;
  }
};

#define NAMED(name, C, R) \
  typedef mat<C, R, float> name, f##name; \
  typedef mat<C, R, double> d##name; \
  template <class T> mat<C, R, T> make_##name(const T* values) { return *(const mat<C, R, T>*)values; }
#define WITH_COLUMNS(C) NAMED(mat##C, C, C) NAMED(mat##C##x2, C, 2) NAMED(mat##C##x3, C, 3) NAMED(mat##C##x4, C, 4)
WITH_COLUMNS(2) WITH_COLUMNS(3) WITH_COLUMNS(4)

#define MATRIX template <length_t C, length_t R, class T, qualifier Q>
#define M mat<C, R, T, Q>
MATRIX constexpr mat<R, C, T, Q> transpose(const M& a) {
  mat<R, C, T, Q> result;
  CELLS result.cells[i % R * C + i / R] = a.cells[i];
  return result;
}
MATRIX constexpr M matrixCompMult(const M& a, const M& b) {
  M result;
  CELLS result.cells[i] = a.cells[i] * b.cells[i];
  return result;
}
MATRIX constexpr M outerProduct(const vec<R, T, Q>& column, const vec<C, T, Q>& row) {
  M result;
  CELLS result.cells[i] = (&column.x)[i % R] * (&row.x)[i / R];
  return result;
}

MATRIX constexpr T __cl_cofactor(const M& a, int column, int row) {
#define CELL(c, r) a.cells[(column + 1 + c) % C * R + (row + 1 + r) % R]
#define CROSS(c, d, r, s) (CELL(c, r) * CELL(d, s) - CELL(d, r) * CELL(c, s))
  int sign = C == 3 || (column + row) % 2 == 0 ? 1 : -1;
  if constexpr (C == 2) return sign * CELL(0, 0);
  else if constexpr (C == 3) return CROSS(0, 1, 0, 1);
  else return sign * (CELL(0, 0) * CROSS(1, 2, 1, 2) + CELL(1, 0) * CROSS(2, 0, 1, 2) + CELL(2, 0) * CROSS(0, 1, 1, 2));
}
MATRIX constexpr T determinant(const M& a) {
  T sum = 0;
  for (constexpr int row : R) sum += a.cells[row] * __cl_cofactor(a, 0, row);
  return sum;
}
MATRIX constexpr M inverse(const M& a) {
  M result;
  T scale = 1 / determinant(a);
  CELLS result.cells[i] = __cl_cofactor(a, i % R, i / R) * scale;
  return result;
}

template <class T, qualifier Q = defaultp> struct qua {
  typedef T value_type;
  typedef vec<3, T, Q> Axis;
  T x, y, z, w;
  qua() = default;
  constexpr qua(T w, T x, T y, T z) : x(x), y(y), z(z), w(w) {}
  constexpr qua(T w, const Axis& v) : x(v.x), y(v.y), z(v.z), w(w) {}
  explicit qua(const mat<3, 3, T, Q>& rotation) { *this = quat_cast(rotation); }
  static constexpr length_t length() { return 4; }
  constexpr T& operator[](length_t i) { return (&x)[i]; }
  friend constexpr qua operator+(const qua& a, const qua& b) { return {a.w + b.w, a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr qua operator-(const qua& a, const qua& b) { return {a.w - b.w, a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr qua operator-(const qua& a) { return {-a.w, -a.x, -a.y, -a.z}; }
  friend constexpr qua operator*(const qua& a, T b) { return {a.w * b, a.x * b, a.y * b, a.z * b}; }
  friend constexpr qua operator*(T a, const qua& b) { return b * a; }
  friend constexpr qua operator/(const qua& a, T b) { return {a.w / b, a.x / b, a.y / b, a.z / b}; }
  friend constexpr qua operator*(const qua& a, const qua& b) {
    return {a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z, a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z, a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x};
  }
  friend constexpr Axis operator*(const qua& a, const Axis& v) {
    Axis axis(a.x, a.y, a.z), once = cross(axis, v);
    return v + (once * a.w + cross(axis, once)) * T(2);
  }
  constexpr qua& operator+=(const qua& other) { return *this = *this + other; }
  template <class Other> constexpr qua& operator*=(const Other& other) { return *this = *this * other; }
};
typedef qua<float> quat, fquat;
typedef qua<double> dquat;
template <class T> qua<T> make_quat(const T* values) { return *(const qua<T>*)values; }

#define QUATERNION template <class T, qualifier Q>
#define U qua<T, Q>
QUATERNION constexpr T dot(const U& a, const U& b) { return a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z; }
QUATERNION T length(const U& a) { return __cl_sqrt(dot(a, a)); }
QUATERNION U normalize(const U& a) { return length(a) > 0 ? a / length(a) : U(1, 0, 0, 0); }
QUATERNION constexpr U conjugate(const U& a) { return {a.w, -a.x, -a.y, -a.z}; }
QUATERNION constexpr U inverse(const U& a) { return conjugate(a) / dot(a, a); }
QUATERNION constexpr vec<3, T, Q> rotate(const U& a, const vec<3, T, Q>& v) { return a * v; }
QUATERNION U angleAxis(T angle, const vec<3, T, Q>& axis) { return {__cl_cos(angle / 2), axis * __cl_sin(angle / 2)}; }
QUATERNION U slerp(const U& a, const U& b, T t) {
  T cosine = dot(a, b), side = cosine < 0 ? -1 : 1, angle = __cl_acos(side * cosine);
  if (side * cosine > 1 - epsilon<T>()) return a * (1 - t) + b * (side * t);
  return (a * __cl_sin((1 - t) * angle) + b * (side * __cl_sin(t * angle))) / __cl_sin(angle);
}
QUATERNION mat<3, 3, T, Q> mat3_cast(const U& a) {
  T x = a.x, y = a.y, z = a.z, w = a.w;
  return {1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y),
          2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x),
          2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)};
}
QUATERNION mat<4, 4, T, Q> mat4_cast(const U& a) { return mat3_cast(a); }
QUATERNION mat<3, 3, T, Q> toMat3(const U& a) { return mat3_cast(a); }
QUATERNION mat<4, 4, T, Q> toMat4(const U& a) { return mat3_cast(a); }

// Each candidate is the quaternion times four times one of its own components. The largest one is the most exact.
MATRIX U quat_cast(const M& a) {
#define AT(column, row) a.cells[column * R + row]
  T xx = AT(0, 0), yy = AT(1, 1), zz = AT(2, 2), most = 1 + xx + yy + zz;
  T wx = AT(1, 2) - AT(2, 1), wy = AT(2, 0) - AT(0, 2), wz = AT(0, 1) - AT(1, 0);
  T xy = AT(0, 1) + AT(1, 0), xz = AT(2, 0) + AT(0, 2), yz = AT(1, 2) + AT(2, 1);
  U best(most, wx, wy, wz);
  if (T own = 1 + xx - yy - zz; own > most) best = U(wx, most = own, xy, xz);
  if (T own = 1 + yy - xx - zz; own > most) best = U(wy, xy, most = own, yz);
  if (T own = 1 + zz - xx - yy; own > most) best = U(wz, xz, yz, most = own);
  return best / (2 * __cl_sqrt(most));
}

}  // namespace glm
