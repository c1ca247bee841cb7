"""Fixes a finding in an embedded source, and carries the edits over into the user's string or cell."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from cuda_lint_ir.findings import Edit, Finding, Severity
from cuda_lint_ir.source import Source, Span
from cuda_lint_ir.structs import replace

from .._analysis import pipeline
from .._analysis.results import FileReport
from .._analysis.units import Units
from .._config.options import Options
from .._fixes import search
from .._fixes.edits import offsets_of
from .._fixes.search import Fix
from .._project import notebooks
from .._project.project import Project
from . import checking, extraction
from .overlay import Overlay, options_for
from .sources import EmbeddedSource, MappedSource
from .text import Text


class _Change(NamedTuple):
    span: Span  # in the user's file
    text: str  # as the compiler is to see it


def find_fix(
    project: Project, options: Options, home: str, finding: Finding, may_edit: Callable[[str], bool]
) -> Fix | None:
    fixes = (_fix_in(project, options, home, each, finding, may_edit) for each in extraction.sources_of(project, home))
    return next(filter(None, fixes), None)


def _fix_in(
    project: Project,
    options: Options,
    home: str,
    source: EmbeddedSource,
    finding: Finding,
    may_edit: Callable[[str], bool],
) -> Fix | None:
    if finding.kernel not in source.texts[source.path].string:
        return None
    overlay, own_options = Overlay(project, source, is_mapped=False), options_for(source, options)
    report = pipeline.check_file(
        Units(overlay, replace(own_options, kernel=options.kernel or finding.kernel)), source.path
    )
    same = next((each for each in report.findings if _is_same(source, each, finding)), None)
    fix = same and search.find_fix(overlay, own_options, source.path, same, source.texts.__contains__)
    if not fix:
        return None
    changes = [_change(source.texts[each.location.path], each) for each in fix.edits]
    if not all(each and may_edit(notebooks.file_of(each.span.source.path)) for each in changes):
        return None
    for edits, texts in _spellings(project, [each for each in changes if each]):
        changed = project.with_texts(texts)
        if _reads_as_fixed(changed, home, fix) and _alarms(changed, options, home) < _alarms(project, options, home):
            return Fix(fix.title, edits, texts)
    return None


def _is_same(source: EmbeddedSource, unmapped: Finding, finding: Finding) -> bool:
    at = unmapped.location
    if at.path in source.texts:
        mapped = MappedSource(at.path, source.texts[at.path])
        at = mapped.locate(*offsets_of(mapped, at))
    return (unmapped.rule, unmapped.kernel, at) == (finding.rule, finding.kernel, finding.location)


def _change(text: Text, edit: Edit) -> _Change | None:
    """An edit at the place where its range is written. None where it would write a placeholder's value in its stead."""
    start, end = offsets_of(Source("", text.string), edit.location)
    is_filled_in = (
        not each.is_verbatim and each.origin and not _is_escape(each.origin.text)
        for each in text.cut(start, end).segments
    )
    if any(is_filled_in):
        return None
    origin = text.origin(start, end)
    return _Change(origin, edit.text) if origin else None


def _is_escape(written: str) -> bool:
    return written.startswith("\\") or written in ("{{", "}}", "%%", "$$")


def _spellings(project: Project, changes: list[_Change]) -> Iterator[tuple[tuple[Edit, ...], dict[str, str]]]:
    """The edits and the new files, for each way in which the literal and its formatting may need the text escaped."""
    seen = set()
    for line_end, braces, percent in product((_as_it_is, _in_adjacent_literal, _escaped), (False, True), (False, True)):
        texts = (re.sub("[{}]", r"\g<0>\g<0>", each.text) if braces else each.text for each in changes)
        texts = (each.replace("%", "%%") if percent else each for each in texts)
        spelled = tuple(
            _Change(each.span, line_end(each.span, text)) for each, text in zip(changes, texts, strict=True)
        )
        if spelled not in seen:
            seen.add(spelled)
            yield tuple(Edit(each.span.location, each.text) for each in spelled), _applied(project, spelled)


def _as_it_is(span: Span, text: str) -> str:
    return text


def _escaped(span: Span, text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def _in_adjacent_literal(span: Span, text: str) -> str:
    """Where each line is a literal of its own, a new line gets one too."""
    line = span.source.text[span.source.line_starts[span.line - 1] : span.start]
    opening = re.match(r"""\s*[fF]?(["'])""", line)
    lines = [_escaped(span, each) for each in text.split("\n")]
    return f"\\n{opening[1]}\n{opening[0]}".join(lines) if opening else text


def _applied(project: Project, changes: tuple[_Change, ...]) -> dict[str, str]:
    documents: dict[str, str] = {}
    for (source, start, end, _), new in sorted(changes, key=lambda each: -each.span.start):
        text = documents.get(source.path, source.text)
        documents[source.path] = text[:start] + new + text[end:]
    files: dict[str, str] = {}
    for path, text in documents.items():
        file, cell = notebooks.split(path)
        files[file] = notebooks.with_cell(files.get(file) or project.text(file), cell, text) if cell else text
    return files


def _reads_as_fixed(project: Project, home: str, fix: Fix) -> bool:
    """Whether the changed file gives the compiler the text that was verified. Only guesses may name other lines."""

    def code(text: str) -> str:
        return re.sub(r"(?m)^  __embedded_assuming\(.*", "", text)

    return any(
        all(path in each.texts and code(each.texts[path].string) == code(text) for path, text in fix.texts.items())
        for each in extraction.sources_of(project, home)
    )


def _alarms(project: Project, options: Options, home: str) -> int:
    """Of all the variants in which the string is compiled."""
    report = checking.check_container(Units(project, options), home, FileReport(home))
    return sum(each.severity is not Severity.INFO or bool(each.edits) for each in report.findings)
