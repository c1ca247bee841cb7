"""With no allocation in sight, the code's own tests and grids say where its arrays end."""

import pytest

from tests.analyzer.marked import alarms, describe, report

HEAD = """__global__ void k(const float* in, float* out, int n, int m) {
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
"""
ROUNDED_UP = "void run(float* in, float* out, int n, int m) { k<<<(n + 255) / 256, 256>>>(in, out, n, m); }"
EXACT = "void run(float* in, float* out, int n, int m) { k<<<n / 256, 256>>>(in, out, n, m); }"
BY_ROWS = "void run(float* in, float* out, int n, int m) { k<<<m, 256>>>(in, out, n, m); }"
ASSERTED = ROUNDED_UP.replace("{ k", "{ assert(n % 256 == 0); k")
UNROLLED = "for (int s = t; s < n; s += 1024) for (int u = 0; u < 4; ++u) { int j = s + u * 256; @ }"


def launch(grid, block="256", before=""):
    call = f"k<<<{grid}, {block}>>>(in, out, n, m);"
    return f"void run(float* in, float* out, int n, int m, int depth) {{ {before} {call} }}"


FAULTY = {
    "no guard": ("out[i] = in[i];", ROUNDED_UP),
    "a product of sizes": ("out[i] = in[i];", launch("(n * m + 255) / 256")),
    "a product of many sizes": ("out[i] = in[i];", launch("(n * m * depth * 4 + 255) / 256")),
    "a quotient among the sizes": ("out[i] = in[i];", launch("(n / m * depth + 255) / 256")),
    "a vector for each thread": ("((float4*)out)[i] = ((float4*)in)[i];", launch("(n + 1023) / 1024")),
    "a vector of a product": ("((float4*)out)[i] = ((float4*)in)[i];", launch("(n * m * depth + 1023) / 1024")),
    "turns for each thread": (
        "for (int j = 0; j < 4; ++j) out[blockIdx.x * 1024 + j * 256 + t] = 0;",
        launch("(n + 1023) / 1024"),
    ),
    "a warp for each row": ("out[i / 32 * m + t % 32] = 0;", launch("(n + 11) / 12", "384", "assert(m >= 32);")),
    "a row on another axis": (
        "out[(blockIdx.x * 5 + threadIdx.y) * 32 + t] = 0;",
        launch("(n + 4) / 5", "dim3(32, 5)"),
    ),
    "a block that is cut down": ("out[i] = in[i];", launch("(n + 255) / 256", "min(n, 256)")),
    "a block that is cut down, for another axis": (
        "out[blockIdx.y * blockDim.x + t] = 0;",
        launch("dim3(1, (n + 1023) / 1024)", "min(n, 1024)"),
    ),
    "std::div": ("out[i] = 0;", launch("parts.quot + (parts.rem != 0)", before="div_t parts = std::div(n, 256);")),
    "a ceiling of a float": ("out[i] = 0;", launch("(int)ceil(n * 1.0 / 256)")),
    "an index that is taken apart": ("out[i / m * (m + 2) + i % m] = 0;", launch("(n * m + 255) / 256")),
    "the arm past another size": ("if (i < m) out[i] = in[i]; else out[i] = 0;", ROUNDED_UP),
    "a size that a loop computes": (
        "out[i] = in[i];",
        launch("(n + 255) / 256", before="n = 1; for (int d = 0; d < depth; ++d) n *= extent(d);"),
    ),
    "a size with a round default": ("out[i] = in[i];", launch("(n + 255) / 256", before="if (!depth) n = 1024;")),
    "a default that a parser may change": (
        "out[i] = in[i];",
        launch("(n + 255) / 256", before="n = 1024; if (depth == 7) parse(&n);"),
    ),
    "a size that a library is given": (
        "out[i] = in[i];",
        launch("(n + 255) / 256", before="if (scale(out, n) != 0) abort();"),
    ),
    "a check of a range": ("out[i] = in[i];", launch("(n + 255) / 256", before='REQUIRE(n < 1 << 20, "n is %d", n);')),
    "an offset that a null pointer decides": ("out[i + (in ? 4 : 0)] = 0;", ROUNDED_UP),
    "a guard that is off by one": ("if (i <= n) out[i] = in[i];", ROUNDED_UP),
    "a grid-stride loop that is off by one": ("for (int j = i; j <= n; j += gridDim.x * 256) out[j] = 0;", ROUNDED_UP),
    "a loop over a row that is off by one": ("for (int j = t; j <= n; j += 256) out[blockIdx.x * n + j] = 0;", BY_ROWS),
    "a load before the guard": ("float v = in[i]; if (i < n) out[i] = v;", ""),
    "a row before the guard": ("float v = in[i * 8 + 3]; if (i >= n) return; out[i] = v;", ROUNDED_UP),
    "rows that are not padded": (
        "for (int r = 0; r < m; ++r) { float v = in[r * n + i]; if (i < n) out[i] += v; }",
        ROUNDED_UP,
    ),
    "an unguarded sibling": ("if (i < n) out[i] = in[i]; out[i] += 1;", ""),
    "an atomic after a guarded load": ("float v = 0; if (i < n) v = in[i]; atomicAdd(out + i, v);", ROUNDED_UP),
    "missing braces in an unrolled loop": (
        UNROLLED.replace("@", "if (j < n) out[blockIdx.x * n + j] = 0; out[blockIdx.x * n + j] += 1;"),
        BY_ROWS,
    ),
}
CORRECT = {
    "a grid that is not rounded up": ("out[i] = in[i];", EXACT),
    "a size that the host asserts": ("out[i] = in[i];", ASSERTED),
    "a remainder that a macro may check": ("out[i] = in[i];", launch("(n + 255) / 256", before="NEED(n % 256 == 0);")),
    "a size that a function may check": ("out[i] = in[i];", launch("(n + 255) / 256", before="validate(n);")),
    "one more than a size": ("if (i < m) out[i] = 0;", launch("(m + 255) / 256", before="m = n + 1;")),
    "an offset for each end": ("if (i > n) return; out[i] = 0;", launch("(n + 1 + 255) / 256")),
    "a count of one more than the grid's": ("if (i < m) out[i] = 0;", launch("(n + 255) / 256", before="m = n + 1;")),
    "an axis that counts two kinds of tiles": (
        "int across = (n + 15) / 16, x = blockIdx.x % across * 16 + t, y = blockIdx.x / across * 32 + threadIdx.y;"
        "if (x < n && y < m) out[y * 2048 + x] = 0;",
        launch("(n + 15) / 16 * ((m + 31) / 32)", "dim3(16, 32)"),
    ),
    "a test of a digit": (
        "int parts = gridDim.x * 256 / n, row = i / parts; if (row < n) atomicAdd(out + i % parts * n + row, 1);",
        launch("(n * m + 255) / 256", before="assert(n < 8);"),
    ),
    "an array with a bound of its own": ("float v = i < n ? in[i] : 0; if (i < n - m / 8) out[i] = v;", ROUNDED_UP),
    "a ring": (
        "int b = blockIdx.x, head = n % m; float v = in[b * 256 + t]; if (b <= head) atomicAdd(out + head - b, v);",
        BY_ROWS,
    ),
    "a grid-stride loop over one more": (
        "for (int j = i; j <= n; j += gridDim.x * 256) out[j] = 0;",
        launch("(n + 256) / 256"),
    ),
    "rows of one more": ("for (int j = t; j <= n; j += 256) out[blockIdx.x * (n + 1) + j] = 0;", BY_ROWS),
    "a read of the next row's start": (
        "for (int j = t; j <= n; j += 256) atomicAdd(out, in[blockIdx.x * n + j]);",
        BY_ROWS,
    ),
    "an index that wraps": ("atomicAdd(out, in[i % m]);", ROUNDED_UP),
    "a sum for each warp": ("float v = i < n ? in[i] : 0; if (t % 32 == 0) out[i / 32] = v;", ROUNDED_UP),
    "a tile that a block shares": (
        "__shared__ float4 tile[256]; tile[t] = ((float4*)in)[i]; __syncthreads(); ((float4*)out)[i] = tile[255 - t];",
        launch("(n + 1023) / 1024"),
    ),
    "an allocation for the whole grid": (
        "out[i] = 0;",
        launch("grid", before="int grid = (n + 255) / 256; while (grid > m) grid /= 2; cudaMalloc(&out, grid * 1024);"),
    ),
    "padding that is written on purpose": ("out[i] = i < n ? in[i] : 0;", ROUNDED_UP),
    "an arm for the rest": ("if (i < n) out[i] = in[i]; else out[i] = 0;", ROUNDED_UP),
    "a clamped index": ("float v = in[min(i, n - 1)]; if (i < n) out[i] = v;", ROUNDED_UP),
    "another size as the guard": ("if (i < m) out[i] = in[i];", ROUNDED_UP),
    "a result for each thread": (
        "float v = 0; for (int j = i; j < n; j += gridDim.x * 256) v += in[j]; out[i] = v;",
        "",
    ),
    "a test of the thread alone": ("float v = t < n ? in[t] : 1; out[i] *= v;", BY_ROWS),
    "a test of a neighbour": ("if (i >= n) return; out[i] = in[i] + (i + 1 < n ? in[i + 1] : 0);", ROUNDED_UP),
    "an element for each block": ("if (i < n) atomicAdd(out + blockIdx.x, in[i]);", ROUNDED_UP),
    "rows that are padded to whole blocks": (
        "for (int r = 0; r < m; ++r) { float v = in[r * gridDim.x * 256 + i]; if (i < n) out[i] += v; }",
        ROUNDED_UP,
    ),
    "a loaded bound": ("if (i < (int)in[0]) out[i] = 0;", ROUNDED_UP),
}


