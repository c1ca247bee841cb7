"""A block as a grid of warps and lanes, coloured by the part that each thread plays in a fault."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

from cuda_lint_ir.launch import WARP_SIZE, Dim3

from ..messages.words import Names, counted, spelled
from ..records import Role
from .markup import TONES, box, figure, legend, picture, tag, text

_CELL = 13
_LEFT, _TOP = 78, 20
_BYSTANDER = "idle"
_MOST_BLOCKS = 2  # that are drawn; a race has two sides
_MOST_UNFOLDED = 16  # warps, over all the blocks shown


def grids(roles: Sequence[Role], names: Names) -> Element:
    toned = list(zip(roles, TONES, strict=False))
    blocks = list(dict.fromkeys(role.block for role, _ in toned))[:_MOST_BLOCKS]
    size = names.launch.block.volume
    warps = -(-size // WARP_SIZE)
    pictures = []
    for block in blocks:
        tones = [_BYSTANDER] * size
        for role, tone in reversed(toned):
            for rank in role.ranks if role.block == block else ():
                tones[rank] = tone
        if len(blocks) > 1:
            pictures.append(tag("h4", names.block(block).capitalize()))
        pictures.append(_grid(tones, block, names, is_folded=warps * len(blocks) > _MOST_UNFOLDED))
    title = f"In {names.block(blocks[0])}" if len(blocks) == 1 else "In two blocks"
    caption = f"One square is one thread: {counted(size, 'thread')} in {counted(warps, 'warp')}."
    entries = [(tone, role.label.replace(" here", _at_line(role))) for role, tone in toned]
    return figure(title, pictures, legend(entries), caption=caption)


def _at_line(role: Role) -> str:
    own = [span for span in role.site if not span.source.is_library]
    return f" at line {own[-1].line}" if own else ""


def _grid(tones: Sequence[str], block: Dim3, names: Names, is_folded: bool) -> Element:
    rows = [tuple(tones[start : start + WARP_SIZE]) for start in range(0, len(tones), WARP_SIZE)]
    shown = list(_folded(rows)) if is_folded else [range(warp, warp + 1) for warp in range(len(rows))]
    shapes = [text("axis.end", _LEFT - 8, _TOP - 7, "lane")]
    shapes += (text("axis.middle", _LEFT + (lane + 0.5) * _CELL, _TOP - 7, str(lane)) for lane in (0, 8, 16, 24, 31))
    rings = []
    for place, warps in enumerate(shown):
        y = _TOP + place * _CELL
        shapes.append(text("axis.end", _LEFT - 8, y + _CELL - 3, f"warp{'s' * (len(warps) > 1)} {spelled(warps)}"))
        for tone, group in groupby(range(len(rows[warps[0]])), rows[warps[0]].__getitem__):
            lanes = list(group)
            first, last = WARP_SIZE * warps[0] + lanes[0], WARP_SIZE * warps[-1] + lanes[-1]
            tip = names.ranked(first) + (f" to {names.ranked(last)}" if last != first else "")
            x = _LEFT + lanes[0] * _CELL
            shapes.append(box(tone, x, y, len(lanes) * _CELL, _CELL, tip))
            if tone != _BYSTANDER and tones.count(tone) == 1:
                rings.append(box(f"ring.{tone}", x - 1, y - 1, _CELL + 2, _CELL + 2))
    width, height = WARP_SIZE * _CELL, len(shown) * _CELL
    lines = [f"M{_LEFT + lane * _CELL} {_TOP}v{height}" for lane in range(WARP_SIZE + 1)]
    lines += (f"M{_LEFT} {_TOP + row * _CELL}h{width}" for row in range(len(shown) + 1))
    description = f"The threads of {names.block(block)}, a warp to a row"
    return picture(
        _LEFT + width + 4,
        _TOP + height + 4,
        description,
        shapes,
        tag("path.seams", d="".join(lines)),
        rings,
        left=_LEFT,
    )


def _folded(rows: Sequence[tuple[str, ...]]) -> Iterator[range]:
    """The warps of each row. In a long run of warps that are alike, all but the first and the last share one."""
    for _, group in groupby(range(len(rows)), rows.__getitem__):
        warps = list(group)
        if len(warps) > 4:
            yield from (range(warps[0], warps[1]), range(warps[1], warps[-1]), range(warps[-1], warps[-1] + 1))
        else:
            yield from (range(warp, warp + 1) for warp in warps)
