// cuBLAS, in terms of three operations on matrices that the simulator answers. A vector is a matrix of one row.
#include <stdlib.h>

#include "cublas_v2.h"
#include "remote.h"

using __cl::Matrix;

struct cublasContext {
  cudaStream_t stream;
  cublasPointerMode_t mode;
};

namespace {

enum Summary { NORM, SUM_OF_SIZES, LARGEST, SMALLEST, DOT };  // as in `runtime/blas.py`

// A matrix that has so many rows and columns once `op` is applied.
Matrix matrix(const void* start, cudaDataType type, cublasOperation_t op, int rows, int columns, int ld,
              long long stride = 0) {
  return {start, type, op, op ? columns : rows, op ? rows : columns, ld, stride};
}
Matrix row(const void* start, cudaDataType type, int n, int step) {
  if (step < 0) __clRefuse("a negative increment in cuBLAS");
  return matrix(start, type, CUBLAS_OP_N, 1, n, step);
}
Matrix column(const void* start, cudaDataType type, int n, int step) {
  Matrix made = row(start, type, n, step);
  made.op = CUBLAS_OP_T;
  return made;
}

cublasStatus_t checked(cublasHandle_t handle, std::initializer_list<Matrix> matrices) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  for (const Matrix& each : matrices) {
    if (each.rows < 0 || each.columns < 0 || each.ld < each.rows || each.ld < 1) return CUBLAS_STATUS_INVALID_VALUE;
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t status(cudaError_t error) { return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS; }

// C = alpha A B + beta C, or with `isSum`, C = alpha A + beta B. A null scalar is 1.
cublasStatus_t combine(cublasHandle_t handle, bool isSum, cudaDataType type, const void* alpha, Matrix a, Matrix b,
                       const void* beta, Matrix c, int count = 1) {
  if (const cublasStatus_t error = checked(handle, {a, b, c})) return error;
  const Matrix operands[] = {a, b, c};
  return status(__clCombine(operands, isSum, count, type, alpha, beta, handle->mode, handle->stream));
}

cublasStatus_t summarize(cublasHandle_t handle, Summary summary, Matrix x, Matrix y, void* result) {
  if (const cublasStatus_t error = checked(handle, {x, y})) return error;
  const Matrix operands[] = {x, y};
  return status(__clSummarize(operands, summary, result, handle->mode, handle->stream));
}

cudaDataType scalarType(cublasComputeType_t compute, cudaDataType result) {
  if (result == CUDA_C_32F || result == CUDA_C_64F) return result;
  if (compute <= CUBLAS_COMPUTE_16F_PEDANTIC) return CUDA_R_16F;
  if (compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC) return CUDA_R_64F;
  return compute == CUBLAS_COMPUTE_32I || compute == CUBLAS_COMPUTE_32I_PEDANTIC ? CUDA_R_32I : CUDA_R_32F;
}
cudaDataType scalarType(cudaDataType compute, cudaDataType) { return compute; }

template <class T> T* pointerAt(T* const* pointers, int at, cublasHandle_t handle) {
  T* found = nullptr;
  if (handle) __clLibraryCopy(&found, pointers + at, sizeof found, cudaMemcpyDeviceToHost, handle->stream);
  return found;
}

cublasStatus_t transfer(int rows, int columns, int size, const void* from, int ldFrom, void* to, int ldTo,
                        cudaMemcpyKind kind) {
  if (rows < 0 || columns < 0 || size <= 0 || ldFrom <= 0 || ldTo <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  const size_t unit = size;
  const cudaError_t error = cudaMemcpy2D(to, ldTo * unit, from, ldFrom * unit, rows * unit, columns, kind);
  return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

}  // namespace

const char* cublasGetStatusName(cublasStatus_t status) {
#define NAME_OF(name, number, text) if (status == number) return "CUBLAS_STATUS_" #name;
  __CL_BLAS_STATUSES(NAME_OF)
  return "<unknown>";
}

const char* cublasGetStatusString(cublasStatus_t status) {
#define TEXT_OF(name, number, text) if (status == number) return text;
  __CL_BLAS_STATUSES(TEXT_OF)
  return "<unknown>";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = (cublasContext*)calloc(1, sizeof **handle);
  return __clCheck() ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  cudaDeviceSynchronize();
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

#define SETTING(...) { return handle ? (__VA_ARGS__, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED; }
__CL_BLAS(SetStream, cudaStream_t stream) SETTING(handle->stream = stream)
__CL_BLAS(GetStream, cudaStream_t* stream) SETTING(*stream = handle->stream)
__CL_BLAS(SetPointerMode, cublasPointerMode_t mode) SETTING(handle->mode = mode)
__CL_BLAS(GetPointerMode, cublasPointerMode_t* mode) SETTING(*mode = handle->mode)
__CL_BLAS(SetMathMode, cublasMath_t) { return checked(handle, {}); }
__CL_BLAS(SetWorkspace, void*, size_t) { return checked(handle, {}); }

cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* from, int ldFrom, void* to, int ldTo) {
  return transfer(rows, columns, size, from, ldFrom, to, ldTo, cudaMemcpyHostToDevice);
}
cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* from, int ldFrom, void* to, int ldTo) {
  return transfer(rows, columns, size, from, ldFrom, to, ldTo, cudaMemcpyDeviceToHost);
}
cublasStatus_t cublasSetVector(int n, int size, const void* from, int incFrom, void* to, int incTo) {
  return cublasSetMatrix(1, n, size, from, incFrom, to, incTo);
}
cublasStatus_t cublasGetVector(int n, int size, const void* from, int incFrom, void* to, int incTo) {
  return cublasGetMatrix(1, n, size, from, incFrom, to, incTo);
}

#define GEMM(scalars, aType, bType, cType, strideA, strideB, strideC, count)                   \
  combine(handle, false, scalars, alpha, matrix(a, aType, opA, m, k, lda, strideA),            \
          matrix(b, bType, opB, k, n, ldb, strideB), beta, matrix(c, cType, CUBLAS_OP_N, m, n, ldc, strideC), count)

#define DEFINE_PRODUCTS(t, T, type)                                                                                \
  __CL_GEMM(t, T) { return GEMM(type, type, type, type, 0, 0, 0, 1); }                                             \
  __CL_GEMM_STRIDED(t, T) { return GEMM(type, type, type, type, strideA, strideB, strideC, count); }               \
  __CL_GEMM_BATCHED(t, T) {                                                                                        \
    cublasStatus_t error = CUBLAS_STATUS_SUCCESS;                                                                  \
    for (int at = 0; at < count && !error; ++at) {                                                                 \
      error = cublas##t##gemm(handle, opA, opB, m, n, k, alpha, pointerAt(a, at, handle), lda,                     \
                              pointerAt(b, at, handle), ldb, beta, pointerAt(c, at, handle), ldc);                 \
    }                                                                                                              \
    return error;                                                                                                  \
  }

#define DEFINE_ANY(t, T, type)                                                                                      \
  DEFINE_PRODUCTS(t, T, type)                                                                                       \
  __CL_GEMV(t, T) {                                                                                                 \
    const int rows = op ? n : m, columns = op ? m : n;                                                              \
    return combine(handle, false, type, alpha, matrix(a, type, op, rows, columns, lda),                             \
                   column(x, type, columns, incx), beta, column(y, type, rows, incy));                              \
  }                                                                                                                 \
  __CL_GEAM(t, T) {                                                                                                 \
    return combine(handle, true, type, alpha, matrix(a, type, opA, m, n, lda), matrix(b, type, opB, m, n, ldb), beta, \
                   matrix(c, type, CUBLAS_OP_N, m, n, ldc));                                                        \
  }                                                                                                                 \
  __CL_AXPY(t, T) {                                                                                                 \
    const Matrix target = row(y, type, n, incy);                                                                    \
    return combine(handle, true, type, alpha, row(x, type, n, incx), target, nullptr, target);                      \
  }                                                                                                                 \
  __CL_SCAL(t, T) {                                                                                                 \
    const Matrix target = row(x, type, n, incx);                                                                    \
    return combine(handle, true, type, alpha, target, row(nullptr, type, 0, 1), nullptr, target);                   \
  }                                                                                                                 \
  __CL_COPY(t, T) {                                                                                                 \
    return combine(handle, true, type, nullptr, row(x, type, n, incx), row(nullptr, type, 0, 1), nullptr,           \
                   row(y, type, n, incy));                                                                          \
  }

#define DEFINE_SUMMARY(name, T, Result, type, summary)                                                 \
  __CL_SUMMARY(name, T, Result) {                                                                      \
    return summarize(handle, summary, row(x, type, n, incx), row(nullptr, type, 0, 1), result);        \
  }

#define DEFINE_REAL(t, small, T, type)                                                                            \
  DEFINE_ANY(t, T, type)                                                                                          \
  __CL_GER(t, T) {                                                                                                \
    return combine(handle, false, type, alpha, column(x, type, m, incx), row(y, type, n, incy), nullptr,          \
                   matrix(a, type, CUBLAS_OP_N, m, n, lda));                                                      \
  }                                                                                                               \
  __CL_DOT(t, T) { return summarize(handle, DOT, row(x, type, n, incx), row(y, type, n, incy), result); }         \
  DEFINE_SUMMARY(t##nrm2, T, T, type, NORM)                                                                       \
  DEFINE_SUMMARY(t##asum, T, T, type, SUM_OF_SIZES)                                                               \
  DEFINE_SUMMARY(I##small##amax, T, int, type, LARGEST)                                                           \
  DEFINE_SUMMARY(I##small##amin, T, int, type, SMALLEST)

DEFINE_REAL(S, s, float, CUDA_R_32F)
DEFINE_REAL(D, d, double, CUDA_R_64F)
DEFINE_ANY(C, cuComplex, CUDA_C_32F)
DEFINE_ANY(Z, cuDoubleComplex, CUDA_C_64F)
DEFINE_PRODUCTS(H, __half, CUDA_R_16F)

#define DEFINE_MIXED(Compute)                                                                          \
  __CL_GEMM_EX(Compute) { return GEMM(scalarType(compute, cType), aType, bType, cType, 0, 0, 0, 1); }  \
  __CL_GEMM_STRIDED_EX(Compute) {                                                                      \
    return GEMM(scalarType(compute, cType), aType, bType, cType, strideA, strideB, strideC, count);    \
  }
DEFINE_MIXED(cublasComputeType_t)
DEFINE_MIXED(cudaDataType)
__CL_SGEMM_EX { return GEMM(CUDA_R_32F, aType, bType, cType, 0, 0, 0, 1); }
