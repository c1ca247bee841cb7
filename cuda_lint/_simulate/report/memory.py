"""Shared memory as a map of which warps wrote and read each word, between the barriers around a fault."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.nodes import Space
from cuda_lint_ir.source import user_spans
from cuda_lint_simulator.results import Place, Scene, Touch, WordUse

from ..._output.terminal import listed
from ..messages.words import Names, counted, ranges, spelled
from .markup import box, figure, fitting_text, legend, picture, tag, text

_WORD = 4  # bytes
_BANKS = 32
_CELL, _HALF, _ROW = 28, 15, 52
_LEFT, _TOP = 72, 16
_AREA = _BANKS * _CELL
_ROWS_AT_FAULT, _ROWS_ELSEWHERE = 8, 4
_MOST_ARRAYS = 3  # that are drawn, since each takes much of a screen


def shared_map(scene: Scene, fault_place: Place | None, names: Names) -> Element | None:
    is_shared = fault_place and fault_place.variable and fault_place.variable.space is Space.SHARED
    at_fault = fault_place if is_shared else None
    arrays: dict[object, dict[int, WordUse]] = {}
    if at_fault:
        arrays[at_fault.variable] = {at_fault.offset // _WORD: WordUse(at_fault, None, None)}
    for use in scene.words:
        arrays.setdefault(use.place.variable, {})[use.place.offset // _WORD] = use
    if not arrays:
        return None
    maps = [
        _array(words, at_fault if at_fault and at_fault.variable is variable else None, names)
        for variable, words in list(arrays.items())[:_MOST_ARRAYS]
    ]
    if len(arrays) > _MOST_ARRAYS:
        maps.append([tag("p.note", f"Left out: {counted(len(arrays) - _MOST_ARRAYS, 'more array')}.")])
    since = f"barrier {scene.barriers:,}" if scene.barriers else "the start"
    caption = (
        f"Which warps of {names.block(scene.timeline.block)} touched each word, from {since} to the next barrier or "
        "the end. A row is 32 words of 4 bytes, one in each bank."
    )
    entries = [("wrote", "written by"), ("read", "read by"), *[("culprit", "the word at fault")] * bool(at_fault)]
    return figure("Shared memory", maps, legend(entries), caption=caption)


def _array(words: Mapping[int, WordUse], at_fault: Place | None, names: Names) -> list[Element]:
    whole = next(iter(words.values())).place
    culprit = at_fault.offset // _WORD if at_fault else None
    touched = sorted({word // _BANKS for word in words}, key=lambda row: abs(row - (culprit or 0) // _BANKS))
    rows = sorted(touched[: _ROWS_AT_FAULT if at_fault else _ROWS_ELSEWHERE])
    shapes = (
        shape
        for place, row in enumerate(rows)
        for shape in _row(words, whole, row, _TOP + place * _ROW, culprit, names)
    )
    part = f"; {len(rows)} of the {len(touched):,} rows that were touched" if len(rows) < len(touched) else ""
    size = counted(whole.limit, "byte") if whole.limit is not None else "of unknown size"
    heading = tag("h4", tag("code", whole.name), tag("span.note", f" {size}{part}"))
    return [heading, picture(_LEFT + _AREA, len(rows) * _ROW, f"Who touched {whole.name}", shapes, left=_LEFT)]


def _row(
    words: Mapping[int, WordUse], whole: Place, row: int, y: int, culprit: int | None, names: Names
) -> Iterator[Element]:
    def element(word: int) -> str:
        return whole._replace(offset=word * _WORD, size=_WORD).element

    first = row * _BANKS
    inside = [word for word in range(first, first + _BANKS) if 0 <= word * _WORD < (whole.limit or float("inf"))]
    label = element(first)
    yield text("name", _LEFT, y - 4, label if len(label) <= 32 else f"…{label[-31:]}")
    for half, (kind, title) in enumerate((("wrote", "written"), ("read", "read"))):
        top = y + half * _HALF
        touches = {word: (words[word].reads if half else words[word].writes) for word in inside if word in words}
        yield text("axis.end", _LEFT - 6, top + _HALF - 4, title)
        looks = {word: (_warps(touches.get(word)), word == culprit) for word in inside}
        for (warps, is_culprit), group in groupby(inside, looks.__getitem__):
            stretch = list(group)
            x, width = _LEFT + (stretch[0] - first) * _CELL, len(stretch) * _CELL
            span = element(stretch[0]) + (f" to {element(stretch[-1])}" if len(stretch) > 1 else "")
            touch = touches.get(stretch[0])
            if not touch:
                yield box("word.idle", x, top, width, _HALF, f"{span}: not {title}")
                continue
            who = f"warp{'s' * (len(warps) > 1)} {listed(map(spelled, ranges(warps)))}"
            earliest = f"{names.thread(touch.first.thread)} on line {user_spans(touch.first.site)[-1].line}"
            strength = "strong" if is_culprit else ""
            yield box(f"word.{kind}.{strength}", x, top, width, _HALF, f"{span}: {title} by {who}, first by {earliest}")
            forms = (who, ",".join(map(spelled, ranges(warps))), counted(len(warps), "warp"), f"{warps[0]}+")
            yield from fitting_text(f"inside.{strength}", x + width / 2, top + _HALF - 4, forms, width, _AREA)
    ticks = (f"M{_LEFT + (word - first) * _CELL} {y}v3m0 {2 * _HALF - 6}v3" for word in inside[1:])
    yield tag("path.ticks", d="".join(ticks))
    if culprit is not None and culprit // _BANKS == row:
        yield box("culprit", _LEFT + (culprit - first) * _CELL, y - 1, _CELL, 2 * _HALF + 2, element(culprit))


def _warps(touch: Touch | None) -> Sequence[int]:
    return [warp for warp in range(WARP_SIZE) if touch.warps >> warp & 1] if touch else []
