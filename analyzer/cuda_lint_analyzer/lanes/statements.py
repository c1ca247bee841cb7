"""Compiles statements to closures. The arms of a branch run one after the other, each under its own mask."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.meanings import NUMPY_TYPES, Number
from cuda_lint_ir.shapes import Leaf, Shape, parts

from .. import taints
from ..facts import structure
from ..facts.structure import Structure
from ..taints import Kind
from . import barriers, effects, expressions, flips, loops, memory
from .coverage import UntakenBranch
from .machine import Machine, OutOfSteps
from .regions import Code, Local, Shared
from .values import Frame, Mask, Value, blend, distinct

Execute = Callable[[Machine, Frame], None]
Assign = Callable[[Machine, Frame, Value], None]

_DEEPEST_CALL = 48
_MOST_PARTS = 2048  # of one copy; the rest are left rough


class Compiler:
    """Compiles a list of statements when it first runs. Keep one for as long as the functions live."""

    def __init__(self) -> None:
        self.structure = Structure()
        self._functions: dict[ir.Function, Execute] = {}
        self.declarations: set[ir.Statement] = set()
        self._sizes: dict[ir.Variable, int] = {}  # the number of variables in each one's function

    def call(self, m: Machine, function: ir.Function, arguments: Iterable[Value]) -> Value | None:
        body = function.body
        if function not in self._functions:
            self.declarations |= self.structure.declarations(function)
            self._sizes |= dict.fromkeys(body.variables, len(body.variables))
            self._functions[function] = self.sequence(body.statements)
        count = m.mask.count
        f: Frame = [None] * len(body.variables) + [count] * (len(body.variables) + 1)
        for parameter, argument in zip(body.parameters, arguments, strict=False):
            if parameter.in_memory:
                expressions.local(m, f, parameter).store(0, argument, m.mask)
            else:
                f[parameter.number] = argument
        outer = m.leaving, m.result, m.guard
        m.leaving, m.result = {}, None
        self._functions[function](m, f)
        m.mask |= m.leaving.get(None, m.nobody)
        result = m.result and (m.result[0], m.result[1] | m.guard & ~outer[2])
        m.leaving, m.result, m.guard = outer
        return result

    def sequence(self, statements: list[ir.Statement]) -> Execute:
        compiled: list[Execute] = []
        key, length = id(statements), len(statements)

        def run(m: Machine, f: Frame) -> None:
            m.steps += length
            if m.steps > m.budget:
                raise OutOfSteps
            if not compiled:
                compiled.extend(map(self.statement, statements))
            done = 0
            for done, execute in enumerate(compiled, 1):  # noqa: B007
                execute(m, f)
                if not m.mask.count:
                    break
            reached = m.coverage.reached
            if reached.get(key, 0) < length:
                reached[key] = max(done, reached.get(key, 0))
                if done < length and m.guard and m.coverage.lacks(statements):
                    m.coverage.skipped[key] = statements, m.last_exit

        return run if statements else lambda m, f: None

    def statement(self, node: ir.Statement) -> Execute:
        match node:
            case ir.Set():
                return self._set(node)
            case ir.Store():
                return _store(node)
            case ir.If():
                return Branch(self, node).run
            case ir.Loop():
                return loops.Loop(self, node).run
            case ir.Block():
                return self._block(node)
            case ir.Break():
                return lambda m, f: leave(m, node.label)
            case ir.Return():
                return _return(node)
            case ir.Call():
                return self._call(node)
            case ir.Copy():
                return _copy(node)
            case ir.Atomic():
                return self._atomic(node)
            case ir.Intrinsic():
                return effects.compile_intrinsic(node, self.assigner(node, node.result))
            case ir.Opaque():
                return _opaque(node)
            case ir.Print():
                return _evaluation([each for each in node.arguments if not isinstance(each, str)])
        return _evaluation(node.arguments)  # a launch from the device: the child is a kernel of its own

    def assigner(self, node: ir.Statement, variable: ir.Variable | None) -> Assign:
        if variable is None:
            return lambda m, f, value: None
        if variable.in_memory:
            return lambda m, f, value: expressions.local(m, f, variable).store(
                0, (value[0], value[1] | m.guard), m.mask
            )
        number, owners = variable.number, variable.number + self._sizes[variable]

        def declare(m: Machine, f: Frame, value: Value) -> None:
            f[number], f[owners] = value, m.mask.count

        def assign(m: Machine, f: Frame, value: Value) -> None:
            old = f[number]
            f[number] = value if old is None or m.mask.count >= f[owners] else blend(m.mask, value, old)

        return declare if node in self.declarations else assign

    def _set(self, node: ir.Set) -> Execute:
        evaluate, assign = expressions.value(node.value), self.assigner(node, node.variable)
        return lambda m, f: assign(m, f, evaluate(m, f))

    def _block(self, node: ir.Block) -> Execute:
        body, summary = self.sequence(node.body), self.structure.of(node)

        def run(m: Machine, f: Frame) -> None:
            guard = m.guard
            body(m, f)
            m.mask |= m.leaving.pop(node.label, m.nobody)
            rejoin(m, f, summary, guard)

        return run

    def _call(self, node: ir.Call) -> Execute:
        arguments, assign = [expressions.value(each) for each in node.arguments], self.assigner(node, node.result)
        callee = expressions.value(node.callee)
        direct = node.callee.function if isinstance(node.callee, ir.FunctionAddress) else None
        nothing = (
            NUMPY_TYPES[node.result.shape.scalar](0) if node.result and isinstance(node.result.shape, Leaf) else None
        )

        def enter(m: Machine, f: Frame, function: ir.Function, values: list[Value]) -> None:
            chain, result = m.chain, None
            if len(chain) < _DEEPEST_CALL:
                m.chain = (*chain, node.span)
                result = self.call(m, function, values)
                m.chain = chain
            elif node.span not in chain and m.coverage.facts.is_point(node):
                m.gap(f"calls that nest deeper than the limit of {_DEEPEST_CALL}", (*chain, node.span))
            if m.mask.count:
                assign(m, f, result or (nothing, taints.CUT))

        def run(m: Machine, f: Frame) -> None:
            values = [each(m, f) for each in arguments]
            if direct:
                enter(m, f, direct, values)
                return
            (targets, taint), entry, guard, after = callee(m, f), m.mask, m.guard, m.nobody
            for target in map(np.uint64, distinct(entry.pick(targets))):
                m.mask, m.guard = Mask(entry.bits & (targets == target)), guard | taint
                region = memory.decode(m, (target, 0))[0]
                if isinstance(region, Code):
                    enter(m, f, region.function, values)
                else:
                    unseen = ir.Opaque(
                        "a call through a pointer whose target is not known", (), node.span, is_call=True
                    )
                    assign(m, f, (nothing, _pass_over(m, unseen, [each for each in values if each[0].itemsize == 8])))
                after |= m.mask
            m.mask, m.guard = after, guard

        return run

    def _atomic(self, node: ir.Atomic) -> Execute:
        locate, operands = expressions.pointer(node.address), [expressions.value(each) for each in node.operands]
        assign = self.assigner(node, node.result)
        return lambda m, f: assign(m, f, memory.atomic(m, node, locate(m, f), [each(m, f) for each in operands]))


class Condition:
    """What a branch and a loop have in common."""

    def __init__(self, compiler: Compiler, node: ir.If | ir.Loop) -> None:
        self.node = node
        self.evaluate = expressions.value(node.condition)
        self.summary = compiler.structure.of(node)
        self.synchronizes = compiler.structure.synchronizes(self.summary)
        self.parts_threads = self.synchronizes or bool(self.summary.exits)

    @cached_property
    def is_private(self) -> bool:
        """It seems to steer only the thread's own variables."""
        inner = walk.statements([self.node])
        places = (each.target if isinstance(each, ir.Copy) else getattr(each, "address", None) for each in inner)
        return not self.parts_threads and not any(isinstance(each, ir.Index) for each in places)

    def split(self, m: Machine, f: Frame, may_force: bool = True) -> tuple[Mask, Mask, int]:
        """The threads for which it holds, those for which it does not, and its taint."""
        data, taint = self.evaluate(m, f)
        if taint:
            if m.forced and may_force and self.node in m.forced:
                data, taint = self._force(m, data, taint)
            if taint & m.causes.poison:
                m.use(taint, self.node.span, is_private=self.is_private)
                taint = taint & ~m.causes.poison | taints.CUT
            if (fresh := taint & m.causes.assumed & ~m.seen.write_taint) and (
                self.summary.exits or m.coverage.facts.holds_point(self.node)
            ):
                m.seen.write_taint |= fresh
            if self.parts_threads:
                m.between.append((m.order, taint))
            if self.synchronizes:
                m.seen.control_taint |= taint
                m.seen.grid_taint |= taint
                if taint & taints.BLOCK:
                    m.seen.block_splits.setdefault(len(m.seen.grid_barriers), (*m.chain, self.node.span))
            m.guard |= taint
            m.seen.branch_taint |= taint
        mask = m.mask
        if data.ndim == 0:
            return (mask, m.nobody, taint) if data else (m.nobody, mask, taint)
        m.seen.lane_taint |= taint
        chosen = Mask(data if mask.is_full else data & mask.bits)
        if chosen.count in (0, mask.count):
            return (mask, m.nobody, taint) if chosen.count else (m.nobody, mask, taint)
        return chosen, Mask(mask.bits ^ chosen.bits, mask.count - chosen.count), taint

    def _force(self, m: Machine, data: Number, taint: int) -> Value:
        wanted = m.forced[self.node]
        if (m.mask.pick(data) == wanted).any():
            return data, taint
        text = f"'{' '.join(self.node.span.text.split())[:60]}' can be {str(wanted).lower()}"
        # A condition that differs between threads may well hold for only one of them.
        return np.bool_(wanted), taint | m.causes.bit(Kind.FORCED, self.node, text) | taints.CUT * data.ndim

    def branch(self, m: Machine, f: Frame, wanted: bool, taint: int) -> UntakenBranch:
        return UntakenBranch(
            m.trial.candidate,
            self.node,
            wanted,
            taint,
            m.causes.has(taint, Kind.GUESS),
            tuple(flips.flips(m, f, self.node.condition, wanted, taint)),
            m.trial.small_buffers(taint | m.guard),
        )

    def note_split(self, m: Machine, left_behind: Mask) -> None:
        m.parted_at[left_behind.bits] = len(m.splits)
        m.splits.append(((*m.chain, self.node.span), m.guard))


