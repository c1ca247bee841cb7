"""Random programs give the same value in the simulator as through the host compiler.

`CUDA_LINT_SEEDS=1000 pytest tests/grammar/test_differential.py` searches more widely.
"""

import os
import random

import pytest

from tests.grammar.differential import COMPILER, compiled, simulated, without_refused_lines
from tests.grammar.random_programs import GENERATORS, overloads

SEEDS = range(int(os.environ.get("CUDA_LINT_SEEDS", "12")))


@pytest.mark.skipif(COMPILER is None, reason="needs g++")
@pytest.mark.parametrize("generate", GENERATORS, ids=lambda each: each.__name__)
def test_the_simulator_agrees_with_the_compiler(generate, tmp_path):
    programs = [generate(random.Random(seed)) for seed in SEEDS]
    if generate is overloads:
        programs = without_refused_lines(programs, tmp_path)
    expected = compiled(programs, tmp_path)
    assert len(set(expected)) > len(SEEDS) // 2
    wrong = {seed: found for seed in SEEDS if (found := simulated(programs[seed])) != expected[seed]}
    assert wrong == {}
