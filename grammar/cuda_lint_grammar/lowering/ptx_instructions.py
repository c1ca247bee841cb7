"""What each PTX instruction does, in IR or by a call into `prelude/ptx.cuh`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import SIGNATURES, AtomicOp, Coordinate, Effect, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf

from ..errors import Unsupported
from ..semantics import types
from ..semantics.entities import Overloads
from . import calls, folding, places, ptx_async, ptx_products, unknowns
from .operands import Operand

if TYPE_CHECKING:
    from .ptx import Instruction

_U32 = Scalar.U32
_ARITHMETIC = {
    name: Op(name) for name in ("add", "sub", "mul", "div", "rem", "min", "max", "neg", "abs", "and", "or", "xor")
} | {"not": Op.NOT, "shl": Op.SHL, "shr": Op.SHR, "fma": Op.FMA, "sqrt": Op.SQRT, "ex2": Op.EXP2, "lg2": Op.LOG2}
_ARITHMETIC |= {"sin": Op.SIN, "cos": Op.COS, "tanh": Op.TANH, "popc": Op.POPCOUNT, "clz": Op.LEADING_ZEROS}
_PLAIN_MODIFIERS = frozenset({"rn", "lo", "approx", "full", "ftz"})
_ORDERED = frozenset({"relaxed", "acquire", "release"})
_SYNCHRONIZING = ("mbarrier", "barrier", "bar", "wgmma", "tcgen05", "cp", "tensormap", "clusterlaunchcontrol", "call")
_CHANGE_NO_RESULT = (
    frozenset({"sync", "aligned", "approx", "full", "ftz", "rn", "cta", "shared", "shared::cta"}) | _ORDERED
)
_COMPARISONS = {name: Op(name) for name in ("eq", "ne", "lt", "le", "gt", "ge")} | {
    "lo": Op.LT,
    "ls": Op.LE,
    "hi": Op.GT,
    "hs": Op.GE,
}
_UNORDERED = {"equ": "ne", "neu": "eq", "ltu": "ge", "leu": "gt", "gtu": "le", "geu": "lt"}  # and their opposites
_CARRY = "the carry flag"


def lower(instruction: Instruction) -> None:
    try:
        # A handler returns False for a form of its instruction that it does not know.
        handler = _HANDLERS.get(instruction.words[0], _arithmetic)
        if handler(instruction) is False and not _library(instruction):
            _unknown(instruction)
    except IndexError:
        raise Unsupported(f"the PTX instruction '{instruction.opcode}' with these operands", instruction.span) from None


def _unknown(i: Instruction) -> None:
    what = f"the PTX instruction '{i.opcode}'"
    addresses = [at for at, each in enumerate(i.operands) if each.startswith("[")]
    if i.words[0] in _SYNCHRONIZING or "async" in i.words or (addresses and "global" not in i.words):
        i.builder.emit(ir.Opaque(what, (), i.span, may_synchronize=True, is_call=True))
    elif addresses:
        i.builder.emit(ir.Opaque(what, tuple(map(i.address, addresses)), i.span))
    is_product = i.words[0] == "mma"
    is_data = is_product or (not addresses and any(each.is_float for each in i.types))  # any number may come of floats
    inputs = [places.load(i.builder, i.registers[each]) for each in i.operands[1:] if each in i.registers]
    for at, target in enumerate(
        each for element in (i.elements(0) if i.operands else ()) for each in element.split("|")
    ):
        if target in i.registers and i.registers[target].variable:
            scalar = places.load(i.builder, i.registers[target]).type
            keys: list[ir.Expression] = [ir.Where(Coordinate.RANK), folding.integer(at)] if is_product else inputs
            i.write(target, unknowns.value(what, i.span, keys, scalar, is_data))


def _arithmetic(i: Instruction) -> bool:
    name, *modifiers = (word for word in i.words if word not in _PLAIN_MODIFIERS)
    op = Op.FMA if name == "mad" else _ARITHMETIC.get(name)
    if i.types and i.types[0].size == 2 and not i.types[0].is_float and op and len(modifiers) == 1:
        wide = [folding.convert(i.read(each, i.types[0]), Scalar.I32) for each in i.operands[1:]]
        if len(wide) == SIGNATURES[op][0] and Scalar.I32 in SIGNATURES[op][1]:
            i.write(i.operands[0], folding.convert(folding.apply(op, *wide), i.types[0]))
            return True
    if op is None or len(modifiers) != 1 or not i.types or modifiers[0].endswith("x2"):
        return False
    scalar = i.types[0]
    values = [i.read(each, scalar) for each in i.operands[1:]]
    if op is Op.FMA and scalar in SIGNATURES[Op.MUL_HIGH][1]:
        op, values = Op.ADD, [folding.apply(Op.MUL, values[0], values[1]), values[2]]
    if len(values) != SIGNATURES[op][0] or scalar not in SIGNATURES[op][1]:
        return False
    if "ftz" in i.words and "approx" not in i.words and scalar is Scalar.F32:
        i.write(i.operands[0], _flushed(i, folding.apply(op, *(_flushed(i, each) for each in values))))
    else:
        i.write(i.operands[0], folding.apply(op, *values))
    return True


def _flushed(i: Instruction, value: ir.Expression) -> ir.Expression:
    """A subnormal number becomes a zero of its sign."""
    value = i.builder.saved(value, i.span)
    is_tiny = folding.apply(Op.LT, folding.apply(Op.ABS, value), ir.Const(Scalar.F32, 2.0**-126))
    return folding.apply(Op.SELECT, is_tiny, folding.apply(Op.MUL, value, ir.Const(Scalar.F32, 0.0)), value)


def _with_carry(i: Instruction) -> bool:
    """`add.cc`, `addc`, and the same for `sub` and `mad`, on 32 bits, within one `asm` statement."""
    name = i.words[0]
    if "cc" not in i.words and name in ("add", "sub", "mad"):
        return _arithmetic(i)
    takes_carry = name.endswith("c")
    if not i.types or i.types[0] not in (_U32, Scalar.I32) or (takes_carry and _CARRY not in i.registers):
        return False
    terms = [i.read(each, _U32) for each in (*i.operands[1:], *[_CARRY] * takes_carry)]
    if name.startswith("mad"):
        factors = (folding.convert(each, i.types[0]) for each in terms[:2])
        terms[:2] = [folding.convert(folding.apply(Op.MUL_HIGH if "hi" in i.words else Op.MUL, *factors), _U32)]
    total, *rest = (folding.convert(each, Scalar.U64) for each in terms)
    for term in rest:
        total = folding.apply(Op.SUB if name.startswith("sub") else Op.ADD, total, term)
    total = i.builder.saved(total, i.span)
    if "cc" in i.words:
        carry = folding.apply(Op.GT, total, folding.integer(0xFFFFFFFF, Scalar.U64))
        i.registers.setdefault(_CARRY, Operand(types.UNSIGNED, i.span, variable=i.builder.variable(Leaf(_U32))))
        i.write(_CARRY, carry)
    i.write(i.operands[0], folding.convert(total, _U32))
    return True


def _library(i: Instruction) -> bool:
    """Instructions that the prelude spells out, as `__ptx_bfe_u32`."""
    words = ("bar" if word == "barrier" else word for word in i.words if word not in _CHANGE_NO_RESULT)
    name = "__ptx_" + "_".join(words)
    found = i.builder.scope.unit.prelude.find_here(name) if i.types or name == "__ptx_elect" else None
    for overload in found.candidates if isinstance(found, Overloads) else ():
        instance = overload.instance({})
        first = int(instance.result != types.VOID)
        count = len(i.operands) - first
        if count >= overload.least_arguments and (count <= len(instance.parameters) or overload.is_variadic):
            arguments = [_argument(i, at, type) for at, type in enumerate(instance.parameter_types[:count], first)]
            value = calls.invoke(i.builder, instance, None, arguments, i.span).value
            if value:
                target, _, predicate = (each.strip() for each in i.operands[0].partition("|"))
                if predicate:
                    i.write(
                        predicate, i.call(f"{name}_predicate", *(places.load(i.builder, each) for each in arguments))
                    )
                i.write(target, value)
            return True
    return False


def _argument(i: Instruction, position: int, type: types.Type) -> Operand:
    scalar = types.scalar_of(type) or _U32
    value = i.address(position) if scalar is Scalar.PTR else i.read(i.operands[position], scalar)
    return Operand(type, i.span, i.builder.saved(value, i.span))


def _move(i: Instruction) -> None:
    targets, sources = i.elements(0), i.elements(1)
    whole = Scalar.U64 if i.types[0].size == 8 else _U32
    width = 8 * i.types[0].size // max(len(targets), len(sources))
    piece = {8: Scalar.U8, 16: Scalar.U16, 32: _U32, 64: Scalar.U64}[max(width, 8)]
    if len(targets) == len(sources) == 1:
        i.write(targets[0], i.read(sources[0], i.types[0]))
    elif len(sources) > 1:
        packed: ir.Expression = folding.integer(0, whole)
        for at, source in enumerate(sources):
            moved = folding.apply(
                Op.SHL, folding.convert(i.read(source, piece), whole), folding.integer(at * width, whole)
            )
            packed = folding.apply(Op.OR, moved, packed)
        i.write(targets[0], packed)
    else:
        packed = i.builder.saved(i.read(sources[0], whole), i.span)
        for at, target in enumerate(targets):
            i.write(target, folding.convert(folding.apply(Op.SHR, packed, folding.integer(at * width, whole)), piece))


def _convert(i: Instruction) -> bool:
    roundings = {"rni": Op.RINT, "rzi": Op.TRUNC, "rmi": Op.FLOOR, "rpi": Op.CEIL}
    modifiers = set(i.words[1:-2]) - {"rn", "sat"}
    if len(i.types) != 2 or len(i.operands) != 2 or not modifiers <= roundings.keys() or "x2" in i.opcode:
        return False
    if "sat" in i.words and i.types[0].size == 8:
        return False  # a double does not hold the bounds
    value = i.read(i.operands[1], i.types[1])
    for modifier in modifiers:
        wide = Scalar.F64 if value.type.size == 8 else Scalar.F32
        value = folding.apply(roundings[modifier], folding.convert(value, wide))
    saturates = "sat" in i.words or (value.type.is_float and i.types[0].is_integer and i.types[0].size < 4)
    i.write(i.operands[0], folding.convert(_saturated(i, value) if saturates else value, i.types[0]))
    return True


def _saturated(i: Instruction, value: ir.Expression) -> ir.Expression:
    """Within the range of the result's type, or from 0 to 1 for a float. A NaN gives 0."""
    target, wide = i.types[0], Scalar.F64
    most = 1 if target.is_float else (1 << 8 * target.size - target.is_signed) - 1
    value, zero = i.builder.saved(folding.convert(value, wide), i.span), ir.Const(wide, 0.0)
    least = ir.Const(wide, -1.0 - most) if target.is_signed else zero
    bounded = folding.apply(Op.MIN, folding.apply(Op.MAX, value, least), ir.Const(wide, float(most)))
    return folding.apply(Op.SELECT, folding.apply(Op.EQ, value, value), bounded, zero)