class Branch(Condition):
    def __init__(self, compiler: Compiler, node: ir.If) -> None:
        super().__init__(compiler, node)
        self.lists = node.otherwise, node.then
        self.arms = [compiler.sequence(each) for each in self.lists]
        self.exits = [bool(compiler.structure.summary(each).exits) for each in self.lists]

    def run(self, m: Machine, f: Frame) -> None:
        guard, entry = m.guard, m.mask
        chosen, others, taint = self.split(m, f)
        if chosen.count and others.count:
            inner = m.guard
            if self.parts_threads:
                self.note_split(m, others)
            m.mask = chosen
            self.arms[1](m, f)
            after, after_guard = m.mask, m.guard
            if self.parts_threads:
                self.note_split(m, after if after.count else chosen)
            m.mask, m.guard = others, inner
            self.arms[0](m, f)
            m.mask = entry if after.count + m.mask.count == entry.count else m.mask | after
            m.guard |= after_guard
        else:
            went = bool(chosen.count)
            if taint:
                self._note_untaken(m, f, went, taint)
            self.arms[went](m, f)
        if m.guard != guard:
            rejoin(m, f, self.summary, guard)

    def _note_untaken(self, m: Machine, f: Frame, went: bool, taint: int) -> None:
        coverage, untaken = m.coverage, self.lists[not went]
        if untaken and id(untaken) not in coverage.reached:
            if coverage.lacks(untaken):
                if id(untaken) not in coverage.skipped:
                    coverage.skipped[id(untaken)] = untaken, self.branch(m, f, not went, taint)
                m.seen.write_taint |= taint
            elif self.exits[not went] and coverage.facts.has_barrier and id(untaken) not in coverage.untaken_exits:
                coverage.untaken_exits[id(untaken)] = self.branch(m, f, not went, taint)
        elif not untaken and self.synchronizes and id(untaken) not in coverage.untaken_exits:
            coverage.untaken_exits[id(untaken)] = self.branch(m, f, not went, taint)
        if (
            self.exits[went]
            and coverage.facts.has_points
            and (m.last_exit is None or m.last_exit.node is not self.node)
        ):
            m.last_exit = self.branch(m, f, not went, taint)


