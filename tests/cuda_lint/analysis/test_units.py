"""Every kernel is listed, and every launch that the project spells out is seen, from whichever file."""

import pytest

from cuda_lint._analysis import homes, linking, units
from cuda_lint_grammar import limits
from tests.cuda_lint.user import CLEAN, RACY
from tests.support import lower

FILL = """\
template <int N> {} void fill(float* d) {{
  __shared__ float s[N];
  s[threadIdx.x] = d[threadIdx.x];
}}
"""
TEMPLATE = FILL.format("__global__") + "template <int N> void go(float* d) { fill<N><<<1, 64>>>(d); }\n"
OVERRUN = "shared-out-of-bounds"


def wrapped(head):
    return FILL.format("__global__") + head + " { fill<64><<<1, threads>>>(d); }\n"


def kernels(user, *words):
    return [(each["name"], each["status"]) for each in user.report(*words)["kernels"]]


def errors(user, *words):
    return [each["rule"] for each in user.report(*words)["findings"] if each["severity"] == "error"]


def main(start, call):
    return f"{start}\nint main() {{\n  float* d;\n  cudaMallocManaged(&d, 4096);\n  {call}\n}}\n"


def test_a_kernel_past_the_token_limit_is_listed_and_one_before_it_is_partial(user, monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 20_000)
    user.write({"a.cu": "__global__ void first() {}\nint table[] = {" + "1," * 20_000 + "};\n" + RACY})
    assert kernels(user) == [("first", "partial"), ("mirror", "skipped")]
    assert all("over the limit of 20,000 tokens" in each["reason"] for each in user.report()["kernels"])


@pytest.mark.parametrize(
    "files",
    [
        {"k.cuh": "#include <cutlass/cutlass.h>\n" + FILL.format("CUTLASS_GLOBAL")},
        {"k.hpp": FILL.format("CUCO_KERNEL __launch_bounds__(256)")},
        {"k.inl": '#include "m.h"\n' + FILL.format("entry"), "m.h": "#define G __global__\n#define entry static G"},
        {"k.hpp": "#ifdef FEATURE\n" + FILL.format("RAFT_KERNEL") + "#endif"},
    ],
    ids=["undefined", "in a plain header", "defined elsewhere", "under a conditional"],
)
def test_a_kernel_behind_a_macro_is_listed(user, files):
    user.write(files)
    assert kernels(user, "--kernel", "fill<1024>") == [("fill", "checked")]


def test_a_macro_that_only_looks_like_a_kernel(user):
    user.write({"m.h": "#define MY_KERNEL inline\nMY_KERNEL void f() {}\n"})
    assert kernels(user) == []


@pytest.mark.parametrize("changed", ["a.cu", "k.cuh"])
@pytest.mark.parametrize(
    "caller",
    [
        '#include "k.cuh"\nvoid op(float* d) {\n#ifdef F32\n  go<32>(d);\n#endif\n}\n',
        '#include "k.cuh"\n#if MODE == 2\nvoid op(float* d) { go<32>(d); }\n#endif\n',
    ],
)
def test_a_launch_under_a_conditional_that_is_off(user, caller, changed):
    user.write({"k.cuh": TEMPLATE, "a.cu": caller})
    [finding] = user.report(changed)["findings"]
    assert (finding["rule"], finding["severity"]) == (OVERRUN, "warning")
    assert finding["assumptions"][0].startswith("the branch on line")


@pytest.mark.parametrize("launch", ["fill<32><<<1, 64>>>(d);", "::fill< 32 >\n  <<<1, 64>>>(d);"])
def test_a_file_that_launches_a_kernel_which_its_header_leaves_off(user, launch):
    header = "#ifdef NVCC\n" + FILL.format("__global__") + "#endif\n"
    user.write({"k.cuh": header, "a.cu": f'#include "k.cuh"\nvoid run(float* d) {{ {launch} }}\n'})
    assert [each["rule"] for each in user.report("a.cu")["findings"]] == [OVERRUN]


def test_the_macro_that_turns_a_kernel_on_holds_for_the_whole_unit(user):
    size = "#ifdef FEATURE\n#define THREADS 128\n#else\n#define THREADS 64\n#endif\n"
    kernel = "#ifdef FEATURE\n" + FILL.format("__global__") + "#endif\n"
    user.write({"a.cu": size + kernel + "void run(float* d) { fill<64><<<1, THREADS>>>(d); }"})
    assert user.alarms() == [f"a.cu:9 {OVERRUN}"]


