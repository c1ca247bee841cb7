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
from .._project.paths import portable, shown_path

VERSION = 1


class Entry(NamedTuple):
    path: str  # absolute here, and relative to the baseline in the file
    rule: str
    kernel: str
    code: str

    @property
    def identity(self) -> Entry:
        """Reformatting a line keeps it."""
        return self._replace(path=os.path.normcase(self.path), code="".join(self.code.split()))


def entry(finding: Finding, source: Source) -> Entry:
    at = finding.location
    start = source.line_starts[min(at.line, len(source.line_starts)) - 1]
    code = source.text[start : start + 400].partition("\n")[0]
    return Entry(os.path.realpath(at.path), finding.rule, finding.kernel, (code.partition("//")[0].strip() or code))


class Baseline:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._left = Counter(each.identity for each in entries)

    def accepts(self, found: Entry) -> bool:
        """Each entry accepts one finding, so a second copy of a known fault is new."""
        self._left[found.identity] -= 1
        return self._left[found.identity] >= 0


def read(path: str) -> list[Entry]:
    """Raises `UsageError`."""
    folder = os.path.realpath(os.path.dirname(path))
    try:
        document = json.loads(textfile.read(path))
        if (version := document["version"]) != VERSION:
            raise textfile.UnreadableFile(f"its version is {version!r}, and this cuda-lint reads version {VERSION}")
        entries = [Entry(*(str(each[key]) for key in Entry._fields)) for each in document["accepted"]]
    except textfile.UnreadableFile as error:
        problem = str(error)
    except (ValueError, RecursionError) as error:
        problem = f"it is not valid JSON: {textfile.cause(error)}"
    except (KeyError, TypeError):
        problem = "it is not a baseline"
    else:
        return [each._replace(path=os.path.normpath(os.path.join(folder, each.path))) for each in entries]
    raise UsageError(f"{shown_path(path)}: {problem}; --write-baseline makes one")


def write(path: str, entries: Iterable[Entry], checked: Collection[str]) -> None:
    """Keeps the entries of the files that are still there and were not checked. Raises `UsageError`."""
    try:
        old = read(path)
    except UsageError:
        old = []
        # `--write-baseline a.cu b.cu` is an easy slip.
        if os.path.lexists(path) and not path.lower().endswith(".json"):
            raise UsageError(f"{shown_path(path)}: it is not a baseline, so it is left as it is") from None
    entries = list(entries)
    seen = {os.path.realpath(each) for each in checked}
    new = Baseline(entries)
    kept = [each for each in old if each.path not in seen and os.path.exists(each.path) and not new.accepts(each)]
    folder = os.path.realpath(os.path.dirname(path))
    accepted = sorted(each._replace(path=portable(each.path, folder)) for each in (*kept, *entries))
    document = {"version": VERSION, "accepted": [each._asdict() for each in accepted]}
    try:
        textfile.write_atomically(path, (json.dumps(document, indent=2) + "\n").encode())
    except OSError as error:
        raise UsageError(f"{shown_path(path)}: cannot write it: {textfile.cause(error)}") from None
