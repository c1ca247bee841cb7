"""Buffers are followed from each kind of allocation. Each program is faulty with one text, and correct with another."""

import pytest

from tests.analyzer.marked import alarms, describe, report

FILL = """
__global__ void fill(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = i;
}
"""
IMAGE = """
__global__ void shade(char* image, size_t pitch, int w, int h) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < w && y < h) ((float*)(image + y * pitch))[x] = x;
}
"""
OVERRUN, COPY, POINTER = "global-out-of-bounds", "invalid-copy", "invalid-pointer"


def host(body, kernels=FILL, head="int main()"):
    return f"{kernels}\n{head} {{\n{body}\n}}"


PROGRAMS = {
    "managed": (host("float* x; cudaMallocManaged(&x, @ * 4); fill<<<1, 128>>>(x, 100);"), "99", "100", OVERRUN),
    "pinned": (host("float* x; cudaMallocHost(&x, @); fill<<<1, 128>>>(x, 100);"), "100", "400", OVERRUN),
    "in a stream": (host("float* x; cudaMallocAsync(&x, 400, 0); fill<<<1, 128>>>(x + @, 50);"), "51", "50", OVERRUN),
    "before the start": (host("float* x; cudaMalloc(&x, 400); fill<<<1, 128>>>(x - @, 50);"), "1", "0", OVERRUN),
    "thrust": (
        "#include <thrust/device_vector.h>\n"
        + host("thrust::device_vector<float> v(@); fill<<<1, 128>>>(thrust::raw_pointer_cast(v.data()), 100);"),
        "64",
        "100",
        OVERRUN,
    ),
    "a resized thrust vector": (
        "#include <thrust/device_vector.h>\n"
        + host("thrust::device_vector<float> v(8); v.resize(@); fill<<<1, 128>>>(v.data().get(), 100);"),
        "64",
        "100",
        OVERRUN,
    ),
    "a pitch": (
        host(
            "char* p; size_t pitch; cudaMallocPitch((void**)&p, &pitch, 40 * 4, @);\n"
            "shade<<<dim3(3, 2), dim3(16, 16)>>>(p, pitch, 40, 30);",
            IMAGE,
        ),
        "20",
        "30",
        OVERRUN,
    ),
    "a device variable": (
        host("k<<<1, 64>>>();", "__device__ int table[@];\n__global__ void k() { table[threadIdx.x] = 1; }"),
        "32",
        "64",
        OVERRUN,
    ),
    "constant memory": (
        host(
            "k<<<1, 32>>>(out);",
            "__constant__ float taps[8];\n"
            "__global__ void k(float* out) { for (int j = 0; j @ 8; ++j) out[threadIdx.x] += taps[j]; }",
            "void run(float* out)",
        ),
        "<=",
        "<",
        OVERRUN,
    ),
    "a middle block of too large a grid": (
        host(
            "float* x; cudaMalloc(&x, 5000 * 4); k<<<1024, 256>>>(x, 5000);",
            FILL.replace("fill", "k").replace("i < n", "i @ n"),
        ),
        "<=",
        "<",
        OVERRUN,
    ),
    "a download": (
        host(
            "float* x, y[@]; cudaMalloc(&x, 400); fill<<<1, 128>>>(x, 100); cudaMemcpy(y, x, 400, cudaMemcpyDefault);"
        ),
        "10",
        "100",
        COPY,
    ),
    "an array from new": (
        host(
            "float *x, *y = new float[@]; cudaMalloc(&x, 400); fill<<<1, 128>>>(x, 100);\n"
            "cudaMemcpy(y, x, 400, cudaMemcpyDeviceToHost);"
        ),
        "10",
        "100",
        COPY,
    ),
    "a symbol": (
        host(
            "float h[32] = {}; cudaMemcpyToSymbol(taps, h, @); fill<<<1, 1>>>(out, 1);",
            "__constant__ float taps[8];" + FILL,
            "void run(float* out)",
        ),
        "sizeof h",
        "8 * sizeof(float)",
        COPY,
    ),
    "the address of the pointer": (
        host("float* x; cudaMalloc(&x, 400); cudaMemset(@, 0, 400); fill<<<1, 128>>>(x, 100);"),
        "&x",
        "x",
        COPY,
    ),
    "a vector's data": (
        host("std::vector<float> v(100); float* x; cudaMalloc(&x, 400); fill<<<1, 128>>>(@, 100);"),
        "v.data()",
        "x",
        POINTER,
    ),
    "a helper that allocates its own copy": (
        host(
            "float* x = nullptr; make(x); fill<<<1, 128>>>(x, 100);",
            FILL + "void make(float*@ p) { cudaMalloc(&p, 400); }",
        ),
        "",
        "&",
        POINTER,
    ),
    "freed too early": (
        host("float *x, *y; cudaMalloc(&x, 400); cudaMalloc(&y, 4); cudaFree(@); fill<<<1, 128>>>(x, 100);"),
        "x",
        "y",
        POINTER,
    ),
    "the host's store": (
        host("float* x; @(&x, 400); x[0] = 1; fill<<<1, 128>>>(x, 100);"),
        "cudaMalloc",
        "cudaMallocManaged",
        POINTER,
    ),
}
AT_RUN_TIME = {
    "elements for bytes": (
        host("float* x; cudaMalloc(&x, n @); fill<<<(n + 255) / 256, 256>>>(x, n);", head="void run(int n)"),
        "",
        "* sizeof(float)",
        OVERRUN,
    ),
    "no guard": (
        host(
            "float* x; cudaMalloc(&x, n * 4); fill<<<(n + 255) / 256, 256>>>(x, n);",
            FILL.replace("if (i < n)", "@"),
            "void run(int n)",
        ),
        "",
        "if (i < n)",
        OVERRUN,
    ),
    "a tensor that is made too small": (
        host(
            "int n = in.size(0); auto out = torch::empty({n @}, in.options());\n"
            "fill<<<(2 * n + 255) / 256, 256>>>(out.data_ptr<float>(), 2 * n);",
            "#include <torch/extension.h>" + FILL,
            "void run(torch::Tensor in)",
        ),
        "",
        ", 2",
        OVERRUN,
    ),
    "a doubled sizeof": (
        host(
            "float* x; size_t bytes = n * 4; cudaMalloc(&x, bytes); cudaMemset(x, 0, bytes @); fill<<<1, 32>>>(x, n);",
            head="void run(int n)",
        ),
        "* sizeof(float)",
        "",
        COPY,
    ),
}
CASES = [(*case, "error") for case in PROGRAMS.values()] + [(*case, "warning") for case in AT_RUN_TIME.values()]