CALLERS = {
    "function": {
        "k.cu": wrapped("void go(float* d, int threads)"),
        "m.cpp": main("void go(float*, int);", "go(d, 96);"),
    },
    "extern C": {
        "k.cu": wrapped('extern "C" void go(float* d, int threads)'),
        "go.h": 'extern "C" void go(float* d, int threads);',
        "m.cpp": main('#include "go.h"', "go(d, 96);"),
    },
    "method": {
        "k.cu": '#include "op.h"\nOp::Op(int n) : threads(n) {}\n' + wrapped("void Op::apply(float* d)"),
        "op.h": "struct Op { int threads; Op(int n); void apply(float* d); };",
        "m.cpp": main('#include "op.h"', "Op(96).apply(d);"),
    },
    "template": {
        "k.cu": wrapped("template <class T> void go(T* d, int threads)") + "template void go(float*, int);",
        "m.cpp": main("template <class T> void go(T*, int);", "go(d, 96);"),
    },
    "through another file": {
        "k.cu": wrapped("namespace gpu { void go(float* d, int threads)") + "}",
        "api.cpp": "namespace gpu { void go(float*, int); }\nvoid api(float* d, int n) { gpu::go(d, 3 * n); }",
        "m.cpp": main("void api(float*, int);", "api(d, 32);"),
    },
    "through a header": {
        "k.cu": wrapped("void go(float* d, int threads)"),
        "api.h": "void go(float*, int);\ninline void api(float* d, int n) { go(d, 3 * n); }",
        "m.cpp": main('#include "api.h"', "api(d, 32);"),
    },
}


@pytest.mark.parametrize("files", CALLERS.values(), ids=CALLERS)
def test_a_size_from_a_caller_in_another_file(user, files):
    user.write(files)
    assert errors(user, "k.cu") == [OVERRUN]
    user.write({"m.cpp": files["m.cpp"].replace("(d, 96)", "(d, 64)").replace("(96)", "(64)").replace("32", "16")})
    assert user.alarms() == []


def test_a_changed_caller_rechecks_the_kernels_that_it_calls(user):
    user.write({**CALLERS["extern C"], "other.cu": RACY})
    assert errors(user, "m.cpp") == errors(user, "go.h") == [OVERRUN]


@pytest.mark.parametrize(
    ("body", "is_run"),
    [
        ("go(d, 96);", True),
        ("int warps = 3, threads = warps * 32; go(d, threads);", True),
        ("go(d, kThreads);", True),
        ("go(d, plan->sizes[2]);", False),
        ("int threads = plan->sizes[2] * 32; go(d, threads);", False),
    ],
)
def test_a_caller_is_run_only_where_it_spells_a_size_out(user, body, is_run):
    caller = "void go(float*, int);\nconst int kThreads = 96;\nstruct Plan { int sizes[3]; };\n"
    user.write({"k.cu": wrapped("void go(float* d, int threads)")})
    user.write({"m.cpp": caller + f"void step(float* d, Plan* plan) {{ {body} }}"})
    assert (errors(user, "m.cpp"), len(kernels(user, "m.cpp"))) == ([OVERRUN] * is_run, is_run)


def test_too_many_callers_leave_the_kernel_partial(user, monkeypatch):
    monkeypatch.setattr(linking, "MOST_CALLERS", 2)
    user.write({"k.cu": wrapped("void go(float* d, int threads)")})
    for number in range(3):
        assert kernels(user, "k.cu") == [("fill", "checked")]
        user.write({f"m{number}.cpp": main("void go(float*, int);", "go(d, 64);")})
    assert kernels(user, "k.cu") == [("fill", "partial")]


BIG = "__global__ void big(float* d) { extern __shared__ float s[]; s[threadIdx.x] = 0; }\n"
ALLOW = "cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});"
LAUNCH_BIG = "big<<<1, 256, 65536>>>(d);"
OPT_INS = {
    "helper": {
        "k.cu": BIG + f"void allow(const void*, int);\nvoid run(float* d) {{ allow((void*)big, BYTES); {LAUNCH_BIG} }}",
        "util.cpp": f"void allow(const void* f, int bytes) {{ {ALLOW.format('f', 'bytes')} }}",
    },
    "initialiser": {
        "k.cu": BIG + f"static int status = {ALLOW.format('big', 'BYTES')}\nvoid run(float* d) {{ {LAUNCH_BIG} }}",
    },
    "declaration": {
        "k.cu": BIG + f"void run(float* d) {{ {LAUNCH_BIG} }}",
        "setup.cu": f"__global__ void big(float*);\nvoid setup() {{ {ALLOW.format('big', 'BYTES')} }}",
    },
}


@pytest.mark.parametrize("files", OPT_INS.values(), ids=OPT_INS)
def test_an_opt_in_away_from_the_launch_is_run(user, files):
    user.write(files)
    assert user.alarms("-DBYTES=65536") == []
    assert errors(user, "-DBYTES=50000") == ["shared-limit"]


