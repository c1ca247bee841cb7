import pytest

from tests.analyzer.marked import describe, report

KERNEL = "__global__ void k(float* x, const int* ids, int rows, int cols) {{\n{}\n}}\n"
HOST = "void run(float* x, int* ids, int rows, int cols) {{ {} k<<<rows, 256>>>(x, ids, rows, cols); }}\n"
ROW = "int row = blockIdx.x; for (int c = threadIdx.x; c < cols; c += 256) x[{} + c] = 0;"


def overflows(body, check="", more=""):
    result = report(KERNEL.format(body) + HOST.format(check) + more)
    return [each for each in result.findings if each.rule == "index-overflow"]


@pytest.mark.parametrize(
    "start", ["row * cols", "(size_t)(row * cols)", "ids[row] * cols", "(int)((size_t)row * cols)", "blockIdx.x * cols"]
)
def test_a_product_of_sizes_is_one_hint_that_names_sizes(start):
    [finding] = overflows(ROW.format(start))
    assert finding.severity == "info" and any(each.startswith("cols is ") for each in finding.assumptions)


@pytest.mark.parametrize(
    ("body", "check"),
    [
        (ROW.format("(size_t)row * cols"), ""),
        (ROW.format("row * cols"), "if (rows > 4096 || cols > 4096) return;"),
        (ROW.format("row * cols"), "assert((size_t)rows * cols < INT_MAX);"),
        ("x[(blockIdx.x * cols * 2654435761u + threadIdx.x) % 1024] = 0;", ""),
        ("x[threadIdx.x] = blockIdx.x * cols;", ""),
        ("int i = blockIdx.x * 256 + threadIdx.x; if (i < cols) x[i] = 0;", ""),
    ],
    ids=["widened", "refused", "asserted", "a hash", "no address", "bounded by an int"],
)
def test_it_stays_quiet(body, check):
    assert not overflows(body, check)


def test_the_setting_makes_it_a_warning():
    [finding] = overflows(ROW.format("row * cols"), more="//- cuda-lint.toml\nlarge-sizes = true\n")
    assert finding.severity == "warning"


def test_a_launch_whose_own_arithmetic_wraps():
    result = report("""
    __global__ void k() {}
    void run() { int w = 70000, h = 70000; k<<<w * h / 256, 256>>>(); }""")
    assert [(each.severity, each.rule) for each in result.findings] == [("error", "index-overflow")], describe(result)


def test_an_overflow_is_followed_through_a_choice_and_from_an_unseen_function():
    [hint] = report("""
        __global__ void update(char* near, char* far, const int* rows, int width, bool is_near) {
          int bytes = padded_size(width), row = rows[blockIdx.x];
          char* start;
          if (is_near) start = &near[bytes * row]; else start = &far[bytes * row];
          start[threadIdx.x] = 0;
        }""").findings
    assert (hint.rule, hint.severity) == ("index-overflow", "info")


def test_an_overflow_is_found_on_the_first_trip_of_an_irregular_loop():
    [hint] = report("""
        __global__ void walk(char* tiles, const char* modes, int width, int end) {
          if (modes[0] == 3)
            for (int tile = blockIdx.x; tile < end; tile += 1 + tile % 3) tiles[tile * width + threadIdx.x] = 0;
        }
        void run(char* tiles, char* modes, int width, int n) { walk<<<n, 32>>>(tiles, modes, width, n); }""").findings
    assert (hint.rule, hint.severity) == ("index-overflow", "info")


@pytest.mark.parametrize(("counter", "hints"), [("int", 1), ("long long", 0)])
def test_a_grid_stride_loop_whose_grid_covers_the_size_steps_to_twice_that(counter, hints):
    result = report(f"""
    __global__ void k(char* x, int n) {{
      for ({counter} i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) x[i] = 0;
    }}
    void run(char* x, int n) {{ k<<<n / 256, 256>>>(x, n); }}""")
    assert [each.rule for each in result.findings] == ["index-overflow"] * hints, describe(result)


def test_a_remainder_that_is_zero_in_every_block_at_round_sizes():
    source = """
        __global__ void k(char* x, int rows, int columns, int stride) {
          const long long first = (long long)blockIdx.x * rows * columns / gridDim.x;
          const int row = first % rows;
          x[row * stride] = 0;
        }
        void run(char* x, int rows, int columns, int stride) { k<<<512, 1>>>(x, rows, columns, stride); }
    """
    assert [each.line for each in report(source).findings if each.rule == "index-overflow"] == [4]


def test_threads_past_the_end_do_not_hide_an_overflow_that_takes_larger_sizes():
    [hint] = report("""
        __global__ void k(char* x, int rows, int side) {
          const int row = blockIdx.x * 256 + threadIdx.x;
          if (row < rows) x[row * (side * (side - 1) / 2)] = 0;
        }
        void run(char* x, int rows, int side) { k<<<2048, 256>>>(x, rows, side); }""").findings
    assert "`row * (side * (side - 1) / 2)` reaches" in hint.message


WIDE_KERNEL = """
__global__ void k(char* x, size_t n) { if (threadIdx.x == 0) x[0] = n; }
void run(char* given, int rows, int cols) { char* x; %s }
"""


@pytest.mark.parametrize(
    ("host", "severities"),
    [
        ("cudaMalloc(&x, rows * cols * sizeof(float)); k<<<1, 1>>>(x, 1);", ["info"]),
        ("k<<<1, 1>>>(given, rows * cols);", ["info"]),
        ("k<<<1, 1>>>(given + rows * cols, 1);", ["info"]),
        ("rows = cols = 70000; cudaMalloc(&x, rows * cols * sizeof(float)); k<<<1, 1>>>(x, 1);", ["error"]),
        ("cudaMalloc(&x, sizeof(float) * rows * cols); k<<<1, 1>>>(x, 1);", []),
        ("if (rows > 4096 || cols > 4096) return; cudaMalloc(&x, rows * cols); k<<<1, 1>>>(x, 1);", []),
        ("cudaMalloc(&x, rows + 255); k<<<1, 1>>>(x, 1);", []),
        ("unsigned seed = 70000; k<<<1, 1>>>(given, seed * seed + (size_t)rows);", []),
    ],
    ids=["allocation", "argument", "pointer", "constants", "widened", "refused", "a sum", "a seed"],
)
def test_a_product_on_the_host(host, severities):
    result = report(WIDE_KERNEL % host)
    assert [each.severity for each in result.findings if each.rule == "index-overflow"] == severities, describe(result)


def test_the_kernels_own_overflow_leads_though_it_takes_larger_sizes():
    [hint] = report("""
        __global__ void k(char* x, int n) { x[blockIdx.x * 1024 + threadIdx.x] = n; }
        void run(int n) { char* x; cudaMalloc(&x, n * n * 1024); k<<<n, 1024>>>(x, 1); }""").findings
    assert (hint.line, [each.line for each in hint.related]) == (1, [2])
