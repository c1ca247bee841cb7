"""Edits that come with a finding. A stand-in rule offers them here, so that these tests depend on no real one."""

import re

import pytest

from cuda_lint._analysis import pipeline
from cuda_lint._config.configuration import configure
from cuda_lint._fixes import search
from cuda_lint._project.project import Project
from cuda_lint_ir.findings import Edit, Finding, Severity
from cuda_lint_ir.source import Source, Span
from tests.cuda_lint.user import CLEAN

TEXT = CLEAN.replace("= data[threadIdx.x]", "= data[blockIdx.x * 256 + threadIdx.x]")


def offer(monkeypatch, severity, text="(size_t)"):
    """Makes a finding of each `[blockIdx`, with an edit that puts the text between the two."""

    def findings(self, path=None):
        source = Source(self.path, self._units.project.text(self.path))
        for found in re.finditer(r"(?<=\[) *blockIdx", source.text):
            edit = Edit(Span(source, found.start(), found.start()).location, text)
            at = Span(source, found.end() - len("blockIdx"), found.end()).location
            yield Finding("grid-limit", severity, at, "mirror", "it wraps", edits=(edit,))

    monkeypatch.setattr(pipeline.FileAnalysis, "launch_findings", findings)


def test_fix_and_diff_apply_them(user, monkeypatch):
    offer(monkeypatch, Severity.WARNING)
    user.write({"a.cu": TEXT.replace("\n", "\r\n").encode()})
    assert "+  tile[threadIdx.x] = data[(size_t)blockIdx.x" in user.run("--diff").out
    assert user.run("--fix")[::2] == (0, "Fixed 1 finding in 1 file.\n")
    assert user.read("a.cu") == TEXT.replace("[blockIdx", "[(size_t)blockIdx").replace("\n", "\r\n")


@pytest.mark.parametrize("text", [" ", "(s[0] = threadIdx.x) * "], ids=["no cure", "a new race"])
def test_edits_that_do_not_help_are_declined(user, monkeypatch, text):
    offer(monkeypatch, Severity.WARNING, text)
    user.write({"a.cu": "__shared__ int s[1];\n" + TEXT})
    assert user.run("--fix")[::2] == (1, "Fixed 0 findings in 0 files.\n")


def test_those_of_a_hint_are_only_for_the_editor(user, monkeypatch):
    offer(monkeypatch, Severity.INFO)
    user.write({"a.cu": TEXT})
    assert user.run("--fix").err == "Fixed 0 findings in 0 files.\n"
    path = str(user.folder / "a.cu")
    project, options = Project(str(user.folder)), configure(path).options
    [finding] = pipeline.check_file(pipeline.Units(project, options), path).findings
    fix = search.find_fix(project, options, path, finding)
    assert (search.is_fixable(finding), fix.title, fix.edits) == (True, "Insert (size_t)", finding.edits)
    assert search.find_fix(project.with_texts({path: "\n" + TEXT}), options, path, finding) is None
