"""Holds docs/simulator.md and docs/python.md to the product."""

import re
import shlex
from pathlib import Path

import numpy as np

from cuda_lint_simulator.results import Ending
from tests.cuda_lint.simulate.kernels import CLEAN, RACE

DOCS = Path(__file__).parents[3] / "docs"
PAGE, PYTHON_PAGE = ((DOCS / name).read_text(encoding="utf-8") for name in ("simulator.md", "python.md"))


def block(language, page=PAGE):
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_every_flag_key_and_ending_is_described(simulate):
    flags = set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", simulate(None, "--help").out)) - {"-h", "--help"}
    report = simulate(CLEAN, "--format json").json
    words = {*flags, *report, *report["launch"], *(each.value.replace(" ", "-") for each in Ending)}
    assert {word for word in words if f"`{word}" not in PAGE} == set()


def test_the_commands_work_as_shown(simulate):
    Path("sum.cu").write_text("\n" * 3 + RACE.replace("128", "256"))
    np.save("x.npy", np.ones(1000, np.float32))
    for line in block("sh").splitlines():
        _, _, name, *flags = shlex.split(line, comments=True)
        assert simulate(None, " ".join(flags), name).status == 1
    assert Path("race.html").exists() and Path("out.npz").exists()


def test_the_python_works_as_shown(folder):
    names = {}
    exec(block("python", PYTHON_PAGE), names)
    statistics = names["statistics"]
    public = {name for each in (statistics, statistics.total) for name in dir(each) if not name.startswith("_")}
    assert {name for name in public if f"`{name}`" not in PYTHON_PAGE} == set()
