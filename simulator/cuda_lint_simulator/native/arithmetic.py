"""The pure operations in LLVM IR, on one lane or on all 32 at once. They match `cuda_lint_ir.meanings`."""

from __future__ import annotations

from typing import Any

from llvmlite import ir

from cuda_lint_ir.operations import COMPARISONS, Op
from cuda_lint_ir.scalars import Scalar

from ..engine.operations import Operation

Value = Any

_SYMBOLS = {Op.EQ: "==", Op.NE: "!=", Op.LT: "<", Op.LE: "<=", Op.GT: ">", Op.GE: ">="}
_INTEGER_METHODS = {Op.ADD: "add", Op.SUB: "sub", Op.MUL: "mul", Op.AND: "and_", Op.OR: "or_", Op.XOR: "xor"}
_FLOAT_METHODS = {Op.ADD: "fadd", Op.SUB: "fsub", Op.MUL: "fmul", Op.DIV: "fdiv", Op.NEG: "fneg"}
_FLOAT_INTRINSICS = {Op.ABS: "fabs"} | {
    op: op.value for op in (Op.FMA, Op.SQRT, Op.FLOOR, Op.CEIL, Op.TRUNC, Op.RINT, Op.COPYSIGN)
}
_EXACT = {*_FLOAT_METHODS, *_FLOAT_INTRINSICS, *COMPARISONS, Op.MIN, Op.MAX, Op.SELECT, Op.BITCAST}
_HALVES = (Scalar.F16, Scalar.BF16)
_REALS = (Scalar.F32, Scalar.F64)


def is_vectorised(operation: Operation) -> bool:
    """The others are rare, or have no vector instructions, and a loop over the lanes compiles much faster."""
    op, operand, result = operation
    if op is Op.CONVERT:
        pair = {operand, result}
        if len(pair) == 2 and pair.intersection(_HALVES):
            return Scalar.F32 in pair
        return operand.is_float == result.is_float or pair <= {Scalar.I32, Scalar.U32, Scalar.BOOL, *_REALS}
    if operand in _REALS:
        return op in _EXACT
    return operand.size < 8 or op not in (Op.DIV, Op.REM, Op.MUL_HIGH)


def element_type(scalar: Scalar) -> Any:
    return {Scalar.F32: ir.FloatType(), Scalar.F64: ir.DoubleType()}.get(scalar) or ir.IntType(8 * scalar.size)


