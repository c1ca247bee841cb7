"""Checks CUDA source against the markers in it. This is the only place where these tests call the checker.

A marker is a comment under the code that it is about:

    if (threadIdx.x < 16) __syncthreads();
    //                    ^^^^^^^^^^^^^^^ warning divergent-barrier: words that the message or an assumption holds
    //  ----------------

Carets give a finding's exact range, and dashes the start of a related place. Every error and warning needs a marker.
Info is compared only in source that marks some. `//- path` starts another file of the project.
"""

import re
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent
from typing import NamedTuple

import cuda_lint

_FINDING = re.compile(r"\s*//\s*(\^+) (error|warning|info) ([a-z-]+)(?:: (.+))?")
_RELATED = re.compile(r"\s*//\s*(-+)")
UNCONFIRMED = "\n//- cuda-lint.toml\nconfirm = false\n"


class Mark(NamedTuple):
    path: str
    line: int
    column: int
    end_column: int
    severity: str
    rule: str


def check(source, *, arch=(), status="checked"):
    """Gives the findings, for a test that has more to ask of them."""
    files = _files(source)
    marks, places = _markers(files)
    result = report(source, arch=arch)
    has_info = any(mark.severity == "info" for mark in marks)
    findings = list(result.findings) if has_info else alarms(result)

    assert sorted(map(_mark, findings)) == sorted(marks), describe(result)
    for each in findings:
        assert marks[_mark(each)] in "\n".join([each.message, *each.assumptions]), describe(result)
    related = {(place.path.name, place.line, place.column) for each in findings for place in each.related}
    assert places <= related, describe(result)
    assert {each.status for each in result.kernels} == {status}, describe(result)
    return findings


def report(source, *, arch=()):
    """The whole result, which is first held to the promise that an error is never a guess."""
    with project(source) as root:
        result = cuda_lint.check(root, arch=arch, cache=False)
    require_no_guessed_error(result)
    return result


def require_no_guessed_error(result):
    """Nor may a file or a kernel have been lost to a bug."""
    assert not result.problems
    assert not [each for each in result.kernels if (each.reason or "").startswith("internal error")]
    for error in (each for each in result.findings if each.severity == "error"):
        assert error.evidence != "static" and not error.assumptions, describe(result)


def alarms(result):
    return [each for each in result.findings if each.severity != "info"]


def describe(result):
    findings = (
        f"{each.path.name}:{each.line}:{each.column}-{each.end_column} {each.severity} {each.rule}: {each.message} "
        f"{list(each.assumptions)} related at {[(place.line, place.column) for place in each.related]}"
        for each in result.findings
    )
    kernels = (f"{each.name} is {each.status}: {each.reason}" for each in result.kernels if each.reason)
    return "\n".join([*findings, *kernels]) or "nothing was found"


@contextmanager
def project(source):
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / ".git").mkdir()
        for name, text in _files(source).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        yield root


def _files(source):
    first, *rest = re.split(r"^ *//- (\S+)\n", source, flags=re.MULTILINE)
    files = {"main.cu": first, **dict(zip(rest[::2], rest[1::2], strict=True))}
    return {name: dedent(text).lstrip("\n") for name, text in files.items() if text.strip()}


def _markers(files):
    marks, places = {}, set()
    for path, text in files.items():
        name, code = Path(path).name, 0
        for number, line in enumerate(text.splitlines(), 1):
            if found := _FINDING.fullmatch(line):
                marks[Mark(name, code, found.start(1) + 1, found.end(1) + 1, found[2], found[3])] = found[4] or ""
            elif found := _RELATED.fullmatch(line):
                places.add((name, code, found.start(1) + 1))
            else:
                code = number
    return marks, places


def _mark(each):
    return Mark(each.path.name, each.line, each.column, each.end_column, each.severity, each.rule)
