"""One window on a Python project, which has no CUDA at first."""

import re

import pytest
from playwright.sync_api import expect

from tests.cuda_lint.embedded.scripts import MIRROR, launching_mirror, notebook
from tests.editor.workbench import workbench


@pytest.fixture(scope="module")
def vscode(tools, program, tmp_path_factory):
    file = tmp_path_factory.mktemp("python") / "plain.py"
    file.write_text("import numpy\n")
    with workbench(tools, tmp_path_factory.mktemp("home"), file, folders_on_path=[program.parent]) as bench:
        yield bench
        assert "Traceback" not in bench.log()


def test_the_server_sleeps_until_a_string_has_a_kernel(vscode):
    vscode.until(lambda: "The server starts once" in vscode.log())
    vscode.open("plain.ipynb", notebook("import numpy"))
    expect(vscode.page.locator(".notebook-editor .view-lines").first).to_contain_text("numpy")
    vscode.page.wait_for_timeout(3000)
    assert "Starting" not in vscode.log()

    vscode.open("mirror.py", launching_mirror(f'"""{MIRROR}"""'))
    expect(vscode.squiggles).to_have_count(1)
    expect(vscode.status).to_contain_text("cuda-lint 1/1")
    vscode.quick_fix(5, 27, "__syncthreads()")
    expect(vscode.lenses).to_contain_text(re.compile("cuda-lint: (checked|proved)"))
    expect(vscode.squiggles).to_have_count(0)


def test_a_cell_has_its_squiggle_until_the_barrier_is_typed(vscode):
    program = f"%%cuda\n{MIRROR}void run(float* data) {{ mirror<<<1, 64>>>(data); }}"
    vscode.open("lesson.ipynb", notebook("md:A lesson", "x = 1", program))
    squiggles = vscode.page.locator(".notebook-editor .squiggly-error")
    expect(squiggles).to_have_count(1)
    vscode.show_problems()
    expect(vscode.problems.filter(has_text="shared-race")).to_contain_text("Ln 5, Col 25")
    vscode.page.locator(".notebook-editor .view-line").filter(has_text=re.compile(r"=\sdata\[")).click()
    vscode.page.keyboard.press("End")
    vscode.page.keyboard.type(" __syncthreads();", delay=30)
    expect(squiggles).to_have_count(0)
