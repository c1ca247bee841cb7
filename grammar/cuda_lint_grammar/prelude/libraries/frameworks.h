// The macros of libraries whose headers are seldom in a project. `defined` does not see them, so a project that
// supplies its own where they are missing still gets its own.

// PyTorch's checks are preconditions, which rule out sizes that the checker might otherwise try.
#define TORCH_CHECK(condition, ...) { __cl_assert(condition); }
#define TORCH_CHECK_VALUE(condition, ...) { __cl_assert(condition); }
#define TORCH_CHECK_INDEX(condition, ...) { __cl_assert(condition); }
#define TORCH_CHECK_TYPE(condition, ...) { __cl_assert(condition); }
#define TORCH_INTERNAL_ASSERT(condition, ...) __cl_assert(condition)
#define AT_ASSERT(condition, ...) __cl_assert(condition)
#define AT_ASSERTM(condition, ...) __cl_assert(condition)
#define AT_CHECK(condition, ...) __cl_assert(condition)
#define TORCH_CHECK_EQ(a, b) __cl_assert((a) == (b))
#define TORCH_CHECK_NE(a, b) __cl_assert((a) != (b))
#define TORCH_CHECK_LT(a, b) __cl_assert((a) < (b))
#define TORCH_CHECK_LE(a, b) __cl_assert((a) <= (b))
#define TORCH_CHECK_GT(a, b) __cl_assert((a) > (b))
#define TORCH_CHECK_GE(a, b) __cl_assert((a) >= (b))
#define AT_ERROR(...) __cl_trap()
#define CUDA_KERNEL_ASSERT(...) __cl_assert((__VA_ARGS__))
#define C10_CUDA_CHECK(...) (__VA_ARGS__)
#define AT_CUDA_CHECK(...) (__VA_ARGS__)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)

#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_LOOP_TYPE(i, n, T) \
  for (T i = (T)blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)
#define CUDA_1D_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

// A dispatch stands for two of its types, which differ in size where it has such. Callers may never pass the second.
#define __CL_WITH(alias, T, ...) { using alias = T; (__VA_ARGS__)(); }
#define __CL_DISPATCH(alias, First, Second, ...) \
  ({ if (__cl_unknown<bool>("the tensors' type")) __CL_WITH(alias, First, __VA_ARGS__) \
     else [&] { __cl_assuming("the tensors can hold " #Second); __CL_WITH(alias, Second, __VA_ARGS__) }(); })
#define AT_DISPATCH_FLOATING_TYPES(type, name, ...) __CL_DISPATCH(scalar_t, float, double, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(a, type, name, ...) __CL_DISPATCH(scalar_t, float, __half, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(a, b, type, name, ...) __CL_DISPATCH(scalar_t, float, __half, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(a, b, c, type, name, ...) __CL_DISPATCH(scalar_t, float, __half, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(a, type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(a, b, type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(a, b, c, type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND4(a, b, c, d, type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(type, name, ...) __CL_DISPATCH(scalar_t, float, double, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(a, type, name, ...) \
  __CL_DISPATCH(scalar_t, float, __half, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(a, b, type, name, ...) \
  __CL_DISPATCH(scalar_t, float, __half, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX(type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(a, type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(a, b, type, name, ...) __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(a, b, c, type, name, ...) \
  __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4(a, b, c, d, type, name, ...) \
  __CL_DISPATCH(scalar_t, float, long, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(type, name, ...) __CL_DISPATCH(scalar_t, float, __half, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(type, name, ...) __CL_DISPATCH(scalar_t, __half, __nv_bfloat16, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(type, name, ...) __CL_DISPATCH(scalar_t, int, long, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(a, type, name, ...) __CL_DISPATCH(scalar_t, int, long, __VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(type, name, ...) __CL_DISPATCH(index_t, int, long, __VA_ARGS__)
#define AT_DISPATCH_V2(type, name, body, ...) ({ \
    typedef __cl_listed_types<__VA_ARGS__>::first the_first_type; \
    typedef __cl_listed_types<__VA_ARGS__>::last the_last_listed_type; \
    __CL_DISPATCH(scalar_t, the_first_type, the_last_listed_type, body); })
#define AT_EXPAND(...) __VA_ARGS__
#define AT_FLOATING_TYPES at::kFloat, at::kDouble
#define AT_INTEGRAL_TYPES at::kInt, at::kLong
#define AT_INTEGRAL_TYPES_V2 AT_INTEGRAL_TYPES
#define AT_ALL_TYPES at::kFloat, at::kLong
#define AT_ALL_TYPES_AND_COMPLEX AT_ALL_TYPES
#define AT_WRAP(...) __VA_ARGS__

// Here the cases are written out, and each is tried under a condition of its own.
#define AT_DISPATCH_SWITCH(type, name, ...) ({ __VA_ARGS__ {} })
#define __CL_CASE(label, T, ...) \
  if (__cl_unknown<bool>("whether the tensors' type is " label)) __CL_WITH(scalar_t, T, __VA_ARGS__) else
#define AT_DISPATCH_CASE(kind, ...) __CL_CASE(#kind, __cl_scalar_type<kind>::type, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) __CL_CASE("float", float, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) __CL_CASE("int", int, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) __CL_CASE("half", __half, __VA_ARGS__)

#define CUB_PTX_WARP_THREADS 32
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
