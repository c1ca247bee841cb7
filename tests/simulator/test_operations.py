"""Both engines against the definitions in `meanings` and `contents`."""

import zlib

import numpy as np
import pytest

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.contents import buffer_seed, made_up, pointee_offset
from cuda_lint_ir.launch import Dim3, Fill, Launch, Pattern, Witness
from cuda_lint_ir.meanings import UNSIGNED, meaning
from cuda_lint_ir.operations import SIGNATURES, AtomicOp, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_simulator.engine.operations import operations
from cuda_lint_simulator.results import Ending
from cuda_lint_simulator.run import simulate
from tests.simulator.builder import I32, PTR, Array, Builder, Term, apply, pointer_to

COUNT = 1024
APPROXIMATE = set(list(Op)[list(Op).index(Op.POW) :])
REALS = [0.0, 1.0, 0.5, 1.5, 2.5, 255.9, 65504, 65519.9, 65520, 2.0**-14, 2.0**-24, 2.0**-25, 3e-8, 1e-40, 1e-310]
REALS += [1 + 2.0**-8, 1 + 2.0**-8 + 2.0**-40, 1 + 2.0**-11, 1 + 2.0**-11 + 2.0**-40, 3.4e38, 1e300, np.inf, np.nan]
REALS += [2.0**power + nudge for power in (31, 32, 63, 64) for nudge in (0, -1, -0.5)]


def samples(scalar, random):
    """Edge cases, small numbers and random bits, in random order."""
    if scalar is Scalar.BOOL:
        return random.integers(0, 2, COUNT).astype(bool)
    bits = random.integers(0, 256, COUNT * scalar.size, np.uint8).view(scalar.dtype)
    if scalar.is_float:
        edges = np.array(REALS + [-each for each in REALS])
        chosen = meaning(Op.CONVERT, Scalar.F64, scalar)(random.choice(edges, COUNT))
        small = meaning(Op.CONVERT, Scalar.F64, scalar)(random.normal(0, 3, COUNT))
    else:
        edges = [
            scalar.wrap(sign * (1 << power) + nudge)
            for sign in (1, -1)
            for power in (0, 7, 15, 31, 63)
            for nudge in (0, -1, 1)
        ]
        chosen = random.choice(np.array(edges, scalar.dtype), COUNT)
        small = random.integers(-70, 70, COUNT).astype(scalar.dtype)
    return np.choose(random.integers(0, 3, COUNT), [bits, chosen, small])


def run(builder, arguments, mode, threads=COUNT):
    done = simulate(builder.finish(), Launch(Dim3(1), Dim3(threads)), arguments, mode=mode)
    assert (done.ending, done.faults) == (Ending.FINISHED, ())


def assert_same(got, expected, scalar, what):
    """Bit for bit, except that any NaN matches any other."""
    expected = np.broadcast_to(expected, got.shape).copy()
    same = got.view(UNSIGNED[scalar.size]) == expected.view(UNSIGNED[scalar.size])
    if scalar.is_float:
        widen = meaning(Op.CONVERT, scalar, Scalar.F64)
        same |= np.isnan(widen(got)) & np.isnan(widen(expected))
    assert same.all(), (what, np.flatnonzero(~same)[:4], got[~same][:4], expected[~same][:4])


