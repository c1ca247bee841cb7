"""The state of one block while it runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from cuda_lint_ir import contents
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import WARP_SIZE, Dim3, Fill, Pattern
from cuda_lint_ir.meanings import NUMPY_TYPES, Number
from cuda_lint_ir.operations import Coordinate
from cuda_lint_ir.shapes import ArrayShape, Leaf, Shape
from cuda_lint_ir.source import Site, Span
from cuda_lint_ir.structs import replace

from .. import taints
from ..search import candidate as parts
from ..search.candidate import Candidate
from ..taints import Causes, Kind
from . import conflicts
from .clocks import Clock
from .coverage import Coverage, Flip, UntakenBranch
from .early_uses import early_uses
from .records import Access, Divergence, Gap, Mode, Observations, Party, Race, Trip, Use
from .regions import BIAS, SHIFT, Buffer, Code, Region, Shared
from .values import Mask, Value

if TYPE_CHECKING:
    from .warps import Absence

WINDOW_SHIFT = 24


class OutOfSteps(Exception):
    pass


class Trial:
    """What the blocks of one candidate share."""

    def __init__(
        self, candidate: Candidate, coverage: Coverage, lockstep: bool, watches_global: bool, is_ragged: bool
    ) -> None:
        self.candidate = candidate
        self.coverage = coverage
        self.lockstep = lockstep
        self.watches_global = watches_global
        self.causes = Causes()
        self.buffers: dict[str, Buffer] = {}
        self.blocks: list[Observations] = []
        self.races_between_blocks: list[Race] = []
        self.raced: set[Hashable] = set()  # barrier intervals, by their accesses
        self.assertion_flips: list[Flip] = []
        self.steps = 0
        self.is_ragged = is_ragged  # only the block in which the data ends is run
        launch = candidate.launch
        self.block_taint = self.guess(parts.BLOCK, f"the block is {launch.block}")
        self.grid_taint = self.guess(parts.GRID, f"the grid is {launch.grid}")
        self.shared_taint = self.guess(parts.SHARED_BYTES, f"the dynamic shared memory is {launch.shared_bytes} bytes")

    def guess(self, part: str, text: str) -> int:
        return self.causes.bit(Kind.GUESS, part, text) if part in self.candidate.guessed else 0

    def data(self, buffer: str, state: str) -> int:
        is_counter = buffer == self.candidate.counter
        text = f"{buffer} has counted all other blocks as finished" if is_counter else f"{buffer} {state}"
        return self.causes.bit(Kind.DATA, buffer, text)

    def is_free(self, taint: int) -> bool:
        """It rests on no guess but those that the host accepts any value of, or the kernel this value of."""
        guesses = {each.key for each in self.causes.of(taint, Kind.GUESS)}
        return not guesses or guesses <= (self.candidate.accepted or self.candidate.extents)

    def expects_its_size(self, taint: int) -> bool:
        """Only a host that rounds the grid up expects a last block that is not full."""
        return not self.is_ragged or (bool(self.candidate.extents) and self.is_free(taint))

    @property
    def loaded_sizes(self) -> int:
        """The taint of the buffers whose contents were made up as sizes."""
        return sum(each.taint for each in self.buffers.values() if each.fill and each.fill.pattern is Pattern.STEPS)

    def small_buffers(self, taint: int) -> tuple[str, ...]:
        """A later block may get somewhere by chance that such numbers had kept the first block from."""
        taint |= self.blocks[0].branch_taint if self.blocks else 0
        small = (name for name, each in self.buffers.items() if each.taint & taint and each.fill == Fill())
        return tuple(small) if taint & self.loaded_sizes else ()

    @property
    def fills(self) -> dict[str, Fill]:
        chosen = {
            name: each.fill for name, each in self.buffers.items() if each.fill and each.fill != self.candidate.fill
        }
        return {**self.candidate.fills, **chosen}


@cache
def _thread_coordinates(block: Dim3) -> dict[Coordinate, Number]:
    rank = np.arange(block.volume, dtype=np.uint32)
    axes = (rank % block.x, rank // block.x % block.y, rank // (block.x * block.y))
    found = {
        Coordinate(f"thread_{name}"): axis if size > 1 else np.uint32(0)
        for name, axis, size in zip("xyz", axes, block, strict=True)
    }
    return found | {Coordinate.RANK: rank, Coordinate.LANE: rank % WARP_SIZE}


class Machine:
    def __init__(self, trial: Trial, block: Dim3, budget: int) -> None:
        self.trial = trial
        self.causes = trial.causes
        self.coverage = trial.coverage
        self.forced = trial.candidate.forced
        self.seen = Observations(block)
        self.threads = trial.candidate.launch.block.volume
        self.coordinates = self._coordinates(block)
        self.steps = 0
        self.budget = budget

        self.mask = Mask(np.ones(self.threads, bool), self.threads)
        self.nobody = Mask(np.zeros(self.threads, bool), 0)
        self.guard = 0  # the taint of the conditions that control is under
        self.lasting = trial.block_taint  # the taint of everything from here on
        self.chain: Site = ()
        self.trip: Trip | None = None
        self.leaving: dict[ir.Label | None, Mask] = {}  # threads on their way to a label, or out of the function
        self.result: Value | None = None
        self.last_exit: UntakenBranch | None = None

        self.regions: list[Region] = [Region()]
        self.shared: list[Shared] = []
        self._addresses: dict[object, Value] = {}

        self.log: defaultdict[Region, list[Access]] = defaultdict(list)
        self.order = 0
        self.last_stores: dict[
            Region, tuple[Mask, Number, Value]
        ] = {}  # of an integer to each buffer, in this interval
        self.exchanges: list[tuple[int, Number]] = []  # by order, the lanes that shuffled a value from shared memory
        self.between: list[tuple[int, int]] = []  # by order, what else might have put a barrier in this interval
        self.unseen_syncs = 0  # calls that were passed over, and that may have synchronised the whole grid
        self.clock = Clock()
        self.in_flight: list[tuple[Access, Number]] = []  # async copies, with each lane's group
        self._held_until = 0  # the order of the last access that was held against them
        self.commits = np.zeros(self.threads, np.int32)

        self.gone = self.nobody.bits  # threads that have left the kernel
        self.trapped = self.nobody.bits
        self.returns: list[tuple[Number, Span]] = []
        self.splits: list[tuple[Site, int]] = [((), 0)]
        self.parted_at = np.zeros(self.threads, np.int32)  # for each thread, the last split that left it behind
        self.open_divergences: list[Divergence] = []
        self.absences: list[Absence] = []

        # Running counts, by which a loop can tell what it has been doing.
        self.barriers = self.warp_operations = self.shared_reads = self.shared_writes = 0
        self.integer_stores = self.global_loads = 0
        self.polls: list[Access] = []
        self.written: dict[Region, int] = {}  # by the step of the latest store

    def _coordinates(self, block: Dim3) -> dict[Coordinate, Value]:
        trial, launch = self.trial, self.trial.candidate.launch
        found: dict[Coordinate, Value] = {
            name: (data, trial.block_taint) for name, data in _thread_coordinates(launch.block).items()
        }
        for axis, name in enumerate("xyz"):
            varies = taints.BLOCK_X << axis if launch.grid[axis] > 1 or trial.grid_taint else 0
            found[Coordinate(f"block_{name}")] = (
                np.uint32(block[axis]),
                varies | (trial.grid_taint if block[axis] else 0),
            )
            found[Coordinate(f"block_dim_{name}")] = np.uint32(launch.block[axis]), trial.block_taint
            found[Coordinate(f"grid_dim_{name}")] = np.uint32(launch.grid[axis]), trial.grid_taint
        found[Coordinate.DYNAMIC_SHARED_BYTES] = np.uint32((launch.shared_bytes or 0) % 2**32), trial.shared_taint
        return found

    def place(self, region: Region) -> Value:
        """Gives a region its address."""
        region.base = len(self.regions) << SHIFT | BIAS
        self.regions.append(region)
        return np.uint64(region.base), 0

    def buffer(self, name: str, shape: Shape | None = None) -> Value:
        if name not in self._addresses:
            trial = self.trial
            if name not in trial.buffers:
                taint = trial.data(name, taints.HOLDS_CERTAIN_VALUES)
                trial.buffers[name] = Buffer(
                    name, shape, taint, contents.buffer_seed(name, 0), trial.candidate.fills.get(name)
                )
            self._addresses[name] = self.place(trial.buffers[name])
        return self._addresses[name]

    def address_of(self, target: ir.Global | ir.Function) -> Value:
        if target not in self._addresses:
            self._addresses[target] = (
                self.place(Code(target)) if isinstance(target, ir.Function) else self._global(target)
            )
        return self._addresses[target]

    def _global(self, variable: ir.Global) -> Value:
        if variable.space is ir.Space.SHARED:
            return self._shared(variable)
        if variable.initial is None:
            return self.buffer(variable.name, variable.shape)
        taint = 0 if variable.is_const else self.trial.data(variable.name, "keeps its initial value")
        region = Buffer(variable.name, variable.shape, taint, 0, None)
        region.initial = variable.initial
        if variable.name == self.trial.candidate.counter and isinstance(variable.shape, Leaf):
            region.initial = {0: ir.Const(variable.shape.scalar, self.trial.candidate.arguments[variable.name])}
        return self.place(region if variable.is_const else self.trial.buffers.setdefault(variable.name, region))

    def _shared(self, variable: ir.Global) -> Value:
        if variable.is_dynamic and parts.SHARED_BYTES in self._addresses:
            return self._addresses[parts.SHARED_BYTES]
        size = self.trial.candidate.launch.shared_bytes if variable.is_dynamic else variable.shape.size
        size = None if variable.is_unsized else size
        shape = (
            variable.shape
            if isinstance(variable.shape, ArrayShape) or not variable.is_dynamic
            else ArrayShape(variable.shape, 0)
        )
        size_taint = self.trial.shared_taint if variable.is_dynamic else 0
        region = Shared(variable.name, shape, size, size_taint, variable.is_dynamic)
        self.shared.append(region)
        region.window = len(self.shared) << WINDOW_SHIFT | 1 << (WINDOW_SHIFT - 1)
        address = self.place(region)
        return self._addresses.setdefault(parts.SHARED_BYTES, address) if variable.is_dynamic else address

    def literal(self, node: ir.Literal) -> Value:
        if isinstance(node, ir.Const):
            return NUMPY_TYPES[node.type](node.value), 0
        target = node.function if isinstance(node, ir.FunctionAddress) else node.target
        assert not isinstance(target, ir.Variable)
        return self.address_of(target)

    def gap(self, what: str, site: Site) -> None:
        if len(self.seen.gaps) < _MOST_GAPS:
            self.seen.gaps.append(Gap(what, site))

    def rely_on(self, taint: int) -> None:
        """A shared access or a barrier depends on this."""
        self.seen.control_taint |= taint
        if taint & self.causes.opaque and not self.seen.gaps:
            cause = next(self.causes.of(taint, Kind.OPAQUE))
            self.gap(cause.text, cause.site)

    def use(self, taint: int, span: Span, is_private: bool = False) -> None:
        """Notes that a value matters, in case it is poisoned."""
        poison = taint & self.causes.poison
        while poison:
            bit = poison & -poison
            poison ^= bit
            if bit not in self.seen.uses:
                self.seen.uses[bit] = Use(
                    next((each for each in reversed((*self.chain, span)) if not each.source.is_library), span),
                    self.guard,
                    is_private,
                )

    def record(self, access: Access) -> None:
        self.log[access.region].append(access)
        if type(access.region) is Buffer:
            self.seen.global_accesses.append((len(self.seen.grid_barriers) + self.unseen_syncs, access))

    def access(
        self, span: Span, region: Region, mode: Mode, size: int, mask: Mask, offsets: Number, taint: int
    ) -> Access:
        self.order += 1
        for absence in self.absences:
            absence.is_busy = absence.is_busy or bool((absence.missing & mask.bits).any())
        guard = self.guard | self.lasting
        return Access(
            (*self.chain, span),
            region,
            mode,
            size,
            mask.lanes,
            offsets,
            [],
            taint,
            guard,
            0,
            self.clock,
            self.trip,
            self.order,
        )

    def end_interval(self) -> None:
        """Looks for races among the accesses since the last block barrier."""
        self.note_early_uses()
        for region, accesses in self.log.items():
            if isinstance(region, Shared):
                region.review()
            if len(self.seen.races) < _MOST_RACES:
                self._find_races(accesses)
        self.log.clear()
        self.between.clear()
        self.exchanges.clear()
        self.last_stores.clear()
        for access, _ in self.in_flight:
            self.log[access.region].append(self.again(access))

    def _find_races(self, accesses: Sequence[Access]) -> None:
        """Loops and blocks repeat their patterns. One in which no threads meet, or that has raced, is judged once."""
        pattern = conflicts.pattern(accesses)
        if pattern is None or pattern in self.coverage.uncontested:
            return
        interval = pattern, frozenset((each.site, each.taint) for each in accesses)
        if interval in self.trial.raced:
            return
        pairs = conflicts.within_block(accesses, self.clock, self.threads, self.trial.lockstep)
        if pairs is None:
            self.coverage.uncontested.add(pattern)
        block = self.seen.block
        for first, lane, second, other, offset in pairs or ():
            if not self._has_passed_on(first, lane, second, other):
                taint = (first.taint | second.taint) & ~taints.UNSEEN_BARRIER  # unless it lies between them
                for order, between in self.between:
                    taint |= between if first.order <= order < second.order else 0
                self.seen.races.append(Race(Party(first, lane, block), Party(second, other, block), offset, taint))
                if first.mode is not second.mode and not self.between:  # whether two writes race rests on their values
                    self.trial.raced.add(interval)

    def note_early_uses(self) -> None:
        """Holds the accesses since the last call against the asynchronous copies that are in flight."""
        block, found = self.seen.block, self.seen.early_uses
        for region in dict.fromkeys(copy.region for copy, _ in self.in_flight) if len(found) < _MOST_RACES else ():
            copies = [copy for copy, _ in self.in_flight if copy.region is region]
            accesses = [each for each in self.log[region] if each.order > self._held_until and not each.is_async]
            for copy, lane, use, _, offset in early_uses(copies, accesses):
                found.append(Race(Party(copy, lane, block), Party(use, lane, block), offset, copy.taint | use.taint))
        self._held_until = self.order

    def _has_passed_on(self, read: Access, lane: int, write: Access, other: int) -> bool:
        """The reader has handed what it loaded to a shuffle that the writer waited for, so the load was over."""
        is_in_order = read.mode is Mode.READ and lane // WARP_SIZE == other // WARP_SIZE
        between = (lanes for order, lanes in self.exchanges if read.order <= order < write.order)
        return is_in_order and any(lanes[lane] and lanes[other] for lanes in between)

    def again(self, access: Access) -> Access:
        """An asynchronous write may land now."""
        self.order += 1
        copy = replace(access)
        copy.clock, copy.order = self.clock, self.order
        return copy


_MOST_GAPS = 8
_MOST_RACES = 200
