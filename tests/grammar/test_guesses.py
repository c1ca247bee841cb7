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
        (
            """template <int W> __device__ void f() { static_assert(32 / W >= 2); }
            template <int THREADS> __global__ void k() { f<THREADS>(); }""",
            "16",
        ),
        (
            """#define REQUIRE(claim) static_assert(claim, "")
            template <int W> __device__ void f() { REQUIRE(W == 64); }
            template <int THREADS> __global__ void k() { f<THREADS>(); }""",
            "64",
        ),
        ("template <int A, int B> __global__ void k() { constexpr int c = A / B; static_assert(c == 2); }", "32, 16"),
        (
            "template <class curandState> __global__ void k(curandState* s) { curand_init(1, 2, 0, s); }",
            "curandStateXORWOW",
        ),
        (
            """template <class Cell> __device__ void mma(Cell* p) { static_assert(sizeof(Cell) == 2, "16 bits"); }
            template <class Cell> __global__ void k(Cell* p) { mma(p); }""",
            "__half",
        ),
        (
            """struct Entry { int first, second; };
            template <class Less> __global__ void k(Entry* p, Less less) { if (less(p[0], p[1])) p[0] = p[1]; }""",
            "__cl_comparison",
        ),
        ("template <class C> __global__ void k(C* count) { count->fetch_add(1); }", "cuda::atomic<int, 0>"),
        ("template <class It> __global__ void k(It in, int* out) { *out = in[0].first; }", "std::pair<int, int>*"),
        (
            """struct Map { void erase(int); struct View { int n; __device__ void erase(int) { n = 0; } }; };
            template <class V> __global__ void k(V* views) { views[0].erase(1); }""",
            "View",
        ),
        (
            """template <class Key> struct Set {
                static_assert(std::is_integral_v<Key>); Key* slots; int size, used; };
            template <class S> __global__ void k(S s) { s.slots[s.used % s.size] = 0; }""",
            "Set<int>",
        ),
        (
            """template <int N, class T> struct Unused {}; template <int N, class T> struct Queue { T items[N]; };
            template <template <int, class> class Q> void run(); void all() { run<Queue>(); }
            template <template <int, class> class Q> __global__ void k() { __shared__ Q<4, int> q; q.items[0] = 0; }""",
            "Queue",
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


def launched(text):
    program = lower(text)
    (root,) = program.host_roots()
    return [each.kernel.function.name for each in launches([root])], root.assumptions


def test_a_launcher_guesses_its_classes_by_what_its_kernel_uses():
    names, assumptions = launched("""struct Few { int rows; };
        template <bool Masked> struct Sizes { int rows, columns; float* data; };
        template <class Params> __global__ void k(Params p) { p.data[p.rows * p.columns] = 0; }
        template <class Params> void run(Params p) { k<Params><<<1, 1>>>(p); }""")
    assert (names, assumptions) == (["k<Sizes<false>>"], ["the template argument Params is Sizes<false>"])


def test_the_class_of_a_launching_method_is_guessed_and_named():
    names, assumptions = launched("""template <class V> __global__ void k(V* p) { *p = 0; }
        namespace a { template <class T> struct Table { T other; }; }
        namespace b {
        template <class T> struct Table { static_assert(std::is_integral_v<T>); T* cells; void clear(); };
        template <class T> void Table<T>::clear() { k<<<1, 1>>>(cells); }
        }""")
    assert (names, assumptions) == (["k<int>"], ["the class is b::Table<int>"])


def test_a_class_that_needs_classes_is_taken_as_its_owner_has_it():
    names, _ = launched("""template <int N> __global__ void k() {}
        template <class Policy> struct Impl { void run() { k<Policy::n><<<1, 1>>>(); } };
        struct Wide { static constexpr int n = 96; };
        template <class T, class Policy = Wide> struct Table { using impl = Impl<Policy>; };""")
    assert names == ["k<96>"]


def test_a_launch_that_fits_no_overload_takes_one_with_as_many_parameters():
    program = lower("""struct A {}; __global__ void k(int*) {} __global__ void k(int*, A) {}
        void run(int* p) { k<<<1, 1>>>(p, p); }""")
    assert [len(each.arguments) for each in launches(program.host_roots())] == [2]


def test_a_launcher_turns_off_the_flags_that_its_kernel_refuses():
    names, _ = launched("""template <bool Fast> __device__ void step() { static_assert(!Fast, "not built"); }
        template <bool Fast> __global__ void k() { step<Fast>(); }
        template <bool Fast> void run() { k<Fast><<<1, 1>>>(); }""")
    assert names == ["k<false>"]


def test_a_class_with_the_right_members_is_dropped_if_the_code_cannot_call_it():
    function = kernel("""struct Other { int rows, columns; __device__ void put(); };
        template <class Table> __global__ void k(Table t) { t.put(t.rows, t.columns); }""")
    assert function.name == "k<Table>"