def rejoin(m: Machine, f: Frame, summary: structure.Summary, guard: int) -> None:
    """What a construct may have assigned rests on its conditions, and so does what it may have jumped past."""
    if added := m.guard & ~guard:
        stain(f, summary.assigned, added)
        if not summary.exits:
            m.guard = guard


def stain(f: Frame, variables: Iterable[ir.Variable], taint: int) -> None:
    for variable in variables:
        held = f[variable.number]
        if isinstance(held, Local):
            held.blur(taint)
        elif held:
            f[variable.number] = held[0], held[1] | taint


def leave(m: Machine, label: ir.Label | None) -> None:
    m.leaving[label] = m.leaving.get(label, m.nobody) | m.mask
    m.mask = m.nobody


def _return(node: ir.Return) -> Execute:
    evaluate = expressions.value(node.value) if node.value else None

    def run(m: Machine, f: Frame) -> None:
        if evaluate:
            m.result = evaluate(m, f) if m.result is None else blend(m.mask, evaluate(m, f), m.result)
        if m.chain:
            leave(m, None)
        else:
            barriers.exit_kernel(m, node.span)

    return run


def _store(node: ir.Store) -> Execute:
    locate, evaluate = expressions.pointer(node.address), expressions.value(node.value)
    layout, size = ((0, node.value.type),), node.value.type.size

    def run(m: Machine, f: Frame) -> None:
        memory.write(m, locate(m, f), layout, size, (evaluate(m, f),), node.span, node.volatile)

    return run


