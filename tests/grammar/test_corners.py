"""Corners of C++. Each program in `corners/` follows a line `// name = value`, with what its `t(7)` must give."""

import re

import pytest

from tests.grammar.differential import COMPILER, compiled, simulated
from tests.grammar.harness import HERE

_CORNER = re.compile(r"^// ([\w-]+) = (-?\d+)\n(.*?)(?=^// [\w-]+ = |\Z)", re.MULTILINE | re.DOTALL)
CORNERS = {
    f"{path.stem}-{name}": (program, int(value))
    for path in sorted((HERE / "corners").glob("*.cu"))
    for name, value, program in _CORNER.findall(path.read_text("utf-8"))
}


@pytest.mark.parametrize("name", CORNERS)
def test_the_simulator_gives_the_value(name):
    program, value = CORNERS[name]
    assert simulated(program) == value


@pytest.mark.skipif(COMPILER is None, reason="needs g++")
def test_a_compiler_gives_the_same_values(tmp_path):
    values = compiled([program for program, _ in CORNERS.values()], tmp_path)
    assert dict(zip(CORNERS, values, strict=True)) == {name: value for name, (_, value) in CORNERS.items()}


@pytest.mark.parametrize(
    ("program", "what"),
    [
        ("struct A { int v; }; struct B : virtual A {}; HD long long t(int) { B b; return b.v = 1; }", "virtual base"),
        ("HD long long t(int x) { switch (x) { case 0: if (x) { case 7: return 1; } } return 0; }", "a case label"),
        ("typedef int V __attribute__((vector_size(8))); HD long long t(int) { V v{}; return v[1]; }", "vector type"),
        ("HD long long t(int x) { goto in; { in: ++x; } return x; }", "a goto into a block"),
    ],
)
def test_what_has_no_model_is_refused_by_name(program, what):
    ((refusal, _),) = simulated(program)
    assert what in refusal