def _convert_address(i: Instruction) -> None:
    value = i.read(i.operands[1], Scalar.PTR)
    if ".shared" in i.opcode:
        value = i.builder.effect(Effect.TO_SHARED if "to" in i.words else Effect.FROM_SHARED, i.span, value)
    i.write(i.operands[0], value)


def _compare(i: Instruction) -> bool:
    name = _UNORDERED.get(i.words[1], i.words[1])
    if len(i.operands) != 3 or name not in _COMPARISONS or "|" in i.operands[0] or "x2" in i.opcode:
        return False
    scalar = i.types[0]
    wide = scalar if scalar.size >= 4 else Scalar.F32 if scalar.is_float else Scalar.I32
    left, right = (folding.convert(i.read(each, scalar), wide) for each in i.operands[1:])
    holds = folding.apply(_COMPARISONS[name], left, right)
    if name == "ne" and wide.is_float:  # false for a NaN, unlike C's
        holds = folding.apply(Op.OR, folding.apply(Op.LT, left, right), folding.apply(Op.GT, left, right))
    i.write(i.operands[0], folding.apply(Op.NOT, holds) if i.words[1] in _UNORDERED else holds)
    return True


def _select(i: Instruction) -> None:
    chosen, other = (i.read(each, i.types[0]) for each in i.operands[1:3])
    i.write(i.operands[0], folding.apply(Op.SELECT, i.read(i.operands[3], Scalar.BOOL), chosen, other))


