"""Launches that users state, in flags, settings or a comment above a kernel."""

from __future__ import annotations

import re

from cuda_lint_ir.launch import Dim3, StatedLaunch
from cuda_lint_ir.source import Span

from .._errors import UsageError, unknown
from .comments import directives

PARTS = ("block", "grid", "shared-bytes")
_SETTING = re.compile(r"([\w-]+)\s*=\s*(\([^)]*\)|\w+(?:\s*,\s*\d\w*)*)[\s,]*")


def parse_dim3(text: str) -> Dim3:
    """`256`, `16,16` or `(16, 16, 1)`."""
    sizes = [each.strip() for each in text.strip().removeprefix("(").removesuffix(")").split(",")]
    if len(sizes) > 3 or not all(map(_is_count, sizes)):
        raise UsageError(f"'{text}' is not a size: write X, X,Y or X,Y,Z with whole numbers")
    return Dim3(*map(int, sizes))


def parse_count(text: str) -> int:
    if not _is_count(text):
        raise UsageError(f"'{text}' is not a whole number of at most 10 digits")
    return int(text)


def _is_count(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= 10


def parse_part(name: str, value: str) -> StatedLaunch:
    if name not in PARTS:
        raise unknown("part of a launch", name, PARTS)
    if name == "shared-bytes":
        return StatedLaunch(shared_bytes=parse_count(value))
    return StatedLaunch(block=parse_dim3(value)) if name == "block" else StatedLaunch(grid=parse_dim3(value))


def parse_comment(text: str) -> StatedLaunch:
    """What follows `cuda-lint:`."""
    stated, at = StatedLaunch(), 0
    while at < len(text):
        found = _SETTING.match(text, at)
        if not found:
            raise UsageError(f"cannot read '{text[at:]}'; write a launch as block=(16,16) grid=64 shared-bytes=2048")
        stated, at = combined(parse_part(found[1], found[2]), stated), found.end()
    return stated


def above(kernel: Span) -> StatedLaunch:
    """From the comments that stand above a kernel's first line, with no code between."""
    line = kernel.source.position(kernel.start)[0]
    own = (each for each in directives(kernel.source) if each.is_above and each.subject_line == line)
    return combined(*reversed([parse_comment(each.text) for each in own if each.is_launch]), StatedLaunch())


def combined(*launches: StatedLaunch) -> StatedLaunch:
    """Each part from the first that states it."""
    return StatedLaunch(
        *(next((each for each in part if each is not None), None) for part in zip(*launches, strict=True))
    )
