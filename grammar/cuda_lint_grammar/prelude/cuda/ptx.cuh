// The PTX instructions and registers that are easier to write in C++. lowering/ptx_instructions.py makes an opcode's
// words into a name, without those that change no result, and reads each operand as the parameter's type.
// provides: __ptx_\w+

#define LANE __cl_lane()
unsigned __ptx_warpid() { return __cl_rank() / 32; }
unsigned __ptx_lanemask_eq() { return 1u << LANE; }
unsigned __ptx_lanemask_lt() { return (1u << LANE) - 1; }
unsigned __ptx_lanemask_le() { return (2u << LANE) - 1; }
unsigned __ptx_lanemask_gt() { return ~__ptx_lanemask_le(); }
unsigned __ptx_lanemask_ge() { return ~__ptx_lanemask_lt(); }

#define FIELD unsigned start, unsigned length
#define BITS(T, n) \
  T __ptx_bfe_u##n(T x, FIELD) { return x >> (start & 255) & (T(1) << (length & 255)) - 1; } \
  T __ptx_bfi_b##n(T field, T x, FIELD) { \
    T mask = (T(1) << (length & 255)) - 1 << (start & 255); \
    return x & ~mask | field << (start & 255) & mask; \
  } \
  unsigned __ptx_bfind_u##n(T x) { return n - 1 - __cl_leading_zeros(x); } \
  T __ptx_brev_b##n(T x) { return __cl_bit_reverse(x); }
BITS(unsigned, 32) BITS(unsigned long, 64)
int __ptx_bfe_s32(int x, FIELD) {
  int kept = __cl_min(length & 255, 32u);
  return kept ? x >> __cl_min(start & 255, 31u) << 32 - kept >> 32 - kept : 0;
}
unsigned __ptx_prmt_b32(unsigned low, unsigned high, unsigned selector) {
  unsigned bytes = __byte_perm(low, high, selector), signs = __byte_perm(0xff00, 0, selector >> 3 & 0x1111);
  return bytes & ~signs | (bytes >> 7 & 0x01010101) * 255 & signs;
}
#define ROW(n) (table >> n & 1 ? (n & 4 ? a : ~a) & (n & 2 ? b : ~b) & (n & 1 ? c : ~c) : 0)
unsigned __ptx_lop3_b32(unsigned a, unsigned b, unsigned c, unsigned table) {
  return ROW(0) | ROW(1) | ROW(2) | ROW(3) | ROW(4) | ROW(5) | ROW(6) | ROW(7);
}
#define SAME(name, T, intrinsic) T __ptx_##name(T a, T b, T c) { return intrinsic(a, b, c); }
SAME(shf_l_wrap_b32, unsigned, __funnelshift_l) SAME(shf_l_clamp_b32, unsigned, __funnelshift_lc)
SAME(shf_r_wrap_b32, unsigned, __funnelshift_r) SAME(shf_r_clamp_b32, unsigned, __funnelshift_rc)
SAME(dp4a_s32_s32, int, __dp4a) SAME(dp4a_u32_u32, unsigned, __dp4a) SAME(sad_u32, unsigned, __usad)
SAME(sad_s32, int, __sad)
#define BYTE_PRODUCT(n) (int)(a >> n & 255) * (signed char)(b >> n)
int __ptx_dp4a_u32_s32(unsigned a, int b, int c) {
  return c + BYTE_PRODUCT(0) + BYTE_PRODUCT(8) + BYTE_PRODUCT(16) + BYTE_PRODUCT(24);
}
int __ptx_dp4a_s32_u32(int a, unsigned b, int c) { return __ptx_dp4a_u32_s32(b, a, c); }
unsigned __ptx_bfind_s32(int x) { return __ptx_bfind_u32(x < 0 ? ~x : x); }
unsigned __ptx_bfind_shiftamt_u32(unsigned x) { return x ? __cl_leading_zeros(x) : ~0u; }
unsigned __ptx_cnot_b32(unsigned x) { return !x; }
int __ptx_add_sat_s32(int a, int b) { return std::clamp<long>((long)a + b, INT_MIN, INT_MAX); }
int __ptx_sub_sat_s32(int a, int b) { return std::clamp<long>((long)a - b, INT_MIN, INT_MAX); }
int __ptx_mul24_lo_s32(int a, int b) { return __mul24(a, b); }
unsigned __ptx_mul24_lo_u32(unsigned a, unsigned b) { return __umul24(a, b); }
unsigned __ptx_vabsdiff4_u32_u32_u32_add(unsigned a, unsigned b, unsigned c) { return __vsadu4(a, b) + c; }