@pytest.mark.parametrize(("body", "host"), FAULTY.values(), ids=FAULTY)
def test_an_access_that_contradicts_the_code_is_a_warning(body, host):
    result = report(f"{HEAD}{body}\n}}\n{host}")
    found = [(each.severity, each.rule, each.evidence) for each in alarms(result)]
    assert found == [("warning", "global-out-of-bounds", "simulated")], describe(result)
    assert any(each.endswith("is not padded") for each in alarms(result)[0].assumptions)


@pytest.mark.parametrize(("body", "host"), CORRECT.values(), ids=CORRECT)
def test_correct_code_raises_no_alarm(body, host):
    result = report(f"{HEAD}{body}\n}}\n{host}")
    assert not alarms(result), describe(result)


def test_the_edge_tiles_of_an_image():
    result = report("""
    __global__ void k(float* image, int w) {
      image[(blockIdx.y * 16 + threadIdx.y) * w + blockIdx.x * 16 + threadIdx.x] = 0;
    }
    void run(float* image, int w, int h) { k<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(image, w); }""")
    assert "global-out-of-bounds" in [each.rule for each in alarms(result)], describe(result)


def rules_of(source):
    return [(each.rule, each.severity) for each in alarms(report(source))]


OVERRUN = [("global-out-of-bounds", "warning")]