@pytest.mark.parametrize("op", Op, ids=lambda op: op.value)
@np.errstate(all="ignore")
def test_an_operation_has_its_meaning(op, mode):
    random = np.random.default_rng(zlib.crc32(op.value.encode()))
    for operation in (each for each in operations() if each.op is op):
        types = [operation.operand] * SIGNATURES[op][0]
        types[0] = Scalar.BOOL if op is Op.SELECT else types[0]
        inputs = {f"in{place}": samples(scalar, random) for place, scalar in enumerate(types)}
        kernel = Builder(out=pointer_to(operation.result), **dict(zip(inputs, map(pointer_to, types), strict=True)))
        out, *sources = kernel.parameters
        out[kernel.rank] = apply(op, *(source[kernel.rank] for source in sources), result=operation.result)
        got = np.zeros(COUNT, operation.result.dtype)
        run(kernel, {"out": got, **inputs}, mode)
        expected = meaning(*operation)(*inputs.values())
        if op in APPROXIMATE:
            limits = np.finfo(got.dtype)
            slack = 64 * limits.eps if op is Op.LGAMMA else limits.tiny
            np.testing.assert_allclose(got, expected, rtol=16 * limits.eps, atol=slack)
        else:
            assert_same(got, expected, operation.result, operation)


@pytest.mark.parametrize("scalar", [Scalar.I32, Scalar.U32, Scalar.I64, Scalar.U64], ids=str)
@pytest.mark.parametrize("scale", [1, 12, -4, 1 << 33])
def test_an_index_is_widened_by_its_own_sign(scalar, scale, mode):
    indices = samples(scalar, np.random.default_rng(1))
    kernel = Builder(out=pointer_to(PTR), indices=pointer_to(scalar))
    out, source = kernel.parameters
    out[kernel.rank] = Term(ir.Index(ir.Const(PTR, 64), source[kernel.rank].node, scale))
    got = np.zeros(COUNT, np.uint64)
    run(kernel, {"out": got, "indices": indices}, mode)
    assert got.tolist() == [(64 + index * scale) % 2**64 for index in indices.tolist()]


def atomic_meaning(op, scalar, old, operand, replacement):
    if op is AtomicOp.ADD and scalar.is_float:
        wide = Scalar.F64 if scalar is Scalar.F64 else Scalar.F32
        widen = meaning(Op.CONVERT, scalar, wide)
        return meaning(Op.CONVERT, wide, scalar)(widen(old) + widen(operand))
    return {
        AtomicOp.ADD: lambda: old + operand,
        AtomicOp.EXCHANGE: lambda: operand,
        AtomicOp.STORE: lambda: operand,
        AtomicOp.LOAD: lambda: old,
        AtomicOp.COMPARE_EXCHANGE: lambda: replacement if old == operand else old,
        AtomicOp.MIN: lambda: min(old, operand),
        AtomicOp.MAX: lambda: max(old, operand),
        AtomicOp.AND: lambda: old & operand,
        AtomicOp.OR: lambda: old | operand,
        AtomicOp.XOR: lambda: old ^ operand,
        AtomicOp.INCREMENT: lambda: 0 if old >= operand else old + 1,
        AtomicOp.DECREMENT: lambda: operand if old == 0 or old > operand else old - 1,
    }[op]()


def flushed(value):
    return value * 0 if abs(value) < np.finfo(np.float32).tiny else value


