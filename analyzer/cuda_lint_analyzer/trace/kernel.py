"""Runs a kernel for one symbolic thread of one launch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.operations import AtomicOp, Coordinate, Effect, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, parts
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from ..facts.kernel import KernelFacts
from ..facts.structure import Structure
from ..lanes.records import Gap, Mode
from ..launches.sites import LaunchSite
from ..symbolic import layouts
from ..symbolic.executor import Executor, OutOfSteps
from ..symbolic.loops import General, Precedent, Progress
from ..symbolic.memory import Cell, Contents, Region, Space, Symbols, only_target, targets
from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import ADDRESS, BLOCK, DATA, FORGOTTEN, THREAD, TRIP, Symbol, Term, Value, bounds, origins_of
from . import effects
from .events import FIRST_SYMBOL, Access, Test, Trace, Trips, flattened
from .objects import PARAMETER, SCRAMBLED, ThreadObjects, is_local
from .spread import BY_THREAD, BY_WARP, UNIFORM, Spread

STEPS = 12_000  # statements for one trace
_MOST_UNROLLED = 32  # trips of a loop that carries integers from one to the next, or that halves or doubles
_UNROLLED_STEPS = 1500  # past so many, the rest of such a loop is one general trip
_MOST_COPIED = 64  # parts of a struct that a copy follows
_MOST_LOCAL = 256  # the same, for one of the thread's own
_MOST_THREADS = (1024, 1024, 64)
_MOST_BLOCKS = ((1 << 31) - 1, 65535, 65535)
_DEEPEST_FLOAT = 8  # a formula in floats is followed only as far as a size is likely to be computed by one


def trace_of(site: LaunchSite, facts: KernelFacts, shapes: Structure, precedents: dict[Span, Precedent]) -> Trace:
    """`precedents` are shared with the kernel's other traces."""
    run = KernelRun(site, facts, shapes)
    run.executor.precedents = precedents
    try:
        run.executor.call(site.kernel, list(run.arguments()), None)
    except OutOfSteps:
        run.trace.is_complete = False
        run.gap(f"more work than the limit of {STEPS:,} steps for a proof", site.kernel.span)
        run.close_trips()
    if run.executor.machine.assumes_no_wrap:
        run.trace.assumptions["no size or index wraps around"] = None
    if run.objects.rereads_what_it_writes:
        run.trace.assumptions["it has no race in global memory"] = None
    run.trace.steps = run.executor.steps
    del run.executor.world  # with no cycle left, the run's state is freed now and not by a collection
    return run.trace


