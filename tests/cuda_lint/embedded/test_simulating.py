"""`simulate` runs the kernels in strings and cells, and shows their places as a check does."""

import json
import re
import shlex

import numpy as np
import pytest

import cuda_lint
from tests.cuda_lint.embedded.scripts import COPY, MIRROR, WITH_COPY, launching_mirror, notebook

SCRIPT = launching_mirror(f'"""{MIRROR}"""')
CELL = f"%%cu\n{MIRROR}void run(float* data) {{ mirror<<<1, 64>>>(data); }}\n"
LESSON = notebook("md: Mirrors", CELL, CELL.replace("64>>>", "48>>>"), WITH_COPY).encode()
NVRTC = f'const char* text = R"({MIRROR})";\nvoid f() {{ nvrtcProgram p; nvrtcCreateProgram(&p, text, 0, 0, 0, 0); }}'


def simulated(user, *words):
    return json.loads(user.run("simulate", *words, "--format", "json").out)


def gist(finding):
    return [finding.get(key) for key in ("rule", "severity", "path", "cell", "line", "message", "assumptions")]


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": SCRIPT},
        {"a.py": launching_mirror(f'"""{MIRROR.replace("float", "%s")}""" % ((input(),) * 2)')},
        {"a.py": "from b import TEXT\n" + launching_mirror("TEXT"), "b.py": f'TEXT = """{MIRROR}"""'},
        {"a.py": launching_mirror('open("k.cu").read()'), "k.cu": MIRROR},
        {"a.ipynb": notebook("md: Mirrors", CELL, "\n" + SCRIPT).encode()},
        {"a.cpp": NVRTC},
    ],
    ids=["a string", "a guessed type", "another module", "a file that Python reads", "a notebook", "NVRTC"],
)
def test_each_replay_line_shows_its_finding(user, files):
    user.write(files)
    commands = re.findall(r"replay: cuda-lint simulate (.*)", user.run().out)
    replayed = [gist(each) for line in commands for each in simulated(user, *shlex.split(line))["findings"]]
    assert replayed and replayed == [gist(each) for each in user.report()["findings"]]


def test_a_script_s_kernel_runs_with_its_launch_on_given_arrays(user):
    user.write({"a.py": WITH_COPY + "copy((2,), (32,), (out, given, cp.int32(50)))\n"})
    np.savez("in.npz", **{"in": np.arange(50, dtype=np.float32), "out": np.zeros(50, np.float32)})
    launch = simulated(user, "a.py", "--inputs", "in.npz", "--outputs", "out.npz")["launch"]
    assert (launch["grid"], launch["arguments"]) == ([2, 1, 1], {"n": 50})
    assert launch["launched_at"] == {"path": "a.py", "line": 3 + COPY.count("\n") + 2}
    with np.load("out.npz") as outputs:
        assert outputs["out"].tolist() == list(range(50))


def test_a_kernel_is_chosen_by_its_name_or_its_cell(user):
    user.write({"a.ipynb": LESSON})
    assert simulated(user, "a.ipynb", "--kernel", "copy")["launch"]["kernel"] == "copy"
    launch = simulated(user, "a.ipynb:cell 3")["launch"]
    assert (launch["block"], launch["launched_at"]) == ([48, 1, 1], {"path": "a.ipynb", "cell": 3, "line": 7})


def test_the_report_has_the_counts_on_the_user_s_lines(user):
    user.write({"a.ipynb": LESSON})
    user.run("simulate", "a.ipynb:cell 2", "--report", "r.html")
    page = user.read("r.html")
    assert set(re.findall(r'data-path="[^"]*?([\w.]+(?::cell \d)?)"', page)) == {"a.ipynb:cell 2"}
    assert page.count('data-unit="lanes"') == 2


@pytest.mark.parametrize("before", ["extern", "    data[threadIdx.x] ="])
def test_a_comment_in_a_cell_suppresses(user, before):
    cell = CELL.replace(before, f"// cuda-lint: ignore[shared-race] it is the lesson\n{before}")
    user.write({"a.ipynb": notebook(cell).encode()})
    assert user.run("simulate", "a.ipynb").out.endswith("no faults, 1 suppressed.\n")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["simulate", "plain.py"], "plain.py defines no kernel"),
        (["simulate", "a.ipynb:cell 1"], "a.ipynb:cell 1 defines no kernel"),
        (["simulate", "a.ipynb:cell 9"], "it has no cell 9"),
        (["simulate", "torn.ipynb"], "torn.ipynb: it is not a notebook"),
        (["simulate", "a.ipynb", "--kernel", "cpy"], "unknown kernel 'cpy'; did you mean 'copy'?"),
        (["simulate", "a.ipynb", "--finding", "5"], "several cells have a finding on line 5"),
        (["simulate", "a.ipynb", "--finding", "40"], "there are some at a.ipynb:cell 2:5"),
        (["ir", "a.ipynb"], "a.ipynb: it is not CUDA C++"),
    ],
)
def test_a_wrong_call_is_told_the_cause(user, words, said):
    user.write({"a.ipynb": LESSON, "torn.ipynb": LESSON[:-20], "plain.py": "x = 1"})
    assert said in user.complaint(*words)


def test_load_points_to_loads(user):
    user.write({"a.py": SCRIPT})
    with pytest.raises(ValueError, match=r"a\.py is not CUDA C\+\+: .* cuda_lint\.loads"):
        cuda_lint.load("a.py")
