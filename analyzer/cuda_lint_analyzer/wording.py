"""Puts what a run observed into the source's own names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

from cuda_lint_ir.findings import Related
from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.shapes import ArrayShape, Leaf, element_name
from cuda_lint_ir.source import Location, Site, Span, user_spans

from .lanes.records import Access, Mode, Trip
from .lanes.values import in_lane
from .taints import HOLDS_CERTAIN_VALUES, Cause

VERBS = {
    Mode.READ: "reads",
    Mode.ATOMIC_READ: "atomically reads",
    Mode.WRITE: "writes",
    Mode.ATOMIC: "atomically updates",
}


def place(site: Site) -> Location:
    return _own_spans(site)[-1].location


def _own_spans(site: Site) -> Site:
    """Up to the project's last call, so that an access inside CuTe's `copy` is shown at the call of `copy`."""
    spans = user_spans(site)
    return spans[: max((at + 1 for at, each in enumerate(spans) if not each.source.is_foreign), default=None)]


def calls(*sites: Site) -> Iterator[Related]:
    """The calls that lead to the sites, their ends in a library, and the macros that hold them."""
    ends = dict.fromkeys(user_spans(site)[-1] for site in sites if _own_spans(site) != user_spans(site))
    yield from (Related(span.location, "in the library, it is here", is_context=True) for span in ends)
    spans = dict.fromkeys(span for site in sites for span in reversed(_own_spans(site)[:-1]))
    yield from (Related(span.location, "called here", is_context=True) for span in spans)
    for spelling in dict.fromkeys(_own_spans(site)[-1].spelling for site in sites):
        if spelling and not spelling.source.is_library:
            yield Related(spelling.location, "in this macro", is_context=True)


def line(span: Span, beside: Span) -> str:
    """Such as "line 11", or "main.cu:11" if that is another file than `beside`'s."""
    at = span.location
    return f"line {at.line}" if at.path == beside.location.path else f"{PureWindowsPath(at.path).name}:{at.line}"


def quoted(site: Site) -> str:
    text = " ".join(user_spans(site)[-1].text.split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def position(size: Dim3, at: Dim3) -> str:
    if size.z > 1:
        return f"({at.x}, {at.y}, {at.z})"
    return f"({at.x}, {at.y})" if size.y > 1 else str(at.x)


def thread(block: Dim3, lane: int) -> str:
    return f"thread {position(block, block.position(lane))}"


def element(access: Access, offset: int, size: int) -> str:
    region = access.region
    innermost = region.shape
    while isinstance(innermost, ArrayShape):
        innermost = innermost.element
    if region.shape is None and offset % size == 0:
        return f"{region.name}[{offset // size}]"
    if region.shape is None or (isinstance(innermost, Leaf) and innermost.size == 1 and size > 1):
        return f"byte {offset} of {region.name}"
    return element_name(region.name, region.shape, offset, size)


def _trips(trip: Trip | None) -> list[Trip]:
    """Innermost first, without the prelude's own loops."""
    found = []
    while trip:
        if not trip.loop.span.source.is_library:
            found.append(trip)
        trip = trip.outer
    return found


def parting_trip(trip: Trip | None, other: Trip | None) -> Trip | None:
    """The outermost loop that both are in, but on different trips."""
    theirs = {each.loop: each.number for each in _trips(other)}
    return next((each for each in reversed(_trips(trip)) if theirs.get(each.loop, each.number) != each.number), None)


def when(trip: Trip | None, lane: int, other: Trip | None = None) -> str:
    """Such as ", when s = 64"."""
    shown = parting_trip(trip, other) or next(iter(_trips(trip)), None)
    if shown is None:
        return ""
    if (
        not shown.counter
        or shown.value.dtype.kind not in "iu"
        or (shown.value.dtype.name == "uint64" and in_lane(shown.value, lane) >> 39)
    ):
        return f", on trip {shown.number + 1} of the loop"
    return f", when {shown.counter} = {in_lane(shown.value, lane)}"


def assumed(causes: Sequence[Cause]) -> list[str]:
    """What a fault rests on, with one phrase for all the buffers whose contents were made up."""
    buffers = [each for each in causes if each.text == f"{each.key} {HOLDS_CERTAIN_VALUES}"]
    if len(buffers) < 2:
        return [each.text for each in causes]
    *others, last = (str(each.key) for each in buffers)
    return [
        *(each.text for each in causes if each not in buffers),
        f"{', '.join(others)} and {last} hold certain values",
    ]
