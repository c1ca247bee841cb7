"""A block's pipeline: the phases of each of its barriers, and below them what each warp does there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

from cuda_lint_ir.structs import replace
from cuda_lint_simulator.results import BarrierEvent, BarrierKind, BarrierName, Happening, Timeline

from ..messages.pipelines import barrier_title
from ..messages.words import Names
from .markup import TONES, box, figure, fitting_text, legend, picture, text

_LEFT = 62
_ROW = 18
_GAP = 10  # between the barriers and the warps
_COLUMN = 16
_MOST_COLUMNS = 54  # as many as fit across the page
_AFTER_FAULT = 6  # columns
_LONGEST_NAME = 10  # characters that fit in the margin

Column = list[BarrierEvent]
"""Events in a row that differ only in their warps."""


def stages(timeline: Timeline, names: Names, before_fault: int | None = None) -> Element | None:
    """None where the block uses no barrier with phases. `before_fault` is how many of its events precede the fault."""
    numbered = [pair for pair in enumerate(timeline.events) if pair[1].barrier.kind is not BarrierKind.WARPGROUP]
    groups = [list(run) for _, run in groupby(numbered, lambda pair: replace(pair[1], warp=None))]
    if not groups:
        return None
    is_marked = before_fault is not None and not (timeline.events_dropped and before_fault >= len(timeline.events))
    at_fault = sum(run[0][0] < (before_fault or 0) for run in groups)
    first = max(0, min(at_fault + _AFTER_FAULT, len(groups)) - _MOST_COLUMNS)
    columns = [[event for _, event in run] for run in groups[first : first + _MOST_COLUMNS]]
    barriers = sorted({each[0].barrier for each in columns}, key=_order)
    warps = sorted({event.warp for each in columns for event in each if event.warp is not None})
    tones = {name: TONES[place % len(TONES)] for place, name in enumerate(barriers)}
    top = len(barriers) * _ROW + _GAP
    height = top + len(warps) * _ROW
    shapes = [shape for row, name in enumerate(barriers) for shape in _phases(columns, name, row * _ROW, tones[name])]
    shapes += (shape for row, warp in enumerate(warps) for shape in _warp(columns, warp, top + row * _ROW, tones))
    if is_marked:
        shapes.append(box("barrier", _x(at_fault - first) - 2, 0, 2, height, "the fault"))
    caption = (
        "A barrier's row has its phases, and one that is dashed has not ended. In a warp's row, a square is an arrival "
        "or a copy, and a thin bar is a wait, in that barrier's colour. From left to right is an order, not time."
    )
    caption += " The upright line is the fault." * is_marked
    caption += " Only a part of the run is shown." * (len(columns) < len(groups) or timeline.events_dropped > 0)
    drawn = picture(_x(len(columns)) + 4, height, "The phases of each barrier", shapes, left=_LEFT)
    key = legend((tone, barrier_title(name)) for name, tone in tones.items())
    return figure(f"Pipeline of {names.block(timeline.block)}", drawn, key, caption=caption)


def _order(name: BarrierName) -> tuple[str, str, int]:
    return (name.kind.value, name.place.name, name.place.offset) if name.place else (name.kind.value, "", name.number)


def _x(column: int) -> float:
    return _LEFT + column * _COLUMN


def _phases(columns: Sequence[Column], name: BarrierName, y: int, tone: str) -> Iterator[Element]:
    label = name.place.element if name.place else f"bar {name.number}" if name.kind is BarrierKind.NAMED else ""
    label = label or name.kind.value
    yield text(
        "axis.end", _LEFT - 8, y + 12, label if len(label) <= _LONGEST_NAME else f"…{label[1 - _LONGEST_NAME :]}"
    )
    own = [(place, each[0]) for place, each in enumerate(columns) if each[0].barrier == name]
    own = [(place, event) for place, event in own if event.happening is not Happening.PASSES]
    for phase, run in groupby(own, lambda pair: pair[1].phase):
        events = list(run)
        has_ended = events[-1][1].happening is Happening.COMPLETES
        left, right = _x(events[0][0]), _x(events[-1][0] + 1 if has_ended else len(columns)) - 2
        tip = f"phase {phase} of {barrier_title(name)}{'' if has_ended else ', which has not ended'}"
        yield box(f"tile.{tone}" if has_ended else f"open.{tone}", left, y, right - left, _ROW - 3, tip)
        forms, classes = (f"phase {phase}", str(phase)), "inside.strong" if has_ended else "inside"
        yield from fitting_text(classes, (left + right) / 2, y + 12, forms, right - left, len(columns) * _COLUMN)


def _warp(columns: Sequence[Column], warp: int, y: int, tones: dict[BarrierName, str]) -> Iterator[Element]:
    yield text("axis.end", _LEFT - 8, y + 12, f"warp {warp}")
    own = [(place, each[0]) for place, each in enumerate(columns) if any(event.warp == warp for event in each)]
    for place, event in own:
        what = f"phase {event.phase} of {barrier_title(event.barrier)}"
        if event.happening is Happening.WAITS:
            passing = replace(event, happening=Happening.PASSES, warp=None)
            end = next((at for at, each in own if at > place and replace(each, warp=None) == passing), len(columns) - 1)
            width = _x(end + 1) - _x(place) - 2
            yield box(f"tile.{tones[event.barrier]}", _x(place), y + 5, width, 5, f"warp {warp} waits for {what}")
        elif event.happening in (Happening.ARRIVES, Happening.COPIES):
            verb = "arrives in" if event.happening is Happening.ARRIVES else "starts a copy for"
            yield box(f"tile.{tones[event.barrier]}", _x(place), y, _COLUMN - 2, _ROW - 3, f"warp {warp} {verb} {what}")