def _barrier(i: Instruction) -> bool:
    if "red" in i.words:
        return False
    if "cluster" in i.words:
        return ptx_async.cluster_barrier(i)
    values = [i.read(each, _U32) for each in i.operands]
    if "warp" in i.words:
        i.builder.effect(Effect.WARP_BARRIER, i.span, values[0])
    else:
        effect = Effect.NAMED_ARRIVE if "arrive" in i.words else Effect.NAMED_BARRIER
        i.builder.effect(effect, i.span, values[0], values[1] if values[1:] else folding.integer(0, _U32))
    return True


def _load(i: Instruction) -> bool:
    if not i.types or "param" in i.words:
        return False
    b, scalar, targets, address = i.builder, i.types[0], i.elements(0), i.address(1)
    if len(targets) > 1:
        room, shape = i.vector(scalar, len(targets))
        b.emit(ir.Copy(room, address, shape, i.span, i.span, "volatile" in i.words))
        address = room
    is_volatile = len(targets) == 1 and not (_ORDERED | {"volatile"}).isdisjoint(i.words)
    for at, target in enumerate(targets):
        if len(targets) == 1 and scalar.size >= 2 and not _ORDERED.isdisjoint(i.words):
            b.emit(ir.Atomic(result := b.variable(Leaf(scalar)), AtomicOp.LOAD, scalar, address, (), i.span, i.scope))
            i.write(target, ir.Get(scalar, result))
        else:
            i.write(target, ir.Load(scalar, folding.offset(address, at * scalar.size), i.span, is_volatile))
    if "acquire" in i.words:
        i.fence()
    return True


