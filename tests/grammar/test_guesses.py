"""A template that nothing instantiates gets arguments with which its code can be read."""

import pytest

from tests.grammar.harness import gaps, kernel, launches
from tests.support import lower


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("template <class T, class U> __global__ void k(T* p, U* at) { p[at[0]] = 0; }", "float, int"),
        ("template <class A> __global__ void k(A in, float* out) { out[0] = in[1]; }", "float*"),
        ("template <class A, class B> __global__ void k(A a, B b) { a[b[0] & 3] = 1; }", "float*, int*"),
        ("template <class G> __global__ void k(float* p, G g) { p[0] = g(p[1], p[2]); }", "__cl_sum"),
        (
            """template <class G> __device__ bool order(float a, float b, G g) { return g(a, b); }
            template <class T, class Less> __global__ void k(T* p, Less l) { if (order(p[0], p[1], l)) p[0] = 1; }""",
            "float, __cl_comparison",
        ),
        (
            """struct Other { int rows; };
            template <int Threads> struct Tiling { static constexpr int size = Threads, pad = 1; };
            template <class P> __global__ void k() { __shared__ float s[P::size + P::pad]; s[0] = 0; }""",
            "Tiling<256>",
        ),
        (
            """struct Sizes { int rows; float* data; }; struct Unrelated { int rows; };
            template <class P> __device__ void work(const P& p) { p.data[p.rows] = 0; }
            template <class Q> __global__ void k(Q q) { work(q); }""",
            "Sizes",
        ),
        ("template <int N> __global__ void k() { static_assert(N % 96 == 0 && N > 0); }", "96"),
        ("template <int A, int B> __global__ void k() { constexpr int c = A / B; static_assert(c == 2); }", "32, 16"),
        (
            "template <class curandState> __global__ void k(curandState* s) { curand_init(1, 2, 0, s); }",
            "curandStateXORWOW",
        ),
    ],
)
def test_arguments(text, arguments):
    function = kernel(text)
    assert (function.name.partition("<")[2][:-1], gaps(function)) == (arguments, set())
    assert function.assumptions and "__cl_" not in "".join(function.assumptions)


def test_a_class_that_is_not_in_sight_is_blamed():
    function = kernel("template <class P> __global__ void k(P p, int* out) { *out = p.rows; }")
    assert gaps(function) == {"the template argument P, which no code in sight supplies"}


def test_a_launched_function_behind_any_macro_is_a_kernel():
    assert kernel("template <int N> ENTRY void k() {} void run() { k<2><<<1, 1>>>(); }").name == "k<2>"


def test_the_numbers_in_such_a_class_are_guessed_and_named():
    function = kernel("""template <class R> __global__ void k(int* out) {
        __shared__ typename R::size_type s[R::block_size]; *out = s[0]; }""")
    assert gaps(function) == set()
    assert sorted(function.assumptions) == ["R::block_size is 256", "R::size_type is int"]


def test_a_kernel_mends_the_types_that_its_launcher_has_guessed():
    program = lower("""template <class T, class U> __global__ void k(T* p, U at) { p[at] = 0; }
        template <class T, class U> void run(T* p, U at) { k<<<1, 1>>>(p, at); }""")
    assert [each.kernel.function.name for each in launches(program.host_roots())] == ["k<float, int>"]


def test_a_class_that_cannot_be_laid_out_is_passed_over():
    function = kernel("""template <class T> struct Broken { typename T::cell cell; __device__ void erase(); };
        template <class R> __global__ void k(R r) { r.erase(); }""")
    assert function.name == "k<R>"
