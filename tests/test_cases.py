"""Checks every labelled case with the whole product. `cases/README.md` describes the sets and their markers.

A case's fault must be an error, unless its marker is `hint` or it is listed in `cases/warnings.txt`.
"""

from pathlib import Path

import pytest

import cuda_lint
from benchmarks.accuracy import cases, product
from tests.analyzer.marked import describe, require_no_guessed_error

SETS = {name: each for name, each in cases.SETS.items() if not each.cuts_host_code}
PATHS = {
    f"{name}/{path.name}": path
    for name, each in SETS.items()
    for path in sorted(each.folder.iterdir())
    if {".bad", ".ok"} & set(path.suffixes)
}
FAULTY = [name for name in PATHS if ".bad" in name]
CORRECT = [name for name in PATHS if ".ok" in name]
_LINES = (Path(__file__).with_name("cases") / "warnings.txt").read_text(encoding="utf-8").splitlines()
WARNINGS = {each for each in _LINES if not each.startswith("#")}
WITHOUT_KERNELS = {"embedded/keyword-listing.ok.py"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_LINT_DEBUG", "1")
    return tmp_path.resolve()


def check(name, folder):
    """The case, its report, and its findings as the markers place them. None is an alarm that they do not allow."""

    def place(at):
        return product.Place(at.path.relative_to(folder).as_posix(), at.line, at.cell)

    case = cases.read(PATHS[name])
    case.write(folder, SETS[name.partition("/")[0]].target)
    report = cuda_lint.check(folder, cache=False)
    require_no_guessed_error(report)
    findings = [
        product.Finding(
            each.rule, each.severity, each.evidence, each.kernel, each.message, tuple(map(place, (each, *each.related)))
        )
        for each in report.findings
    ]
    assert not any(map(case.is_stray, findings)), describe(report)
    return case, report, findings


@pytest.mark.parametrize("name", FAULTY)
def test_the_fault_is_found_with_its_severity(name, folder):
    case, report, findings = check(name, folder)
    severities = {each.severity for each in findings if case.is_shown_by(each)}
    gravest = next((each for each in ("error", "warning", "info") if each in severities), None)
    assert gravest == ("warning" if name in WARNINGS else "info" if case.markers["hint"] else "error"), describe(report)


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_is_checked_and_raises_no_alarm(name, folder):
    _, report, _ = check(name, folder)
    statuses = {each.status for each in report.kernels} - {"inactive"}
    assert statuses == (set() if name in WITHOUT_KERNELS else {"checked"}), describe(report)


def test_only_faulty_cases_are_listed_as_warnings():
    assert set(FAULTY) >= WARNINGS
