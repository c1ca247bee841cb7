"""Runs loops. A long one is cut: it makes its first trips, skips ahead where it can, and makes its last."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.meanings import Number
from cuda_lint_ir.operations import Op
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.structs import Struct

from .. import taints
from ..facts import structure
from . import expressions, statements
from .machine import Machine
from .records import Spin, Trip
from .regions import Buffer, Local, Shared
from .values import Frame

if TYPE_CHECKING:
    from .statements import Compiler

_UPWARDS = {Op.LT: (1, 0), Op.LE: (1, 1), Op.GT: (-1, 0), Op.GE: (-1, 1), Op.NE: (1, 0)}
_LAST_TRIPS = 3  # made after a skip, for threads that leave at different times


class _Counts(Struct, frozen=True):
    steps: int
    barriers: int
    shared_writes: int
    shared_reads: int
    warp_operations: int
    integer_stores: int
    global_loads: int
    polls: int


def _counts(m: Machine) -> _Counts:
    return _Counts(
        m.steps,
        m.barriers,
        m.shared_writes,
        m.shared_reads,
        m.warp_operations,
        m.integer_stores,
        m.global_loads,
        len(m.polls),
    )


class Loop:
    def __init__(self, compiler: Compiler, node: ir.Loop) -> None:
        self.node = node
        self.condition = statements.Condition(compiler, node)
        self.summary = self.condition.summary
        self.head, self.body, self.step = (compiler.sequence(each) for each in (node.head, node.body, node.step))
        self.counter = compiler.structure.counter(node)
        self.is_geometric = structure.is_geometric(node)
        self.inductions = {
            each.variable: (expressions.value(each.step), each.scale) for each in compiler.structure.inductions(node)
        }
        self.assigners = {each: compiler.assigner(node, each) for each in self.inductions}
        self.others = [each for each in self.summary.assigned if each not in self.inductions]
        declared = {walk.assigned(each) for each in walk.statements([node]) if each in compiler.declarations}
        carried = [each for each in self.others if each.name and each not in declared]
        self.carries_integers = any(isinstance(each.shape, Leaf) and not each.shape.scalar.is_float for each in carried)

    def run(self, m: Machine, f: Frame) -> None:
        node, condition = self.node, self.condition
        guard, entry, outer, start = m.guard, m.mask, m.trip, _counts(m)
        done, trips, last_trip = m.nobody, 0, None
        while True:
            held = f[self.counter.number] if self.counter else None
            m.trip = Trip(outer, node, trips, self.counter.name if self.counter and held else "", held and held[0])
            self.head(m, f)
            if not m.mask.count:
                break
            staying, ending, taint = condition.split(m, f, may_force=trips == 0)
            done |= ending
            if not staying.count:
                if taint and not trips and m.coverage.lacks(node.body) and id(node.body) not in m.coverage.skipped:
                    m.coverage.skipped[id(node.body)] = node.body, condition.branch(m, f, True, taint)
                m.mask = staying
                break
            if ending.count and condition.parts_threads:
                condition.note_split(m, ending)
            m.mask = staying
            m.steps += 1
            self.body(m, f)
            if m.mask.count:
                self.step(m, f)
            trips += 1
            if not m.mask.count:
                break
            if (
                last_trip is None
                and trips >= max(2, m.trial.candidate.least_trips)
                and self._has_seen_enough(m, start, trips)
            ):
                self._note_spin(m, start, entry.count)
                last_trip = trips + self._skip_ahead(m, f, start)
            if trips == last_trip:
                if (
                    self.inductions
                    and structure.is_pure(node.condition)
                    and not m.mask.pick(condition.evaluate(m, f)[0]).any()
                ):
                    break
                self._blur(m, f, start, self.summary.assigned)
                break
        m.mask = m.mask | done | m.leaving.pop(node.label, m.nobody)
        m.mask, m.trip = entry if m.mask.count == entry.count else m.mask, outer
        if m.barriers > start.barriers:
            m.seen.most_trips[node] = max(trips, m.seen.most_trips.get(node, 0))
        statements.rejoin(m, f, self.summary, guard)

    def _has_seen_enough(self, m: Machine, start: _Counts, trips: int) -> bool:
        spent = m.steps - start.steps
        if m.steps > m.budget // 2:
            return True
        if self.is_geometric:
            return trips >= 64 or spent > 5000
        if m.barriers > start.barriers:
            return trips >= 8 or spent > (60 if trips > 2 else 600)
        if m.shared_writes > start.shared_writes:
            return trips >= 40 or spent > (300 if trips > 3 else 1000)
        if m.warp_operations > start.warp_operations:
            return (trips >= 6 and spent > 60) or spent > 400
        if m.shared_reads > start.shared_reads:
            return trips >= 8 or spent > 60
        is_arithmetic = not self.carries_integers and m.integer_stores == start.integer_stores
        if is_arithmetic or len(m.polls) > start.polls:
            return True
        return trips >= (4 if m.global_loads > start.global_loads else 40) or spent > 200

    def _note_spin(self, m: Machine, start: _Counts, entered: int) -> None:
        polls = [each for each in m.polls[start.polls :] if isinstance(each.region, Buffer)]
        if polls and m.guard & taints.SIGNAL and m.mask.count == entered and not self.inductions:
            m.seen.spins.append(Spin(polls[0], m.guard | m.lasting))

    def _trips_left(self, m: Machine, f: Frame) -> Number | None:
        """For each active thread, if the loop counts towards a fixed bound."""
        test = self.node.condition
        if not isinstance(test, ir.Apply) or test.op not in _UPWARDS or self.node.head:
            return None
        variable, bound = structure.variable_in(test.operands[0]), test.operands[1]
        if (
            variable not in self.inductions
            or not structure.is_invariant(bound, self.summary.assigned)
            or not f[variable.number]
        ):
            return None
        (sign, inclusive), (step, scale) = _UPWARDS[test.op], self.inductions[variable]
        now, end, stride = (
            m.mask.each(each[0]).astype(np.int64)
            for each in (f[variable.number], expressions.value(bound)(m, f), step(m, f))
        )
        stride = stride * scale * sign
        return np.maximum(0, -(-((end - now) * sign + inclusive) // stride)) if (stride > 0).all() else None

    def _skip_ahead(self, m: Machine, f: Frame, start: _Counts) -> int:
        """Gives the number of trips that are still to be made."""
        left = self._trips_left(m, f)
        if left is None:
            return 0
        is_quiet = m.warp_operations == start.warp_operations and m.coverage.facts.last_point(self.node.body) < 0
        if is_quiet:
            skip = left[0] if left.min() == left.max() else m.mask.spread(left)
        else:
            skip = np.int64(max(0, int(left.min()) - 1) & ~1)  # even, so that double buffers keep their turns
        if skip.any():
            for variable, (step, scale) in self.inductions.items():
                if held := f[variable.number]:
                    stride, taint = step(m, f)
                    moved = held[0] + (skip * scale * stride.astype(np.int64)).astype(held[0].dtype)
                    self.assigners[variable](m, f, (moved, held[1] | taint))
            self._blur(m, f, start, self.others)
        return 0 if is_quiet else _LAST_TRIPS

    def _blur(
        self, m: Machine, f: Frame, start: _Counts, variables: list[ir.Variable] | frozenset[ir.Variable]
    ) -> None:
        """Trips were left out, so what they would have changed is only roughly right."""
        statements.stain(f, variables, taints.CUT)
        for region in [region for region, step in m.written.items() if step > start.steps]:
            if isinstance(region, Shared):
                region.taint |= taints.CUT
                region.is_initialized = True
            elif isinstance(region, Local):
                region.blur(taints.CUT)
                del m.written[region]
        if m.barriers > start.barriers:
            m.in_flight.clear()
            m.end_interval()
        elif m.warp_operations > start.warp_operations or len(m.polls) > start.polls:
            m.between.append((m.order, taints.CUT))
