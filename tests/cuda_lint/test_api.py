import subprocess
import sys

import pytest

import cuda_lint
from tests.cuda_lint.embedded.scripts import notebook
from tests.cuda_lint.user import RACY, ROWS, launch_of_rows


def test_check_gives_findings_kernels_and_problems(user):
    user.write({"a.cu": RACY})
    report = cuda_lint.check(["a.cu", user.folder / "missing.cu"])
    path = user.folder / "a.cu"
    [finding] = report.findings
    assert isinstance(report, cuda_lint.Report) and isinstance(finding, cuda_lint.Finding)
    assert (finding.rule, finding.severity, finding.evidence) == ("shared-race", "error", "simulated")
    assert (finding.path, finding.line, finding.column, finding.end_line, finding.end_column) == (path, 4, 23, 4, 46)
    assert [(each.path, each.line) for each in finding.related] == [(path, 3)]
    [kernel] = report.kernels
    assert (kernel.path, kernel.line, kernel.name, kernel.status, kernel.reason) == (path, 1, "mirror", "checked", None)
    assert isinstance(kernel, cuda_lint.KernelStatus) and not kernel.proved and kernel.proof.reason
    assert report.problems == {user.folder / "missing.cu": "no such file or directory"}


def test_a_place_in_a_notebook_has_the_real_path_and_the_cell(user):
    user.write({"a.cu": RACY, "l.ipynb": notebook("x = 1", f"%%cu\n{RACY}").encode()})
    report = cuda_lint.check(".")
    related = [place for each in report.findings for place in each.related]
    for places in (report.findings, related, report.kernels):
        assert [(each.path, each.cell) for each in places] == [
            (user.folder / "a.cu", None),
            (user.folder / "l.ipynb", 2),
        ]


def test_the_keywords_and_the_settings_count(user):
    user.write({"a.cu": "#include <size>\n" + ROWS + launch_of_rows("BLOCK"), "inc/size": "#define BLOCK dim3(64, H)"})

    def rules(height):
        report = cuda_lint.check(".", arch="h100", include_dirs="inc", defines={"H": height}, cache=False)
        return [each.rule for each in report.findings]

    assert (rules(1), rules(2)) == ([], ["shared-race"])
    user.write({"cuda-lint.toml": 'ignore = ["shared-race"]'})
    assert rules(2) == []


def test_a_wrong_argument_raises(user):
    with pytest.raises(ValueError, match="unknown target 'h10'; did you mean 'h100'"):
        cuda_lint.check(".", arch=["h10"])


def test_every_public_name_exists():
    assert all(getattr(cuda_lint, name) and name in dir(cuda_lint) for name in cuda_lint.__all__)
    assert not hasattr(cuda_lint, "Check")


def test_importing_the_package_loads_nothing_else():
    code = "import sys, cuda_lint; print([each for each in sys.modules if each.startswith(('cuda_lint', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "['cuda_lint']"
