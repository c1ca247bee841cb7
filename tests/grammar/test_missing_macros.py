"""Sizes that a build would give with -D get one plausible value, which is named as an assumption."""

import pytest

from cuda_lint_ir import walk
from tests.grammar.harness import gaps, kernel, launches
from tests.support import lower


def shared_bytes(function):
    return walk.static_shared_bytes(walk.reachable(function).variables)


def test_the_host_and_the_device_agree():
    program = lower("""
        __global__ void k(float* p) { __shared__ float s[_N_]; s[threadIdx.x] = p[0]; }
        void run(float* p) { k<<<1, _N_>>>(p); }
    """)
    (root,) = program.host_roots()
    (launch,) = launches([root])
    function = launch.kernel.function
    assert shared_bytes(function) == 4 * launch.block[0].value
    assert root.assumptions == function.assumptions == [f"the undefined _N_ is {launch.block[0].value}"]


def test_a_constant_passes_the_assumption_on():
    function = kernel("""
        constexpr int DOUBLE = 2 * TILE;
        struct Tile { int cells[DOUBLE]; };
        __global__ void k() { __shared__ Tile tile; tile.cells[0] = 1; }
    """)
    assert (shared_bytes(function), function.assumptions) == (128, ["the undefined TILE is 16"])


@pytest.mark.parametrize(
    ("claim", "size"),
    [
        ("static_assert(WIDTH <= 8);", 8),
        ('static_assert(WIDTH % 3 == 0 && WIDTH > 3, "");', None),
        ("static_assert(WIDTH == 48);", 48),
        ("constexpr int MOST = 20; void f() { assert(WIDTH < MOST); }", 16),
        ("static_assert(WIDTH == 2 * HEIGHT && HEIGHT == 4); __device__ int column[HEIGHT];", 8),
    ],
)
def test_assertions_are_honoured(claim, size):
    found = shared_bytes(kernel(f"{claim} __global__ void k() {{ __shared__ char s[WIDTH]; s[0] = 1; }}"))
    assert found == size if size else found % 3 == 0 and found > 3


def test_the_side_of_a_square_fits_a_block():
    function = kernel("__global__ void k() { __shared__ char s[BLOCK_SIZE][BLOCK_SIZE]; s[0][0] = 1; }")
    assert shared_bytes(function) == 256


@pytest.mark.parametrize("use", ["p[0] *= EPSILON;", "p[0] = (REAL)p[1];", "p[0] = SCALE(1);", "p[0] = p[offset + 1];"])
def test_what_is_not_plainly_a_size_stays_unknown(use):
    function = kernel(f"__global__ void k(float* p) {{ {use} }}")
    assert gaps(function) and not any("undefined" in each for each in function.assumptions)


def test_a_define_leaves_nothing_to_assume():
    function = kernel("__global__ void k() { __shared__ char s[N]; s[0] = 1; }", defines={"N": "5"})
    assert (shared_bytes(function), function.assumptions) == (5, [])


def test_an_unknown_array_size_on_the_host_costs_no_launch_and_no_assumption():
    program = lower("""
        struct Options { char path[PATH_MAX]; int threads = 96; };
        float table[TABLE_SIZE];
        __global__ void k(float* p) {}
        int main(int count) {
          char name[MPI_MAX_PROCESSOR_NAME], grid[count][count];
          Options options;
          int blocks = 3, each[count];
          k<<<blocks, options.threads>>>(table);
        }
    """)
    (root,) = program.host_roots()
    assert (len(launches([root])), root.assumptions) == (1, [])


@pytest.mark.parametrize("launch", ["k<float, _N_><<<1, _N_>>>(p);", "wrapper<2 * _N_>(p);"])
def test_a_template_argument_that_only_the_host_gives(launch):
    program = lower(f"""
        template <class T, int N> __global__ void k(T* p) {{ __shared__ T s[N]; s[threadIdx.x] = p[0]; }}
        template <int N> void wrapper(float* p) {{ k<float, N><<<1, N>>>(p); }}
        void run(float* p) {{ wrapper<8>(p); {launch} }}
    """)
    (root,) = program.host_roots()
    assert root.body and root.assumptions == ["the undefined _N_ is 64"]
    assert all(shared_bytes(each.kernel.function) == 4 * each.block[0].value for each in launches([root]))


def test_an_undeclared_type_argument_is_no_size():
    program = lower("template <class T> __global__ void k(T* p) {} void run() { k<REAL><<<1, 1>>>(0); }")
    (root,) = program.host_roots()
    assert root.body and root.assumptions == []


def test_a_warp_has_32_lanes_even_as_the_side_of_a_square():
    function = kernel("__global__ void k() { __shared__ char s[2][GPU_WARP_SIZE]; s[0][0] = 1; }")
    assert shared_bytes(function) == 64


def test_a_type_whose_name_gives_its_size_needs_no_header():
    function = kernel(
        "using fst::int64; __global__ void k() { __shared__ int64 a[2]; __shared__ uint8 b[8]; *a = *b; }"
    )
    assert (shared_bytes(function), gaps(function), function.assumptions) == (24, set(), [])


def test_a_field_of_unknown_length_keeps_the_rest_of_its_type():
    program = lower("""
        struct Table { void* rows[2][MOST]; };
        __global__ void k() {}
        void run(Table table) { table.rows[1][0] = 0; k<<<1, 1>>>(); }
    """)
    assert gaps(program.host_roots()[0]) == set()
