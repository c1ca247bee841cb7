"""The formats for people: `full`, with the source, and `concise`, a line for each finding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cuda_lint_ir.findings import Finding, Status
from cuda_lint_ir.source import Location, Source

from .._analysis.results import KernelReport
from .._batch.check import Entry
from .._project.paths import shown_line
from . import excerpt, notes
from .excerpt import Mark
from .terminal import Painter, Style, harmless


def concise(finding: Finding, paint: Painter) -> str:
    return f"{_place(finding.location)}: {_kind(finding, paint)}: {harmless(notes.one_line(finding))}"


def full(entry: Entry, paint: Painter, replay_flags: Sequence[str]) -> Iterator[str]:
    finding = entry.finding
    marks = _marks(finding)
    gutter = len(str(max(each.location.end_line for each in marks)))
    margin = " " * gutter
    yield _kind(finding, paint) + paint(f": {harmless(finding.message)}", Style.STRONG)
    for path in dict.fromkeys(each.location.path for each in marks):
        own = [each for each in marks if each.location.path == path]
        arrow = "-->" if path == finding.location.path else ":::"
        if path != finding.location.path:
            yield paint(f"{margin} |", Style.FRAME)
        yield f"{margin}{paint(arrow, Style.FRAME)} {_place(own[0].location)}"
        yield paint(f"{margin} |", Style.FRAME)
        yield from excerpt.draw(Source(path, entry.project.text_or_nothing(path)), own, gutter, paint)
    replay = notes.replay_command(entry, replay_flags)
    for note in (*notes.notes(finding), *([f"replay: {replay}"] if replay else [])):
        yield f"{margin} {paint('=', Style.FRAME)} {harmless(note)}"


def proof(kernel: KernelReport, paint: Painter) -> str | None:
    """A line on what a kernel's proof assumes, or why it has none. One that was not checked has a finding instead."""
    found = kernel.proof
    if found is None or kernel.status is not Status.CHECKED or (found.is_proved and not found.assumptions):
        return None
    verdict = f"is proved, assuming that {' and that '.join(found.assumptions)}"
    message = f"{kernel.name} {verdict if found.is_proved else f'is not proved: {found.reason}'}"
    return f"{_place(kernel.location)}: {paint('proof', Style.INFO)}: {harmless(message)}"


def _marks(finding: Finding) -> list[Mark]:
    """The fault itself, then the other places that take part in it, then those that lead there."""
    related = sorted(dict.fromkeys(finding.related), key=lambda each: each.is_context)
    return [
        Mark(finding.location, finding.label, "^", Style[finding.severity.name]),
        *(Mark(each.location, each.message, "-", Style.FRAME) for each in related),
    ]


def _kind(finding: Finding, paint: Painter) -> str:
    return paint(f"{finding.severity}[{finding.rule}]", Style[finding.severity.name])


def _place(at: Location) -> str:
    return f"{harmless(shown_line(at))}:{at.column}"
