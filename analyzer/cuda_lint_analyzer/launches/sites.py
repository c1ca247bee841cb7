"""What a run of host code records: launches, opt-ins to more shared memory, and the host's own uses of buffers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.host_operations import Direction
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site, Span, user_spans
from cuda_lint_ir.structs import Struct, field, replace

from ..symbolic.memory import Contents, Region
from ..symbolic.overflows import Narrow
from ..terms import algebra
from ..terms.assignment import Assignment, satisfying
from ..terms.term import DEVICE, Symbol, Term, Value, symbols_of

MOST_RELATED = 8  # symbols in a condition of the host's that is still of use

Sizes = tuple[Value, ...]
"""The x, y and z of a grid or a block."""


class Argument(NamedTuple):
    scalar: Scalar
    value: Value


class OptIn(Struct, frozen=True):
    """A call that sets how much dynamic shared memory a kernel may have."""

    kernel: ir.Function | None  # None if it is not known which
    size: Value
    site: Site
    status: Symbol | None = None  # stands for its result
    is_probe: bool = False  # the host has another way for when it fails
    is_heeded: bool = False  # the host goes on after a failure, and may have such a way out of sight


class Buffer(Struct, frozen=True):
    """What is known of an allocation at one moment."""

    size: Value | None  # in bytes
    is_freed: Value = 0
    freed_at: Site = ()
    written: Value | None = None  # the host has written this many bytes from its start and no others; None for any
    written_at: Site = ()
    kernels: tuple[LaunchSite, ...] = ()  # the earlier launches that were given it, and so may have written more
    fill: int | None = None  # the byte that all of it holds
    is_host_only: bool = False  # kernels cannot use it
    was_handed_out: bool = False  # to code out of sight, which may have registered it with the runtime
    contents: Contents | None = None

    def changed(self, change: Callable[[Value], Value]) -> Buffer:
        size, written = (None if each is None else change(each) for each in (self.size, self.written))
        return replace(self, size=size, is_freed=change(self.is_freed), written=written)


class LaunchSite(Struct, frozen=True, eq=False, dict=True):
    """One launch, as terms in the values that the host only learns at run time."""

    kernel: ir.Function
    site: Site
    grid: Sizes
    block: Sizes
    shared_bytes: Value | None = 0  # None where it is not known
    arguments: Mapping[str, Argument] = field(default_factory=dict)  # keyed as a witness's are
    conditions: tuple[Term, ...] = ()  # the path condition that leads here
    buffers: Mapping[Region, Buffer] = field(default_factory=dict)  # those that the arguments lead to
    callers: tuple[Span, ...] = ()  # where each host function on the way is written
    is_cooperative: bool = False
    cluster: Sizes = ()
    opt_in: OptIn | None = None  # the latest one on the way
    sizes_span: Span | None = None
    assumptions: tuple[str, ...] = ()  # what the front end guessed about the functions on the way
    is_guessed: bool = False  # a size among the template arguments on the way was made up
    is_made_up: bool = False  # no host code in sight makes it
    tests_device: bool = False  # the host has tested what the device can do, so it may not get here on another
    is_probe: bool = False  # the host expects that it may fail, and then tries a smaller one
    undecided: str = ""  # names a test on the way that could not be decided, and that may keep these sizes out
    restricted: frozenset[Symbol] = frozenset()  # those that code out of sight may have checked
    rounded: frozenset[Symbol] = frozenset()  # of those, the ones that it may hold to round values
    has_unseen_changes: bool = False  # code out of sight could have changed a size on the way here
    overflows: Sequence[Narrow] = ()  # on the host's way to its sizes, its buffers' sizes and its wide arguments

    @property
    def span(self) -> Span:
        return user_spans(self.site)[-1]

    @property
    def head(self) -> Span:
        """The launch up to its arguments."""
        sizes = self.sizes_span
        is_inside = sizes and sizes.source is self.span.source and self.span.start <= sizes.end <= self.span.end
        return self.span._replace(end=sizes.end) if sizes and is_inside else self.span

    @property
    def shape(self) -> tuple[Value | None, ...]:
        return *self.grid, *self.block, self.shared_bytes

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """Those in its shape, its arguments and the sizes of its buffers."""
        sizes = (each.size for each in self.buffers.values())
        return symbols_of([*self.shape, *(each.value for each in self.arguments.values()), *sizes])

    @cached_property
    def relevant_conditions(self) -> tuple[Term, ...]:
        return relevant(self.conditions, self.symbols)

    @cached_property
    def least_values(self) -> Assignment:
        """Sizes near 1 with which the host gets here."""
        return satisfying(Assignment(1), relevant(self.conditions, symbols_of([*self.shape, *self.cluster])))

    @property
    def has_handed_in_block(self) -> bool:
        """Its block is a whole `dim3` that comes as it is from code out of sight, so it tells nothing."""
        return is_handed_in(self.block)

    @cached_property
    def is_for_target(self) -> bool:
        """The host's tests of the device let it happen on the target."""
        tests = [each for each in self.conditions if each.origins == DEVICE]
        return not Assignment(0).violated(tests)

    @property
    def threads(self) -> Value:
        return algebra.multiply_all(self.block)


def substituted(site: LaunchSite, change: Callable[[Value], Value]) -> LaunchSite | None:
    """None if the host would then not get to the launch."""
    if not (holds := algebra.both(map(change, site.conditions))):
        return None
    return replace(
        site,
        grid=tuple(map(change, site.grid)),
        block=tuple(map(change, site.block)),
        shared_bytes=None if site.shared_bytes is None else change(site.shared_bytes),
        arguments={name: Argument(scalar, change(value)) for name, (scalar, value) in site.arguments.items()},
        conditions=algebra.conjuncts(holds),
        buffers={region: buffer.changed(change) for region, buffer in site.buffers.items()},
        cluster=tuple(map(change, site.cluster)),
        opt_in=site.opt_in and replace(site.opt_in, size=change(site.opt_in.size)),
    )


def is_handed_in(sizes: Sizes) -> bool:
    return all(isinstance(each, Symbol) and each.default is None for each in sizes) and len(set(sizes)) == len(sizes)


def relevant(conditions: Sequence[Term], symbols: frozenset[Symbol]) -> tuple[Term, ...]:
    """The conditions that bear on the symbols, directly or through each other."""
    found: dict[Term, None] = {}
    conditions = [each for each in conditions if len(each.symbols) <= MOST_RELATED]
    while fresh := [each for each in conditions if each not in found and not symbols.isdisjoint(each.symbols)]:
        found |= dict.fromkeys(fresh)
        symbols |= symbols_of(fresh)
    return tuple(each for each in conditions if each in found)


class Extent(NamedTuple):
    """Some bytes of one allocation or variable."""

    region: Region
    offset: Value
    length: Value
    buffer: Buffer


class Use(Enum):
    COPY = auto()
    FILL = auto()
    FREE = auto()
    READ = auto()  # by the host's own code, like the next
    WRITE = auto()


class HostAccess(Struct, frozen=True):
    """The host's own use of memory. A side is None where nothing is known of it."""

    use: Use
    site: Site
    conditions: tuple[Term, ...]
    target: Extent | None
    source: Extent | None = None
    direction: Direction = Direction.DEFAULT
    assumptions: tuple[str, ...] = ()
    restricted: frozenset[Symbol] = frozenset()
