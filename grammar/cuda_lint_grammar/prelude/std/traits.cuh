// Type traits, numeric limits and integer sequences.
// provides std: integral_constant bool_constant true_type false_type void_t enable_if(_t)? conditional(_t)?
// provides std: (remove|add|make_(un)?signed)\w* decay(_t)? common_type(_t)? underlying_type(_t)? type_identity(_t)?
// provides std: is_\w+ (conjunction|disjunction|negation|extent|alignment_of)(_v)? invoke_result(_t)? declval
// provides std: numeric_limits \w+_sequence(_for)? integral floating_point same_as convertible_to __cl_one_of
// provides std: aligned_storage(_t)? rank(_v)? has_unique_object_representations(_v)?
// provides std: __cl_number __cl_callable (un)?signed_integral

namespace std {

template <class T, T V> struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = V;
  constexpr operator T() const { return V; }
  constexpr T operator()() const { return V; }
};
template <bool B> using bool_constant = integral_constant<bool, B>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <class...> using void_t = void;
template <class T> T&& declval();

template <bool B, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <bool B, class T, class F> struct conditional { typedef T type; };
template <class T, class F> struct conditional<false, T, F> { typedef F type; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;

#define DERIVED(name, ...) \
  template <class T> struct name { typedef __VA_ARGS__ type; }; \
  template <class T> using name##_t = typename name<T>::type;
#define STRIPS(name, ...) template <class T> struct name<__VA_ARGS__> { typedef T type; };
DERIVED(type_identity, T)
DERIVED(remove_const, T) STRIPS(remove_const, const T)
DERIVED(remove_volatile, T) STRIPS(remove_volatile, volatile T)
DERIVED(remove_reference, T) STRIPS(remove_reference, T&) STRIPS(remove_reference, T&&)
DERIVED(remove_pointer, T) STRIPS(remove_pointer, T*) STRIPS(remove_pointer, T* const)
DERIVED(remove_extent, T)
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
template <class T> struct remove_extent<T[]> { typedef T type; };
DERIVED(remove_all_extents, T)
template <class T, size_t N> struct remove_all_extents<T[N]> : remove_all_extents<T> {};
DERIVED(remove_cv, T) STRIPS(remove_cv, const T) STRIPS(remove_cv, volatile T) STRIPS(remove_cv, const volatile T)
DERIVED(remove_cvref, remove_cv_t<remove_reference_t<T>>)
DERIVED(add_const, const T)
DERIVED(add_volatile, volatile T)
DERIVED(add_pointer, remove_reference_t<T>*)
DERIVED(add_cv, const volatile T)
DERIVED(add_lvalue_reference, T&)
DERIVED(add_rvalue_reference, T&&)
DERIVED(decay, remove_cv_t<T>)
template <class T> struct decay<T&> : decay<T> {};
template <class T> struct decay<T&&> : decay<T> {};
template <class T, size_t N> struct decay<T[N]> { typedef T* type; };
template <class R, class... Ts> struct decay<R(Ts...)> { typedef R (*type)(Ts...); };
DERIVED(underlying_type, decltype(__cl_underlying<T>()))
#define BY_SIZE(sign) conditional_t<sizeof(T) == 1, sign char, conditional_t<sizeof(T) == 2, sign short, \
    conditional_t<sizeof(T) == 4, sign int, \
    conditional_t<__cl_one_of<T, long, unsigned long>, sign long, sign long long>>>>
DERIVED(make_signed, BY_SIZE(signed))
DERIVED(make_unsigned, BY_SIZE(unsigned))

template <class T, class... Rest> struct common_type { typedef decay_t<T> type; };
template <class A, class B, class... Rest>
struct common_type<A, B, Rest...>
    : common_type<decltype(true ? declval<decay_t<A>>() : declval<decay_t<B>>()), Rest...> {};
template <class... Ts> using common_type_t = typename common_type<Ts...>::type;
template <class F, class... Ts> using invoke_result_t = decltype(declval<F>()(declval<Ts>()...));
template <class, class F, class... Ts> struct __cl_callable { static constexpr bool value = false; };
template <class F, class... Ts> struct __cl_callable<void_t<invoke_result_t<F, Ts...>>, F, Ts...> {
  static constexpr bool value = true;
  typedef invoke_result_t<F, Ts...> type;
};
template <class F, class... Ts> struct invoke_result : __cl_callable<void, F, Ts...> {};

template <class A, class B> constexpr bool is_same_v = false;
template <class A> constexpr bool is_same_v<A, A> = true;
template <class A, class B> constexpr bool is_base_of_v = __cl_trait<A, B>("base");
template <class A, class B> constexpr bool is_convertible_v = __cl_trait<A, B>("convertible");
#define RELATION(name) template <class A, class B> struct name : bool_constant<name##_v<A, B>> {};
template <class A, class B> constexpr bool is_assignable_v = __cl_trait<A, B>("assignable");
RELATION(is_same) RELATION(is_base_of) RELATION(is_convertible) RELATION(is_assignable)
#define VARIADIC(name, ...) \
  template <class T, class... Ts> constexpr bool name##_v = __VA_ARGS__; \
  template <class T, class... Ts> struct name : bool_constant<name##_v<T, Ts...>> {};
VARIADIC(is_constructible, __cl_trait<T, Ts...>("constructible"))
VARIADIC(is_invocable, __cl_callable<void, T, Ts...>::value)
VARIADIC(is_invocable_r, is_invocable_v<Ts...> && (is_void_v<T> || is_convertible_v<invoke_result_t<Ts...>, T>))

template <class T, class... Options> constexpr bool __cl_one_of = (is_same_v<remove_cv_t<T>, Options> || ...);
#define TEST(name, ...) \
  template <class T> constexpr bool name##_v = __VA_ARGS__; \
  template <class T> struct name : bool_constant<name##_v<T>> {};
TEST(is_void, __cl_one_of<T, void>)
TEST(is_null_pointer, __cl_one_of<T, decltype(nullptr)>)
// What kind of number a type is: 1 a signed integer, 2 an unsigned one, 3 floating-point, and 0 none.
template <class T> constexpr int __cl_number = 0;
#define KIND(kind, T) template <> constexpr int __cl_number<T> = kind;
#define BOTH_SIGNS(T) KIND(1, signed T) KIND(2, unsigned T)
BOTH_SIGNS(char) BOTH_SIGNS(short) BOTH_SIGNS(int) BOTH_SIGNS(long) BOTH_SIGNS(long long)
KIND(1, char) KIND(1, wchar_t) KIND(2, bool) KIND(2, char16_t) KIND(2, char32_t) KIND(3, float) KIND(3, double)
#define NUMBER __cl_number<remove_cv_t<T>>
TEST(is_floating_point, NUMBER == 3)
TEST(is_unsigned, NUMBER == 2)
TEST(is_integral, NUMBER % 3 != 0)
TEST(is_arithmetic, NUMBER != 0)
TEST(is_fundamental, is_arithmetic_v<T> || is_void_v<T>)
TEST(is_signed, is_arithmetic_v<T> && !is_unsigned_v<T>)
TEST(is_pointer, !is_same_v<T, remove_pointer_t<T>> && !is_null_pointer_v<T>)
TEST(is_const, !is_same_v<T, remove_const_t<T>>)
TEST(is_volatile, !is_same_v<T, remove_volatile_t<T>>)
TEST(is_reference, !is_same_v<T, remove_reference_t<T>>)
TEST(is_lvalue_reference, false)
template <class T> constexpr bool is_lvalue_reference_v<T&> = true;
TEST(is_rvalue_reference, is_reference_v<T> && !is_lvalue_reference_v<T>)
TEST(is_array, !is_same_v<T, remove_extent_t<T>>)
TEST(is_union, __cl_trait<T>("union"))
TEST(is_class, __cl_trait<T>("class") && !is_union_v<T>)
TEST(is_function, __cl_trait<T>("function"))
TEST(is_object, !is_function_v<T> && !is_reference_v<T> && !is_void_v<T>)
TEST(is_polymorphic, __cl_trait<T>("polymorphic"))
TEST(is_standard_layout, !is_polymorphic_v<T>)
TEST(has_unique_object_representations, __cl_trait<T>("unique"))
TEST(is_enum, __cl_trait<T>("enum"))
TEST(is_empty, __cl_trait<T>("empty"))
TEST(is_scalar, is_arithmetic_v<T> || is_pointer_v<T> || is_enum_v<T>)
TEST(is_trivially_copyable, __cl_trait<T>("trivial"))
TEST(is_trivially_destructible, !__cl_trait<T>("destructor"))
TEST(is_default_constructible, is_constructible_v<T>)
TEST(is_trivially_default_constructible, is_constructible_v<T> && !__cl_trait<T>("constructor"))
TEST(is_trivial, is_trivially_copyable_v<T> && is_trivially_default_constructible_v<T>)
TEST(is_pod, is_trivial_v<T>)
TEST(is_copy_constructible, is_constructible_v<T, const T&>)
TEST(is_move_constructible, is_constructible_v<T, T&&>)
TEST(is_copy_assignable, is_assignable_v<T&, const T&>)
TEST(is_move_assignable, is_assignable_v<T&, T&&>)
TEST(negation, !T::value)
template <class... Ts> constexpr bool conjunction_v = (Ts::value && ...);
template <class... Ts> constexpr bool disjunction_v = (Ts::value || ...);
template <class... Ts> struct conjunction : bool_constant<conjunction_v<Ts...>> {};
template <class... Ts> struct disjunction : bool_constant<disjunction_v<Ts...>> {};
template <class T, unsigned I = 0> constexpr size_t extent_v = 0;
template <class T, size_t N, unsigned I> constexpr size_t extent_v<T[N], I> = I ? extent_v<T, I - 1> : N;
template <class T> constexpr size_t rank_v = 0;
template <class T, size_t N> constexpr size_t rank_v<T[N]> = 1 + rank_v<T>;
template <class T> struct rank : integral_constant<size_t, rank_v<T>> {};
template <class T> constexpr size_t alignment_of_v = alignof(T);
template <class T, unsigned I = 0> struct extent : integral_constant<size_t, extent_v<T, I>> {};
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};

