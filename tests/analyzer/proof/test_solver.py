import random

from cuda_lint_analyzer.proof import solver
from cuda_lint_analyzer.symbolic.memory import Symbols
from cuda_lint_analyzer.terms import algebra
from cuda_lint_analyzer.terms.term import INPUT


def answer(seed):
    """To a question with products, on which the solver's search can go many ways."""
    rng, symbols = random.Random(seed), Symbols()
    sizes = [symbols.between(name, INPUT, 1, 1 << 20) for name in "abcde"]
    conditions = []
    for _ in range(4):
        a, b, c, d = rng.sample(sizes, 4)
        quotient = algebra.floor_divide(algebra.multiply(a, b), c)
        conditions.append(algebra.less(algebra.add(d, rng.randrange(99)), quotient))
    try:
        model = solver.model_of(conditions, solver.QUICK_EFFORT)
    except solver.Undecided:
        return "undecided"
    return model and {symbol.name: value for symbol, value in model.items()}


def test_an_answer_does_not_depend_on_the_questions_before():
    forwards = [answer(seed) for seed in range(12)]
    solver._values.cache_clear()
    backwards = [answer(seed) for seed in reversed(range(12))]
    assert forwards == backwards[::-1]
    assert any(isinstance(each, dict) for each in forwards)