class KernelRun:
    """The `World` of a kernel."""

    def __init__(self, site: LaunchSite, facts: KernelFacts, shapes: Structure) -> None:
        symbols = Symbols(FIRST_SYMBOL)
        thread = tuple(_indices(symbols, "threadIdx", THREAD, site.block, _MOST_THREADS))
        block = tuple(_indices(symbols, "blockIdx", BLOCK, site.grid, _MOST_BLOCKS))
        self.trace = Trace(site, facts, symbols, thread, block, Spread(thread, site.block))
        self.executor = Executor(self, symbols, shapes, STEPS)
        self.objects = ThreadObjects(self.executor, self.trace)
        self.facts: tuple[Term, ...] = ()
        self.active_masks: set[Value] = set()  # that the user's code took where a warp may have parted
        self._coordinates = _coordinates(site, thread, block)
        self._marks: list[tuple[tuple[int, ...], tuple[Term, ...], tuple[Term, ...], bool]] = []  # of the open trips
        if not facts.effects.isdisjoint({Effect.ASYNC_COPY, Effect.ASYNC_COMMIT, Effect.ASYNC_WAIT}):
            effects.start_copies(self)

    @property
    def is_whole_warp(self) -> bool:
        """Every lane of a warp that gets here is here, and the block has only full warps."""
        is_full = algebra.modulo(self.trace.site.threads, WARP_SIZE) == 0
        return is_full and all(self.spread(each) <= BY_WARP for each in self.executor.guard)

    def arguments(self) -> Iterator[Value]:
        site, kernel = self.trace.site, self.trace.site.kernel.kernel
        assert kernel
        for name, (scalar, value) in site.arguments.items():
            for region in (each.region for each in targets(value) if scalar is Scalar.PTR):
                if region:
                    self.trace.names.setdefault(region, name)
        for parameter in kernel.parameters:
            given = (
                each for each in layouts.in_long_arrays(parameter.shape) if parameter.name + each.path in site.arguments
            )
            listed = (*layouts.followed(parameter.shape), *given)
            cells = {
                at: Cell(leaf.scalar, self._argument(parameter.name + path, leaf.scalar)) for path, at, leaf in listed
            }
            if isinstance(parameter.shape, Leaf):
                yield cells[0].value
            else:
                region = self.trace.symbols.region(parameter.name, Space.LOCAL, None, parameter.shape.align)
                self.executor.slots[region] = Contents(cells, PARAMETER)
                yield region

    def _argument(self, name: str, scalar: Scalar) -> Value:
        given = self.trace.site.arguments.get(name)
        return given.value if given else self.objects.unknown(name, scalar, UNIFORM)

    def gap(self, what: str, span: Span) -> None:
        self.trace.gaps.append(Gap(what, (*self.executor.chain, span)))

    def take_as_given(self, condition: Value) -> None:
        """An assertion or a trap states a precondition. It parts no threads, as a failure ends the whole launch."""
        fact = algebra.either([algebra.negation(algebra.both(self.executor.guard)), condition])
        if fact != 1:
            self.trace.assumptions["the kernel's assertions hold"] = None
        if not fact:
            self.gap("an assertion that fails under this launch", self.executor.span)
        self.facts += algebra.conjuncts(fact)
        self.executor.is_alive = bool(condition)

    def record(
        self,
        address: Value,
        size: int,
        mode: Mode,
        span: Span,
        alignment: int,
        value: Value | None = None,
        condition: Value = 1,
        is_async: bool = False,
    ) -> None:
        executor = self.executor
        for own, region, offset in targets(address) if not executor.is_peeking else ():
            (low, high), room = bounds(offset), region.size if region and isinstance(region.size, int) else 1 << 62
            is_inside = region and is_local(region) and low >= 0 and high + size <= room
            if is_inside or not (holds := algebra.both([own, condition])):
                continue
            if region is None or (region.space is Space.UNKNOWN and region.origins & (DATA | FORGOTTEN)):
                self._note_wild(address, span)
            access = Access(
                (*executor.chain, span), region, offset, size, mode, executor.guard + algebra.conjuncts(holds)
            )
            access.facts, access.alignment, access.value = self.facts, alignment, value
            access.copies, access.is_async = effects.copies(self), is_async
            access.overflows = executor.overflows.of(address)
            self.trace.events.append(access)

    def _note_wild(self, address: Value, span: Span) -> None:
        self.objects.lose(address)
        is_computed = isinstance(address, Term) and address.origins & (DATA | FORGOTTEN | ADDRESS)
        if is_computed and self.objects.has_lost_shared_address and self.trace.facts.shared:
            self.gap("a pointer that may lead into shared memory, and that was not followed", span)

    def load(self, address: Value, scalar: Scalar, span: Span, volatile: bool, unaligned: bool = False) -> Value:
        self.record(address, scalar.size, Mode.READ, span, 1 if unaligned else scalar.size)
        return self._read(address, scalar, volatile)

    def _read(self, address: Value, scalar: Scalar, volatile: bool) -> Value:
        *others, (_, region, offset) = targets(address)
        value = self.objects.read(region, offset, scalar, volatile)
        for condition, region, offset in reversed(others):
            value = self.choice(condition, self.objects.read(region, offset, scalar, volatile), value)
        return value

    def store(self, address: Value, scalar: Scalar, value: Value, span: Span, unaligned: bool = False) -> None:
        self.record(address, scalar.size, Mode.WRITE, span, 1 if unaligned else scalar.size, value)
        self._write(address, {0: Cell(scalar, value)}, span)

    def _write(self, address: Value, cells: dict[int, Cell], span: Span) -> None:
        for condition, region, offset in targets(address):
            self.objects.write(condition, region, offset, cells)
            if region is None or region.origins & FORGOTTEN:
                for lost in [each for each in self.trace.unseen_writes if is_local(each)]:
                    self.objects.scramble(lost)

    def execute(self, node: ir.Statement) -> None:
        executor = self.executor
        match node:
            case ir.Intrinsic():
                if (result := effects.intrinsic(self, node)) is not None:
                    executor.set(node.result, result)
            case ir.Call():
                self._call(node)
            case ir.Copy():
                self._copy(node)
            case ir.Atomic():
                address, _ = executor.evaluate(node.address), [executor.evaluate(each) for each in node.operands]
                mode = Mode.ATOMIC_READ if node.op is AtomicOp.LOAD else Mode.ATOMIC
                is_blind = node.op in (AtomicOp.STORE, AtomicOp.EXCHANGE)
                result = self.objects.unknown("the result of an atomic", node.type, BY_THREAD)
                self.record(address, node.type.size, mode, node.span, node.type.size, result if is_blind else None)
                self._write(address, {0: Cell(node.type, result)}, node.span)
                executor.set(node.result, result)
            case ir.Opaque():
                self._pass_over(node, [executor.evaluate(each) for each in node.pointers])
            case ir.Print():
                for argument in node.arguments:
                    if not isinstance(argument, str):
                        executor.evaluate(argument)
            case ir.HostCall() | ir.LaunchKernel():
                pointers = [executor.evaluate(each) for each in node.arguments]
                self._pass_over(ir.Opaque("a call of the runtime", (), node.span), pointers)

    def _call(self, node: ir.Call) -> None:
        executor = self.executor
        region = only_target(executor.evaluate(node.callee))[0]
        callee = region.target if region and isinstance(region.target, ir.Function) else None
        arguments, result = [executor.evaluate(each) for each in node.arguments], None
        if callee and callee not in executor.stack:
            result = executor.call(callee, arguments, node.span)
        else:
            what = "a recursive call" if callee else "a call through a pointer"
            self._pass_over(ir.Opaque(what, (), node.span, self.trace.facts.is_point(node), is_call=True), arguments)
        if node.result and isinstance(node.result.shape, Leaf) and executor.is_alive:
            executor.set(
                node.result, self.undefined("a result", node.result.shape.scalar) if result is None else result
            )

    def _copy(self, node: ir.Copy) -> None:
        target, source, shape = self.executor.evaluate(node.target), self.executor.evaluate(node.source), node.shape
        alignment = 1 if node.unaligned else shape.align
        self.record(source, shape.size, Mode.READ, node.source_span, alignment)
        self.record(target, shape.size, Mode.WRITE, node.span, alignment)
        into, origin = only_target(target)[0], only_target(source)[0]
        listed = list(islice(parts(shape), _MOST_LOCAL + 1))
        is_followed = len(listed) <= (_MOST_LOCAL if origin and is_local(origin) else _MOST_COPIED)
        if is_followed and (into is None or is_local(into)):
            cells = {
                at: Cell(leaf.scalar, self._read(algebra.add(source, at), leaf.scalar, node.volatile))
                for _, at, leaf in listed
            }
            self._write(target, cells, node.span)
        else:
            for cell in self.objects.contents(origin).cells.values() if origin else ():
                self.objects.lose(cell.value)
            self._write(target, {}, node.span)
            self.scramble_locals(target)

    def scramble_locals(self, pointer: Value) -> None:
        for region in filter(is_local, self.objects.reached_from(pointer)):
            self.objects.scramble(region)

    def _pass_over(self, node: ir.Opaque, pointers: Sequence[Value]) -> None:
        regions = [region for each in pointers for region in self.objects.reached_from(each)]
        if node.may_synchronize or node.named_like_barrier or any(each.space is Space.SHARED for each in regions):
            self.gap(node.what, node.span)
        elif node.is_call and self.trace.facts.has_points:
            self.trace.assumptions[f"{node.callee or 'a call'}() holds no barrier and uses no shared memory"] = None
        for region in regions:
            self.trace.unseen_writes.add(region)
            self.objects.write(1, region, self.undefined("an offset", Scalar.I64), {})

    def leaf(self, node: ir.Expression) -> Value:
        if isinstance(node, ir.Where):
            value = self._coordinates[node.coordinate]
            return self.objects.unknown("the dynamic shared size", Scalar.U32, UNIFORM) if value is None else value
        if isinstance(node, ir.Unknown):
            self.executor.evaluate(node.key)
            symbol = self.objects.unknown(node.what, node.type, BY_THREAD, DATA if node.is_data else FORGOTTEN)
            self.trace.unseen_values.add(symbol)
            return symbol
        assert isinstance(node, ir.FunctionAddress | ir.AddressOf)
        target = node.function if isinstance(node, ir.FunctionAddress) else node.target
        assert not isinstance(target, ir.Variable)
        return self.objects.region_of(target)

    def float_operation(self, node: ir.Apply, operands: tuple[Value, ...]) -> Value:
        if node.op is Op.SELECT:
            self._note_test(operands[0])
            return self.choice(*operands)
        is_simple = all(not isinstance(each, Term) or each.depth < _DEEPEST_FLOAT for each in operands)
        if is_simple and not origins_of(*operands) & (DATA | FORGOTTEN | ADDRESS):
            return self.executor.machine.apply(node.op, node.operands[-1].type, node.type, operands)
        return self.objects.unknown("a computed value", node.type, max(map(self.spread, operands)))

    def choice(self, condition: Value, chosen: Value, other: Value) -> Value:
        return self.objects.choice(condition, chosen, other)

    def assigned(self, node: ir.Set, value: Value) -> Value:
        executor = self.executor
        is_stepped = executor.open_loops and origins_of(value) & TRIP
        if is_stepped and node.variable is executor.structure.counter(executor.open_loops[-1]):
            steps = (each for each in executor.overflows.of(value) if each.exact is value)
            # An int that is stepped by `gridDim.x * blockDim.x` is added as unsigned, and still has to fit an int.
            self.trace.counters += (
                replace(each, scalar=Scalar.I32) if node.value.type is Scalar.I32 else each for each in steps
            )
        return value

    def refined(self, condition: Term) -> Value:
        self._note_test(condition)
        return condition

    def _note_test(self, condition: Value) -> None:
        if origins_of(condition) & (THREAD | BLOCK | TRIP) and not self.executor.is_peeking:
            assert isinstance(condition, Term)
            self.trace.tests.append(Test(condition, self.executor.span))

    def undefined(self, name: str, scalar: Scalar) -> Value:
        return self.objects.unknown(name, scalar, BY_THREAD, FORGOTTEN)

    def initial(self, region: Region) -> Contents:
        return Contents({})

    def unlisted(self, region: Region, contents: Contents, offset: int, scalar: Scalar) -> Value | None:
        return self.objects.unlisted(region, contents, offset, scalar)

    def unrolls(self, loop: ir.Loop, progress: Progress) -> bool:
        trips, steps, holds, left = progress
        if holds == 0 or left == 1:
            return True
        if not trips and left is not None and self.executor.structure.may_skip_a_commit(loop):
            return True  # a pipeline's first trip differs from the rest
        if isinstance(holds, Term) or steps > _UNROLLED_STEPS or self.executor.steps > STEPS // 2:
            return False
        if isinstance(left, int):
            is_worth = self.executor.structure.carries_integers(loop, self.executor.stack[-1])
            return trips + left <= _MOST_UNROLLED and is_worth
        return (
            holds is not None and left is None and trips < _MOST_UNROLLED and not isinstance(loop.condition, ir.Const)
        )

    def remembers_exit(self, conditions: Sequence[Term]) -> bool:
        return True

    def round_counts(self) -> bool:
        return effects.round_up_commits(self)

    def leave_loop(self) -> None:
        pass

    def forgotten(self, name: str, scalar: Scalar, first: Value | None, spread: int) -> Value:
        self.objects.lose(first)
        symbol = self.objects.unknown(name, scalar, spread, FORGOTTEN)
        if first is not None and scalar.is_integer:
            self.trace.first_values[symbol] = first
        return symbol

    def scrambled(self, region: Region, contents: Contents) -> int:
        for cell in contents.cells.values():
            self.objects.lose(cell.value)
        return SCRAMBLED

    def spread(self, value: Value) -> int:
        return self.trace.spread(value)

    def _records(self) -> tuple[list[object], ...]:
        trace = self.trace
        return trace.events, trace.tests, trace.pitches, trace.counters, trace.gaps, self.objects.reused  # type: ignore[return-value]

    def begin_trip(self) -> int:
        self._marks.append(
            (tuple(map(len, self._records())), self.facts, self.executor.guard, self.objects.has_lost_shared_address)
        )
        return len(self._marks) - 1

    def discard_trip(self, mark: int) -> None:
        lengths, self.facts, _, self.objects.has_lost_shared_address = self._marks.pop()
        for records, length in zip(self._records(), lengths, strict=True):
            del records[length:]

    def close_trips(self) -> None:
        """The run has stopped inside trips that may not have settled, so what they recorded cannot be trusted."""
        gaps = list(self.trace.gaps)
        while self._marks:
            self.discard_trip(len(self._marks) - 1)
        self.trace.gaps = gaps

    def end_trip(self, mark: int, general: General) -> None:
        loop, trip, own, staying, fact = general
        lengths, before, guard, _ = self._marks.pop()
        self.facts = before + _of_first_trip(self.facts[len(before) :], trip)
        inner = self.trace.events[lengths[0] :]
        written = {each.region for each in flattened(inner) if isinstance(each, Access) and each.mode >= Mode.WRITE}
        if any(
            region in written and symbol.number < trip.number for region, symbol in self.objects.reused[lengths[-1] :]
        ):
            self.gap("a loop that rewrites an integer that was read before it", loop.span)
        for event in flattened(inner) if fact != 1 else ():
            event.facts += algebra.conjuncts(fact)
        trips = Trips(loop, trip, own, guard, staying, self.executor.ended, inner)
        self.trace.events[lengths[0] :] = [trips] if inner else []