def instance_files(sizes):
    return {f"{at:02}.cu": f'#include "k.cuh"\ntemplate void go<{size}>(float*);\n' for at, size in enumerate(sizes)}


@pytest.mark.parametrize("faulty", range(7))
def test_each_distinct_instance_is_checked(user, faulty):
    user.write({"k.cuh": TEMPLATE, **instance_files(32 if at == faulty else 64 + at for at in range(7))})
    assert errors(user, "k.cuh") == errors(user, f"{faulty:02}.cu") == [OVERRUN]


def test_includers_that_set_its_macros_are_instances_too(user):
    user.write({"k.cuh": TEMPLATE + "static void run(float* d) { go<SIZE>(d); }"})
    user.write({f"{size}.cu": f'#define SIZE {size}\n#include "k.cuh"\n' for size in (128, 256, 32, 64)})
    assert errors(user, "k.cuh") == [OVERRUN]


def test_equal_includers_count_once_and_too_many_others_leave_it_partial(user):
    count = homes.MOST_HOMES + 1
    user.write({"k.cuh": TEMPLATE, **instance_files([64] * count)})
    assert kernels(user, "k.cuh") == [("fill", "checked")]
    user.write(instance_files(range(64, 64 + count)))
    assert kernels(user, "k.cuh") == [("fill", "partial")]


def test_a_changed_header_rechecks_only_the_kernels_that_depend_on_it(user):
    uses = '#include "all.h"\n' + CLEAN.replace("mirror", "uses").replace("__syncthreads()", "wait()")
    user.write({"wait.cuh": "__device__ void wait() {}", "all.h": '#include "wait.cuh"', "uses.cu": uses})
    user.write({"other.cu": '#include "all.h"\n' + RACY})
    assert kernels(user, "wait.cuh") == kernels(user, "all.h")[1:] == [("uses", "checked")]


def test_a_header_that_only_headers_include_sees_what_they_declare(user):
    kernel = (
        FILL.format("__global__").replace("s[N]", "s[Shape::size]")
        + "inline void go(float* d) { fill<1><<<1, 64>>>(d); }"
    )
    user.write({"k.cuh": kernel, "inner.cuh": '#include "k.cuh"\n// It has fill.'})
    user.write({"outer.cuh": 'struct Shape { enum { size = 32 }; };\n#include "inner.cuh"'})
    assert errors(user, "k.cuh") == [OVERRUN]


def test_templates_that_nothing_instantiates_are_followed_only_in_the_file_of_the_launch():
    inner = TEMPLATE + "template <class T> void api(T* d) { go<64>(d); }"
    outer = '#include "k.cuh"\ntemplate <class T> void solver(T* d) { api(d); }\n'
    assert [each.name for each in lower(outer, {"k.cuh": inner}).host_roots("fill")] == ["api<float>"]
    used = outer + "void run(float* d) { solver(d); }"
    assert [each.name for each in lower(used, {"k.cuh": inner}).host_roots("fill")] == ["run"]


@pytest.mark.parametrize("kernel_file", ["main.cu", "k.hpp"])
def test_an_undefined_macro_before_a_function_that_is_launched_makes_a_kernel(user, kernel_file):
    user.write({"k.hpp": "", "main.cu": '#include "k.hpp"\n'})
    user.write({kernel_file: user.read(kernel_file) + FILL.format("MYLIB_ENTRY")})
    user.write({"main.cu": user.read("main.cu") + "void run(float* d) { fill<32><<<1, 64>>>(d); }"})
    assert errors(user) == [OVERRUN]


def test_a_kernel_that_a_macro_writes_under_a_conditional_that_is_off(user):
    macro = "#define MAKE(name) __global__ void name##_kernel() { __shared__ int s[8]; s[threadIdx.x] = 0; }\n"
    user.write({"k.cu": macro + "#ifdef A\nMAKE(fill)\nvoid run() { fill_kernel<<<1, 64>>>(); }\n#endif\n"})
    assert user.alarms() == [f"k.cu:3 {OVERRUN}"]