class Arithmetic:
    def __init__(self, builder: Any, width: int) -> None:
        self._builder = builder
        self._width = width

    def type(self, scalar: Scalar) -> Any:
        return self._spread(element_type(scalar))

    def _spread(self, element: Any) -> Any:
        return ir.VectorType(element, self._width) if self._width > 1 else element

    def _number(self, scalar: Scalar, number: float) -> Value:
        value = ir.Constant(element_type(scalar), float(number) if scalar in _REALS else number)
        return ir.Constant(self.type(scalar), [value] * self._width) if self._width > 1 else value

    def _call(self, name: str, *values: Value) -> Value:
        module = self._builder.module
        kind = ir.FunctionType(values[0].type, [value.type for value in values])
        return self._builder.call(module.globals.get(name) or ir.Function(module, kind, name), values)

    def _intrinsic(self, name: str, scalar: Scalar, *values: Value) -> Value:
        lanes = f"v{self._width}" if self._width > 1 else ""
        return self._call(f"llvm.{name}.{lanes}{'f' if scalar in _REALS else 'i'}{8 * scalar.size}", *values)

    def _compare(self, symbol: str, scalar: Scalar, left: Value, right: Value) -> Value:
        builder = self._builder
        if isinstance(right, int | float):
            right = self._number(scalar, right)
        if scalar in _REALS:
            return (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(symbol, left, right)
        return (builder.icmp_signed if scalar.is_signed else builder.icmp_unsigned)(symbol, left, right)

    def _bits(self, method: str, scalar: Scalar, value: Value, number: int) -> Value:
        return getattr(self._builder, method)(value, self._number(scalar, number))

    def _resize(self, value: Value, source: Scalar, target: Scalar) -> Value:
        if source.size >= target.size:
            return self._builder.trunc(value, self.type(target))
        return (self._builder.sext if source.is_signed else self._builder.zext)(value, self.type(target))

    def apply(self, operation: Operation, values: list[Value]) -> Value:
        op, scalar, result = operation
        builder = self._builder
        if op is None:
            index, scale = (self._resize(value, scalar, Scalar.I64) for value in values[1:])
            return builder.add(values[0], builder.mul(index, scale))
        if op is Op.CONVERT:
            return self._convert(values[0], scalar, result)
        if op is Op.BITCAST:
            return builder.bitcast(values[0], self.type(result))
        if op is Op.SELECT:
            return builder.select(self._compare("!=", Scalar.BOOL, values[0], 0), *values[1:])
        if op in COMPARISONS:
            return builder.zext(self._compare(_SYMBOLS[op], scalar, *values), self.type(Scalar.BOOL))
        return self._real(op, scalar, values) if scalar in _REALS else self._integer(op, scalar, values)

    def _integer(self, op: Op, scalar: Scalar, values: list[Value]) -> Value:
        builder, a, b = self._builder, values[0], values[-1]
        if op in _INTEGER_METHODS:
            return getattr(builder, _INTEGER_METHODS[op])(a, b)
        if op is Op.NOT:
            return self._bits("xor", scalar, a, 1 if scalar is Scalar.BOOL else -1)
        if op in (Op.NEG, Op.ABS):
            negated = builder.sub(self._number(scalar, 0), a)
            return negated if op is Op.NEG else builder.select(self._compare("<", scalar, a, 0), negated, a)
        if op in (Op.MIN, Op.MAX):
            return builder.select(self._compare("<" if op is Op.MIN else ">", scalar, a, b), a, b)
        if op in (Op.SHL, Op.SHR):
            return self._shift(op, scalar, a, b)
        if op in (Op.DIV, Op.REM):
            return self._divide(op, scalar, a, b)
        if op is Op.MUL_HIGH:
            element = ir.IntType(16 * scalar.size)
            wide, widen = self._spread(element), builder.sext if scalar.is_signed else builder.zext
            half = ir.Constant(wide, [element(8 * scalar.size)] * self._width if self._width > 1 else 8 * scalar.size)
            return builder.trunc(builder.lshr(builder.mul(widen(a, wide), widen(b, wide)), half), a.type)
        if op is Op.LEADING_ZEROS:
            return self._intrinsic("ctlz", scalar, a, ir.IntType(1)(0))
        return self._intrinsic("ctpop" if op is Op.POPCOUNT else "bitreverse", scalar, a)

    def _shift(self, op: Op, scalar: Scalar, value: Value, count: Value) -> Value:
        builder, last = self._builder, self._number(scalar, 8 * scalar.size - 1)
        fits = builder.icmp_unsigned("<=", count, last)
        if op is Op.SHR and scalar.is_signed:
            return builder.ashr(value, builder.select(fits, count, last))
        shifted = (builder.shl if op is Op.SHL else builder.lshr)(value, count)
        return builder.select(fits, shifted, self._number(scalar, 0))

    def _divide(self, op: Op, scalar: Scalar, a: Value, b: Value) -> Value:
        builder = self._builder
        is_zero = self._compare("==", scalar, b, 0)
        is_minus_one = self._compare("==", scalar, b, -1) if scalar.is_signed else is_zero
        divisor = builder.select(builder.or_(is_zero, is_minus_one), self._number(scalar, 1), b)
        if scalar.size == 4:
            # Doubles divide 32-bit integers exactly, and several at a time.
            exact = builder.fdiv(self._convert(a, scalar, Scalar.F64), self._convert(divisor, scalar, Scalar.F64))
            quotient = (builder.fptosi if scalar.is_signed else builder.fptoui)(exact, a.type)
        else:
            quotient = (builder.sdiv if scalar.is_signed else builder.udiv)(a, divisor)
        quotient = builder.select(is_minus_one, builder.sub(self._number(scalar, 0), a), quotient)
        answer = quotient if op is Op.DIV else builder.sub(a, builder.mul(quotient, b))
        return builder.select(is_zero, self._number(scalar, -1), answer)

    def _real(self, op: Op, scalar: Scalar, values: list[Value]) -> Value:
        builder = self._builder
        if op in _FLOAT_METHODS:
            return getattr(builder, _FLOAT_METHODS[op])(*values)
        if op in _FLOAT_INTRINSICS:
            return self._intrinsic(_FLOAT_INTRINSICS[op], scalar, *values)
        if op in (Op.MIN, Op.MAX):
            a, b = values
            whole = Scalar.I32 if scalar is Scalar.F32 else Scalar.I64
            is_negative = self._compare("<", whole, builder.bitcast(a if op is Op.MIN else b, self.type(whole)), 0)
            wins = builder.or_(self._compare("<" if op is Op.MIN else ">", scalar, a, b), self._is_nan(scalar, b))
            return builder.select(builder.or_(wins, builder.and_(self._compare("==", scalar, a, b), is_negative)), a, b)
        doubles = [self._convert(value, scalar, Scalar.F64) for value in values]
        return self._convert(self._call("fmod" if op is Op.REM else op.value, *doubles), Scalar.F64, scalar)

    def _is_nan(self, scalar: Scalar, value: Value) -> Value:
        return self._compare("!=", scalar, value, value)

    def _convert(self, value: Value, source: Scalar, target: Scalar) -> Value:
        builder, kind = self._builder, self.type(target)
        if source is target:
            return value
        if source in _HALVES:
            return self._convert(self._widen_half(value, source), Scalar.F32, target)
        if target in _HALVES:
            return self._to_half(value, source) if target is Scalar.F16 else self._to_bfloat(value, source)
        if target is Scalar.BOOL:
            return builder.zext(self._compare("!=", source, value, 0), kind)
        if source in _REALS and target in _REALS:
            return (builder.fpext if target is Scalar.F64 else builder.fptrunc)(value, kind)
        if source in _REALS:
            return self._to_integer(value, source, target)
        if target in _REALS:
            return (builder.sitofp if source.is_signed else builder.uitofp)(value, kind)
        return self._resize(value, source, target)

    def _to_integer(self, value: Value, source: Scalar, target: Scalar) -> Value:
        builder = self._builder
        wide = target if target.size >= 4 else Scalar.I32 if target.is_signed else Scalar.U32
        top = 1 << (8 * wide.size - 1)
        least, most = (-top, top - 1) if wide.is_signed else (0, 2 * top - 1)
        whole = (builder.fptosi if wide.is_signed else builder.fptoui)(value, self.type(wide))
        whole = builder.select(self._compare("<=", source, value, least), self._number(wide, least), whole)
        whole = builder.select(self._compare(">=", source, value, most + 1), self._number(wide, most), whole)
        not_a_number = self._number(wide, 0 if source is Scalar.F32 and wide.size == 4 else top)
        return self._resize(builder.select(self._is_nan(source, value), not_a_number, whole), wide, target)

    # Halves are converted with integers, since not every processor has instructions for them.

    def _widen_half(self, half: Value, source: Scalar) -> Value:
        builder, u32, f32 = self._builder, Scalar.U32, Scalar.F32
        bits = self._resize(half, Scalar.U16, u32)
        if source is Scalar.BF16:
            return builder.bitcast(self._bits("shl", u32, bits, 16), self.type(f32))
        magnitude = self._bits("and_", u32, bits, 0x7FFF)
        shifted = self._bits("shl", u32, magnitude, 13)
        normal = self._bits("add", u32, shifted, 112 << 23)
        tiny = builder.fmul(builder.sitofp(magnitude, self.type(f32)), self._number(f32, 2.0**-24))
        word = builder.select(self._compare("<", u32, magnitude, 0x400), builder.bitcast(tiny, bits.type), normal)
        word = builder.select(
            self._compare(">=", u32, magnitude, 0x7C00), self._bits("or_", u32, shifted, 0xFF << 23), word
        )
        sign = self._bits("shl", u32, self._bits("and_", u32, bits, 0x8000), 16)
        return builder.bitcast(builder.or_(word, sign), self.type(f32))

    def _to_half(self, value: Value, source: Scalar) -> Value:
        builder = self._builder
        real, word, fraction, bias = (Scalar.F64, Scalar.U64, 52, 1023)
        if source is Scalar.F32:
            real, word, fraction, bias = (Scalar.F32, Scalar.U32, 23, 127)
        value = self._convert(value, source, real)
        size = self._intrinsic("fabs", real, value)
        normal = self._round_off(builder.bitcast(size, self.type(word)), word, fraction - 10)
        normal = self._bits("sub", word, normal, (bias - 15) << 10)
        # Adding this leaves the subnormal half, rounded, in the lowest bits.
        tiny = builder.bitcast(builder.fadd(size, self._number(real, 2.0 ** (fraction - 24))), self.type(word))
        bits = builder.select(self._compare("<", real, size, 2.0**-14), tiny, normal)
        bits = builder.select(self._compare(">=", real, size, 65520), self._number(word, 0x7C00), bits)
        sign = self._bits("lshr", word, builder.bitcast(value, self.type(word)), 8 * word.size - 16)
        bits = builder.or_(bits, self._bits("and_", word, sign, 0x8000))
        bits = builder.select(self._is_nan(real, value), self._number(word, 0x7FFF), bits)
        return self._resize(bits, word, Scalar.U16)

    def _to_bfloat(self, value: Value, source: Scalar) -> Value:
        builder, u32, f32, f64 = self._builder, Scalar.U32, Scalar.F32, Scalar.F64
        single = self._convert(value, source, f32)
        bits = builder.bitcast(single, self.type(u32))
        if source is not f32:
            # An inexact single is made odd, so that rounding it again rounds the exact value.
            exact, rounded = (
                self._intrinsic("fabs", f64, self._convert(each, kind, f64))
                for each, kind in ((value, source), (single, f32))
            )
            is_even = self._compare("==", u32, self._bits("and_", u32, bits, 1), 0)
            is_above = builder.and_(self._compare(">", f64, rounded, exact), self._compare("<", f64, rounded, 2.0**128))
            step = builder.select(is_above, self._number(u32, -1), self._number(u32, 0))
            step = builder.select(self._compare("<", f64, rounded, exact), self._number(u32, 1), step)
            bits = builder.select(is_even, builder.add(bits, step), bits)
        bits = builder.select(self._is_nan(f32, single), self._number(u32, 0x7FFF), self._round_off(bits, u32, 16))
        return self._resize(bits, u32, Scalar.U16)

    def _round_off(self, bits: Value, word: Scalar, count: int) -> Value:
        """Drops the lowest bits, rounding to the nearest and to even."""
        odd = self._bits("and_", word, self._bits("lshr", word, bits, count), 1)
        biased = self._builder.add(self._bits("add", word, bits, (1 << (count - 1)) - 1), odd)
        return self._bits("lshr", word, biased, count)
