"""The source: the lines of a fault with their marks, and all that ran with its counts."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.source import Location, Source, user_spans
from cuda_lint_simulator.results import LineCounts

from ..._project.paths import shown_path
from ..records import Problem, SimulationResult
from .markup import TONES, Content, box, figure, tag

Sources = Callable[[str], Source]

_BEFORE, _AFTER = 4, 2  # lines around a mark
_MOST_MARKS = 8  # in one excerpt, so that it fits beside its picture
_MOST_LINES = 500  # in the listing, which bounds the size of the page
_LONGEST_LINE = 240  # characters; generated code may have a whole file on one line
_FURTHEST_LABEL = 32  # columns
_BAR = 48


class Mark(NamedTuple):
    location: Location
    tone: str
    label: str


def excerpt(marks: Sequence[Mark], sources: Sources) -> Element:
    marks = marks[:_MOST_MARKS]
    listings = []
    for path in dict.fromkeys(each.location.path for each in marks):
        source, own = sources(path), [each for each in marks if each.location.path == path]
        lines = _around(source, (each.location.line for each in own), _BEFORE, _AFTER)
        rows = _with_gaps(lines, 2, (_marked_row(source, line, own) for line in lines))
        listings.append(tag("div.listing", tag("div.file", shown_path(path)), tag("table.code", tag("tbody", rows))))
    return figure("In the source", listings)


def marks_of(problem: Problem) -> list[Mark]:
    finding = problem.finding
    roles = zip(problem.roles, TONES, strict=False)
    marks = [Mark(user_spans(role.site)[-1].location, tone, role.label) for role, tone in roles if role.site]
    if all(each.location != finding.location for each in marks):
        marks.insert(0, Mark(finding.location, "plain" if problem.roles else TONES[0], finding.label))
    known = {(each.location, each.label) for each in marks}
    return marks + [Mark(at, "plain", label) for at, label, _ in finding.related if (at, label) not in known]


def _around(source: Source, lines: Iterable[int], before: int, after: int) -> list[int]:
    last = source.position(len(source.text.rstrip()))[0]
    shown = sorted({near for line in lines for near in range(max(1, line - before), min(last, line + after) + 1)})
    bridges = (near for one, other in pairwise(shown) if other - one <= 3 for near in range(one + 1, other))
    return sorted([*shown, *bridges])


def _with_gaps(lines: Sequence[int], columns: int, rows: Iterable[Element]) -> Iterator[Element]:
    for place, row in enumerate(rows):
        if place and lines[place] != lines[place - 1] + 1:
            yield tag("tr.gap", tag("td", "⋯", colspan=columns))
        yield row


def _line(source: Source, line: int) -> str:
    start = source.line_starts[line - 1]
    text = source.text[start : start + _LONGEST_LINE + 1].partition("\n")[0]
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"


def _row(source: Source, line: int, is_marked: bool, *cells: Content) -> Element:
    name = "tr.marked" if is_marked else "tr"
    return tag(name, tag("td.number", str(line)), *cells, data_path=source.path, data_line=line)


def _marked_row(source: Source, line: int, marks: Sequence[Mark]) -> Element:
    text, own = _line(source, line), [each for each in marks if each.location.line == line]
    labels = [
        tag(
            "div.label",
            tag("span", re.sub(r"[^\t]", " ", text[: min(each.location.column - 1, _FURTHEST_LABEL)])),
            tag(f"span.chip.{each.tone}", each.label),
        )
        for each in own
        if each.label
    ]
    return _row(source, line, bool(own), tag("td.text", _highlighted(text, own), labels))


def _highlighted(text: str, marks: Sequence[Mark]) -> Iterator[Content]:
    """A line with its marks. Where they overlap, the narrowest shows."""
    stretches = [
        (range(at.column - 1, at.end_column - 1 if at.end_line == at.line else len(text)), tone)
        for at, tone, _ in marks
    ]
    edges = {0, len(text), *(min(edge, len(text)) for each, _ in stretches for edge in (each.start, each.stop))}
    for start, end in pairwise(sorted(edges)):
        inner = min((each for each in stretches if start in each[0]), key=lambda each: len(each[0]), default=None)
        yield tag(f"mark.{inner[1]}", text[start:end]) if inner else text[start:end]


def profile(outcome: SimulationResult, lines: Sequence[LineCounts], sources: Sources) -> Element:
    """Lists the kernel and the lines of its helpers that ran, each with its counts."""
    extent = outcome.choice.definition.extent.location
    counts = _by_place(lines)
    marks = [mark for problem in outcome.problems for mark in marks_of(problem) if mark.tone != "plain"]
    listings, room, dropped = [], _MOST_LINES, 0
    for path in dict.fromkeys((extent.path, *(path for path, _ in counts))):
        ran = [line for other, line in counts if other == path]
        whole = range(extent.line, extent.end_line + 1) if path == extent.path else range(0)
        shown = _around(sources(path), (line for line in ran if line not in whole), 1, 1)
        shown = _around(sources(path), [*shown, *whole], 0, 0) if len(whole) + len(shown) <= room else ran
        dropped += len(shown[room:])
        if shown := shown[:room]:
            listings.append(_counted_listing(sources(path), shown, counts, marks))
        room -= len(shown)
    caption = (
        "Averages over the run. A warp has 32 lanes. A bank conflict is an extra pass over shared memory. A sector "
        "is 32 bytes of global memory."
    )
    rest = tag("p.note", f"{dropped:,} more lines ran, and are left out.") if dropped else None
    return figure("Line by line", listings, rest, caption=caption)


def _by_place(lines: Sequence[LineCounts]) -> dict[tuple[str, int], LineCounts]:
    """The counts by the file and the line that users see. For a kernel in a string, that is where the string is."""

    @cache
    def paths(source: Source) -> dict[int, str]:
        return {at.line: at.path for at in (source.locate(each, each) for each in reversed(source.line_starts))}

    return {(paths(each.source).get(each.line) or each.source.locate(0, 0).path, each.line): each for each in lines}


def _counted_listing(
    source: Source, lines: Sequence[int], counts: dict[tuple[str, int], LineCounts], marks: Collection[Mark]
) -> Element:
    def row(line: int) -> Element:
        own = [each for each in marks if each.location[:2] == (source.path, line)]
        code = tag("td.text", _highlighted(_line(source, line), own))
        return _row(source, line, bool(own), code, _cells(counts.get((source.path, line))))

    titles = ("Active lanes", "Bank conflicts per request", "Sectors per request")
    head = tag("tr", tag("th.file", shown_path(source.path), colspan=2), (tag("th.count", each) for each in titles))
    rows = _with_gaps(lines, 2 + len(titles), map(row, lines))
    return tag("div.listing", tag("table.code", tag("thead", head), tag("tbody", rows)))


def _cells(counts: LineCounts | None) -> Iterator[Element]:
    if counts and counts.runs:
        lanes = counts.active_lanes / counts.runs
        shapes = box("track", 0, 0, _BAR, 6), box("level", 0, 0, _BAR * lanes / WARP_SIZE, 6)
        bar = tag("svg.bar", shapes, width=_BAR, height=6, aria_hidden="true")
        yield tag(
            "td.count", _average(lanes), bar, data_unit="lanes", title=f"{counts.runs:,} statements, each run by a warp"
        )
    else:
        yield tag("td.count")
    yield _ratio(counts.bank_conflicts, counts.shared_requests, 0, "conflicts") if counts else tag("td.count")
    yield _ratio(counts.sectors, counts.global_requests, WARP_SIZE // 2, "sectors") if counts else tag("td.count")


def _ratio(total: int, requests: int, most_needed: int, unit: str) -> Element:
    if not requests:
        return tag("td.count")
    name = "td.count.costly" if total > most_needed * requests else "td.count"
    return tag(name, _average(total / requests), data_unit=unit, title=f"{total:,} in {requests:,} requests")


def _average(value: float) -> str:
    return "<0.1" if 0 < value < 0.05 else f"{value:.1f}".removesuffix(".0")
