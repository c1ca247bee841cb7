"""Compiles intrinsics."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site

from .. import taints
from . import barriers, expressions, memory, warps, wishes
from .machine import WINDOW_SHIFT, Machine
from .regions import SHIFT
from .values import Frame, Value

if TYPE_CHECKING:
    from .statements import Assign, Execute


def compile_intrinsic(node: ir.Intrinsic, assign: Assign) -> Execute:
    if node.effect is Effect.ASSERT:
        return _assertion(node)
    arguments = [expressions.value(each) for each in node.arguments]
    handler = _HANDLERS.get(node.effect, _host_only)

    def run(m: Machine, f: Frame) -> None:
        result = handler(m, (*m.chain, node.span), *[each(m, f) for each in arguments])
        if result:
            assign(m, f, result)

    return run


def _assertion(node: ir.Intrinsic) -> Execute:
    holds = expressions.value(node.arguments[0])

    def run(m: Machine, f: Frame) -> None:
        data, taint = holds(m, f)
        if not m.mask.pick(data).all() and not taint & (taints.CUT | m.causes.opaque):
            m.trial.assertion_wishes += wishes.wishes(m, f, node.arguments[0], True, taint)
            _fail(m, taint)

    return run


def _fail(m: Machine, taint: int) -> None:
    m.seen.failed_assertion = (m.seen.failed_assertion or 0) | (taint or m.guard)
    m.lasting |= taints.DOUBT


def _trap(m: Machine, site: Site) -> None:
    _fail(m, 0)
    m.trapped = m.trapped | m.mask.bits
    barriers.exit_kernel(m, site[-1])


def _count(m: Machine, site: Site, predicate: Value) -> Value:
    barriers.block_barrier(m, site, Effect.BARRIER_COUNT)
    return np.uint32(np.count_nonzero(m.mask.bits & predicate[0])), predicate[1]


def _to_shared(m: Machine, site: Site, pointer: Value) -> Value:
    address = np.uint32(0)
    for region in m.shared:
        is_here = pointer[0] >> np.uint64(SHIFT) == region.base >> SHIFT
        address = address + is_here * (pointer[0].astype(np.uint32) + np.uint32(region.window))
    return address, pointer[1]


def _from_shared(m: Machine, site: Site, address: Value) -> Value:
    shifts = np.array([0, *(region.base - region.window for region in m.shared), 0], np.uint64)
    return address[0] + shifts.take(address[0] >> WINDOW_SHIFT, mode="clip"), address[1]


def _copy_async(m: Machine, site: Site, target: Value, source: Value, size: Value, read_size: Value) -> None:
    """The data lands at once, and the write is logged again in every interval until it is waited for."""
    length = int(size[0])
    word = Scalar.F32 if length % 4 == 0 else Scalar.U8
    layout = [(at, word) for at in range(0, length, word.size)]
    values = memory.read(m, memory.decode(m, source), layout, length, site[-1])
    if access := memory.write(m, memory.decode(m, target), layout, length, values, site[-1]):
        access.is_async = True
        if len(access.lanes) and not target[1] & m.causes.opaque:
            m.in_flight.append((access, m.commits[access.lanes]))


def _commit(m: Machine, site: Site) -> None:
    m.commits = m.commits + m.mask.bits


def _wait(m: Machine, site: Site, newest: Value) -> None:
    finished_below = np.where(m.mask.bits, m.commits - newest[0].astype(np.int32), -1)
    flying = []
    for access, groups in m.in_flight:
        is_flying = groups >= finished_below[access.lanes]
        if not is_flying.all() and access.clock is not m.clock:
            m.log[access.region].append(m.again(access))
        if is_flying.all():
            flying.append((access, groups))
        elif is_flying.any():
            rest = m.again(access)
            rest.lanes = access.lanes[is_flying]
            rest.offsets = access.offsets if type(access.offsets) is int else access.offsets[is_flying]
            flying.append((rest, groups[is_flying]))
    m.in_flight = flying


def _host_only(m: Machine, site: Site, *arguments: Value) -> None:
    """A kernel may call the runtime to launch another. That touches nothing of its own block."""


_HANDLERS: dict[Effect, Callable[..., Value | None]] = {
    Effect.BARRIER: lambda m, site: barriers.block_barrier(m, site, Effect.BARRIER),
    Effect.BARRIER_COUNT: _count,
    Effect.GRID_BARRIER: lambda m, site: barriers.block_barrier(m, site, Effect.GRID_BARRIER),
    Effect.NAMED_BARRIER: lambda m, site, number, threads: barriers.named_barrier(m, number, threads, True),
    Effect.NAMED_ARRIVE: lambda m, site, number, threads: barriers.named_barrier(m, number, threads, False),
    Effect.SPLIT_INIT: lambda m, site, address, count: None,
    Effect.SPLIT_ARRIVE: lambda m, site, address: barriers.split_arrive(m, address),
    Effect.SPLIT_WAIT: lambda m, site, address, phase: barriers.split_wait(m, address, phase),
    Effect.WARP_BARRIER: lambda m, site, mask: warps.barrier(m, site, Effect.WARP_BARRIER, mask),
    Effect.TILE_BARRIER: lambda m, site, mask: warps.barrier(m, site, Effect.TILE_BARRIER, mask),
    Effect.SHUFFLE: warps.shuffle,
    Effect.BALLOT: warps.ballot,
    Effect.MATCH: warps.match,
    Effect.ACTIVE_MASK: lambda m, site: warps.active_mask(m),
    Effect.FENCE: lambda m, site: None,
    Effect.ASYNC_COPY: _copy_async,
    Effect.ASYNC_COMMIT: _commit,
    Effect.ASYNC_WAIT: _wait,
    Effect.TO_SHARED: _to_shared,
    Effect.FROM_SHARED: _from_shared,
    Effect.REQUIRE_ALIGNED: lambda m, site, pointer, multiple: None,
    Effect.REQUIRE_PITCH: lambda m, site, pointer, pitch, multiple: None,
    Effect.TRAP: _trap,
    Effect.EXIT: lambda m, site: barriers.exit_kernel(m, site[-1]),
}
