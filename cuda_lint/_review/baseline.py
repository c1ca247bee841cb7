"""The findings that a project has accepted. They are known by their code, so they survive moved lines."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Source

from .._errors import UsageError
from .._project import textfile
from .._project.notebooks import file_of
from .._project.paths import portable, shown_path

VERSION = 1
_LONGEST_CODE = 400  # characters of a line that are kept; generated code may have a whole file on one


class AcceptedFinding(NamedTuple):
    path: str  # absolute here, and relative to the baseline in the file
    rule: str
    kernel: str
    code: str

    @property
    def identity(self) -> AcceptedFinding:
        """What entries are compared by. It ignores spacing, so that reformatting a line keeps it."""
        return self._replace(path=os.path.normcase(self.path), code="".join(self.code.split()))


def entry(finding: Finding, source: Source) -> AcceptedFinding:
    at = finding.location
    start = source.line_starts[min(at.line, len(source.line_starts)) - 1]
    code = source.text[start : start + _LONGEST_CODE].partition("\n")[0]
    return AcceptedFinding(
        os.path.realpath(file_of(at.path)), finding.rule, finding.kernel, (code.partition("//")[0].strip() or code)
    )


class Baseline:
    def __init__(self, entries: Iterable[AcceptedFinding] = ()) -> None:
        self._left = Counter(each.identity for each in entries)

    def accepts(self, found: AcceptedFinding) -> bool:
        """Whether an entry is left for this finding. Each accepts one, so a second copy of a known fault is new."""
        self._left[found.identity] -= 1
        return self._left[found.identity] >= 0


def read(path: str) -> list[AcceptedFinding]:
    """The entries of a baseline file. Raises `UsageError`."""
    try:
        return _parse(path, textfile.read(path))
    except textfile.UnreadableFile as error:
        raise UsageError(f"{shown_path(path)}: {error}; --write-baseline makes one") from None


def read_to_replace(path: str) -> list[AcceptedFinding]:
    """The entries of the file that a new baseline would replace. Raises `UsageError` for any other kind of file."""
    try:
        text = textfile.read(path) if os.path.exists(path) else ""
        return _parse(path, text) if text.strip() else []
    except textfile.UnreadableFile as error:
        advice = "only a baseline is replaced, so choose another name or delete the file"
        raise UsageError(f"{shown_path(path)}: {error}; {advice}") from None


def _parse(path: str, text: str) -> list[AcceptedFinding]:
    try:
        document = json.loads(text)
        version = document["version"]
        if type(version) is int and version > VERSION:
            raise textfile.UnreadableFile(f"its version is {version!r}, and this cuda-lint reads version {VERSION}")
        if version != VERSION or not isinstance(document["accepted"], list):
            raise TypeError
        entries = [
            AcceptedFinding(*(str(each[key]) for key in AcceptedFinding._fields)) for each in document["accepted"]
        ]
    except (ValueError, RecursionError) as error:
        raise textfile.UnreadableFile(f"it is not a baseline, nor valid JSON: {textfile.cause(error)}") from None
    except (KeyError, TypeError):
        raise textfile.UnreadableFile("it is not a baseline") from None
    folder = os.path.realpath(os.path.dirname(path))
    return [each._replace(path=os.path.normpath(os.path.join(folder, each.path))) for each in entries]


def write(path: str, entries: Iterable[AcceptedFinding], checked: Collection[str]) -> None:
    """Writes a baseline, keeping the old entries of files that exist and were not checked. Raises `UsageError`."""
    old = read_to_replace(path)
    entries = list(entries)
    seen = {os.path.realpath(each) for each in checked}
    new = Baseline(entries)
    kept = [each for each in old if each.path not in seen and os.path.exists(each.path) and not new.accepts(each)]
    folder = os.path.realpath(os.path.dirname(path))
    accepted = sorted(each._replace(path=portable(each.path, folder)) for each in (*kept, *entries))
    document = {"version": VERSION, "accepted": [each._asdict() for each in accepted]}
    try:
        textfile.save(path, (json.dumps(document, indent=2) + "\n").encode())
    except OSError as error:
        raise UsageError(f"{shown_path(path)}: cannot write it: {textfile.cause(error)}") from None
