"""Suppressions, baselines and fixes work in the user's own file."""

import json

import pytest

from tests.cuda_lint.embedded.scripts import MIRROR, WITH_COPY, launching_mirror, notebook
from tests.cuda_lint.embedded.test_strings import FORMS

SCRIPT = launching_mirror(FORMS["plain"])
CELL = f"%%cu\n{MIRROR}void run(float* data) {{ mirror<<<1, 64>>>(data); }}\n"
IGNORE = "cuda-lint: ignore[shared-race] it is a lesson"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": SCRIPT.replace("63 - threadIdx.x];", f"63 - threadIdx.x]; // {IGNORE}")},
        {"a.py": SCRIPT.replace("'''extern", f"'''\n// {IGNORE}\nextern")},
        {"a.py": launching_mirror(FORMS["adjacent"].replace("it's one line", IGNORE, 3).replace(IGNORE, "", 2))},
        {"a.py": WITH_COPY + "# cuda-lint: ignore[block-limit] a demonstration\ncopy((1,), (2048,), (a, b, n))"},
        {"a.ipynb": notebook("x = 1", CELL.replace("extern", f"// {IGNORE}\nextern"))},
    ],
)
def test_a_comment_suppresses(user, files):
    user.write({name: text.encode() for name, text in files.items()})
    result = user.run()
    assert result.status == 0 and "1 suppressed" in result.out


def test_an_idle_suppression_is_reported_in_its_cell(user):
    cell = CELL.replace("    data[", f"    __syncthreads(); // {IGNORE}\n    data[")
    user.write({"a.ipynb": notebook("x = 1", cell).encode()})
    assert [(each["rule"], each["cell"], each["line"]) for each in user.report()["findings"]] == [
        ("unused-suppression", 2, 5)
    ]


def test_a_comment_in_the_string_states_a_launch(user):
    source = "\n// cuda-lint: block=128\n" + MIRROR.replace("    data[", "    __syncthreads();\n    data[")
    user.write({"a.py": f'import cupy\n\ncupy.RawModule(code="""{source}""")'.encode()})
    assert user.alarms() == ["a.py:7 shared-out-of-bounds"]


def test_a_baseline_survives_moved_lines_and_cells(user):
    user.write({"a.py": SCRIPT.encode(), "b.ipynb": notebook(CELL).encode()})
    user.run("--write-baseline", "known.json")
    assert [each["path"] for each in json.loads(user.read("known.json"))["accepted"]] == ["a.py", "b.ipynb"]
    user.write({"a.py": f"\n\n{SCRIPT}".encode(), "b.ipynb": notebook("x = 1", CELL).encode()})
    assert user.alarms("--baseline", "known.json") == []


@pytest.mark.parametrize("form", FORMS)
def test_a_fix_is_spelled_as_the_string_needs(user, form):
    text = "import re, string, textwrap, jinja2\n" + launching_mirror(FORMS[form])
    user.write({"a.py": text.encode()})
    assert user.run("--fix").status == 0
    fixed = user.read("a.py")
    compile(fixed, "a.py", "exec")
    assert fixed.count("__syncthreads();") == 1
    assert [each["status"] for each in user.report()["kernels"]] == ["checked"]


def test_braces_that_a_fix_adds_are_doubled_in_an_f_string(user):
    source = """f'''extern "C" __global__ void mirror(float* a) {{
    __shared__ float s[64];
    s[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    for (int i = 0; i < {n}; ++i)
        s[threadIdx.x] = s[63 - threadIdx.x] + 1;
    a[threadIdx.x] = s[threadIdx.x];
}}'''"""
    user.write({"a.py": ("n = 4\n" + launching_mirror(source)).encode()})
    assert user.run("--fix").status == 0
    assert "i < {n}; ++i) {{" in user.read("a.py")


def test_a_fix_changes_one_line_of_a_notebook(user):
    before = notebook("md:größe", CELL).replace("\n", "\r\n")
    user.write({"a.ipynb": before.encode()})
    assert user.run("--fix").status == 0
    assert user.read("a.ipynb").replace('    "    __syncthreads();\\n",\r\n', "") == before != user.read("a.ipynb")
