"""The PTX instructions of tensor-core products: `wmma`, `mma.sync` and `wgmma`. Each says whether it knows the form."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import replace
from cuda_lint_ir.tensors import Element, Family, Product, Role

from . import folding, places

if TYPE_CHECKING:
    from .ptx import Instruction

_ELEMENTS = {each.label: each for each in Element}
_REGISTERS = {Element.F32: Scalar.F32, Element.F64: Scalar.F64}  # the others are packed into words
_SHAPE = re.compile(r"\.m(\d+)n(\d+)k(\d+)")
_UNDERSTOOD = frozenset({"sync", "aligned", "row", "col", "satfinite", "xor", "and", "popc", "rn", "mma_async"})
_WGMMA_ROWS = 16  # of each warp
_WIDEST = 256
_FRAGMENT_WORDS = 8  # the most that one of a wmma has


def _form(i: Instruction, family: Family) -> Product | None:
    shape = _SHAPE.search(i.opcode)
    elements = [_ELEMENTS[word] for word in i.words if word in _ELEMENTS]
    others = [word for word in i.words[1:] if word not in _ELEMENTS and word not in _UNDERSTOOD]
    if not shape or len(others) != 1 or len(elements) != (4 if family is Family.MMA else 3):
        return None
    m, n, k = map(int, shape.groups())
    d, a, b, c = (*elements, elements[0])[:4]
    # Each line of A and B is one, two or four words for each of four lanes.
    if k * a.bits // a.word_bits not in (4, 8, 16) or a.bits != b.bits or n % 8 or not 0 < n <= _WIDEST:
        return None
    if m not in ((8, 16) if family is Family.MMA else (4 * _WGMMA_ROWS,)):
        return None
    return Product(family, min(m, _WGMMA_ROWS), n, k, a, b, c, d, "satfinite" in i.words, "xor" in i.words)


def _words(i: Instruction, position: int, element: Element) -> list[ir.Expression]:
    return [i.read(each, _REGISTERS.get(element, Scalar.U32)) for each in i.elements(position)]


def mma(i: Instruction) -> bool:
    form = _form(i, Family.MMA)
    if not form or ".row.col" not in i.opcode:
        return False
    sides = [(Role.SUMS, form.d), (Role.A, form.a), (Role.B, form.b), (Role.SUMS, form.c)]
    if any(len(i.elements(position)) != form.words(*side) for position, side in enumerate(sides)):
        return False
    inputs = [word for position in (1, 2, 3) for word in _words(i, position, sides[position][1])]
    scalar = _REGISTERS.get(form.d, Scalar.U32)
    sums, _ = i.vector(scalar, len(i.elements(0)))
    i.builder.emit(ir.Intrinsic(None, Effect.MATRIX_PRODUCT, (*inputs, sums), i.span, form=form))
    for at, target in enumerate(i.elements(0)):
        i.write(target, ir.Load(scalar, folding.offset(sums, at * scalar.size), i.span))
    return True


def wmma(i: Instruction) -> bool:
    """Those of the shape m16n16k16 on 16-bit floats, which `prelude/cuda/wmma.cuh` spells out on whole fragments."""
    words = [word for word in i.words if word not in ("sync", "aligned", "global", "shared", "shared::cta")]
    is_product = words[1] == "mma"
    name = "__ptx_" + "_".join(word for word in words if not (is_product and word in ("row", "col")))
    if i.builder.scope.unit.prelude.find_here(name) is None:
        return False
    if words[1] == "store":
        i.call(name, _fragment(i, 1), i.address(0), *(i.read(each, Scalar.U32) for each in i.operands[2:]))
        return True
    result, _ = i.vector(Scalar.U32, _FRAGMENT_WORDS)
    if is_product:
        i.call(name, result, *(_fragment(i, position) for position in (1, 2, 3)))
    else:
        i.call(
            name, result, i.address(1, ".shared" in i.opcode), *(i.read(each, Scalar.U32) for each in i.operands[2:])
        )
    for at, target in enumerate(i.elements(0)[:_FRAGMENT_WORDS]):
        i.write(target, ir.Load(Scalar.U32, folding.offset(result, 4 * at), i.span))
    return True


def _fragment(i: Instruction, position: int) -> ir.Expression:
    room, _ = i.vector(Scalar.U32, _FRAGMENT_WORDS)
    for at, each in enumerate(i.elements(position)[:_FRAGMENT_WORDS]):
        i.builder.emit(ir.Store(folding.offset(room, 4 * at), i.read(each, Scalar.U32), i.span))
    return room


def wgmma(i: Instruction) -> bool:
    if i.words[1] == "fence":
        i.effect(Effect.PRODUCT_FENCE)
    elif i.words[1] == "commit_group":
        i.effect(Effect.PRODUCT_COMMIT)
    elif i.words[1] == "wait_group":
        i.effect(Effect.PRODUCT_WAIT, i.read(i.operands[0], Scalar.U32))
    else:
        return _async_product(i)
    return True


def _async_product(i: Instruction) -> bool:
    form, sums = _form(i, Family.WGMMA), i.elements(0)
    if not form or len(sums) != form.words(Role.SUMS, form.d) or not all(each in i.registers for each in sums):
        return False
    describes_a = not i.operands[1].startswith("{")
    if form.k * form.a.bits != 256 or not (describes_a or len(i.elements(1)) == form.words(Role.A, form.a)):
        return False
    immediates = [i.read(each, Scalar.I32) for each in i.operands[4:]]
    numbers = [int(each.value) for each in immediates if isinstance(each, ir.Const)]
    if len(numbers) != len(immediates):
        return False
    signs, transposes = numbers[:2], numbers[2:]
    form = replace(
        form,
        negates=signs.count(-1) == 1,
        describes_a=describes_a,
        transposes_a=describes_a and any(transposes[:1]),
        transposes_b=any(transposes[-1:]),
    )
    a = [i.read(i.operands[1], Scalar.U64)] if describes_a else _words(i, 1, form.a)
    addresses = [places.address_of(i.builder, i.registers[each]) for each in sums]
    arguments = (i.read(i.operands[3], Scalar.BOOL), *a, i.read(i.operands[2], Scalar.U64), *addresses)
    i.builder.emit(ir.Intrinsic(None, Effect.ASYNC_PRODUCT, arguments, i.span, form=form))
    return True