@lru_cache(maxsize=256)
def _layout(shape: Shape) -> memory.Layout:
    return [(part.offset, part.leaf.scalar) for part, _ in zip(parts(shape), range(_MOST_PARTS), strict=False)]


def _copy(node: ir.Copy) -> Execute:
    target, source, layout = expressions.pointer(node.target), expressions.pointer(node.source), _layout(node.shape)
    size = node.shape.size

    def run(m: Machine, f: Frame) -> None:
        m.steps += len(layout) // 8
        place = target(m, f)
        values = memory.read(m, source(m, f), layout, size, node.source_span, node.volatile)
        memory.write(m, place, layout, size, values, node.span, node.volatile)

    return run if layout else lambda m, f: None


def _evaluation(nodes: Iterable[ir.Expression]) -> Execute:
    operands = [expressions.value(each) for each in nodes]

    def run(m: Machine, f: Frame) -> None:
        for each in operands:
            each(m, f)

    return run


def _opaque(node: ir.Opaque) -> Execute:
    pointers = [expressions.value(each) for each in node.pointers]

    def run(m: Machine, f: Frame) -> None:
        _pass_over(m, node, [each(m, f) for each in pointers])

    return run


def _pass_over(m: Machine, node: ir.Opaque, pointers: list[Value]) -> int:
    """Forgets what the code may have changed, and gives the taint of that."""
    site = (*m.chain, node.span)
    taint = m.causes.bit(Kind.OPAQUE, node.what, node.what, site)
    touches_shared, seen = False, set()
    for data, _ in pointers:
        region = memory.decode(m, (np.uint64(m.mask.each(data).view(np.uint64)[0]), 0))[0]
        if isinstance(region, Shared):
            region.taint |= taint
            region.is_initialized = touches_shared = True
        elif isinstance(region, Local) and region not in seen:
            seen.add(region)
            pointers += [cell for cell in region.cells.values() if cell[0].dtype == np.uint64]
            region.blur(taint)
    if touches_shared or (node.may_synchronize and not node.named_like_barrier):
        m.gap(node.what, site)
        m.in_flight.clear()
        m.end_interval()
        for region in m.shared:
            region.is_initialized = True
        m.unseen_syncs += node.may_synchronize
        m.lasting |= taint if node.may_synchronize and not node.is_call else 0
    elif node.is_call:
        name = f"{node.callee}()" if node.callee else node.what
        if node.named_like_barrier:
            m.gap(node.what, site)
        doubt = node.named_like_barrier * (taints.UNSEEN_BARRIER if m.mask.is_full else taints.LASTING_DOUBT)
        m.lasting |= doubt
        m.between.append((m.order, doubt | m.causes.bit(Kind.CALL, name, f"{name} holds no barrier")))
    return taint
