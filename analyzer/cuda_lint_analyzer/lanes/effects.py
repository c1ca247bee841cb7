"""Compiles intrinsics for the lanes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.operations import SIMULATED_EFFECTS, Coordinate, Effect, Op, Scope
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site
from cuda_lint_ir.tensors import Element, Product, Role

from .. import taints
from . import barriers, expressions, flips, memory, warps
from .machine import WINDOW_SHIFT, Machine
from .regions import SHIFT, Local
from .values import Frame, Value

if TYPE_CHECKING:
    from .statements import Assign, Execute

_IGNORED = frozenset(
    {Effect.FENCE, Effect.PROXY_FENCE, Effect.REQUIRE_ALIGNED, Effect.REQUIRE_PITCH, Effect.MATRIX_ARRANGE}
    | {Effect.SPLIT_INIT, Effect.SPLIT_INVALIDATE, Effect.SPLIT_DROP, Effect.BULK_COMMIT, Effect.BULK_WAIT}
    | {Effect.PRODUCT_FENCE, Effect.PRODUCT_COMMIT, Effect.PRODUCT_WAIT}
)
_SUMS = {Element.F32: Scalar.F32, Element.F64: Scalar.F64, Element.S32: Scalar.I32}
_PRODUCT = "a tensor-core product"


def compile_intrinsic(node: ir.Intrinsic, assign: Assign) -> Execute:
    if node.effect is Effect.ASSERT:
        return _assertion(node)
    if node.effect in _IGNORED:
        return lambda m, f: None
    if node.effect is Effect.MATRIX_PRODUCT:
        return _product(node)
    if node.effect in SIMULATED_EFFECTS:
        return _left_to_simulator(node, assign)
    arguments = [expressions.value(each) for each in node.arguments]
    handler = _HANDLERS.get(node.effect, _host_only)

    def run(m: Machine, f: Frame) -> None:
        result = handler(m, (*m.chain, node.span), *[each(m, f) for each in arguments])
        if result:
            assign(m, f, result)

    return run


def _product(node: ir.Intrinsic) -> Execute:
    """Its result is data like any other, so it is made up, and the operands are not even looked at."""
    form, target = node.form, expressions.value(node.arguments[-1])
    assert isinstance(form, Product)
    scalar = _SUMS.get(form.d, Scalar.U32)
    offsets = range(0, form.words(Role.SUMS, form.d) * scalar.size, scalar.size)
    rank = ir.Apply(Scalar.U64, Op.CONVERT, (ir.Where(Coordinate.RANK),))
    data = expressions.value(ir.Unknown(scalar, _PRODUCT, rank, node.span, is_data=True))

    def run(m: Machine, f: Frame) -> None:
        pointer, value = memory.decode(m, target(m, f)), data(m, f)
        if type(pointer[0]) is Local:
            layout = [(at, scalar) for at in offsets]
            memory.write(m, pointer, layout, len(offsets) * scalar.size, [value] * len(offsets), node.span)

    return run


def _left_to_simulator(node: ir.Intrinsic, assign: Assign) -> Execute:
    """Threads cannot be suspended here. So every wait is over at once, and all that follows is only rough."""
    pointer = expressions.value(node.arguments[0]) if node.effect is Effect.MAP_SHARED else None
    is_grid_wait = node.effect is Effect.GROUP_WAIT and node.scope is Scope.DEVICE

    def run(m: Machine, f: Frame) -> None:
        m.barriers += 1
        m.rely_on(m.guard)
        m.seen.spans.add(node.span)
        if is_grid_wait:
            m.seen.grid_barriers.append(((*m.chain, node.span), m.guard | m.lasting))
        m.lasting |= taints.CUT
        m.log.clear()
        m.in_flight.clear()
        for region in m.shared:
            region.is_initialized = True
            region.taint |= taints.CUT
        if pointer:
            assign(m, f, pointer(m, f))
        elif node.result:
            assign(m, f, (np.True_ if node.effect is Effect.SPLIT_TEST else np.uint32(0), 0))

    return run


def _cluster_size(m: Machine, site: Site, axis: Value) -> Value:
    candidate = m.trial.candidate
    cluster = (candidate.kernel.kernel and candidate.kernel.kernel.cluster) or candidate.launch.cluster
    return np.uint32((cluster or Dim3())[int(axis[0])]), 0 if cluster else m.trial.grid_taint


def _assertion(node: ir.Intrinsic) -> Execute:
    holds = expressions.value(node.arguments[0])

    def run(m: Machine, f: Frame) -> None:
        data, taint = holds(m, f)
        if not m.mask.pick(data).all() and not taint & (taints.CUT | m.causes.opaque):
            m.trial.assertion_flips += flips.flips(m, f, node.arguments[0], True, taint)
            _fail(m, taint)

    return run


def _fail(m: Machine, taint: int) -> None:
    m.seen.failed_assertion = (m.seen.failed_assertion or 0) | (taint or m.guard)
    m.lasting |= taints.LASTING_DOUBT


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
    m.note_early_uses()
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
    Effect.CLUSTER_SIZE: _cluster_size,
    Effect.IS_COOPERATIVE: lambda m, site: (np.bool_(m.trial.candidate.launch.cooperative), 0),
    Effect.SHARED_RANK: lambda m, site, pointer, own: (own[0], own[1] | taints.CUT),
    Effect.WARP_BARRIER: lambda m, site, mask: warps.barrier(m, site, Effect.WARP_BARRIER, mask),
    Effect.TILE_BARRIER: lambda m, site, mask: warps.barrier(m, site, Effect.TILE_BARRIER, mask),
    Effect.SHUFFLE: warps.shuffle,
    Effect.BALLOT: warps.ballot,
    Effect.MATCH: warps.match,
    Effect.ACTIVE_MASK: lambda m, site: warps.active_mask(m),
    Effect.ASYNC_COPY: _copy_async,
    Effect.ASYNC_COMMIT: _commit,
    Effect.ASYNC_WAIT: _wait,
    Effect.TO_SHARED: _to_shared,
    Effect.FROM_SHARED: _from_shared,
    Effect.TRAP: _trap,
    Effect.EXIT: lambda m, site: barriers.exit_kernel(m, site[-1]),
}
