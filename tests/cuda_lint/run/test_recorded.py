"""Programs print what they printed on a GPU."""

import re

import pytest

from tests.cuda_lint.run.programs import PROGRAMS, needs_compiler

pytestmark = needs_compiler
CODES = dict(re.findall(r"== (\w+)\n(.*?)(?===|\Z)", (PROGRAMS / "codes.txt").read_text(), re.DOTALL))
# cuBLAS prints its own complaint about a wrong call, and we only return the status.
CUBLAS_COMPLAINT = re.compile(r" \*\* On entry to .*\n")


@pytest.mark.parametrize("name", ["graphs", "language", "libraries", "random", "textures", "thrust"])
def test_a_correct_program_has_the_same_output_and_no_finding(builder, name):
    done, _ = builder.run(name)
    recorded = CUBLAS_COMPLAINT.sub("", (PROGRAMS / f"{name}.txt").read_text())
    assert (done.stderr, done.stdout, done.returncode) == ("", recorded, 0)


@pytest.mark.parametrize("part", CODES)
def test_a_call_that_fails_returns_the_same_code(builder, part):
    assert builder.run("codes", part)[0].stdout == CODES[part]
