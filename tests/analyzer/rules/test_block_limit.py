import pytest

from tests.analyzer.marked import check, report


@pytest.mark.parametrize("block", ["1", "1024", "dim3(1, 1024)", "dim3(32, 32)", "dim3(4, 4, 64)"])
def test_a_block_within_the_limits(block):
    check(f"__global__ void k() {{}}\nvoid run() {{ k<<<1, {block}>>>(); }}")


@pytest.mark.parametrize(
    ("block", "words"),
    [("1025", "1024"), ("32, 33", "1056 threads"), ("1, 1, 65", "64"), ("8, 0", "0"), ("65536, 65536", "1024")],
)
def test_a_block_past_the_limits(block, words):
    [finding] = check(f"""
    __global__ void k() {{}}
    void run() {{
      dim3 block({block});
      k<<<1, block>>>();
    //^^^^^^^^^^^^^^^ error block-limit: {words}
    }}""")
    assert finding.evidence == "computed"


def test_launch_bounds_lower_the_limit():
    check("""
    __global__ void __launch_bounds__(128) k() {}
    void run() {
      k<<<1, 128>>>();
      k<<<1, dim3(16, 16)>>>();
    //^^^^^^^^^^^^^^^^^^^^^^ error block-limit: __launch_bounds__
    }""")


def test_the_grid_and_the_block_in_the_wrong_order():
    check("""
    __global__ void k() {}
    void run() {
      int n = 1 << 20, threads = 256, blocks = n / threads;
      k<<<threads, blocks>>>();
    //^^^^^^^^^^^^^^^^^^^^^^ error block-limit: 4096
    }""")


def test_a_size_with_no_clamp_is_only_a_hint():
    check("""
    __global__ void k() {}
    void run(int columns) {
      k<<<1, columns>>>();
    //^^^^^^^^^^^^^^^^^ info block-limit: columns
      k<<<1, min(columns, 1024)>>>();
      if (columns <= 1024) k<<<1, columns>>>();
    }""")


def test_a_launch_that_the_host_never_makes():
    check("""
    __global__ void k() {}
    template <int Threads> void launch() {
      if (Threads <= 1024) k<<<1, Threads>>>();
      else k<<<Threads / 1024, 1024>>>();
    }
    void run() { launch<4096>(); }""")


def test_a_shape_that_the_caller_picks_gets_no_hint():
    result = report("""
    __global__ void k() {}
    void run(dim3 grid, dim3 block) { k<<<grid, block>>>(); }""")
    assert not result.findings


def test_a_size_gets_its_hint_in_a_branch_that_does_not_bound_it():
    check("""
    __global__ void k() {}
    void run(int rows, int others) {
      if (rows != others) k<<<1, rows>>>();
      //                  ^^^^^^^^^^^^^^ info block-limit: rows is 1025 or more
    }""")


def test_a_size_that_a_switch_has_fixed_gets_no_hint():
    result = report("""
    __global__ void k() {}
    void run(int width) {
      dim3 block(width / 4);
      switch (width) { case 1024: k<<<1, block>>>(); }
    }""")
    assert not result.findings
