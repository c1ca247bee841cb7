"""A syntax error or an unsupported construct costs one statement, and says what it is."""

import pytest

from cuda_lint_ir import nodes as ir
from tests.grammar.harness import gaps, kernel, opaques, statements
from tests.support import lower

AROUND = """
struct Point {{ int x; }};
__global__ void k(int* p) {{
  p[1] = 1;
  {}
  p[2] = 2;
}}
"""


def stored(function):
    stores = (each for each in statements(function) if isinstance(each, ir.Store))
    return [each.value.value for each in stores if isinstance(each.value, ir.Const)]


@pytest.mark.parametrize(
    ("statement", "what", "may_synchronize"),
    [
        ("p[0] = = 3;", "a syntax error at '='", True),
        ("p[0] = (3 + ;", "a '(' that is never closed", True),
        ("p[0] = 3);", "a ')' that closes nothing", True),
        ("p[0] = 3 if (p) {}", "a syntax error after '3'", True),
        ("flo __syncthreads();", "a syntax error before '__syncthreads'", True),
        ("break;", "a stray break", True),
        ("p[0] = Point().y;", "the member 'y', which 'Point' does not have", False),
        ("p[0] = p * 2;", "this operator on a pointer", False),
        ("p[0] = Point().*member;", "a 'unknown' used as a pointer to a member", False),
        ("absent(p);", "absent(), whose definition was not found", False),
        ("absent_sync();", "absent_sync(), whose definition was not found", False),
    ],
)
def test_costs_one_statement(statement, what, may_synchronize):
    function = kernel(AROUND.format(statement))
    assert [(each.what, each.span.line, each.may_synchronize) for each in opaques(function)] == [
        (what, 5, may_synchronize)
    ]
    assert stored(function) == [1, 2]


def test_an_error_in_a_loops_body_leaves_the_loop():
    function = kernel(AROUND.format("for (int i = 0; i < 4; ++i) { p[i] = 3; p[i] += ; __syncthreads(); }"))
    (loop,) = (each for each in statements(function) if isinstance(each, ir.Loop))
    assert [type(each) for each in loop.body if not isinstance(each, ir.Set)] == [ir.Store, ir.Opaque, ir.Intrinsic]


@pytest.mark.parametrize("head", ["if (p * 2)", "while (p * 2)", "for (auto q = p * 2; q; ++q)"])
def test_a_condition_that_fails_leaves_what_it_guards(head):
    function = kernel(AROUND.format(f"{head} p[0] = 3;"))
    assert (gaps(function), stored(function)) == ({"this operator on a pointer"}, [1, 3, 2])


@pytest.mark.parametrize("broken", ["__global__ void a(int n) { if (n > ", "struct A { int x = ; void f( };", "@ $ }"])
def test_broken_code_leaves_its_neighbours(broken):
    function = kernel(f"{broken}\n__global__ void b(int* p) {{ p[0] = 7; }}")
    assert (function.name, gaps(function), stored(function)) == ("b", set(), [7])


@pytest.mark.parametrize(
    ("declaration", "what"),
    [
        ("__shared__ int s[Traits::size];", "the array size 'Traits::size', whose value is not known"),
        ("int s[Traits::size], t[2];", "the array size 'Traits::size', whose value is not known"),
        ("int* s = p * 2;", "this operator on a pointer"),
        ("auto s = p * 2;", "this operator on a pointer"),
        ("int* s = p +;", "a syntax error at ';'"),
    ],
)
def test_a_lost_declaration_blames_its_cause_alone(declaration, what):
    assert gaps(kernel(AROUND.format(f"{declaration} auto copy = s[0]; p[s[1]] = copy + 1;"))) == {what}


def test_a_value_from_a_missing_header_is_named_once():
    function = kernel("__global__ void k(int* p) { auto a = settings.scale; auto b = a.x[1]; p[0] = b; }")
    assert (gaps(function), function.assumptions) == ({"the undeclared name 'settings'"}, [])


def test_a_kernel_with_an_unreadable_head_is_still_listed():
    program = lower("__global__ void k(int a + b) {}")
    (opaque,) = opaques(program.instances(program.kernels()[0])[0])
    assert opaque.may_synchronize and "syntax error" in opaque.what


@pytest.mark.parametrize(
    ("code", "feature"),
    [
        ("cooperative_groups::no_such_thing();", "has no model"),
        ("cute::copy(a, b);", "CuTe"),
        ("using namespace cute; auto t = make_tensor(p); t.get_slice(0);", "CuTe"),
        ("cub::BlockRunLengthDecode<int, 32>().Decode(p);", "cub::BlockRunLengthDecode"),
    ],
)
def test_what_has_no_model_is_named_and_may_synchronize(code, feature):
    found = opaques(kernel(AROUND.format(code)))
    assert found and all(each.may_synchronize and feature in each.what for each in found)


