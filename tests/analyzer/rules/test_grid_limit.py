import pytest

from tests.analyzer.marked import check, report


@pytest.mark.parametrize("grid", ["65536", "2147483647", "dim3(1, 65535, 65535)"])
def test_a_grid_within_the_limits(grid):
    check(f"__global__ void k() {{}}\nvoid run() {{ k<<<{grid}, 32>>>(); }}")


@pytest.mark.parametrize(
    ("grid", "words"), [("1, 65536", "65535"), ("1, 1, 65536", "65535"), ("1u << 31", "2147483647"), ("100 / 256", "0")]
)
def test_a_grid_past_the_limits(grid, words):
    [finding] = check(f"""
    __global__ void k() {{}}
    void run() {{
      dim3 grid({grid});
      k<<<grid, 32>>>();
    //^^^^^^^^^^^^^^^ error grid-limit: {words}
    }}""")
    assert finding.evidence == "computed"


@pytest.mark.parametrize("arch", ["sm_20", ("sm_20", "sm_90")], ids=str)
def test_fermi_limits_x_too(arch):
    source = """
    __global__ void k() {}
    void run() {
      k<<<65536, 32>>>();
    //^^^^^^^^^^^^^^^^ error grid-limit: sm_20
    }"""
    check(source, arch=arch)


def test_a_size_that_goes_straight_into_y_is_only_a_hint():
    check("""
    __global__ void k() {}
    void run(int rows) {
      k<<<dim3(1, rows), 32>>>();
    //^^^^^^^^^^^^^^^^^^^^^^^^ info grid-limit: rows
      k<<<dim3(1, min(rows, 65535)), 32>>>();
      k<<<rows, 32>>>();
    }""")


def test_what_one_arm_learns_of_a_size_does_not_outlive_the_branch():
    check("""
    __global__ void k() {}
    void run(const Rows& rows) {
      if (rows.size() == 0) puts("nothing to do");
      k<<<rows.size(), 64>>>();
    }""")


def test_launches_that_are_alike_share_one_hint():
    [hint] = report("""
        __global__ void rows(float* x) { x[blockIdx.y] = 0; }
        void run(float* x, int n, bool again) {
          rows<<<dim3(1, n), 1>>>(x);
          if (again) rows<<<dim3(1, n), 2>>>(x);
        }""").findings
    assert (hint.rule, hint.line, [each.line for each in hint.related]) == ("grid-limit", 3, [4])
