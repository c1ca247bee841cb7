// CUB's device-wide calls, and cuBLAS.
#include <iostream>
#include <vector>
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class T> struct Array {
  T* start;
  Array(std::vector<T> values) {
    cudaMalloc(&start, values.size() * sizeof(T));
    cudaMemcpy(start, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  }
  void show(const char* what, int count) const {
    std::vector<T> values(count);
    cudaMemcpy(values.data(), start, count * sizeof(T), cudaMemcpyDeviceToHost);
    std::cout << what << ":";
    for (T each : values) std::cout << ' ' << float(each);
    std::cout << '\n';
  }
};

#define CUB(call, ...)                      \
  do {                                      \
    void* scratch = nullptr;                \
    size_t bytes = 0;                       \
    cub::call(scratch, bytes, __VA_ARGS__); \
    cudaMalloc(&scratch, bytes);            \
    cub::call(scratch, bytes, __VA_ARGS__); \
    cudaFree(scratch);                      \
  } while (0)

struct Above {
  int limit;
  __device__ bool operator()(int n) const { return n > limit; }
};
struct Gcd {
  __device__ int operator()(int a, int b) const { return b ? (*this)(b, a % b) : a; }
};

static void with_cub() {
  Array<int> in({24, 24, 6, -18, 6, 6, 42, 12}), out(std::vector<int>(8)), more(std::vector<int>(8)), count({0});
  Array<int> edges({0, 3, 3, 8});
  CUB(DeviceReduce::Min, in.start, out.start, 8);
  CUB(DeviceReduce::Reduce, in.start + 4, out.start + 1, 4, Gcd(), 0);
  CUB(DeviceSegmentedReduce::Sum, in.start, out.start + 2, 3, edges.start, edges.start + 1);
  out.show("reduce", 5);
  CUB(DeviceScan::InclusiveSum, in.start, out.start, 8);
  out.show("scan", 8);
  CUB(DevicePartition::If, in.start, out.start, count.start, 8, Above{10});
  out.show("partition", 8);
  CUB(DeviceRunLengthEncode::Encode, in.start, out.start, more.start, count.start, 8);
  more.show("runs", 6);
  CUB(DeviceHistogram::HistogramEven, in.start, out.start, 4, 0, 30, 8);
  out.show("histogram", 3);
  Array<float> keys({2.5f, -1.f, 0.f, -7.f, 2.5f, 9.f, -0.5f, 1.f}), sorted(std::vector<float>(8));
  CUB(DeviceRadixSort::SortPairsDescending, keys.start, sorted.start, in.start, out.start, 8);
  sorted.show("keys", 8);
  out.show("values", 8);
  CUB(DeviceRadixSort::SortKeys, in.start, out.start, 8, 1, 4);
  out.show("by three bits", 8);
}

static void with_cublas() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  const float two = 2, one = 1, zero = 0;
  Array<float> a({1, 2, 3, 4, 5, 6, 7, 8}), b({1, -1, 2, 0, 3, 1, -2, 4}), c(std::vector<float>(8, 1));
  cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, &two, a.start, 4, b.start, 3, &one, c.start, 3);
  c.show("gemm", 6);
  cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, &one, a.start, 2, 4, b.start, 2, 0, &zero,
                            c.start, 2, 4, 2);
  c.show("batched", 8);
  cublasSgemv(handle, CUBLAS_OP_T, 2, 3, &one, a.start, 2, b.start, 2, &two, c.start, 1);
  cublasSaxpy(handle, 2, &two, a.start, 3, c.start + 4, 2);
  cublasSscal(handle, 1, &two, c.start + 7, 1);
  c.show("vectors", 8);
  cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 4, 2, &one, a.start, 2, &zero, nullptr, 4, c.start, 4);
  cublasSger(handle, 2, 2, &one, a.start, 1, b.start, 1, c.start, 4);
  c.show("transposed", 8);
  float dot, norm;
  int largest;
  cublasSdot(handle, 8, a.start, 1, b.start, 1, &dot);
  cublasSnrm2(handle, 2, a.start + 2, 1, &norm);
  cublasIsamax(handle, 7, b.start, 1, &largest);
  std::cout << dot << ' ' << norm << ' ' << largest << '\n';

  Array<__half> halves({1.5f, 2.f, -3.f, 0.25f});
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, halves.start, CUDA_R_16F, 2, halves.start, CUDA_R_16F, 2,
               &zero, c.start, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  c.show("halves", 4);
  Array<__nv_bfloat16> brains({1.5f, 200.f, -3.f, 0.3f}), product({0.f, 0.f, 0.f, 0.f});
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, brains.start, CUDA_R_16BF, 2, brains.start, CUDA_R_16BF,
               2, &zero, product.start, CUDA_R_16BF, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  product.show("bfloat16", 4);
  const cublasStatus_t status = cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a.start, 1, b.start, 2,
                                            &zero, c.start, 2);
  std::cout << cublasGetStatusName(status) << ": " << cublasGetStatusString(status) << '\n';
  cublasDestroy(handle);
}

int main() {
  with_cub();
  with_cublas();
  for (float each : {65519.f, 65520.f, 2049.f, 2051.f, 6e-8f, 2.9e-8f, -0.f}) {
    std::cout << __half_as_ushort(__float2half(each)) << '/' << __bfloat16_as_ushort(__float2bfloat16(each)) << ' ';
  }
}