#define PRODUCTS(name, T) \
  T __ptx_mul_hi_##name(T a, T b) { return __cl_mul_high(a, b); } \
  T __ptx_mad_hi_##name(T a, T b, T c) { return __cl_mul_high(a, b) + c; }
#define WIDE(name, T, Wide) \
  Wide __ptx_mul_wide_##name(T a, T b) { return (Wide)a * b; } \
  Wide __ptx_mad_wide_##name(T a, T b, Wide c) { return (Wide)a * b + c; }
PRODUCTS(s32, int) PRODUCTS(u32, unsigned) PRODUCTS(s64, long) PRODUCTS(u64, unsigned long)
WIDE(s16, short, int) WIDE(u16, unsigned short, unsigned) WIDE(s32, int, long) WIDE(u32, unsigned, unsigned long)
#define ROUNDINGS(op) \
  float __ptx_##op##_rz_f32(float a, float b) { return __f##op##_rz(a, b); } \
  float __ptx_##op##_rm_f32(float a, float b) { return __f##op##_rd(a, b); } \
  float __ptx_##op##_rp_f32(float a, float b) { return __f##op##_ru(a, b); } \
  float __ptx_##op##_sat_f32(float a, float b) { return __saturatef(__f##op##_rn(a, b)); }
ROUNDINGS(add) ROUNDINGS(sub) ROUNDINGS(mul)
float __ptx_max_NaN_f32(float a, float b) { return a != a || b != b ? NAN : fmaxf(a, b); }
float __ptx_min_NaN_f32(float a, float b) { return a != a || b != b ? NAN : fminf(a, b); }
#define XORSIGN(op) \
  float __ptx_##op##_xorsign_abs_f32(float a, float b) { \
    int sign = (__cl_bits<int>(a) ^ __cl_bits<int>(b)) & INT_MIN; \
    return __cl_bits<float>(__cl_bits<int>(f##op##f(fabsf(a), fabsf(b))) | sign); \
  }
XORSIGN(min) XORSIGN(max)
float __ptx_copysign_f32(float sign, float x) { return copysignf(x, sign); }
float __ptx_rcp_f32(float x) { return 1 / x; }
double __ptx_rcp_f64(double x) { return 1 / x; }
float __ptx_rsqrt_f32(float x) { return rsqrtf(x); }
double __ptx_rsqrt_f64(double x) { return rsqrt(x); }

#define SELECTS(t, T) T __ptx_slct_##t##_s32(T a, T b, int sign) { return sign >= 0 ? a : b; }
SELECTS(u32, unsigned) SELECTS(s32, int) SELECTS(b32, unsigned) SELECTS(f32, float)
#define BYTES(t, least, most) unsigned __ptx_cvt_pack_sat_##t##_s32_b32(int high, int low, unsigned rest) { \
    return rest << 16 | (std::clamp(high, least, most) & 255) << 8 | std::clamp(low, least, most) & 255; \
  }
BYTES(s8, -128, 127) BYTES(u8, 0, 255)

#define HALF_OF(T, word, shift) __cl_bits<T>((unsigned short)(word >> shift))
#define JOINED(T, low, high) __cl_bits<unsigned>(T(low)) | __cl_bits<unsigned>(T(high)) << 16
#define PACKED(name, t, T, intrinsic, ...) \
  T __ptx_##name##_##t(T a __VA_OPT__(, T b)) { return intrinsic(a __VA_OPT__(, b)); } \
  unsigned __ptx_##name##_##t##x2(unsigned a __VA_OPT__(, unsigned b)) { \
    return JOINED(T, intrinsic(HALF_OF(T, a, 0) __VA_OPT__(, HALF_OF(T, b, 0))), \
                  intrinsic(HALF_OF(T, a, 16) __VA_OPT__(, HALF_OF(T, b, 16)))); \
  }
