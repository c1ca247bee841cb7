"""Host code that tries many sizes, and keeps the bad ones from the launch."""

import pytest

from tests.analyzer.marked import alarms, check, describe, report

SWEEP = """
__global__ void k() {{}}
void fatal(const char* why) {{ puts(why); exit(1); }}
void validate(int n) {{ if (n > 1024) throw std::runtime_error("too wide"); }}
Status verdict(int n) {{ return n <= 1024 ? Status::kGood : Status::kBad; }}
void launch(int n, const char* mode) {{
  {guard}
  k<<<1, n>>>();
}}
void sweep() {{ launch(512, "single"); launch(2048, "many"); }}"""


@pytest.mark.parametrize(
    "guard",
    [
        'if (n > 1024) fatal("too wide");',
        "validate(n);",
        "if (verdict(n) != Status::kGood) return;",
        'if (strcmp(mode, "single")) return;',
        'CHECK_LE(n, 1024) << "too wide";',
        "if (n > 1024) GTEST_SKIP();",
    ],
)
def test_a_guard_gives_no_alarm(guard):
    result = report(SWEEP.format(guard=guard))
    assert not alarms(result), describe(result)


@pytest.mark.parametrize("guard", ["", "CUDA_CHECK(cudaDeviceSynchronize());", 'puts("launching");'])
def test_without_one_it_is_an_error(guard):
    assert [(each.severity, each.rule) for each in alarms(report(SWEEP.format(guard=guard)))] == [
        ("error", "block-limit")
    ]


def test_a_guard_that_is_not_understood_is_named():
    check("""
    __global__ void k() {}
    void launch(int n) { OP_REQUIRES(n <= 1024); k<<<1, n>>>(); }
    //                                           ^^^^^^^^^^^ warning block-limit: OP_REQUIRES lets this launch happen
    void run() { launch(2048); }""")


def test_an_opt_in_through_the_driver():
    check("""
    __global__ void k() {}
    void run(CUfunction handle) {
      cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536);
      k<<<1, 256, 65536>>>();
    }""")


def test_a_size_from_a_method_that_is_overridden_is_not_known():
    check("""
    __global__ void k() {}
    struct Plan { virtual int threads() const { return 0; } void launch() { k<<<1, threads()>>>(); } };
    struct Wide : Plan { int threads() const override { return 128; } };
    void run() { Wide plan; plan.launch(); }""")


OPT_IN = """
__global__ void k() {{}}
__global__ void other() {{}}
template <class F> cudaError_t allow(F kernel, int bytes) {{
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}}
{outside}
void run() {{
  allow(other, 65536);
  {inside}
}}"""
DIRECT = "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536)"
LARGE = "k<<<1, 32, 65536>>>();"
HUGE = "k<<<1, 32, 1 << 20>>>();"


@pytest.mark.parametrize(
    ("outside", "inside"),
    [
        ("", f"static bool once = [] {{ allow(k, 65536); return true; }}(); {LARGE}"),
        ("", f"static cudaError_t status = allow(k, 65536); {LARGE}"),
        ("", f"static std::once_flag once; std::call_once(once, [] {{ allow(k, 65536); }}); {LARGE}"),
        (f"static int status = {DIRECT};", LARGE),
        ("", "int bytes = 1 << 20; if (allow(k, bytes) != cudaSuccess) bytes = 1024; k<<<1, 32, bytes>>>();"),
        ("", "if (allow(k, 1 << 20) == cudaSuccess) k<<<1, 32, 1 << 20>>>(); else other<<<1, 32>>>();"),
        ("", f"allow(k, 1 << 20); if (!cudaGetLastError()) {HUGE} else other<<<1, 32>>>();"),
        ("bool fits; void probe() { fits = !allow(k, 1 << 20); }", f"if (fits) {HUGE} else other<<<1, 32>>>();"),
        ("int bytes = 64; void probe() { if (!allow(k, 1 << 20)) bytes = 1 << 20; }", "k<<<1, 32, bytes>>>();"),
        (f"bool try_it() {{ if (allow(k, 1 << 20)) return false; {HUGE} return true; }}", ""),
        (
            "int most() { for (int kb = 1024; kb > 48; kb /= 2) if (!allow(k, kb << 10)) return kb << 10; return 64; }",
            "static int bytes = most(); k<<<1, 32, bytes>>>();",
        ),
    ],
)
def test_an_opt_in_that_is_made_once_or_only_tried(outside, inside):
    check(OPT_IN.format(outside=outside, inside=inside))


