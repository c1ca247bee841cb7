"""HIP, and the strings that C++ hands to NVRTC."""

import pytest

from tests.cuda_lint.embedded.scripts import MIRROR, alarms_of, expect, statuses

NVRTC = """
    #include <nvrtc.h>
    const char* source = R"cuda(
    #define N 64
    extern "C" __global__ void mirror(float* data) {
        __shared__ float tile[N];
        tile[threadIdx.x] = data[threadIdx.x];
        data[threadIdx.x] = tile[N - 1 - threadIdx.x]; // <- error shared-race
    })cuda";
    void run(CUmodule module, CUdeviceptr data) {
        const int N = 64;
        nvrtcProgram program;
        nvrtcCreateProgram(&program, source, "mirror.cu", 0, nullptr, nullptr);
        CUfunction kernel;
        cuModuleGetFunction(&kernel, module, "mirror");
        void* arguments[] = {&data};
        cuLaunchKernel(kernel, 1, 1, 1, N, 1, 1, 0, nullptr, arguments, nullptr);
    }"""


def test_a_raw_string_is_checked_with_the_file_s_launch_and_fixed(user):
    expect(user, NVRTC, "main.cpp")
    assert user.run("--fix").status == 0
    assert "data[threadIdx.x];\n    __syncthreads();\n" in user.read("main.cpp")


def test_a_comment_in_a_raw_string_suppresses(user):
    expect(user, NVRTC.replace("<- error shared-race", "cuda-lint: ignore[shared-race] known"), "main.cpp")


def test_adjacent_literals_in_a_header(user):
    lines = "".join('"' + each.replace('"', '\\"') + '\\n"\n' for each in MIRROR.splitlines())
    user.write({"source.h": f"const char* source =\n{lines};".encode()})
    assert user.report()["kernels"] == []
    user.write({"main.cpp": '#include "source.h"\nvoid f() { nvrtcCreateProgram(&program, source, 0, 0, 0, 0); }'})
    assert user.alarms() == ["source.h:5 shared-race"]


@pytest.mark.parametrize("name", ["main.hip", "main.cu", "main.cpp"])
def test_hip_launches(user, name):
    source = """
        #include <hip/hip_runtime.h>
        template <class T, int N> __global__ void fill(T* a) {
            HIP_DYNAMIC_SHARED(T, s)
            s[hipThreadIdx_x] = a[hipThreadIdx_x]; // <- error shared-out-of-bounds
        }
        void run(float* a) { hipLaunchKernelGGL(HIP_KERNEL_NAME(fill<float, 2>), dim3(1), dim3(64), 64, 0, a); }"""
    assert statuses(expect(user, source, name)) == {"fill": "checked"}


def test_cuda_that_can_also_be_built_for_hip_stays_cuda(user):
    source = """
        #if __has_include(<hip/hip_runtime.h>) || defined(__HIPCC__)
        #include <hip/hip_runtime.h>
        #endif
        __global__ void k() { extern __shared__ int s[]; }
        void run() { k<<<1, 32, 60000>>>(); } // <- error shared-limit"""
    expect(user, source, "main.cu")


def test_a_limit_that_amd_does_not_have_is_an_assumption(user):
    source = "__global__ void k() {}\nvoid run() { k<<<1, 32, 60000>>>(); } // <- warning shared-limit"
    assert alarms_of(expect(user, source, "main.hip"))[0]["assumptions"] == ["it is built for an NVIDIA GPU"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("for (int d = 32; d > 0; d /= 2) v += __shfl_down(v, d);", "partial"),
        ("v += __shfl_xor(v, 32);", "partial"),
        ("v = __shfl(v, 0, 64);", "partial"),
        ("v = __popcll(__ballot(v > 0) >> (t % 64));", "partial"),
        ("volatile __shared__ float s[64]; s[t] = v; v = s[63 - t];", "partial"),
        ("for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_down(v, d);", "checked"),
        ("v = a[t / 64];", "checked"),
    ],
)
def test_code_for_64_lanes_is_partial(user, body, status):
    kernel = f"__global__ void k(const float* a, float* b) {{ int t = threadIdx.x; float v = a[t]; {body} b[t] = v; }}"
    [report] = expect(user, kernel + "\nvoid run(float* a, float* b) { k<<<1, 64>>>(a, b); }", "main.hip")["kernels"]
    assert report["status"] == status and ("64 lanes" in (report["reason"] or "")) == (status == "partial")
