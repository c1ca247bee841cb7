// The common calls of cuBLAS. What is not declared here is not supported.
#pragma once
#include "cuComplex.h"
#include "cuda_fp16.h"

#define CUBLAS_API_H_
#define CUBLAS_V2_H_

typedef struct cublasContext* cublasHandle_t;
#define __CL_BLAS_STATUSES(STATUS)                                             \
  STATUS(SUCCESS, 0, "success")                                                \
  STATUS(NOT_INITIALIZED, 1, "the library was not initialized")                \
  STATUS(ALLOC_FAILED, 3, "the resource allocation failed")                    \
  STATUS(INVALID_VALUE, 7, "an unsupported value or parameter was passed to the function") \
  STATUS(ARCH_MISMATCH, 8, "the function requires an architectural feature absent from the device") \
  STATUS(MAPPING_ERROR, 11, "an access to GPU memory space failed")            \
  STATUS(EXECUTION_FAILED, 13, "the function failed to launch on the GPU")     \
  STATUS(INTERNAL_ERROR, 14, "an internal operation failed")                   \
  STATUS(NOT_SUPPORTED, 15, "the requested functionality is not supported")    \
  STATUS(LICENSE_ERROR, 16, "the requested functionality requires a license")
#define __CL_BLAS_STATUS(name, number, text) CUBLAS_STATUS_##name = number,
__CL_ENUM(cublasStatus_t, {__CL_BLAS_STATUSES(__CL_BLAS_STATUS)});
__CL_ENUM(cublasOperation_t, {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C});
__CL_ENUM(cublasPointerMode_t, {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE});
__CL_ENUM(cublasGemmAlgo_t, {
  CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99
});
__CL_ENUM(cublasMath_t, {CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH});
__CL_ENUM(cublasComputeType_t, {
  CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
  CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
  CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32 = 77
});

// Each macro gives the head of one function for the element type T, whose letter in the names is `t`.
#define __CL_BLAS(name, ...) cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__)
#define __CL_PRODUCT(T) cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k, const T *alpha
#define __CL_GEMM(t, T) \
  __CL_BLAS(t##gemm, __CL_PRODUCT(T), const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc)
#define __CL_GEMM_BATCHED(t, T)                                                                                     \
  __CL_BLAS(t##gemmBatched, __CL_PRODUCT(T), const T* const* a, int lda, const T* const* b, int ldb, const T* beta, \
            T* const* c, int ldc, int count)
#define __CL_GEMM_STRIDED(t, T)                                                                                  \
  __CL_BLAS(t##gemmStridedBatched, __CL_PRODUCT(T), const T* a, int lda, long long strideA, const T* b, int ldb, \
            long long strideB, const T* beta, T* c, int ldc, long long strideC, int count)
#define __CL_GEMV(t, T)                                                                                          \
  __CL_BLAS(t##gemv, cublasOperation_t op, int m, int n, const T* alpha, const T* a, int lda, const T* x, int incx, \
            const T* beta, T* y, int incy)
#define __CL_GEAM(t, T)                                                                                          \
  __CL_BLAS(t##geam, cublasOperation_t opA, cublasOperation_t opB, int m, int n, const T* alpha, const T* a, int lda, \
            const T* beta, const T* b, int ldb, T* c, int ldc)
#define __CL_AXPY(t, T) __CL_BLAS(t##axpy, int n, const T* alpha, const T* x, int incx, T* y, int incy)
#define __CL_SCAL(t, T) __CL_BLAS(t##scal, int n, const T* alpha, T* x, int incx)
#define __CL_COPY(t, T) __CL_BLAS(t##copy, int n, const T* x, int incx, T* y, int incy)
#define __CL_GER(t, T) \
  __CL_BLAS(t##ger, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a, int lda)
#define __CL_DOT(t, T) __CL_BLAS(t##dot, int n, const T* x, int incx, const T* y, int incy, T* result)
#define __CL_SUMMARY(name, T, Result) __CL_BLAS(name, int n, const T* x, int incx, Result* result)
#define __CL_MIXED(matrix) matrix, cudaDataType matrix##Type, int ld##matrix
#define __CL_GEMM_EX(Compute)                                                                              \
  __CL_BLAS(GemmEx, __CL_PRODUCT(void), const void* __CL_MIXED(a), const void* __CL_MIXED(b), const void* beta, \
            void* __CL_MIXED(c), Compute compute, cublasGemmAlgo_t algorithm)
#define __CL_GEMM_STRIDED_EX(Compute)                                                                       \
  __CL_BLAS(GemmStridedBatchedEx, __CL_PRODUCT(void), const void* __CL_MIXED(a), long long strideA,         \
            const void* __CL_MIXED(b), long long strideB, const void* beta, void* __CL_MIXED(c), long long strideC, \
            int count, Compute compute, cublasGemmAlgo_t algorithm)
#define __CL_SGEMM_EX                                                                                         \
  __CL_BLAS(SgemmEx, __CL_PRODUCT(float), const void* __CL_MIXED(a), const void* __CL_MIXED(b), const float* beta, \
            void* __CL_MIXED(c))

#define __CL_PRODUCTS(t, T) __CL_GEMM(t, T); __CL_GEMM_BATCHED(t, T); __CL_GEMM_STRIDED(t, T);
#define __CL_ANY(t, T) \
  __CL_PRODUCTS(t, T) __CL_GEMV(t, T); __CL_GEAM(t, T); __CL_AXPY(t, T); __CL_SCAL(t, T); __CL_COPY(t, T);
#define __CL_REAL(t, small, T)                                                                         \
  __CL_ANY(t, T) __CL_GER(t, T); __CL_DOT(t, T); __CL_SUMMARY(t##nrm2, T, T); __CL_SUMMARY(t##asum, T, T); \
  __CL_SUMMARY(I##small##amax, T, int); __CL_SUMMARY(I##small##amin, T, int);

#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasSetStream_v2 cublasSetStream
#define cublasSgemm_v2 cublasSgemm
#define cublasDgemm_v2 cublasDgemm

__CL_BEGIN_C

const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
__CL_BLAS(SetStream, cudaStream_t stream);
__CL_BLAS(GetStream, cudaStream_t* stream);
__CL_BLAS(SetPointerMode, cublasPointerMode_t mode);
__CL_BLAS(GetPointerMode, cublasPointerMode_t* mode);
__CL_BLAS(SetMathMode, cublasMath_t mode);
__CL_BLAS(SetWorkspace, void* workspace, size_t size);
cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* from, int ldFrom, void* to, int ldTo);
cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* from, int ldFrom, void* to, int ldTo);
cublasStatus_t cublasSetVector(int n, int size, const void* from, int incFrom, void* to, int incTo);
cublasStatus_t cublasGetVector(int n, int size, const void* from, int incFrom, void* to, int incTo);

__CL_REAL(S, s, float)
__CL_REAL(D, d, double)
__CL_ANY(C, cuComplex)
__CL_ANY(Z, cuDoubleComplex)
__CL_GEMM_EX(cublasComputeType_t);
__CL_GEMM_STRIDED_EX(cublasComputeType_t);
__CL_SGEMM_EX;
#ifdef __cplusplus
__CL_PRODUCTS(H, __half)
#endif

__CL_END_C

#ifdef __cplusplus
// In C++ the precision of the sums may also be given as a data type.
__CL_GEMM_EX(cudaDataType);
__CL_GEMM_STRIDED_EX(cudaDataType);
#endif