def _store(i: Instruction) -> bool:
    if not i.types or "async" in i.words:
        return ptx_async.store(i)
    b, scalar, address = i.builder, i.types[0], i.address(0)
    values = i.elements(1)
    if "release" in i.words:
        i.fence()
    if len(values) > 1:
        b.emit(ir.Copy(address, *i.gather(1), i.span, i.span, "volatile" in i.words))
    elif scalar.size >= 2 and not _ORDERED.isdisjoint(i.words):
        b.emit(ir.Atomic(None, AtomicOp.STORE, scalar, address, (i.read(values[0], scalar),), i.span, i.scope))
    else:
        b.emit(ir.Store(address, i.read(values[0], scalar), i.span, not (_ORDERED | {"volatile"}).isdisjoint(i.words)))
    return True


def _atomic(i: Instruction) -> bool:
    if "async" in i.words:
        return ptx_async.store(i)
    op = ptx_async.atomic_op(i)
    if op is None or not i.types or "x2" in i.opcode or any(each.startswith("{") for each in i.operands):
        return False
    if i.types[0].size < 2 or (i.types[0].is_float and op not in (AtomicOp.ADD, AtomicOp.EXCHANGE)):
        return False
    has_result = i.words[0] == "atom"
    b, scalar = i.builder, i.types[0]
    operands = tuple(
        i.read(each, scalar) for each in i.operands[1 + has_result :][: 1 + (op is AtomicOp.COMPARE_EXCHANGE)]
    )
    if "release" in i.words or "acq_rel" in i.words:
        i.fence()
    b.emit(ir.Atomic(result := b.variable(Leaf(scalar)), op, scalar, i.address(has_result), operands, i.span, i.scope))
    if "acquire" in i.words or "acq_rel" in i.words:
        i.fence()
    if has_result:
        i.write(i.operands[0], ir.Get(scalar, result))
    return True


def _matrix(i: Instruction) -> bool:
    """Each group of eight lanes gives the rows of one 8x8 matrix, and every lane holds two of its elements."""
    if "m8n8" not in i.words:
        return False
    is_load = i.words[0] == "ldmatrix"
    name = f"__ptx_{i.words[0]}{'_trans' * ('trans' in i.words)}"
    rows = i.builder.effect(Effect.TO_SHARED, i.span, i.address(is_load))
    i.call("__ptx_require_rows", rows, folding.integer(len(i.elements(not is_load))))
    i.call("__ptx_converge")
    for at, register in enumerate(i.elements(not is_load)):
        if is_load:
            i.write(register, i.call(name, rows, folding.integer(at)))
        else:
            i.call(name, rows, folding.integer(at), i.read(register, _U32))
    i.call("__ptx_converge")
    return True


def _fence(i: Instruction) -> None:
    """The other proxies, and the initialisation of mbarriers, are in order here without one."""
    if ".proxy.async" in i.opcode:
        i.effect(Effect.PROXY_FENCE)
    elif "proxy" not in i.words and "mbarrier_init" not in i.words:
        i.fence()


def _effect(effect: Effect) -> Callable[[Instruction], object]:
    return lambda i: i.builder.effect(effect, i.span)


_HANDLERS: dict[str, Callable[[Instruction], object]] = {
    **dict.fromkeys(("add", "addc", "sub", "subc", "mad", "madc"), _with_carry),
    "mov": _move,
    "cvt": _convert,
    "cvta": _convert_address,
    "setp": _compare,
    "selp": _select,
    "bar": _barrier,
    "barrier": _barrier,
    "cp": ptx_async.copy,
    "mbarrier": ptx_async.mbarrier,
    "mapa": ptx_async.map_address,
    "getctarank": ptx_async.rank_of_address,
    "mma": ptx_products.mma,
    "wmma": ptx_products.wmma,
    "wgmma": ptx_products.wgmma,
    "ld": _load,
    "ldu": _load,
    "st": _store,
    "atom": _atomic,
    "red": _atomic,
    "ldmatrix": _matrix,
    "stmatrix": _matrix,
    "membar": _fence,
    "fence": _fence,
    "exit": _effect(Effect.EXIT),
    "trap": _effect(Effect.TRAP),
    "brkpt": _effect(Effect.TRAP),
    **dict.fromkeys(
        ("prefetch", "prefetchu", "nanosleep", "pmevent", "setmaxnreg", "griddepcontrol", "discard", "applypriority"),
        lambda i: None,
    ),
}
