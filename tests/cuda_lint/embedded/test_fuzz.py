"""Mutated Python files and notebooks never crash the readers, and their findings stay inside the file.

For a longer run, set CUDA_LINT_FUZZ to the number of seeds.
"""

import json
import random

import pytest

from tests.cuda_lint.fuzzing import mutated, seeds
from tests.cuda_lint.user import CHECKOUT

CASES = CHECKOUT / "tests" / "cases" / "embedded"
SCRIPTS, NOTEBOOKS = sorted(CASES.glob("*.py")), sorted(CASES.glob("*.ipynb"))
INSERTED = [
    *"()[]{},:=.*%$#\\'\"\n\t\0é",
    *('"""', "f'", "r'", "{{", "}}", "%s", "%(n)d", "${n}", "\\N{", "\\x", "**", "//", "\n    ", "\n%%cuda\n", "\n!"),
    *("None", "0", "-1", "1e999", "10 ** 10 ** 10", "lambda", "for", "if", "else", "def", "return", "__global__"),
]
WRONG_VALUES = [None, 0, 1.5, True, "", "text", [], [0], [None], [[]], {}, {"source": 0}]


def lines_of_findings(user, name, text):
    """Checks the file. A bug of ours raises, since the `user` fixture sets CUDA_LINT_DEBUG."""
    user.write({name: text.encode()})
    report = user.report("--no-cache", "--no-confirm")
    return [place["line"] for each in report["findings"] for place in (each, *each["related"]) if place["path"] == name]


@pytest.mark.parametrize("seed", seeds(60))
def test_a_mutated_script(user, seed):
    chance = random.Random(seed)
    text = mutated(chance.choice(SCRIPTS).read_text(encoding="utf-8"), INSERTED, chance)
    assert all(0 < line <= text.count("\n") + 1 for line in lines_of_findings(user, "main.py", text))


@pytest.mark.parametrize("seed", seeds(20))
def test_a_notebook_with_a_mutated_cell(user, seed):
    chance = random.Random(seed)
    notebook = json.loads(chance.choice(NOTEBOOKS).read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        text = "".join(cell["source"])
        cell["source"] = mutated(text, INSERTED, chance) if chance.random() < 0.5 else text
    longest = max(each["source"].count("\n") + 1 for each in notebook["cells"])
    assert all(0 < line <= longest for line in lines_of_findings(user, "main.ipynb", json.dumps(notebook)))


@pytest.mark.parametrize("seed", seeds(30))
def test_a_notebook_of_the_wrong_shape_is_read_or_refused(user, seed):
    chance = random.Random(seed)
    notebook = json.loads(chance.choice(NOTEBOOKS).read_text(encoding="utf-8"))
    owner = chance.choice([notebook, *notebook["cells"]])
    owner[chance.choice(sorted(owner.keys() & {"cells", "cell_type", "source"}))] = chance.choice(WRONG_VALUES)
    user.write({"main.ipynb": json.dumps(notebook).encode()})
    result = user.run("--no-cache", "--no-confirm")
    assert result.status in (0, 1) or "main.ipynb: it is not a notebook" in result.err, result
