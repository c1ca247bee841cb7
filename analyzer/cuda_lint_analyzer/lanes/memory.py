"""Loads, stores, copies and atomics, for every kind of region."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from cuda_lint_ir import contents
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Fill, Pattern
from cuda_lint_ir.meanings import NUMPY_TYPES, UNSIGNED, Number, select
from cuda_lint_ir.operations import AtomicOp
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from .. import taints
from ..taints import Kind
from . import atomics
from .machine import Machine
from .records import Access, Mode, Overrun
from .regions import BIAS, SHIFT, Buffer, Local, Region, Shared
from .values import Mask, Value, blend, distinct, holds_in_all, largest

Pointer = tuple[Region | None, Number, int]
"""A region, an offset (an int or an int64 array) and a taint. With no region, the offset is a whole address."""

Layout = Sequence[tuple[int, Scalar]]
"""The offset and the type of each part of one access."""

_ALL_ONES = {size: kind(np.iinfo(kind).max) for size, kind in UNSIGNED.items()}
_MOST_INDICES = 40  # different elements of a local array that one access may pick
_MOST_REGIONS = 8
_ZEROS = Fill(Pattern.CONSTANT, 0)
_LARGEST_COUNT = 1 << 30


def decode(m: Machine, value: Value) -> Pointer:
    data, taint = value
    if data.ndim == 0:
        number = int(data) >> SHIFT
        region = m.regions[number] if number < len(m.regions) else m.regions[0]
        return region, (int(data) & (2 * BIAS - 1)) - BIAS, taint
    whole = data.view(np.int64)
    active = m.mask.pick(whole)
    number = active.item(active.argmin()) >> SHIFT
    if not 0 <= number < len(m.regions) or largest(active) >> SHIFT != number:
        return None, whole, taint
    return m.regions[number], whole - m.regions[number].base, taint


@contextmanager
def _only(m: Machine, bits: Number) -> Iterator[Mask]:
    outer, m.mask = m.mask, Mask(m.mask.bits & bits)
    try:
        yield m.mask
    finally:
        m.mask = outer


def _by_region(m: Machine, whole: Number, taint: int) -> Iterator[tuple[Number, Pointer]]:
    numbers = whole >> SHIFT
    for number in distinct(m.mask.pick(numbers))[:_MOST_REGIONS]:
        region = m.regions[number if 0 <= number < len(m.regions) else 0]
        yield numbers == number, (region, whole - region.base, taint)


def _by_index(m: Machine, region: Local, offsets: Number, taint: int) -> list[tuple[Number, Pointer]]:
    picked = distinct(m.mask.pick(offsets))
    taint |= taints.CUT * (len(picked) > _MOST_INDICES)
    m.steps += min(len(picked), _MOST_INDICES)
    return [(offsets == each, (region, each, taint)) for each in picked[:_MOST_INDICES]]


def read(m: Machine, pointer: Pointer, layout: Layout, size: int, span: Span, volatile: bool = False) -> list[Value]:
    region, offset, taint = pointer
    if type(region) is Local and type(offset) is int:
        values = [region.load(offset + at, scalar) for at, scalar in layout]
        return [(data, own | taint) for data, own in values] if taint else values
    if type(region) is Shared:
        return _read_shared(m, region, offset, taint, layout, size, span, volatile)
    if type(region) is Buffer:
        return _read_buffer(m, region, offset, taint, layout, size, span, volatile)
    values = [(NUMPY_TYPES[scalar](0), taint | taints.CUT) for _, scalar in layout]
    pieces = (
        _by_index(m, region, offset, taint) if type(region) is Local else () if region else _by_region(m, offset, taint)
    )
    for number, (bits, piece) in enumerate(pieces):
        with _only(m, bits) as mask:
            found = read(m, piece, layout, size, span, volatile)
        values = [blend(mask, new, old) for new, old in zip(found, values, strict=True)] if number else found
    return values


def write(
    m: Machine, pointer: Pointer, layout: Layout, size: int, values: Sequence[Value], span: Span, volatile: bool = False
) -> Access | None:
    region, offset, taint = pointer
    if type(region) is Local and type(offset) is int:
        taint |= m.guard
        m.written[region] = m.steps
        for (at, scalar), (data, own) in zip(layout, values, strict=True):
            m.integer_stores += not scalar.is_float
            region.store(offset + at, (data, own | taint), m.mask)
    elif type(region) is Shared:
        return _write_shared(m, region, offset, taint, layout, size, values, span, volatile)
    elif type(region) is Buffer:
        _write_buffer(m, region, offset, taint, size, values, span, volatile)
    elif region is None or type(region) is Local:
        for bits, piece in (
            _by_index(m, region, offset, taint) if type(region) is Local else _by_region(m, offset, taint)
        ):
            with _only(m, bits):
                write(m, piece, layout, size, values, span, volatile)
    return None


def _shared_access(
    m: Machine, region: Shared, offset: Number, taint: int, mode: Mode, size: int, span: Span
) -> tuple[Access, Mask]:
    """Logs the access for the threads that stay in bounds, and gives those."""
    mask = m.mask
    access = m.access(span, region, mode, size, mask, mask.pick(offset), taint)
    m.rely_on(access.taint)
    m.seen.lane_taint |= taint
    m.seen.spans.add(span)
    if taint & m.causes.poison:
        m.use(taint, span)
    last = region.room - size
    if type(offset) is int:
        is_inside = 0 <= offset <= last
    else:
        is_inside = last >= 0 and largest(access.offsets.view(np.uint64)) <= last
    if not is_inside:
        outside = mask.bits & ((offset < 0) | (offset > last))
        lane = int(outside.argmax())
        at = offset if type(offset) is int else int(offset[lane])
        is_known = region.size is None or at < 0 or at + size > region.size
        if is_known and all(each.access.site != access.site for each in m.seen.overruns):
            m.seen.overruns.append(Overrun(access, lane, at))
        mask = Mask(mask.bits & ~outside)
        access = m.access(span, region, mode, size, mask, mask.pick(offset), taint)
    if mask.count and not taint & m.causes.opaque:
        m.log[region].append(access)
    return access, mask


def _read_shared(
    m: Machine, region: Shared, offset: Number, taint: int, layout: Layout, size: int, span: Span, volatile: bool
) -> list[Value]:
    m.shared_reads += 1
    access, mask = _shared_access(m, region, offset, taint, Mode.READ, size, span)
    access.is_volatile = volatile
    if volatile:
        m.polls.append(access)
    taint |= region.taint | taints.CUT * (mask is not m.mask) | taints.FROM_SHARED * m.coverage.facts.has_warp_effect
    if not mask.count:
        return [(NUMPY_TYPES[scalar](0), taint) for _, scalar in layout]
    values = []
    for at, scalar in layout:
        data, marks = region.views(scalar)
        index = (access.offsets + at if at else access.offsets) // scalar.size
        own = 0 if region.is_initialized or holds_in_all(marks[index]) else _poison(m, access, marks[index] == 0)
        access.values.append(mask.spread(data[index]))
        values.append((access.values[-1], taint | own))
    return values


def _poison(m: Machine, access: Access, is_unwritten: Number) -> int:
    bit = m.causes.bit(Kind.POISON, access.site, "", access.site)
    row = int(is_unwritten.argmax())
    offset = access.offsets if type(access.offsets) is int else int(access.offsets[row])
    m.seen.unwritten_reads.setdefault(bit, Overrun(access, int(access.lanes[row]), offset))
    return bit


def _write_shared(
    m: Machine,
    region: Shared,
    offset: Number,
    taint: int,
    layout: Layout,
    size: int,
    values: Sequence[Value],
    span: Span,
    volatile: bool,
) -> Access:
    m.shared_writes += 1
    m.written[region] = m.steps
    access, mask = _shared_access(m, region, offset, taint, Mode.WRITE, size, span)
    access.is_volatile = volatile
    _leave_out_idle(m, access, values)
    m.seen.stored_in.add(region)
    m.seen.write_taint |= access.taint & ~m.causes.poison
    region.is_initialized |= bool(taint & (m.causes.opaque | taints.CUT))
    for (at, scalar), (data, own) in zip(layout, values, strict=True):
        access.values.append(data)
        access.value_taint |= own
        if mask.count:
            target, marks = region.views(scalar)
            index = (access.offsets + at if at else access.offsets) // scalar.size
            target[index] = data[mask.lanes[-1]] if type(index) is int and data.ndim else mask.pick(data)
            marks[index] = _ALL_ONES[scalar.size]
    region.taint |= access.value_taint | taint | m.guard
    return access


def _leave_out_idle(m: Machine, write: Access, values: Sequence[Value]) -> None:
    """A thread that stores what it has just loaded from the same place changes nothing, and so races with nobody."""
    log = m.log[write.region]
    read = log[-2] if len(log) > 1 and log[-1] is write else None
    if not read or read.mode is not Mode.READ or read.size != write.size or len(read.lanes) != len(write.lanes):
        return
    if all(each is loaded for (each, _), loaded in zip(values, read.values, strict=False)):
        moves = np.broadcast_to(read.offsets != write.offsets, len(write.lanes))
        offsets = np.broadcast_to(write.offsets, len(moves))[moves]
        log[-1:] = [replace(write, lanes=write.lanes[moves], offsets=offsets)] if moves.any() else []


def _read_buffer(
    m: Machine, region: Buffer, offset: Number, taint: int, layout: Layout, size: int, span: Span, volatile: bool
) -> list[Value]:
    if taint & m.causes.poison:
        m.use(taint, span)
    if region.taint and (m.trial.watches_global or volatile):
        access = m.access(span, region, Mode.READ, size, m.mask, m.mask.pick(offset), taint)
        access.is_volatile = volatile
        m.record(access)
        if volatile:
            m.polls.append(access)
    m.global_loads += bool(region.taint)
    if own := _own_store(m, region, offset, layout) if region in m.last_stores and not volatile else None:
        return [(own[0], own[1] | taint & ~taints.NULLABLE)]
    if region.fill is None:
        region.fill = _first_fill(m, layout[0][1], offset, volatile)
    # Made-up contents could be anything, wherever a guess has put them.
    forgotten = taints.NULLABLE | (m.causes.masks[Kind.GUESS] if region.initial is None else 0)
    taint = taint & ~forgotten | region.taint | taints.SIGNAL * volatile
    scalar = layout[0][1]
    if len(layout) > 1 and type(offset) is not int and not region.words and all(each is scalar for _, each in layout):
        rows = _contents(m, region, np.array([[at] for at, _ in layout]) + offset, scalar)
        return [(data, taint) for data in (rows if rows.ndim else [rows] * len(layout))]
    values = [_contents(m, region, offset + at if at else offset, scalar) for at, scalar in layout]
    return [(data, taint) for data in values]


def _own_store(m: Machine, region: Buffer, offset: Number, layout: Layout) -> Value | None:
    """The integer that each of the threads has last stored in the buffer, if they all read that place again."""
    mask, stored_at, value = m.last_stores[region]
    is_same = len(layout) == 1 and value[0].dtype.type is NUMPY_TYPES[layout[0][1]]
    return value if is_same and not (m.mask.bits & ~(mask.bits & (stored_at == offset))).any() else None


def _first_fill(m: Machine, scalar: Scalar, offset: Number, is_polled: bool) -> Fill:
    """An integer that the whole block reads, outside any loop, is most likely a size, and a flag enables it."""
    candidate = m.trial.candidate
    if is_polled and scalar.is_integer:
        return _ZEROS
    if scalar is Scalar.BOOL and type(offset) is int and m.trip is None:
        return Fill(Pattern.CONSTANT, 1)
    is_size = scalar.is_integer and scalar.size >= 4 and type(offset) is int and m.trip is None
    # Where one guess gives both, a count would never be enough for a second round of the block.
    is_tied = m.trial.block_taint and (candidate.size >= m.threads or not candidate.is_blind)
    step = max(candidate.size, 3 * m.threads) if is_tied else candidate.size
    return Fill(Pattern.STEPS, step) if is_size and candidate.fill == Fill() else candidate.fill


def _contents(m: Machine, region: Buffer, offset: Number, scalar: Scalar) -> Number:
    index = np.int64(Scalar.I64.wrap(offset) // scalar.size) if type(offset) is int else offset // scalar.size
    if region.initial is not None:
        data = _initial(m, region, index, scalar)
    elif scalar is not Scalar.PTR:
        assert region.fill
        data = contents.made_up(region.fill, region.seed, index, scalar)
    elif region.name.startswith("*" * contents.MAX_POINTER_DEPTH):
        data = np.uint64(0)
    else:
        data = m.buffer(f"*{region.name}")[0] + contents.pointee_offset(index).astype(np.uint64)
    if region.words and scalar.is_integer:
        for at in (offset,) if type(offset) is int else distinct(m.mask.pick(offset))[:_MOST_INDICES]:
            if at in region.words:
                data = select(np.bool_(offset == at), NUMPY_TYPES[scalar](scalar.wrap(int(region.words[at]))), data)
    return data


def _initial(m: Machine, region: Buffer, index: Number, scalar: Scalar) -> Number:
    assert region.initial is not None
    if not region.initial:
        return NUMPY_TYPES[scalar](0)
    if scalar not in region.tables or scalar is Scalar.PTR:
        image = np.zeros((max(region.initial) // 8 + 3) * 8, np.uint8)
        for at, literal in region.initial.items():
            image[at : at + literal.type.size] = np.frombuffer(m.literal(literal)[0].tobytes(), np.uint8)
        region.tables[scalar] = image.view(scalar.dtype)
    return region.tables[scalar].take(index, mode="clip")


def _write_buffer(
    m: Machine,
    region: Buffer,
    offset: Number,
    taint: int,
    size: int,
    values: Sequence[Value],
    span: Span,
    volatile: bool,
) -> None:
    access = m.access(span, region, Mode.WRITE, size, m.mask, m.mask.pick(offset), taint)
    access.is_volatile = volatile
    for data, own in values:
        access.values.append(data)
        access.value_taint |= own
    if (taint | access.value_taint) & m.causes.poison:
        m.use(taint | access.value_taint, span)
    if m.trial.watches_global or volatile:
        m.record(access)
    m.last_stores.pop(region, None)
    if len(values) == 1 and values[0][0].dtype.kind in "iu" and (type(offset) is not int or m.mask.count == 1):
        m.last_stores[region] = m.mask, offset, (values[0][0], values[0][1] | m.guard)
    if volatile and values[0][0].dtype.kind in "iu":
        region.words.update(zip(m.mask.each(offset).tolist(), m.mask.each(values[0][0]).tolist(), strict=True))


def atomic(m: Machine, node: ir.Atomic, pointer: Pointer, operands: Sequence[Value]) -> Value:
    """The threads take their turns in the order of their ranks."""
    region, offset, taint = pointer
    scalar, span = node.type, node.span
    value_taint = m.guard
    for _, own in operands:
        value_taint |= own
    if region is None:
        result: Value = NUMPY_TYPES[scalar](0), taint
        for bits, piece in _by_region(m, offset, taint):
            with _only(m, bits) as mask:
                result = blend(mask, atomic(m, node, piece, operands), result)
        return result
    mode = Mode.ATOMIC_READ if node.op is AtomicOp.LOAD else Mode.ATOMIC
    if isinstance(region, Shared):
        m.shared_writes += 1
        m.written[region] = m.steps
        access, mask = _shared_access(m, region, offset, taint, mode, scalar.size, span)
        cells, marks = region.views(scalar)
        index = mask.each(offset) // scalar.size
        if (
            node.op is not AtomicOp.STORE
            and node.op is not AtomicOp.EXCHANGE
            and not (region.is_initialized or marks[index].all())
        ):
            value_taint |= _poison(m, access, marks[index] == 0)
        old = atomics.apply(node.op, cells, index, [mask.each(data) for data, _ in operands])
        marks[index] = _ALL_ONES[scalar.size]
        taint = region.taint = region.taint | taint | value_taint
    elif isinstance(region, Buffer):
        access, mask = m.access(span, region, mode, scalar.size, m.mask, m.mask.pick(offset), taint), m.mask
        m.record(access)
        m.last_stores.pop(region, None)
        m.use(taint | value_taint, span)
        # What counts down does not start at zero, and mostly counts blocks.
        blocks = m.trial.candidate.launch.grid.volume if atomics.counts_down(node.op, operands) else 0
        region.fill = region.fill or Fill(Pattern.CONSTANT, min(blocks, _LARGEST_COUNT))
        region.is_counter = region.fill == _ZEROS or region.name == m.trial.candidate.counter
        places, index = np.unique(mask.each(offset), return_inverse=True)
        words = np.broadcast_to(
            _contents(m, region, places, scalar) if not region.words else NUMPY_TYPES[scalar](0), len(places)
        ).copy()
        for at, place in enumerate(places.tolist() if region.words and scalar.is_integer else ()):
            words[at] = scalar.wrap(int(region.words.get(place, 0)))
        old = atomics.apply(node.op, words, index, [mask.each(data) for data, _ in operands])
        if scalar.is_integer:
            region.words.update(zip(places.tolist(), words.tolist(), strict=True))
        taint = taint & ~taints.NULLABLE | value_taint | region.taint
    else:
        return NUMPY_TYPES[scalar](0), taint | taints.CUT
    access.is_retried = node.op is AtomicOp.COMPARE_EXCHANGE
    if atomics.only_polls(node):
        m.polls.append(access)
    return mask.spread(old), taint | taints.SIGNAL
