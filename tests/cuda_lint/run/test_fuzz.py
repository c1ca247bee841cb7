"""A mutated command line of nvcc is read, or refused with a message. Nothing is built.

For a longer run, set CUDA_LINT_FUZZ to the number of seeds.
"""

import random

import pytest

from cuda_lint._config import compiler_flags
from cuda_lint._errors import UsageError
from cuda_lint._run.nvcc import arguments
from tests.cuda_lint.fuzzing import mutated, seeds

COMMANDS = [
    "-O2 -std=c++17 -arch=sm_90a -Iinclude -I include,other -DN=4 -D M(x)=x -UN a.cu -o a -lcublas -L lib",
    "-gencode arch=compute_75,code=[sm_75,compute_75] --generate-code=arch=compute_90,code=sm_90 -dc a.cu -MD -MF a.d",
    '-Xcompiler "-fPIC,-DHOST=1" -Xlinker -rpath,lib -x cu -include a.cu --options-file flags a.cu b.o -shared',
    "@flags @loop -arch compute_80 -code sm_80,sm_86 --default-stream per-thread -rdc=true -run --run-args 1,2 a.cu",
]
INSERTED = [*"-=,@\"'\\[]/: é", "--", "sm_", "sm_0", "sm_999999999999", "compute_", "lto_90", "native", "flags", "loop"]
LINES_PER_SEED = 100  # reading one takes far less time than setting a test up


@pytest.mark.parametrize("seed", seeds(10))
def test_a_mutated_command_line(user, seed):
    chance = random.Random(seed)
    user.write({"a.cu": "", "b.o": "", "loop": "@loop" * chance.randint(0, 1)})
    for _ in range(LINES_PER_SEED):
        user.write({"flags": mutated("-DFROM_FILE='a b' -arch=sm_75 -Iinclude", INSERTED, chance)})
        words = mutated(chance.choice(COMMANDS), INSERTED, chance).split(" ")
        build = compiler_flags.read(["nvcc", *words], str(user.folder), str(user.folder))
        assert len(build.devices) == len(build.targets), words
        try:
            invocation = arguments.parse(words)
        except UsageError as error:
            assert str(error), words
        else:
            assert set(invocation.inputs) <= {"a.cu", "b.o", "flags", "loop"}, words