def _of_first_trip(asserted: Sequence[Term], trip: Symbol) -> tuple[Term, ...]:
    """What the assertions of a loop's first trip say about the values from before it. That still holds after it."""
    outer = (fact for fact in asserted if all(each.number <= trip.number for each in fact.symbols))
    return tuple(each for each in map(Substitution({trip: 0}), outer) if isinstance(each, Term))


def _indices(symbols: Symbols, name: str, origin: int, sizes: Sequence[Value], most: Sequence[int]) -> Iterator[Value]:
    for axis, size, limit in zip("xyz", sizes, most, strict=True):
        if bounds(size)[1] <= 1:
            yield 0
        else:
            symbol = symbols.between(f"{name}.{axis}", origin, 0, min(bounds(size)[1], limit) - 1)
            symbol.limit = size
            yield symbol


def _coordinates(site: LaunchSite, thread: Sequence[Value], block: Sequence[Value]) -> dict[Coordinate, Value | None]:
    found: dict[Coordinate, Value | None] = {Coordinate.DYNAMIC_SHARED_BYTES: site.shared_bytes}
    for name, values in ("thread", thread), ("block", block), ("block_dim", site.block), ("grid_dim", site.grid):
        found |= {Coordinate(f"{name}_{axis}"): value for axis, value in zip("xyz", values, strict=True)}
    rows = algebra.add(thread[1], algebra.multiply(thread[2], site.block[1]))
    rank = algebra.add(thread[0], algebra.multiply(rows, site.block[0]))
    return found | {Coordinate.RANK: rank, Coordinate.LANE: algebra.modulo(rank, WARP_SIZE)}