#define HALVES(t, T) \
  PACKED(add, t, T, __hadd, 2) PACKED(sub, t, T, __hsub, 2) PACKED(mul, t, T, __hmul, 2) \
  PACKED(min, t, T, __hmin, 2) PACKED(max, t, T, __hmax, 2) PACKED(ex2, t, T, hexp2) PACKED(tanh, t, T, htanh) \
  unsigned __ptx_fma_##t##x2(unsigned a, unsigned b, unsigned c) { \
    return JOINED(T, __hfma(HALF_OF(T, a, 0), HALF_OF(T, b, 0), HALF_OF(T, c, 0)), \
                  __hfma(HALF_OF(T, a, 16), HALF_OF(T, b, 16), HALF_OF(T, c, 16))); \
  } \
  unsigned __ptx_max_xorsign_abs_##t##x2(unsigned a, unsigned b) { \
    return __ptx_max_##t##x2(a & 0x7fff7fff, b & 0x7fff7fff) | (a ^ b) & 0x80008000; \
  } \
  unsigned __ptx_cvt_##t##x2_f32(float high, float low) { return JOINED(T, low, high); }
HALVES(f16, __half) HALVES(bf16, __nv_bfloat16)
#define EIGHTHS(t, format) unsigned short __ptx_cvt_satfinite_##t##x2_f32(float high, float low) { \
    return __nv_cvt_float_to_fp8(high, __NV_SATFINITE, format) << 8 \
           | __nv_cvt_float_to_fp8(low, __NV_SATFINITE, format); \
  }
EIGHTHS(e4m3, __NV_E4M3) EIGHTHS(e5m2, __NV_E5M2)
float __ptx_cvt_rna_tf32_f32(float x) { return nvcuda::wmma::__float_to_tf32(x); }

// `limits` holds a lane to clamp at and a mask of segments. `_predicate` gives the result after the `|`.
#define SEGMENT (limits >> 8 & 31)
#define LAST (int)(LANE & SEGMENT | limits & 31 & ~SEGMENT)
#define SHUFFLE(mode, source, op) \
  bool __ptx_shfl_##mode##_b32_predicate(unsigned, unsigned n, unsigned limits, ...) { return (int)(source) op LAST; } \
  unsigned __ptx_shfl_##mode##_b32(unsigned value, unsigned n, unsigned limits, unsigned mask = __cl_active_mask()) { \
    return __cl_shuffle(mask, value, (int)(source) op LAST ? source : LANE); \
  }
SHUFFLE(up, LANE - (n & 31), >=) SHUFFLE(down, LANE + (n & 31), <=) SHUFFLE(bfly, LANE ^ n & 31, <=)
SHUFFLE(idx, LANE & SEGMENT | n & 31 & ~SEGMENT, <=)

#define VOTE(name, T, intrinsic) T __ptx_vote_##name(bool vote, unsigned mask = __cl_active_mask()) { \
    return intrinsic(mask, vote); \
  }
VOTE(ballot_b32, unsigned, __ballot_sync) VOTE(all_pred, bool, __all_sync) VOTE(any_pred, bool, __any_sync)
VOTE(uni_pred, bool, __uni_sync)
unsigned __ptx_activemask_b32() { return __cl_active_mask(); }
unsigned __ptx_match_any_b32(unsigned value, unsigned mask) { return __cl_match(mask, value); }
unsigned __ptx_match_any_b64(unsigned long value, unsigned mask) { return __cl_match(mask, value); }
// The lanes meet, and pipelines rely on that to have one of them release a stage for all.
unsigned __ptx_elect(unsigned mask) {
  __cl_warp_barrier(mask);
  return __ffs(mask) - 1;
}
bool __ptx_elect_predicate(unsigned mask) { return LANE == __ffs(mask) - 1; }
#define REDUX(op, t, T) T __ptx_redux_##op##_##t(T value, unsigned mask) { return __reduce_##op##_sync(mask, value); }
REDUX(add, s32, int) REDUX(min, s32, int) REDUX(max, s32, int) REDUX(add, u32, unsigned) REDUX(min, u32, unsigned)
REDUX(max, u32, unsigned) REDUX(and, b32, unsigned) REDUX(or, b32, unsigned) REDUX(xor, b32, unsigned)