@pytest.mark.parametrize(("guard", "expected"), [("", OVERRUN), ("if (row < rows)", [])])
def test_a_bound_on_a_flat_index_bounds_its_row(guard, expected):
    source = f"""
        __global__ void label(float* out, const float* labels, int rows, int width) {{
          int row = blockIdx.x * 64 + threadIdx.y;
          float own = 0;
          {guard} own = labels[row];
          for (int column = threadIdx.x; column < width; column += 4) {{
            int at = row * width + column;
            if (at < rows * width) out[at] = own;
          }}
        }}
        void run(float* out, float* labels, int rows, int width) {{
          label<<<rows / 64 + 1, dim3(4, 64)>>>(out, labels, rows, width);
        }}"""
    assert rules_of(source) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if (i > n) return; y[i] = x[i];", OVERRUN),
        ("if (i >= n) return; y[i] = x[i];", []),
        ("if (i > n) return; y[i] = i == n ? 0 : x[i];", []),
        ("if (i > n || i < 1) return; y[i] = x[i - 1];", []),
    ],
)
def test_a_guard_that_lets_the_count_through_is_off_by_one(body, expected):
    source = (
        f"__global__ void copy(float* y, float* x, int n) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {body} }}"
    )
    assert rules_of(source) == expected


def test_a_rounding_division_from_a_missing_header_is_a_named_guess():
    [finding] = alarms(
        report("""
            #include "missing.h"
            __global__ void clear(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
            void run(float* x, int n) { clear<<<util::ceildiv(n, 256), 256>>>(x); }""")
    )
    assert finding.rule == "global-out-of-bounds"
    assert "util::ceildiv(), whose definition was not found, divides and rounds up" in finding.assumptions


@pytest.mark.parametrize(("guard", "expected"), [("", OVERRUN), ("if (row < rows)", [])])
def test_a_block_index_may_hold_a_row_and_a_part(guard, expected):
    source = f"""
        __global__ void split(float* out, const float* in, int rows) {{
          int row = blockIdx.x / 4 * 32 + threadIdx.x, part = blockIdx.x % 4;
          float own = 0;
          {guard} own = in[row];
          if (row < rows) out[row * 4 + part] = own;
        }}
        void run(float* out, float* in, int rows) {{ split<<<(rows + 31) / 32 * 4, 32>>>(out, in, rows); }}"""
    assert rules_of(source) == expected


def test_a_guard_on_a_look_ahead_does_not_end_the_array():
    source = """
        __global__ void scan(float* out, const float* in, int n) {
          for (int i = threadIdx.x; i < n; i += 32) {
            out[i] = in[i];
            if (i < n - 64) out[i] += in[i + 64];
          }
        }
        void run(float* out, float* in, int n) { scan<<<1, 32>>>(out, in, n); }"""
    assert rules_of(source) == []


