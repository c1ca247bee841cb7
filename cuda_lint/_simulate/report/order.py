"""The order that things ran in: blocks on SMs, and a block's warps between its barriers."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

from cuda_lint_ir.launch import WARP_SIZE, Dim3
from cuda_lint_simulator.results import Stay, Timeline, Trace, WarpTurn

from ..messages.words import Names, counted, position
from ..records import Choice, Role
from .markup import LETTER, TONES, box, figure, fitting_text, legend, picture, text

_LEFT = 62
_MOST_SMS = 5  # that are drawn; the others look the same
_SM_ROW = 22
_MOST_TURNS = 200  # in one picture, so that a bar stays a few pixels wide
_MOST_INTERVALS = 12  # in one picture, so that the barriers leave room for the turns
_WARP_ROW = 14
_GAP = 14  # for a barrier
_LABEL = 100  # for its name
_NARROWEST, _WIDEST = 280, 940


def blocks_on_sms(trace: Trace, choice: Choice, at_fault: Collection[Dim3], width: float) -> Element:
    grid, device = choice.launch.grid, choice.device
    by_sm: dict[int, list[Stay]] = {}
    for stay in trace.stays:
        by_sm.setdefault(stay.sm, []).append(stay)
    shown = sorted(
        sorted(by_sm, key=lambda sm: (all(each.block not in at_fault for each in by_sm[sm]), sm))[:_MOST_SMS]
    )
    cell = 16 + LETTER * len(position(grid, Dim3(*(size - 1 for size in grid))))
    width = min(width, max(_NARROWEST, _LEFT + cell * max(map(len, by_sm.values()), default=0) + 1))
    shapes: list[Element] = []
    for row, sm in enumerate(shown):
        shapes += _sm_row(by_sm[sm], row * _SM_ROW, cell, width - _LEFT, grid, at_fault)
    y = len(shown) * _SM_ROW
    if len(by_sm) > len(shown):
        shapes.append(text("axis", _LEFT, y + 13, f"and {counted(len(by_sm) - len(shown), 'more SM')} like these"))
        y += _SM_ROW
    started = len(trace.stays) + trace.stays_dropped
    if (unstarted := grid.volume - started) and not choice.witness:
        shapes.append(text("axis.end", _LEFT - 8, y + 17, "no SM"))
        shapes.append(box("queued", _LEFT + 1, y + 3, width - _LEFT - 4, _SM_ROW - 2))
        shapes.append(text("inside", (width + _LEFT) / 2, y + 17, f"{counted(unstarted, 'block')} never started"))
        y += _SM_ROW + 4
    caption = f"Of the {device.sm_count} SMs of {device.name}. From left to right is an order, not time."
    if trace.stays_dropped:
        caption += f" Only the first {len(trace.stays):,} of {started:,} are recorded."
    states = {_state(stay, at_fault) for sm in shown for stay in by_sm[sm]}
    meanings = (("first", "at fault"), ("done", "ran to its end"), ("stuck", "holds its SM and has not ended"))
    drawn = picture(width, y, "The blocks that each SM was given", shapes, left=_LEFT)
    return figure("Blocks on SMs", drawn, legend(each for each in meanings if each[0] in states), caption=caption)


def _state(stay: Stay, at_fault: Collection[Dim3]) -> str:
    return "first" if stay.block in at_fault else "done" if stay.ended else "stuck"


def _sm_row(
    stays: Sequence[Stay], y: int, cell: float, area: float, grid: Dim3, at_fault: Collection[Dim3]
) -> Iterator[Element]:
    yield text("axis.end", _LEFT - 8, y + 14, f"SM {stays[0].sm}")
    shown, room = stays, int(area // cell)
    if len(stays) > room:
        chosen = set(sorted(stays, key=lambda each: each.block not in at_fault)[: max(room - 3, 1)])
        shown = [each for each in stays if each in chosen]
        rest, x = len(stays) - len(shown), _LEFT + len(shown) * cell + 4
        yield from fitting_text("axis", x, y + 14, [f"+{rest:,} more", f"+{rest}", "…"], _LEFT + area - x, area)
    for place, stay in enumerate(shown):
        x, state = _LEFT + place * cell, _state(stay, at_fault)
        yield box(f"tile.{state}", x, y, cell - 2, _SM_ROW - 2, f"block {position(grid, stay.block)}")
        classes = "inside.strong" if state == "first" else "inside"
        yield from fitting_text(classes, x + cell / 2 - 1, y + 14, [position(grid, stay.block)], cell, area)


def warp_turns(timeline: Timeline, choice: Choice, interval: int | None = None, roles: Sequence[Role] = ()) -> Element:
    """Draws the order in which a block's warps ran. `interval` is how many barriers came before the fault."""
    names, warps = Names(choice.launch), -(-choice.launch.block.volume // WARP_SIZE)
    tones = {
        rank // WARP_SIZE: tone
        for role, tone in reversed(list(zip(roles, TONES, strict=False)))
        for rank in (role.ranks if role.block == timeline.block else ())
    }
    intervals = [list(turns) for _, turns in groupby(timeline.turns, lambda turn: turn.barriers)]
    shown = _window(intervals, interval or 0)
    count = sum(map(len, shown))
    step = min(40, (_WIDEST - _LEFT - _GAP * len(shown)) / max(count, 1))
    top, height = 18, warps * _WARP_ROW
    shapes = [text("axis.end", _LEFT - 8, top + warp * _WARP_ROW + 10, f"warp {warp}") for warp in range(warps)]
    x = labelled = float(_LEFT)
    for turns in shown:
        barriers = turns[0].barriers
        if barriers:
            shapes.append(box("barrier", x + _GAP / 2 - 1, top - 3, 2, height + 3, f"barrier {barriers:,}"))
            if x >= labelled:
                forms = f"barrier {barriers:,}", f"{barriers:,}"
                shapes += fitting_text("axis", x + 2, top - 7, forms, _LABEL, count * step + _GAP * len(shown))
                labelled = x + _LABEL
            x += _GAP
        if barriers == interval:
            shapes.append(box("band", x - 3, top - 2, len(turns) * step + 5, height + 2))
        for turn in turns:
            tone = tones.get(turn.warp, "turn") if barriers == interval else "turn"
            tip = f"warp {turn.warp}, on partition {turn.partition}: {counted(turn.steps, 'step')}"
            shapes.append(box(f"tile.{tone}", x, top + turn.warp * _WARP_ROW, step - 1, _WARP_ROW - 2, tip))
            x += step
    caption = "Each bar is one turn of one warp, from left to right: an order, not time. Another seed gives another."
    if count < (total := len(timeline.turns) + timeline.turns_dropped):
        caption += f" These are {count} of {total:,} turns."
    is_shown = any(turns[0].barriers == interval for turns in shown)
    entries = legend([("band", "the stretch between barriers that holds the fault")]) if is_shown else None
    drawn = picture(max(x, labelled) + 6, top + height + 2, "The order that the warps ran in", shapes, left=_LEFT)
    return figure(f"Warps of {names.block(timeline.block)}", drawn, entries, caption=caption)


def _window(intervals: Sequence[list[WarpTurn]], wanted: int) -> list[list[WarpTurn]]:
    """As many barrier intervals as fit in the picture, nearest to the wanted one."""
    shown: list[list[WarpTurn]] = []
    room = _MOST_TURNS
    for turns in sorted(intervals, key=lambda turns: abs(turns[0].barriers - wanted))[:_MOST_INTERVALS]:
        if shown and len(turns) > room:
            break
        shown.append(turns[:room])
        room -= len(shown[-1])
    return sorted(shown, key=lambda turns: turns[0].barriers)
