"""A guess about the project is named by the findings that rest on it, and by no others."""

import pytest

from tests.analyzer.marked import alarms, report

KERNEL = """
__global__ void k(float* d) {
  __shared__ float s[%s];
  s[threadIdx.x] = d[threadIdx.x];
}
"""
LAUNCH = "void run(float* d) { k<<<1, %s>>>(d); }\n"
DEFAULT = "#ifndef TILE\n#define TILE 16\n#endif\n"


def assumed(source):
    [finding] = alarms(report(source))
    assert finding.severity == ("warning" if finding.assumptions else "error")
    return list(finding.assumptions)


@pytest.mark.parametrize(
    ("middle", "size", "block"),
    [
        (DEFAULT, "TILE", 64),
        (DEFAULT, 8, "TILE"),
        (DEFAULT + "constexpr int kTile = TILE;\nstruct Shape { enum { size = kTile }; };", "Shape::size", 64),
        (DEFAULT + "#if TILE > 32\n#define SIZE 64\n#else\n#define SIZE 32\n#endif", "SIZE", 64),
        ("#if defined(TILE)\nconst int size = TILE;\n#else\nconst int size = 16;\n#endif", "size", 64),
    ],
)
def test_a_missing_header_may_override_a_default(middle, size, block):
    source = f'#include "generated.h"\n{middle}{KERNEL % size}{LAUNCH % block}'
    assert assumed(source) == ["the missing header generated.h does not define TILE"]


@pytest.mark.parametrize(
    ("start", "size"),
    [
        ('#include "generated.h"\n' + DEFAULT, 16),
        (DEFAULT + '#include "generated.h"\n', "TILE"),
        ('#include <stdio.h>\n#include "cuda_runtime.h"\n#include <vector>\n' + DEFAULT, "TILE"),
        ('#include "generated.h"\n#include "guarded.h"\n', "SIZE"),
    ],
    ids=["unused", "too late", "system headers", "include guard"],
)
def test_a_missing_header_that_cannot_matter(start, size):
    header = "//- guarded.h\n#ifndef GUARDED_H\n#define GUARDED_H\n#define SIZE 16\n#endif"
    assert assumed(start + KERNEL % size + LAUNCH % 64 + header) == []


def two_headers(near, far, size="TILE", start=""):
    return (
        f'//- src/k.cu\n#include "config.h"\n{start}{KERNEL % size}{LAUNCH % 64}'
        f"//- src/tests/config.h\n{near}\n//- include/config.h\n{far}\n"
    )


def test_one_of_two_headers_of_a_name():
    chosen = ["config.h is src/tests/config.h and not include/config.h"]
    assert assumed(two_headers("#define TILE 8", "#define TILE 64")) == chosen
    assert assumed(two_headers("constexpr int TILE = 8;", "constexpr int TILE = 64;")) == chosen
    assert assumed(two_headers("int other;", "#define TILE 64", start=DEFAULT)) == chosen


def test_two_headers_that_cannot_matter():
    assert assumed(two_headers("#define TILE 8", "#define TILE 8")) == []
    assert assumed(two_headers("#define TILE 8", "#define TILE 64", size=8)) == []
    settled = '//- cuda-lint.toml\ninclude-dirs = ["src/tests"]'
    assert assumed(two_headers("#define TILE 8", "#define TILE 64") + settled) == []


def program(name, block):
    main = f"int main() {{ float* d; cudaMallocManaged(&d, 4096); k<<<1, {block}>>>(d); }}"
    return f"//- {name}\n__global__ void k(float*);\n{main}\n"


def test_of_two_kernels_of_a_name_each_gets_its_own_program():
    kernels = f"//- naive.cu\n{KERNEL % 64}//- tiled.cu\n{KERNEL % 256}"
    assert alarms(report(kernels + program("naive_main.cu", 64) + program("tiled_main.cu", 256))) == []
    assert assumed(kernels + program("bench.cu", 256)) == [
        "bench.cu is linked with the k of naive.cu and not that of tiled.cu"
    ]


def test_two_files_with_a_main_are_never_linked():
    own = "int main() { float* d; cudaMallocManaged(&d, 4096); k<<<1, 64>>>(d); }\n"
    assert alarms(report(KERNEL % 64 + own + program("other.cu", 256))) == []


def test_an_override_in_another_file():
    source = f"""#include "plan.h"{KERNEL % 64}void run(float* d, Plan* plan) {{ k<<<1, plan->threads()>>>(d); }}
//- plan.h
struct Plan {{ virtual int threads() {{ return 128; }} }};
"""
    other = '//- small.cpp\n#include "plan.h"\nstruct Small : Plan { int threads() override { return 64; } };'
    assert assumed(source) == []
    assert assumed(source + other) == ["the override of Plan::threads() in small.cpp is not called"]


def test_a_weak_function_that_another_file_defines():
    source = "__attribute__((weak)) int threads() { return 128; }" + KERNEL % 64 + LAUNCH % "threads()"
    assert assumed(source) == []
    replaced = ["the weak threads() is not replaced by the one in small.cpp"]
    assert assumed(source + "//- small.cpp\nint threads() { return 64; }") == replaced


def test_a_system_header_is_not_taken_for_one_of_the_project():
    source = f"#include <math.h>\n{DEFAULT}{KERNEL % 'TILE'}{LAUNCH % 16}//- other/math.h\n#define TILE 4"
    assert alarms(report(source)) == []