def test_a_launch_in_a_macro_over_the_limit_leaves_the_kernel_partial(user, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_TOKENS", 1000)
    macros = "#define TEN(x) x x x x x x x x x x\n"
    user.write({"k.cu": "__global__ void k() {}\n" + macros + "void run() { TEN(TEN(TEN((k<<<1, 1>>>());))) }"})
    assert kernels(user) == [("k", "partial")]


@pytest.mark.parametrize(
    ("library", "program"), [("int threads = 96;", "extern int threads;"), ("extern int threads;", "int threads = 96;")]
)
def test_a_caller_and_its_launcher_share_their_global_variables(user, library, program):
    user.write({"k.cu": library + wrapped("void go(float* d)")})
    user.write({"m.cpp": main(f"{program} void go(float*);", "threads = 64; go(d);")})
    assert user.alarms() == []


def test_a_template_is_read_in_a_header_that_has_the_classes_it_needs(user):
    template = """template <class Params> __global__ void k(Params p) {
          __shared__ float s[Params::size];
          s[threadIdx.x] = p.data[p.first];
        }
        template <class Params> void go(Params p) { k<<<1, Params::size>>>(p); }"""
    user.write({"k.cuh": template, "other.cuh": '#include "k.cuh"\n'})
    user.write({"params.h": "struct Plain { static constexpr int size = 32; float* data; int first; };"})
    user.write({"whole.cuh": '#include "params.h"\n#include "k.cuh"\n'})
    assert kernels(user, "k.cuh") == [("k", "checked")]


def test_a_template_that_is_included_and_launched_only_under_a_conditional_is_read_there(user):
    kernel = "template <class T> __global__ void k(Sizes p, T* d) { __shared__ T s[64]; s[threadIdx.x % p.n] = *d; }"
    whole = """struct Sizes { static constexpr int n = 64; };
        #ifdef EXTRA
        #include "k.cuh"
        template <class T> void go(T* d) { k<<<1, 64>>>(Sizes(), d); }
        #endif"""
    user.write({"k.cuh": kernel, "whole.cuh": whole})
    assert kernels(user, "k.cuh") == [("k", "checked")]


@pytest.mark.parametrize(
    "methods",
    [
        "void clear() { k<<<1, 64>>>(cells); }",
        "struct Part { void wipe(T* p) { k<<<1, 64>>>(p); } }; void clear() { Part().wipe(cells); }",
    ],
)
def test_a_fault_under_a_guessed_class_is_no_error(user, methods):
    kernel = "template <class V> __global__ void k(V* p) { __shared__ char s[sizeof(V) * 8]; s[threadIdx.x] = 0; }"
    user.write({"a.cu": f"{kernel}\ntemplate <class T> struct Table {{ T* cells; {methods} }};"})
    assert (kernels(user)[0][0], errors(user)) == ("k", [])


def test_a_kernel_whose_whole_body_is_under_a_conditional_is_checked_with_it_on(user):
    body = "__shared__ float s[32]; s[threadIdx.x] = *d;"
    kernel = f"__global__ void k(float* d) {{\n#ifdef FAST\n{body}\n#endif\n}}"
    user.write({"a.cu": main(kernel, "k<<<1, 64>>>(d);")})
    (found,) = user.report()["findings"]
    assert (found["rule"], found["severity"]) == (OVERRUN, "warning")
    assert found["assumptions"] == ["the branch on line 2 is compiled"]


def test_host_code_runs_only_on_the_target_that_its_kernels_need(user, monkeypatch):
    targets, launches = [], units.Launches
    monkeypatch.setattr(units, "Launches", lambda *given: targets.append(given[1].name) or launches(*given))
    user.write({"a.cu": main("__global__ void __cluster_dims__(2, 1, 1) k(float* d) { *d = 0; }", "k<<<2, 1>>>(d);")})
    assert (kernels(user), targets) == ([("k", "checked")], ["sm_90a"])


@pytest.mark.parametrize("comment", ['// #include "fill.cu"', '/* Once:\n#include "fill.cu"\n*/'])
def test_an_include_in_a_comment_hides_no_caller(user, comment):
    head = "void go(float* d, int threads)"
    user.write({"fill.cu": wrapped(head), "main.cpp": f"{comment}\n{head};\nint main() {{ go(new float, 128); }}\n"})
    assert OVERRUN in [each["rule"] for each in user.report("fill.cu")["findings"] if each["severity"] == "error"]


@pytest.mark.parametrize(("order", "expected"), [(1, [("mirror", "checked")]), (-1, [])])
def test_a_changed_header_may_have_overridden_only_a_later_default(user, order, expected):
    includes = "".join(f'#include "{each}"\n' for each in ["changed.h", "sizes.h"][::order])
    user.write({"changed.h": "int f();", "sizes.h": "#ifndef TILE\n#define TILE 256\n#endif\n"})
    user.write({"k.cu": includes + CLEAN.replace("tile[256]", "tile[TILE]")})
    assert kernels(user, "changed.h") == expected


def test_includers_past_too_many_instances_are_not_read(user, monkeypatch):
    user.write({"k.cuh": TEMPLATE, **instance_files(range(64, 84))})
    read, make = [], units.Unit.__init__
    monkeypatch.setattr(units.Unit, "__init__", lambda *given: read.append(given[2]) or make(*given))
    assert kernels(user, "k.cuh") == [("fill", "partial")]
    assert homes.MOST_HOMES < len(read) < 15