@pytest.mark.parametrize("op", AtomicOp, ids=lambda op: op.value)
@np.errstate(all="ignore")
def test_an_atomic_acts_one_lane_after_another(op, mode):
    random = np.random.default_rng(2)
    takes_floats = op in (AtomicOp.ADD, AtomicOp.EXCHANGE, AtomicOp.LOAD, AtomicOp.STORE)
    for scalar in Scalar:
        if scalar.size == 1 or not (scalar.is_integer or (scalar.is_float and takes_floats)):
            continue
        cells, operands, replacements = (samples(scalar, random) for _ in range(3))
        operands[::3] = cells[np.arange(0, COUNT, 3) // 2]
        kernel = Builder(**dict.fromkeys(("cells", "operands", "replacements", "olds"), pointer_to(scalar)))
        target, *sources, out = kernel.parameters
        arity = {AtomicOp.LOAD: 0, AtomicOp.COMPARE_EXCHANGE: 2}.get(op, 1)
        out[kernel.rank] = kernel.atomic(op, target, kernel.rank // 2, *(each[kernel.rank] for each in sources[:arity]))
        expected, expected_olds, olds = cells.copy(), cells.copy(), cells.copy()
        for rank in range(COUNT):
            old = expected_olds[rank] = expected[rank // 2]
            flush = flushed if (op, scalar) == (AtomicOp.ADD, Scalar.F32) else lambda value: value
            expected[rank // 2] = flush(
                atomic_meaning(op, scalar, flush(old), flush(operands[rank]), replacements[rank])
            )
        run(kernel, {"cells": cells, "operands": operands, "replacements": replacements, "olds": olds}, mode)
        assert_same(cells, expected, scalar, scalar)
        assert_same(olds, expected_olds, scalar, scalar)


def witness_of(threads, fill=None, seed=0):
    return Witness("built", Launch(Dim3(1), Dim3(threads)), {}, (Dim3(0, 0, 0),), fill=fill or Fill(), seed=seed)


@pytest.mark.parametrize("pattern", Pattern, ids=lambda pattern: pattern.value)
@np.errstate(all="ignore")
def test_made_up_memory_and_unknowns_follow_their_definition(pattern, mode):
    fill = Fill(pattern, -70_001)
    indices = np.random.default_rng(3).integers(-(1 << 35), 1 << 35, 96) >> np.arange(96) % 36
    for scalar in set(Scalar) - {PTR}:
        kernel = Builder(out=pointer_to(scalar), data=pointer_to(scalar), indices=pointer_to(Scalar.I64))
        out, data, source = kernel.parameters
        index = kernel.let(source[kernel.rank])
        out[kernel.rank] = data[index]
        out[kernel.rank + 96] = Term(ir.Unknown(scalar, "a texture", index.to(Scalar.U64).node, kernel.span()))
        got = np.zeros((2, 96), scalar.dtype)
        simulate(kernel.finish(), witness_of(96, fill, seed=5), {"out": got, "indices": indices}, mode=mode)
        for row, name in zip(got, ("data", "a texture"), strict=True):
            assert_same(row, made_up(fill, buffer_seed(name, 5), indices, scalar), scalar, (name, scalar))


def test_made_up_bytes_show_wherever_nothing_was_written(mode):
    kernel = Builder(out=pointer_to(I32), data=pointer_to(I32))
    out, data = kernel.parameters
    with kernel.when(kernel.rank < 8):
        data.viewed(Scalar.U8)[kernel.rank * 4 + 2] = 0x7F
    with kernel.when(kernel.rank >= 24):
        data[kernel.rank] = -5
    out[kernel.rank] = data[kernel.rank]
    got = np.zeros(32, np.int32)
    done = simulate(kernel.finish(), witness_of(32), {"out": got}, mode=mode)
    expected = made_up(Fill(), buffer_seed("data", 0), np.arange(32), I32)
    expected[:8] |= 0x7F0000
    expected[24:] = -5
    assert got.tolist() == expected.tolist() == done.buffers["data"].contents().tolist()
    assert done.buffers["data"].extent == range(128)


def test_made_up_pointers_lead_into_further_buffers_and_end_in_null(mode):
    kernel = Builder(out=pointer_to(I32), links=Leaf(PTR, Leaf(PTR)))
    out, links = kernel.parameters
    link = Array(kernel, kernel.let(links[kernel.rank]).node, PTR)
    out[kernel.rank] = link.viewed(I32)[1]
    depth = kernel.let(0)
    with kernel.loop() as leave_if:
        leave_if(link == 0)
        kernel.set(link, link[0])
        kernel.set(depth, depth + 1)
    out[kernel.rank + 4] = depth
    got = np.zeros(8, np.int32)
    with np.errstate(all="ignore"):
        expected = made_up(Fill(), buffer_seed("*links", 0), pointee_offset(np.arange(4)) // 4 + 1, I32)
    simulate(kernel.finish(), witness_of(4), {"out": got}, mode=mode)
    assert got.tolist() == [*expected, 3, 3, 3, 3]