def test_a_choice_between_two_halves_is_no_bounds_test():
    source = """
        __global__ void rotate(float* out, const float* in, const float* scale, int n) {
          for (int i = threadIdx.x; i < n; i += 32)
            out[i] = scale[i] * (i + n / 2 < n ? in[i + n / 2] : in[i + n / 2 - n]);
        }
        void run(float* out, float* in, float* scale, int n) { rotate<<<1, 32>>>(out, in, scale, n); }"""
    assert rules_of(source) == []


TILE_OF_ROWS = """
__global__ void k(const float* in, float* out, int rows) {
  float kept[4];
  for (int j = 0; j < 4; ++j) kept[j] = GUARD ? in[(blockIdx.x * 4 + j) * 32 + threadIdx.x] : 0;
  for (int j = 0; j < 4; ++j)
    if (blockIdx.x * 4 + j < rows) out[(blockIdx.x * 4 + j) * 32 + threadIdx.x] = kept[3 - j];
}
void run(float* in, float* out, int rows) { k<<<(rows + 3) / 4, 32>>>(in, out, rows); }
"""
TILE_OF_COLUMNS = """
__global__ void k(const float* in, float* sums, int width) {
  const int tiles = (width + 63) / 64, first = blockIdx.x % tiles * 64, band = blockIdx.x / tiles;
  const int left = min(width - first, 64);
  float2 sum = {0, 0};
  if (2 * threadIdx.x < left) sum = *(float2*)&in[band * width + first + 2 * threadIdx.x];
  if (GUARD) *(float2*)&sums[band * width + first + 2 * threadIdx.x] = sum;
}
void run(float* in, float* sums, int width, int bands) { k<<<(width + 63) / 64 * bands, 32>>>(in, sums, width); }
"""


def overruns(source):
    return [(each.line, each.severity) for each in alarms(report(source)) if each.rule == "global-out-of-bounds"]


@pytest.mark.parametrize(
    ("source", "guard", "line"),
    [(TILE_OF_ROWS, "blockIdx.x * 4 + j < rows", 3), (TILE_OF_COLUMNS, "2 * threadIdx.x < left", 6)],
    ids=["a test in another loop", "a write past the end of a row"],
)
def test_a_kernel_that_minds_its_last_tile_has_to_do_so_throughout(source, guard, line):
    assert overruns(source.replace("GUARD", "true")) == [(line, "warning")]
    assert overruns(source.replace("GUARD", guard)) == []


def test_a_kernel_that_never_minds_its_last_tile_is_written_for_whole_ones():
    assert overruns(TILE_OF_COLUMNS.replace("2 * threadIdx.x < left", "true").replace("GUARD", "true")) == []


def test_the_instance_that_gets_ragged_sizes_is_judged_among_many():
    kernel = (
        TILE_OF_ROWS.replace("GUARD", "true").partition("void run")[0].replace("__global", "template <int> __global")
    )
    fixed = "".join(f"if (rows == {4 * n}) k<{n}><<<{n}, 32>>>(in, out, {4 * n}); else " for n in range(1, 7))
    host = f"void run(float* in, float* out, int rows) {{ {fixed} k<0><<<(rows + 3) / 4, 32>>>(in, out, rows); }}"
    assert overruns(kernel + host) == [(3, "warning")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("float v = x[first + i]; if (first + i >= n) continue; sum += v;", OVERRUN),
        ("if (first + i >= n) continue; sum += x[first + i];", []),
        ("sum += first + i < n ? 1 : x[first + i];", []),
    ],
    ids=["load before the test", "load after it", "meant for those past the end"],
)
def test_a_test_that_guards_no_array_bounds_a_place_in_the_same_tile(body, expected):
    source = f"""
        __global__ void k(const float* x, float* y, int n) {{
          const int first = blockIdx.x * 64;
          float sum = 0;
          for (int i = 0; i < 64; ++i) {{ {body} }}
          if (first + threadIdx.x < n) y[first + threadIdx.x] = sum;
        }}
        void run(float* x, float* y, int n) {{ k<<<(n + 63) / 64, 64>>>(x, y, n); }}"""
    assert rules_of(source) == expected


def test_a_size_from_the_command_line_need_not_be_its_default():
    source = """
        __global__ void clear(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
        int main(int argc, char** argv) {
          const int n = argc > 1 ? atoi(argv[1]) : 1024;
          float* x;
          cudaMalloc(&x, n * sizeof(float));
          clear<<<(n + 255) / 256, 256>>>(x);
        }"""
    [finding] = alarms(report(source))
    assert (finding.severity, finding.evidence) == ("warning", "simulated")
    assert "atoi(argv[1]) is 1,008" in finding.assumptions
