"""Cells are checked as the notebook runs them, and places count within a cell."""

import json

import pytest

from tests.cuda_lint.embedded.scripts import MIRROR, alarms_of, notebook

PROGRAM = MIRROR + "void run(float* data) { mirror<<<1, 64>>>(data); }\n"


def places(user, *cells):
    user.write({"lesson.ipynb": notebook(*cells).encode()})
    return [(each["cell"], each["line"], each["rule"]) for each in alarms_of(user.report())]


@pytest.mark.parametrize("magic", ["%%cu", "%%cuda --timeit", "%%writefile a.cu", "%%file a.cpp", "#%%writefile a.cu"])
def test_a_cell_of_cuda(user, magic):
    assert places(user, "md:" + MIRROR, f"{magic}\n{PROGRAM}") == [(2, 5, "shared-race")]
    report = user.report()
    assert [(each["path"], each["cell"], each["line"]) for each in report["kernels"]] == [("lesson.ipynb", 2, 2)]
    assert [(each["cell"], each["line"]) for each in report["findings"][0]["related"]] == [(2, 4)]


def test_python_cells_share_their_variables(user):
    cells = [
        "!pip install cupy  # it's quick\nimport cupy as cp",
        f'source = """{MIRROR}"""',
        "%%time\nkernel = cp.RawKernel(source, 'mirror')",
        "%timeit -n 3 kernel((1,), (2048,), (data,))\nkernel((1,), (64,), (data,))",
    ]
    assert places(user, *cells) == [(2, 4, "shared-race"), (4, 1, "block-limit")]


def test_a_header_is_seen_as_it_was_last_written(user):
    program = '%%writefile a.cu\n#include "n.h"\n__global__ void k() {}\nvoid f() { k<<<1, N>>>(); }'
    cells = ["%%writefile n.h\n#define N 32", program, "%%writefile n.h\n#define N 2048", program]
    assert places(user, *cells) == [(4, 4, "block-limit")]


def test_a_kernel_in_a_header_is_launched_by_a_later_cell(user):
    main = '%%writefile a.cu\n#include "k.cuh"\nint main() { mirror<<<1, 64>>>(load()); }'
    user.write({"lesson.ipynb": notebook(f"%%writefile k.cuh\n{MIRROR}", main).encode()})
    assert [(each["cell"], each["severity"]) for each in alarms_of(user.report())] == [(1, "error")]


def test_the_compiler_s_command_gives_the_flags(user):
    cells = ["%%writefile a.cu\n__global__ void k() {}\nvoid f() { k<<<1, N>>>(); }", "!nvcc -DN=2048 a.cu && ./a.out"]
    assert places(user, *cells) == [(1, 3, "block-limit")]


def test_cells_are_in_order_and_shown_with_their_text(user):
    assert [cell for cell, *_ in places(user, *[f"%%cu\n{PROGRAM}", *["x = 1"] * 3] * 4)] == [1, 5, 9, 13]
    assert "--> lesson.ipynb:cell 13:5:25\n  |\n4 |     tile[threadIdx.x]" in user.run().out


def test_other_formats_name_the_file_and_the_cell(user):
    places(user, f"%%cu\n{PROGRAM}")
    assert ",file=lesson.ipynb::lesson.ipynb:cell 1:5:25:" in user.run("--format", "github").out
    [result] = json.loads(user.run("--format", "sarif").out)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "lesson.ipynb"
    assert "in cell 1, line 5" in result["message"]["text"]


def test_a_broken_notebook_with_cuda_is_named(user):
    user.write({"lesson.ipynb": notebook(PROGRAM)[:-30].encode(), "other.ipynb": b"{"})
    result = user.run()
    assert result.status == 2 and "lesson.ipynb: it is not a notebook, nor valid JSON" in result.err
    assert "other" not in result.err