template <size_t Size, size_t Align = 16> struct aligned_storage {
  struct alignas(Align) type { unsigned char bytes[Size]; };
};
template <size_t Size, size_t Align = 16> using aligned_storage_t = typename aligned_storage<Size, Align>::type;

template <class T> concept integral = is_integral_v<T>;
template <class T> concept signed_integral = is_integral_v<T> && is_signed_v<T>;
template <class T> concept unsigned_integral = is_unsigned_v<T>;
template <class T> concept floating_point = is_floating_point_v<T>;
template <class A, class B> concept same_as = is_same_v<A, B>;
template <class A, class B> concept convertible_to = is_convertible_v<A, B>;

template <class T, T... Values> struct integer_sequence {
  typedef T value_type;
  static constexpr size_t size() { return sizeof...(Values); }
};
template <class T, T N> using make_integer_sequence = void;  // the front end itself expands this one
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... Ts> using index_sequence_for = make_index_sequence<sizeof...(Ts)>;

template <class T> struct numeric_limits {
  static constexpr bool is_specialized = true, is_integer = true, is_signed = T(-1) < T(0);
  static constexpr bool has_infinity = false, has_quiet_NaN = false;
  static constexpr int digits = 8 * sizeof(T) - is_signed;
  static constexpr T max() { return ~0ull >> 64 - digits; }
  static constexpr T min() { return is_signed ? -max() - 1 : 0; }
  static constexpr T lowest() { return min(); }
  static constexpr T epsilon() { return 0; }
  static constexpr T infinity() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
#define FLOAT_LIMITS(T, precision, most, least, step) template <> struct numeric_limits<T> { \
    static constexpr bool is_specialized = true, is_integer = false, is_signed = true; \
    static constexpr bool has_infinity = true, has_quiet_NaN = true; \
    static constexpr int digits = precision; \
    static constexpr T max() { return most; } \
    static constexpr T min() { return least; } \
    static constexpr T denorm_min() { return least * step; } \
    static constexpr T lowest() { return -most; } \
    static constexpr T epsilon() { return step; } \
    static constexpr T infinity() { return INFINITY; } \
    static constexpr T quiet_NaN() { return NAN; } \
  };
FLOAT_LIMITS(float, 24, FLT_MAX, FLT_MIN, FLT_EPSILON)
FLOAT_LIMITS(double, 53, DBL_MAX, DBL_MIN, DBL_EPSILON)
FLOAT_LIMITS(__half, 11, 65504.0, 0x1p-14, 0x1p-10)
FLOAT_LIMITS(__nv_bfloat16, 8, 0x1.fep127, 0x1p-126, 0x1p-7)

}  // namespace std
