import random

import pytest

from cuda_lint_analyzer.proof.solver import Solver, Undecided
from cuda_lint_analyzer.symbolic.memory import Symbols
from cuda_lint_analyzer.terms import algebra
from cuda_lint_analyzer.terms.term import INPUT


def answer(solver, seed):
    """To a question with products, on which the solver's search can go many ways."""
    rng, symbols = random.Random(seed), Symbols()
    sizes = [symbols.between(name, INPUT, 1, 1 << 20) for name in "abcde"]
    conditions = []
    for _ in range(4):
        a, b, c, d = rng.sample(sizes, 4)
        quotient = algebra.floor_divide(algebra.multiply(a, b), c)
        conditions.append(algebra.less(algebra.add(d, rng.randrange(99)), quotient))
    try:
        model = solver.model_of(conditions, is_quick=True)
    except Undecided:
        return "undecided"
    return model and {symbol.name: value for symbol, value in model.items()}


def answers(seeds):
    solver = Solver()
    return [answer(solver, seed) for seed in seeds], solver.effort


def test_the_answers_for_a_kernel_do_not_depend_on_the_kernels_before():
    first = answers(range(6))
    answers(range(6, 12))
    assert answers(range(6)) == first
    assert any(isinstance(each, dict) for each in first[0])


def test_a_question_leaves_nothing_behind_for_the_next():
    size, solver = Symbols().between("size", INPUT, 0, 99), Solver()
    assert solver.model_of([algebra.equal(size, 7)]) == {size: 7}
    assert solver.model_of([algebra.less(size, 3), algebra.less(5, size)]) is None
    assert solver.model_of([algebra.equal(size, 9)]) == {size: 9}


def test_it_goes_on_after_a_question_that_is_too_hard():
    symbols, solver = Symbols(), Solver()
    a, b, c = (algebra.multiply_all([symbols.between(name, INPUT, 1, 1 << 20)] * 3) for name in "abc")
    with pytest.raises(Undecided):
        solver.model_of([algebra.equal(algebra.add(a, b), c)], is_quick=True)
    spent, size = solver.effort, symbols.between("size", INPUT, 0, 99)
    assert solver.model_of([algebra.equal(size, 7)]) == {size: 7}
    assert 0 < spent < solver.effort
