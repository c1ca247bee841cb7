"""Compiles expressions to closures, which run several times faster than a walk of the tree."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from cuda_lint_ir import contents
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Fill
from cuda_lint_ir.meanings import Number, constant, meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span

from .. import taints
from ..taints import Kind
from . import memory
from .machine import Machine
from .memory import Pointer
from .regions import Local
from .values import Frame, Value

Evaluate = Callable[[Machine, Frame], Value]
Locate = Callable[[Machine, Frame], Pointer]


def value(node: ir.Expression) -> Evaluate:
    match node:
        case ir.Const():
            fixed = constant(node.type, node.value), 0
            return lambda m, f: fixed
        case ir.Get():
            return _get(node)
        case ir.Apply():
            return _apply(node)
        case ir.Load():
            return _load(node.address, node.type, node.span, node.volatile)
        case ir.Where(coordinate):
            return lambda m, f: m.coordinates[coordinate]
        case ir.Index():
            return _index(node)
        case ir.Unknown():
            return _unknown(node)
        case ir.AddressOf(ir.Variable() as variable):
            return lambda m, f: (constant(Scalar.PTR, local(m, f, variable).base), 0)
    literal = node
    return lambda m, f: m.literal(literal)


def local(m: Machine, f: Frame, variable: ir.Variable) -> Local:
    region: Local | None = f[variable.number]
    if region is None:
        region = f[variable.number] = Local(variable.name, f[-1])
        m.place(region)
    return region


def _get(node: ir.Get) -> Evaluate:
    variable, number, scalar = node.variable, node.variable.number, node.type
    if variable.in_memory:
        return lambda m, f: local(m, f, variable).load(0, scalar)
    undefined = constant(scalar, 0), taints.CUT | taints.UNSET
    return lambda m, f: f[number] or undefined


def _apply(node: ir.Apply) -> Evaluate:
    operands = node.operands
    compute = meaning(node.op, operands[-1].type, node.type)
    if node.op is Op.FMA:
        compute = _unfused
    first = value(operands[0])
    if len(operands) == 1:

        def unary(m: Machine, f: Frame) -> Value:
            data, taint = first(m, f)
            return compute(data), taint

        return unary
    second = value(operands[1])
    if len(operands) == 2 and isinstance(operands[1], ir.Const):
        fixed = constant(operands[1].type, operands[1].value)

        def with_constant(m: Machine, f: Frame) -> Value:
            data, taint = first(m, f)
            return compute(data, fixed), taint

        return with_constant
    if len(operands) == 2:

        def binary(m: Machine, f: Frame) -> Value:
            left, left_taint = first(m, f)
            right, right_taint = second(m, f)
            return compute(left, right), left_taint | right_taint

        return binary
    third = value(operands[2])

    def ternary(m: Machine, f: Frame) -> Value:
        a, b, c = first(m, f), second(m, f), third(m, f)
        return compute(a[0], b[0], c[0]), a[1] | b[1] | c[1]

    return ternary


def _unfused(a: np.float32, b: np.float32, c: np.float32) -> np.float32:
    """The last bit of a made-up float decides nothing, and an exact fma is slow."""
    return a * b + c


def _index(node: ir.Index) -> Evaluate:
    base, index, scale = value(node.base), value(node.index), np.uint64(node.scale)
    widen = meaning(Op.CONVERT, node.index.type, Scalar.U64)

    def advance(m: Machine, f: Frame) -> Value:
        start, taint = base(m, f)
        steps, steps_taint = index(m, f)
        return start + widen(steps) * scale, taint | steps_taint

    return advance


def pointer(node: ir.Expression) -> Locate:
    """An address as a region and an offset, without making the address itself."""
    if isinstance(node, ir.AddressOf) and isinstance(variable := node.target, ir.Variable):
        return lambda m, f: (f[variable.number] or local(m, f, variable), 0, 0)
    if not isinstance(node, ir.Index):
        whole = value(node)
        return lambda m, f: memory.decode(m, whole(m, f))
    base, scale = pointer(node.base), node.scale
    if isinstance(node.index, ir.Const):
        distance = int(node.index.value) * scale

        def displace(m: Machine, f: Frame) -> Pointer:
            region, offset, taint = base(m, f)
            return region, offset + distance, taint

        return displace
    index, wide_scale = value(node.index), np.array(scale, np.int64)

    def advance(m: Machine, f: Frame) -> Pointer:
        region, offset, taint = base(m, f)
        steps, steps_taint = index(m, f)
        if steps.ndim == 0:
            return region, offset + (int(steps) * scale + _HALF) % _RANGE - _HALF, taint | steps_taint
        moved = steps.astype(np.int64) * wide_scale
        return region, moved if type(offset) is int and not offset else moved + offset, taint | steps_taint

    return advance


_RANGE, _HALF = 1 << 56, 1 << 55  # a uniform distance wraps here, so that sums of them fit an int64


def _load(address: ir.Expression, scalar: Scalar, span: Span, volatile: bool) -> Evaluate:
    locate, layout, size = pointer(address), ((0, scalar),), scalar.size

    def load(m: Machine, f: Frame) -> Value:
        place = region, offset, taint = locate(m, f)
        if type(region) is Local and type(offset) is int:
            data, own = region.load(offset, scalar)
            return data, own | taint
        return memory.read(m, place, layout, size, span, volatile)[0]

    return load


def _unknown(node: ir.Unknown) -> Evaluate:
    key, what, scalar = value(node.key), node.what, node.type
    seed = contents.buffer_seed(what, 0)

    @lru_cache(maxsize=1)  # a loop often asks for the same again
    def made_up(fill: Fill, keys: bytes) -> Number:
        index = np.frombuffer(keys, np.int64)
        return contents.made_up(fill, seed, index if len(index) > 1 else index[0], scalar)

    def make_up(m: Machine, f: Frame) -> Value:
        index, taint = key(m, f)
        if node.is_data:
            taint |= m.causes.bit(Kind.DATA, what, f"{what} gives certain values")
        else:
            taint |= m.causes.bit(Kind.OPAQUE, what, what, (*m.chain, node.span))
        if scalar is Scalar.PTR:
            return m.buffer(what)[0], taint
        return made_up(m.trial.candidate.fill, index.tobytes()), taint

    return make_up