def test_a_virtual_call_may_synchronize_only_if_an_override_does():
    text = "struct A {{ __device__ virtual void f() {{}} }}; struct B : A {{ __device__ void f() {{ {} }} }};"
    text += "__global__ void k(A* a) {{ a->f(); }}"
    found = [opaques(kernel(text.format(body)))[0] for body in ("", "__syncthreads();")]
    assert [(each.what, each.may_synchronize) for each in found] == [("the virtual call of f()", x) for x in (0, 1)]


def test_a_qualifier_from_a_missing_header_costs_no_kernel():
    function = kernel("struct P { int n; }; __global__ void k(GRID_CONSTANT P const p, int* out) { *out = p.n; }")
    assert gaps(function) == set()


@pytest.mark.parametrize(
    "name", ["block_sync", "syncBlock", "my_barrier", "named_barrier_wait", "gridSync", "tma_load"]
)
def test_an_undefined_call_may_be_named_like_a_barrier(name):
    assert [each.named_like_barrier for each in opaques(kernel(AROUND.format(f"{name}();")))] == [True]


@pytest.mark.parametrize(
    "name", ["log_waiting_time", "log_step", "async_log", "count_barriers", "cudaDeviceSynchronize"]
)
def test_a_word_inside_a_name_makes_no_barrier(name):
    (call,) = opaques(kernel(AROUND.format(f"{name}();")))
    assert not (call.named_like_barrier or call.may_synchronize)


def test_missing_cute_headers_are_named():
    assert "cute/tensor.hpp with -I" in opaques(kernel(AROUND.format("cute::copy(a, b);")))[0].what


@pytest.mark.parametrize("macro", ["SYNC_WARPS", "COUNT_STEP"])
@pytest.mark.parametrize(
    "code",
    [
        "@",
        "@\n  @\n  p[0] = 3;",
        "@\n  *p = 3;",
        "@\n  int x = 3; p[0] = x;",
        "@\n  for (int i = 0; i < *p; ++i) p[i] = 3;",
        "@\n  if (*p) p[0] = 3;",
        "if (*p) { @ }",
        "if (*p) @\n  for (int i = 0; i < *p; ++i) p[i] = 3;",
        "if (*p) @ else p[0] = 3;",
        "switch (*p) { case 1: @ break; }",
    ],
)
def test_an_undefined_macro_needs_no_semicolon(macro, code):
    bare, ended = (kernel(AROUND.format(code.replace("@", macro + end))) for end in ("", ";"))
    assert [type(each) for each in statements(bare)] == [type(each) for each in statements(ended)]
    assert [type(each) for each in bare.body.statements] == [type(each) for each in ended.body.statements]
    assert gaps(bare) == {f"{macro}(), whose definition was not found"}


@pytest.mark.parametrize(
    "code",
    [
        "typedef int CELL;\n  CELL\n  x = 3; p[0] = x;",
        "typedef struct { int x; } CELL;\n  CELL\n  c; c.x = 0;",
        "PRAGMA_UNROLL\n  for (int i = 0; i < 2; ++i) p[i] = 3;",
    ],
)
def test_a_type_or_a_hint_on_a_line_of_its_own_is_no_statement(code):
    assert gaps(kernel(AROUND.format(code))) == set()


@pytest.mark.parametrize("guarded", ["\n  { p[0] = 3; }", "\n    p[0] = 3;"])
def test_what_an_undefined_macro_may_guard_is_not_run_unguarded(guarded):
    assert 3 not in stored(kernel(AROUND.format(f"ONLY_LEADER{guarded}")))


def test_a_macro_before_a_loop_stays_with_it_in_a_body_without_braces():
    function = kernel(
        AROUND.format("for (int i = 0; i < 2; ++i)\n    NO_SIMD\n    for (int j = 0; j < 2; ++j) p[i] = j;")
    )
    assert gaps(function) == {"NO_SIMD(), whose definition was not found"}


def test_an_alias_may_repeat_a_name_of_the_outer_class_as_nvcc_allows():
    function = kernel("""template <class T> struct Outer { using cell = T;
        struct Inner { using cell = cell; cell x; }; };
        __global__ void k(int* p) { *p = sizeof(Outer<double>::Inner); }""")
    assert stored(function) == [8]


def test_a_nested_base_in_a_class_template_is_dependent_as_in_nvcc():
    function = kernel("""template <class T> struct Outer {
          static constexpr int width() { return 1; }
          struct Base { static constexpr int width() { return 2; } };
          struct Derived : Base { static constexpr int asked() { return width(); } };
        };
        __global__ void k(int* p) { *p = Outer<int>::Derived::asked(); }""")
    assert stored(function) == [1]