@pytest.mark.parametrize(
    "inside",
    [
        LARGE,
        f"// {DIRECT};\n{LARGE}",
        "if (allow(k, 1 << 20) != cudaSuccess) exit(1); k<<<1, 32, 1 << 20>>>();",
        f"allow(k, 1 << 20); if (cudaGetLastError()) exit(1); {HUGE}",
        f"allow(k, 1 << 20); {HUGE} if (cudaGetLastError()) other<<<1, 32>>>();",
        'if (allow(k, 1 << 20) != cudaSuccess) puts("failed"); k<<<1, 32, 1 << 20>>>();',
    ],
)
def test_an_opt_in_that_is_missing_or_fails_with_no_way_around(inside):
    found = alarms(report(OPT_IN.format(outside="", inside=inside)))
    assert [(each.severity, each.rule) for each in found] == [("error", "shared-limit")]


@pytest.mark.parametrize("otherwise", ["return;", "{ library_call(); return; }"])
def test_an_opt_in_whose_failure_skips_the_launch_is_a_warning(otherwise):
    [finding] = alarms(report(OPT_IN.format(outside="", inside=f"if (allow(k, 1 << 20)) {otherwise} {HUGE}")))
    assert (finding.severity, finding.rule) == ("warning", "shared-limit")
    assert finding.assumptions == ("the work is not done another way when this fails",)


def test_an_opt_in_that_is_tried_for_the_sake_of_a_lesser_target():
    source = OPT_IN.format(outside="", inside="if (!allow(k, 98304)) k<<<1, 32, 98304>>>(); else other<<<1, 32>>>();")
    check(source, arch=["sm_75", "sm_80"])
    assert alarms(report(source.replace("else other<<<1, 32>>>();", ""), arch=["sm_75", "sm_80"]))


@pytest.mark.parametrize(
    ("guard", "rules"),
    [('require(n % 32 == 0, "whole warps");', []), ("if (!fits(n)) return;", []), ("fill(data, n);", ["warp-mask"])],
)
def test_a_size_that_unseen_code_has_checked_need_not_be_ragged(guard, rules):
    result = report(f"""
    __global__ void k(float* data, int n) {{
      int i = blockIdx.x * 256 + threadIdx.x;
      if (i < n) data[i] += __shfl_xor_sync(~0u, data[i], 16);
    }}
    void run(float* data, int n) {{ {guard} k<<<(n + 255) / 256, 256>>>(data, n); }}""")
    assert [each.rule for each in alarms(result)] == rules


def test_a_fault_for_the_second_type_of_a_dispatch_names_that_type():
    check("""
    template <class T> __global__ void k(T* data) {
      extern __shared__ char raw[];
      ((T*)raw)[threadIdx.x] = data[threadIdx.x];
    //^^^^^^^^^^^^^^^^^^^^^^ warning shared-out-of-bounds: the tensors can hold double
    }
    void run(torch::Tensor t) {
      AT_DISPATCH_FLOATING_TYPES(t.scalar_type(), "k", [&] { k<<<1, 64, 256>>>(t.data_ptr<scalar_t>()); });
    }""")


@pytest.mark.parametrize(
    "prototype",
    [
        "[[noreturn]] void give_up(const char* why);",
        'extern "C" __attribute__((noreturn)) void give_up(const char* why, ...);',
        "void give_up(const char* why) __attribute__((__noreturn__));",
    ],
)
def test_a_function_that_is_declared_never_to_return_ends_its_path(prototype):
    source = "\n".join(
        [
            "__global__ void k() {}",
            prototype,
            'void run() { int n = 2048; if (n > 1024) give_up("too wide"); k<<<1, n>>>(); }',
        ]
    )
    check(source)
    assert alarms(report(source.replace("noreturn", "cold")))


UNPACKED = """
struct Tensor {{ long extent[4]; }};
[[noreturn]] void give_up();
#define EXTENTS(t) long rows = (t) ? (t)->extent[0] : 0; long planes = (t) ? (t)->extent[1] : 0;
#define LOCALS EXTENTS(out)
__global__ void k() {{}}
void run(Tensor* out) {{
  LOCALS
  if ({bounded} > 8) give_up();
  k<<<dim3(1, rows), 32>>>();
}}"""


@pytest.mark.parametrize(("bounded", "hints"), [("planes", [("rows is 65536 or more",)]), ("rows", [])])
def test_a_bound_on_one_member_says_nothing_of_its_neighbour(bounded, hints):
    findings = report(UNPACKED.format(bounded=bounded)).findings
    assert [each.assumptions for each in findings if each.rule == "grid-limit"] == hints
