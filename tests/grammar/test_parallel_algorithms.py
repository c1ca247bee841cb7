"""A device lambda that is given to Thrust or Kokkos becomes a kernel, where the library runs it in parallel."""

import pytest

from cuda_lint_grammar import library
from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.preprocess.preprocessor import Preprocessor
from cuda_lint_grammar.semantics.unit import Unit
from cuda_lint_grammar.syntax import parallel_algorithms
from cuda_lint_grammar.syntax.stream import Stream
from tests.support import Headers


def kernels(body):
    file = SourceFile("main.cu", f"void f(float* p, int n) {{\n{body}\n}}")
    stream = parallel_algorithms.expand(Stream(Preprocessor(Headers({}), library.macros()).run(file)))
    return [(each.name, each.span.line) for _, each in Unit(stream).calls.functions if "__global__" in each.specifiers]


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("thrust::for_each(thrust::device, p, p + n, [] __device__(float& v) { v = 0; });", [("for_each", 2)]),
        ("auto g = [] __device__(float v) { return v; };\nthrust::transform(p, p + n, p, g);", [("transform", 3)]),
        ('Kokkos::parallel_for("fill", n, KOKKOS_LAMBDA(int i) { p[i] = 0; });', [("parallel_for", 2)]),
        ("thrust::for_each(thrust::seq, p, p + n, [] __device__(float& v) { v = 0; });", []),
        ("thrust::for_each(p, p + n, [] __host__ __device__(float& v) { v = 0; });", []),
        ("thrust::for_each(p, p + n, [](float& v) { v = 0; });", []),
        ("Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Serial>(0, n), KOKKOS_LAMBDA(int i) { *p += i; });", []),
    ],
)
def test_which_calls_are_kernels(body, found):
    assert kernels(body) == found
