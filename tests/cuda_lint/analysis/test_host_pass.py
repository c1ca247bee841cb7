"""Host code is read with no `__CUDA_ARCH__`, and kernels on a target that compiles them."""

import pytest

from tests.analyzer.marked import alarms, check, report
from tests.support import lower

SIZES = """
#if __CUDA_ARCH__ >= 700
{device}
#else
{host}
#endif
template <class T, class F> __global__ void k(T* d, F f) {{
  __shared__ T s[SIZE];
  s[threadIdx.x] = f(d[threadIdx.x]);
}}
struct Twice {{ __device__ float operator()(float x) {{ return 2 * x; }} }};
{launch}
"""
SPELLINGS = {
    "macro": "#define SIZE {}",
    "constant": "constexpr int SIZE = {};",
    "enumerator": "enum {{ SIZE = {} }};",
    "function": "__host__ __device__ constexpr int size() {{ return {}; }}\n#define SIZE size()",
}
LAUNCHES = {
    "functor": "void run(float* d) { k<<<1, SIZE>>>(d, Twice()); }",
    "lambda": "void run(float* d) { k<<<1, SIZE>>>(d, [] __device__(float x) { return x; }); }",
    "wrapped lambda": """
        template <class T> void go(T* d) { k<<<1, SIZE>>>(d, [] __device__(T x) { return x; }); }
        void run(float* d) { go(d); }""",
}


@pytest.mark.parametrize("launch", LAUNCHES.values(), ids=LAUNCHES)
@pytest.mark.parametrize("spelling", SPELLINGS.values(), ids=SPELLINGS)
def test_the_passes_may_disagree_on_a_size(spelling, launch):
    def found(device, host):
        source = SIZES.format(device=spelling.format(device), host=spelling.format(host), launch=launch)
        result = report(source)
        assert [each.status for each in result.kernels] == ["checked"]
        return [(each.severity, each.rule) for each in alarms(result)]

    assert found(device=256, host=512) == [("error", "shared-out-of-bounds")]
    assert found(device=2048, host=256) == []


def test_a_launch_that_only_the_host_pass_sees():
    check("""
    template <int N> __global__ void k() { __shared__ int s[N]; s[threadIdx.x] = 0; }
    //                                                          ^^^^^^^^^^^^^^ error shared-out-of-bounds
    #ifndef __CUDA_ARCH__
    void run() { k<32><<<1, 64>>>(); }
    #endif""")


def test_one_pass_serves_where_only_device_code_asks_for_the_architecture():
    source = """
    struct Tile {
      static constexpr int size = 64;
      __device__ void wait() {
    #if __CUDA_ARCH__ >= 800
        __syncthreads();
    #endif
      }
    };
    __global__ void k() { Tile().wait(); }
    void run() { k<<<1, Tile::size>>>(); }"""
    assert not lower(source).has_host_pass
    assert lower(source.replace("__device__ void", "__host__ __device__ void")).has_host_pass


DIVERGENT = "if (threadIdx.x) __syncthreads();"
GUARDED = {
    "body": "__global__ void k() {{\n#if {0}\n{1}\n#endif\n}}",
    "helper": "__device__ void f() {{\n#if {0}\n{1}\n#endif\n}}\n__global__ void k() {{ int unused = 0; f(); }}",
    "macro": "#if {0}\n#define ON\n#endif\n__global__ void k() {{\n#ifdef ON\n{1}\n#else\nassert(false);\n#endif\n}}",
    "kernel": "#if !defined(__CUDA_ARCH__) || {0}\n__global__ void k() {{ {1} }}\n#endif",
}


@pytest.mark.parametrize("shape", GUARDED.values(), ids=GUARDED)
@pytest.mark.parametrize(
    ("condition", "target"),
    [("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "sm_90a"), ("__CUDA_ARCH__ >= 1000", "sm_100a")],
)
def test_code_for_another_generation_is_checked_on_it(shape, condition, target):
    source = shape.format(condition, DIVERGENT) + "\nvoid run() { k<<<1, 64>>>(); }"
    assert [each.assumptions for each in alarms(report(source))] == [(f"the target is {target}",)]


def test_of_several_named_targets_one_that_compiles_the_body_is_taken():
    source = GUARDED["body"].format("__CUDA_ARCH__ < 800", DIVERGENT) + "\nvoid run() { k<<<1, 64>>>(); }"
    assert [each.assumptions for each in alarms(report(source, arch=["sm_75", "sm_90"]))] == [()]
    [kernel] = report(source, arch=["sm_90"]).kernels
    assert (kernel.status, kernel.reason) == ("partial", "it does nothing on sm_90, and has a body on sm_75")
    from_cmake = report(source + "\n//- CMakeLists.txt\nset(CMAKE_CUDA_ARCHITECTURES 80 90)")
    assert [each.assumptions for each in alarms(from_cmake)] == [("the target is sm_75",)]


def test_a_kernel_with_newer_instructions_gets_the_limits_of_a_target_that_has_them():
    source = """
    __device__ void commit() { asm volatile("%s"); }
    __global__ void k() { commit(); }
    void run() {
      cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 * 1024);
      k<<<1, 128, 200 * 1024>>>();
    }"""
    assert alarms(report(source % "cp.async.bulk.commit_group;")) == []
    assert [each.rule for each in alarms(report(source % "cp.async.commit_group;"))] == ["shared-limit"]


def test_a_file_that_refuses_the_default_target_is_checked_on_one_that_it_accepts():
    source = """
    #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
    #error This needs Hopper.
    #endif
    __global__ void k() {}
    void run() {
      cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 * 1024);
      k<<<1, 128, 200 * 1024>>>();
    }"""
    assert alarms(report(source)) == []


def test_the_passes_agree_on_a_class_of_a_namespace_inside_a_template_argument():
    result = report("""
        #ifdef __CUDA_ARCH__
        constexpr int THREADS = 64 + 0;
        #else
        constexpr int THREADS = 64;
        #endif
        namespace shapes { struct Small { static constexpr int size = 32; }; }
        template <class T> struct Box { using inner = T; };
        template <class B> __global__ void k() { __shared__ int s[B::inner::size]; s[threadIdx.x] = 0; }
        void run() { k<Box<shapes::Small>><<<1, THREADS>>>(); }""")
    assert [each.status for each in result.kernels] == ["checked"]
    assert [(each.severity, each.rule) for each in alarms(result)] == [("error", "shared-out-of-bounds")]