// Where a part of the block takes part, the barrier holds but its count has no model.
unsigned __ptx_count(unsigned number, unsigned threads, bool vote) {
  if (threads == 0 || threads == blockDim.x * blockDim.y * blockDim.z) return __cl_barrier_count(vote);
  __cl_named_barrier(number, threads);
  return __cl_data<unsigned>("the count of a barrier for a part of the block", number);
}
#define COUNTING(name, T, vote, test) \
  T __ptx_bar_red_##name(unsigned number, unsigned threads, bool p) { \
    return __ptx_count(number, threads, vote) test; \
  } \
  T __ptx_bar_red_##name(unsigned number, bool p) { return __cl_barrier_count(vote) test; }
COUNTING(popc_u32, unsigned, p, ) COUNTING(and_pred, bool, !p, == 0) COUNTING(or_pred, bool, p, != 0)

#define AXIS(name, number) \
  unsigned __ptx_cluster_nctaid_##name() { return __cl_cluster_size(number); } \
  unsigned __ptx_cluster_ctaid_##name() { return blockIdx.name % __cl_cluster_size(number); } \
  unsigned __ptx_nclusterid_##name() { return gridDim.name / __cl_cluster_size(number); } \
  unsigned __ptx_clusterid_##name() { return blockIdx.name / __cl_cluster_size(number); }
AXIS(x, 0) AXIS(y, 1) AXIS(z, 2)
unsigned __ptx_cluster_nctarank() { return __cl_cluster_size(0) * __cl_cluster_size(1) * __cl_cluster_size(2); }
unsigned __ptx_cluster_ctarank() {
  unsigned row = __ptx_cluster_ctaid_z() * __cl_cluster_size(1) + __ptx_cluster_ctaid_y();
  return row * __cl_cluster_size(0) + __ptx_cluster_ctaid_x();
}

// An instruction marked .sync.aligned runs for the whole warp at once.
void __ptx_converge() { __cl_warp_barrier(0xffffffff); }

void __ptx_require_rows(unsigned rows, int matrices) {
  if (LANE < 8 * matrices) __cl_require_aligned(__cl_from_shared(rows), 16);
}
#define ROW_OF(T, row) ((T*)__cl_from_shared(__cl_shuffle(0xffffffff, rows, 8 * matrix + (row))))
unsigned __ptx_ldmatrix(unsigned rows, int matrix) { return ROW_OF(unsigned, LANE / 4)[LANE % 4]; }
void __ptx_stmatrix(unsigned rows, int matrix, unsigned pair) { ROW_OF(unsigned, LANE / 4)[LANE % 4] = pair; }
unsigned __ptx_ldmatrix_trans(unsigned rows, int matrix) {
  return ROW_OF(unsigned short, LANE % 4 * 2)[LANE / 4] | ROW_OF(unsigned short, LANE % 4 * 2 + 1)[LANE / 4] << 16;
}
void __ptx_stmatrix_trans(unsigned rows, int matrix, unsigned pair) {
  ROW_OF(unsigned short, LANE % 4 * 2)[LANE / 4] = pair;
  ROW_OF(unsigned short, LANE % 4 * 2 + 1)[LANE / 4] = pair >> 16;
}
// That is the arrangement of an 8 by 8 first operand of halves that lies by columns, one word to a lane.
unsigned __ptx_movmatrix_m8n8_trans_b16(unsigned pair) {
  __ptx_converge();
  __cl_arrange(&pair, 0, 8, 8, 8, nvcuda::wmma::__cl_element<__half>::number, false, 4, 4, false);
  return pair;
}
