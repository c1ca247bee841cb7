"""What one symbolic thread does, in program order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.source import Site, Span
from cuda_lint_ir.structs import Struct, field

from ..facts.kernel import KernelFacts
from ..lanes.records import Gap, Mode
from ..launches.sites import LaunchSite
from ..symbolic.memory import Region, Symbols
from ..symbolic.overflows import Narrow
from ..terms.term import INDEX, Kind, Symbol, Term, Value, subterms
from .spread import Spread

FIRST_SYMBOL = 1 << 30
"""A kernel's own symbols are numbered from here, after all of the host's."""


def is_of_host(symbol: Symbol) -> bool:
    return symbol.number < FIRST_SYMBOL


class Copies(NamedTuple):
    """How many of the thread's groups of asynchronous copies have got how far."""

    committed: Value = 0
    awaited: Value = 0
    published: Value = 0  # awaited before the latest block barrier, so that other threads may rely on them


class Access(Struct, eq=False):
    site: Site
    region: Region | None  # None for a null or wild pointer
    offset: Value
    size: int
    mode: Mode
    guard: tuple[Term, ...]  # the path condition
    facts: tuple[Term, ...] = ()  # what else holds here: the assertions so far, and that earlier trips went on
    alignment: int = 1
    value: Value | None = None  # that is written, where it is a scalar
    copies: Copies = field(default_factory=Copies)
    is_async: bool = False  # a write that may land at any time until its group is awaited
    overflows: Sequence[Narrow] = ()  # the operations on the way to the address that could wrap

    @property
    def conditions(self) -> tuple[Term, ...]:
        return self.guard + self.facts


class Barrier(Struct, eq=False):
    site: Site
    guard: tuple[Term, ...]
    facts: tuple[Term, ...]
    is_warp_wide: bool  # else it is for the whole block
    exited: Value = 0  # the condition under which a thread has left the kernel before it


class Trips(Struct, eq=False):
    """One general trip, which stands for all of a loop's."""

    loop: ir.Loop
    trip: Symbol
    own: Sequence[Symbol]  # the other symbols that differ from trip to trip
    guard: tuple[Term, ...]  # at the loop's start
    staying: tuple[Value, ...]  # under which a thread goes on to the next trip
    exited: Value  # under which it has left the kernel by the end of this one
    events: list[Event]


Event = Access | Barrier | Trips


class Test(NamedTuple):
    """A condition that the kernel evaluates, which shows what its author thinks can happen."""

    condition: Term
    span: Span


class Pitch(NamedTuple):
    """A number of bytes between rows that an instruction needs to be a multiple of another."""

    site: Site
    region: Region | None
    distance: Value
    multiple: int
    conditions: tuple[Term, ...]


class Trace(Struct, eq=False, dict=True):
    site: LaunchSite
    facts: KernelFacts
    symbols: Symbols
    thread: tuple[Value, ...]  # its x, y and z: symbols, or 0 on an axis of length 1
    block: tuple[Value, ...]
    spread: Spread
    events: list[Event] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    pitches: list[Pitch] = field(default_factory=list)
    counters: list[Narrow] = field(default_factory=list)  # the steps of loop counters that could wrap
    gaps: list[Gap] = field(default_factory=list)  # what keeps it from showing all the barriers and shared accesses
    assumptions: dict[str, None] = field(default_factory=dict)  # that a proof from it makes
    unseen_writes: set[Region] = field(default_factory=set)  # handed to code that was not followed
    unseen_values: set[Symbol] = field(default_factory=set)  # that code out of sight gives
    first_values: dict[Symbol, Value] = field(default_factory=dict)  # of loop variables with no closed form
    names: dict[Region, str] = field(default_factory=dict)  # of the buffers, by the first argument that leads there
    opportunistic: dict[Effect, Site] = field(default_factory=dict)  # the first over __activemask() in a parted warp
    flags: set[Symbol] = field(default_factory=set)  # volatile loads from one place, which may change between threads
    padding: Symbol | None = None  # any float that a test of an index chooses over a constant
    is_complete: bool = True
    steps: int = 0

    @cached_property
    def accesses(self) -> list[Access]:
        return [each for each in flattened(self.events) if isinstance(each, Access)]

    @cached_property
    def comparisons(self) -> list[Term]:
        return comparisons(each.condition for each in self.tests)

    def name_of(self, region: Region) -> str:
        return self.names.get(region, region.name)


def comparisons(conditions: Iterable[Value]) -> list[Term]:
    """The left sides of the tests `... <= 0` of an index that are in the conditions."""
    tests = (each for each in subterms(conditions) if each.kind is Kind.AT_MOST_ZERO and each.origins & INDEX)
    return [each.operands[0] for each in tests]  # type: ignore[misc]


def flattened(events: Sequence[Event]) -> Iterator[Access | Barrier]:
    for event in events:
        if isinstance(event, Trips):
            yield from flattened(event.events)
        else:
            yield event
