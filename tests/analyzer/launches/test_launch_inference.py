"""The kernel overruns its array only in a block of over 96 threads, so an error shows that the block is known."""

import pytest

from tests.analyzer.marked import alarms, check, describe, report

KERNEL = """
template <typename T = int>
__global__ void fill() {
  __shared__ T tile[96];
  tile[threadIdx.x] = 0;
//^^^^^^^^^^^^^^^^^ error shared-out-of-bounds
}
"""
HOSTS = {
    "a constant": "constexpr int THREADS = SIZE; void run() { fill<<<1, THREADS>>>(); }",
    "an enum": "enum { WARPS = SIZE / 32 }; void run() { fill<<<1, WARPS * 32>>>(); }",
    "a field of dim3": "void run() { dim3 block; block.x = SIZE; fill<<<1, block>>>(); }",
    "a helper": "int up(int n, int m) { return (n + m - 1) / m * m; } void run() { fill<<<1, up(SIZE - 5, 32)>>>(); }",
    "an out parameter": "void plan(int& n) { n = SIZE; } void run() { int n; plan(n); fill<<<1, n>>>(); }",
    "a caller": "static void launch(int threads) { fill<<<1, threads>>>(); } int main() { launch(SIZE); }",
    "a default argument": "static void launch(int n = SIZE) { fill<<<1, n>>>(); } int main() { launch(); }",
    "a loop": "void run() { for (int n = SIZE / 4; n <= SIZE; n *= 2) fill<<<1, n>>>(); }",
    "a table": "void run() { int sizes[] = {32, SIZE}; for (int n : sizes) fill<<<1, n>>>(); }",
    "a lambda": "void run() { int n = SIZE; auto launch = [&] { fill<<<1, n>>>(); }; launch(); }",
    "a method": """
        struct Filler { int n; Filler(int n) : n(n) {} void run() const { fill<<<1, n>>>(); } };
        int main() { Filler filler(SIZE); filler.run(); }""",
    "a wrapper template": """
        template <typename T, int N> void launch() { fill<T><<<1, N>>>(); }
        void run() { launch<float, SIZE>(); }""",
    "a wrapper that takes the kernel": """
        template <typename K, typename... A> void launch(K kernel, int n, A... rest) { kernel<<<1, n>>>(rest...); }
        void run() { launch(fill<float>, SIZE); }""",
    "traits": """
        template <typename T> struct Tuning { static constexpr int threads = 32; };
        template <> struct Tuning<double> { static constexpr int threads = SIZE; };
        void run() { fill<double><<<1, Tuning<double>::threads>>>(); }""",
    "a dispatch macro": """
        #define CASE(N) case N: fill<<<1, N>>>(); break;
        void run(int n) { switch (n) { CASE(32) CASE(SIZE) } }""",
    "PyTorch's dispatch": """
        void run(torch::Tensor x) {
          AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "fill", [&] { fill<scalar_t><<<1, SIZE>>>(); });
        }""",
    "cudaLaunchKernel": "void run() { cudaLaunchKernel((void*)fill<int>, dim3(1), dim3(SIZE), nullptr, 0, 0); }",
    "cudaLaunchKernelEx": """
        void run() {
          cudaLaunchConfig_t config = {};
          config.gridDim = 1;
          config.blockDim = SIZE;
          cudaLaunchKernelEx(&config, fill<int>);
        }""",
}


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_the_block_is_followed_through(host):
    check(f"#define SIZE 128{KERNEL}{host}")
    assert report(f"#define SIZE 96{KERNEL}{host}").findings == ()


def test_a_kernel_in_a_header_is_launched_from_a_source_file():
    check(f"""
//- include/fill.cuh
{KERNEL}
//- src/run.cu
#include "fill.cuh"
void run() {{ fill<<<1, 128>>>(); }}""")


def test_a_kernel_is_launched_from_another_file_by_its_declaration():
    check("""
    //- kernels.h
    __global__ void fill(int n);
    //- kernels.cu
    #include "kernels.h"
    __global__ void fill(int n) {
      __shared__ int tile[96];
      if (threadIdx.x < n) tile[threadIdx.x] = 0;
      //                   ^^^^^^^^^^^^^^^^^ error shared-out-of-bounds
    }
    //- run.cu
    #include "kernels.h"
    void run() { fill<<<1, 128>>>(100); }""")


def test_kernels_of_one_name_in_unrelated_files_keep_their_own_launches():
    check("""
    //- small/main.cu
    __global__ void fill() {
      __shared__ int tile[32];
      tile[threadIdx.x] = 0;
    }
    int main() { fill<<<1, 32>>>(); }
    //- large/main.cu
    __global__ void fill() {
      __shared__ int tile[256];
      tile[threadIdx.x] = 0;
    }
    int main() { fill<<<1, 256>>>(); }
    //- unlaunched/fill.cu
    __global__ void fill() {
      __shared__ int tile[64];
      tile[threadIdx.x] = 0;
    }""")


def test_overloads_and_namespaces_keep_their_own_launches():
    check("""
    __global__ void fill(int) { __shared__ int tile[32]; tile[threadIdx.x] = 0; }
    __global__ void fill(float) { __shared__ int tile[64]; tile[threadIdx.x] = 0; }
    namespace wide {
    __global__ void fill(int) { __shared__ int tile[256]; tile[threadIdx.x] = 0; }
    }
    void run() {
      fill<<<1, 32>>>(1);
      fill<<<1, 64>>>(1.f);
      wide::fill<<<1, 256>>>(1);
    }""")


def test_each_instance_keeps_its_own_launch():
    check("""
    template <int N> __global__ void fill() { __shared__ int tile[N]; tile[threadIdx.x] = 0; }
    void run(int threads) {
      if (threads == 32) fill<32><<<1, threads>>>();
      else if (threads <= 128) fill<128><<<1, threads>>>();
      else fill<256><<<1, 256>>>();
    }""")


def test_a_size_that_unknown_code_may_change_is_not_known():
    result = report(f"{KERNEL}void run() {{ int n = 128; read_setting(&n); fill<<<1, n>>>(); }}")
    assert [each for each in alarms(result) if each.severity == "error"] == []


def test_both_kernels_that_a_branch_may_pick_are_launched():
    check("""
    template <int N> __global__ void k() {
      __shared__ int row[N];
      row[threadIdx.x] = 0;
    //^^^^^^^^^^^^^^^^ error shared-out-of-bounds
    }
    void run(float cap) {
      void (*kernel)();
      if (cap == 0) kernel = k<32>;
      else kernel = k<64>;
      kernel<<<1, 64>>>();
    }""")


def test_a_whole_shape_from_an_unseen_caller_says_nothing_of_the_block():
    result = report("""
    __global__ void k(float* data) {
      __shared__ float row[256];
      row[threadIdx.x] = data[threadIdx.x];
      __syncthreads();
      row[threadIdx.x] += 1;
    }
    void run(dim3 a, dim3 b, float* data) { k<<<a, b>>>(data); }""")
    assert ([each.status for each in result.kernels], list(result.findings)) == (["checked"], [])


def test_a_pointer_that_is_swapped_with_an_element_is_not_that_element():
    result = report("""
        __global__ void smooth(float* out, const float* in) {
          int i = blockIdx.x * 256 + threadIdx.x;
          out[i] = in[i + 1];
        }
        void run(float** buffers, float* current, int device) {
          std::swap(buffers[device], current);
          smooth<<<4, 256>>>(buffers[device], current);
        }""")
    assert not alarms(result), describe(result)