@pytest.mark.parametrize(("source", "wrong", "right", "rule", "severity"), CASES, ids=[*PROGRAMS, *AT_RUN_TIME])
def test_the_fault_is_found_and_its_fix_is_clean(source, wrong, right, rule, severity):
    faulty, fixed = (report(source.replace("@", each)) for each in (wrong, right))
    assert {(each.severity, each.rule) for each in alarms(faulty)} == {(severity, rule)}, describe(faulty)
    assert not alarms(fixed), describe(fixed)


@pytest.mark.parametrize(
    "body",
    [
        "float* x; cudaMalloc(&x, capacity * 4); fill<<<(n + 255) / 256, 256>>>(x, n);",
        "float* x; cudaMalloc(&x, 1024 * 4); fill<<<(n + 255) / 256, 256>>>(x, n);",
        "float* x; cudaMalloc(&x, bytes_for(n)); fill<<<(n + 255) / 256, 256>>>(x, n);",
        "float* x; cudaMalloc(&x, 400); grow(&x); fill<<<4, 256>>>(x, 1000);",
        "float* x = (float*)malloc(400); pin(x); fill<<<1, 128>>>(x, 100);",
        "float* x = nullptr; if (n > 0) cudaMalloc(&x, n * 4); fill<<<1, 128>>>(x, n);",
        "float* x; cudaMalloc(&x, 400); if (n) cudaFree(x); else fill<<<1, 128>>>(x, 100);",
    ],
)
def test_what_the_caller_or_unseen_code_may_put_right_is_no_fault(body):
    result = report(host(body, head="void run(int n, int capacity)"))
    assert not alarms(result), describe(result)


def test_a_finding_shows_both_ends():
    [finding] = alarms(report(host("float* x;\ncudaMalloc(&x, 1000);\nfill<<<4, 256>>>(x, 1000);")))
    assert finding.message == "thread 250 of block 0 writes x[250]; x has 250 elements (line 8)"
    assert ([each.line for each in finding.related], finding.evidence) == ([8], "simulated")


def test_the_last_of_many_launches_is_judged_too():
    launches = "".join(f"clear<<<1, {threads}>>>(x);\n" for threads in range(1, 66))
    [error] = alarms(
        report(f"""
            __global__ void clear(float* x) {{ x[threadIdx.x] = 0; }}
            int main() {{ float* x; cudaMalloc(&x, 64 * sizeof(float));\n{launches} }}""")
    )
    assert (error.rule, error.severity) == ("global-out-of-bounds", "error")
