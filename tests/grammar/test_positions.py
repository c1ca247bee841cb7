"""Spans lead to what the user wrote, through macros, includes and the prelude."""

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from tests.grammar.harness import kernel, statements
from tests.support import lower


def of_kind(function, kind):
    return [each for each in statements(function) if isinstance(each, kind)]


def test_an_access_spans_its_own_text():
    (store,) = of_kind(kernel("__global__ void k(int* p) {\n  /* é */ p[1] = (p[0 + 2]);\n}"), ir.Store)
    assert (store.span.text, store.span.location[1:3]) == ("p[1]", (2, 11))
    assert store.value.span.text == "(p[0 + 2])"


def test_a_macros_body_is_placed_at_its_use_and_remembers_its_spelling():
    text = "#define WAIT() \\\n  __syncthreads()\n__global__ void k() {\n  WAIT();\n}"
    (barrier,) = of_kind(kernel(text), ir.Intrinsic)
    assert (barrier.span.text, barrier.span.line, barrier.span.spelling.line) == ("WAIT()", 4, 2)


def test_a_macros_argument_keeps_its_own_place():
    text = "#define SET(a, b) a = b\n__global__ void k(int* p) {\n  SET(p[0],\n      p[1]);\n}"
    (store,) = of_kind(kernel(text), ir.Store)
    assert [(each.text, each.line) for each in (store.span, store.value.span)] == [("p[0]", 3), ("p[1]", 4)]


def test_code_from_a_header_is_placed_there():
    header = "\n__device__ void clear(int* p) { *p = 0; }"
    function = kernel('#include "a.cuh"\n__global__ void k(int* p) { clear(p); }', headers={"a.cuh": header})
    (call,), (store,) = of_kind(function, ir.Call), of_kind(function, ir.Store)
    assert [each.span.location[:2] for each in (call, store)] == [("main.cu", 2), ("a.cuh", 2)]


def test_an_inlined_intrinsic_is_placed_at_its_call():
    function = kernel("__global__ void k(int* p) { atomicAdd(p, __ldg(p + 1)); }")
    (atomic,) = of_kind(function, ir.Atomic)
    operands = [operand for each in statements(function) for operand in walk.operands(each)]
    (load,) = (each for each in walk.expressions(operands) if isinstance(each, ir.Load))
    assert (atomic.span.text, load.span.text) == ("atomicAdd(p, __ldg(p + 1))", "__ldg(p + 1)")


def test_a_pasted_kernel_is_placed_at_the_macro_that_makes_it():
    program = lower("#define MAKE(T) __global__ void fill_##T(T* p) {}\nMAKE(int)\nMAKE(float)")
    assert [(each.name, each.span.line) for each in program.kernels()] == [("fill_int", 2), ("fill_float", 3)]


def test_integer_arithmetic_remembers_where_it_is_written():
    function = kernel("__global__ void k(int* p, int i, int n) { i *= n; p[min(i + n, 4)] = 0; }")
    operands = [operand for each in statements(function) for operand in walk.operands(each)]
    written = [each.written for each in walk.expressions(operands) if isinstance(each, ir.Apply) and each.written]
    assert sorted((each.span.text, each.left.text) for each in written) == [("i *= n", "i"), ("i + n", "i")]
