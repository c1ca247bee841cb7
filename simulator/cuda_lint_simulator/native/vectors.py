"""The routines that are written in LLVM IR: whole registers as vectors, and raw memory. All are on 64-bit words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from llvmlite import ir

from cuda_lint_ir.operations import SIGNATURES, Op
from cuda_lint_ir.scalars import Scalar

from ..engine.codes import FIRST_PURE
from ..engine.operations import Operation, operations
from .arithmetic import Arithmetic, element_type, is_vectorised

WORD, BYTE, FLAG, MASK = ir.IntType(64), ir.IntType(8), ir.IntType(1), ir.IntType(32)
_BYTES = BYTE.as_pointer()


class Routine:
    """Made from a function that emits its body. Compiled code calls it without the builder."""

    defined: ClassVar[list[Routine]] = []

    def __init__(self, emit: Callable[..., Any]) -> None:
        self.emit = emit
        self.symbol = f"vectors.{emit.__name__}"
        self.type = ir.FunctionType(WORD, [WORD] * (emit.__code__.co_argcount - 1))
        self.defined.append(self)

    def __call__(self, *words: int) -> int:
        raise TypeError(f"only compiled code can call {self.symbol}")


def vector_module() -> Any:
    module = ir.Module("vectors")
    for routine in Routine.defined:
        function = ir.Function(module, routine.type, routine.symbol)
        function.attributes.add("alwaysinline")
        builder = ir.IRBuilder(function.append_basic_block())
        builder.ret(routine.emit(builder, *function.args) or WORD(0))
    return module


def _at(builder: Any, address: Any, kind: Any) -> Any:
    return builder.inttoptr(address, kind.as_pointer())


def _load_vector(builder: Any, address: Any, element: Any) -> Any:
    return builder.load(_at(builder, address, ir.VectorType(element, 32)), align=32)


def _splat(builder: Any, value: Any, count: int = 32) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, count), None), value, MASK(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(MASK, count), None))


def _lanes_of(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, MASK), WORD)


def _by_size(builder: Any, size: Any, emit: Callable[[Any], Any]) -> Any:
    """Emits the code once for each integer type, and picks by the size in bytes."""
    done = builder.append_basic_block()
    cases = {each: builder.append_basic_block() for each in (4, 8, 1, 2)}
    switch = builder.switch(size, cases[2])
    results = []
    for each, block in cases.items():
        switch.add_case(WORD(each), block)
        builder.position_at_end(block)
        results.append((emit(ir.IntType(8 * each)) or WORD(0), builder.block))
        builder.branch(done)
    builder.position_at_end(done)
    merged = builder.phi(WORD)
    for result, block in results:
        merged.add_incoming(result, block)
    return merged


def _c_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), arguments)


# The pure operations: one small function for each, behind a table.

_OPERATION = ir.FunctionType(ir.VoidType(), [WORD] * 4)


def _operation_function(module: Any, operation: Operation) -> Any:
    op, operand, result = operation
    types = [operand] * SIGNATURES[op][0] if op else [Scalar.PTR, operand, Scalar.U64]
    if op is Op.SELECT:
        types[0] = Scalar.BOOL
    function = ir.Function(module, _OPERATION, f"{op.value if op else 'index'}.{operand.label}.{result.label}")
    target, *sources = function.args
    builder = ir.IRBuilder(function.append_basic_block())
    if is_vectorised(operation):
        values = [
            _load_vector(builder, source, element_type(each)) for source, each in zip(sources, types, strict=False)
        ]
        if op is None:
            scale = builder.load(_at(builder, sources[2], WORD))
            values[2] = _splat(builder, builder.trunc(scale, element_type(operand)))
        value = Arithmetic(builder, 32).apply(operation, values)
        builder.store(value, _at(builder, target, value.type), align=32)
    else:
        entry, body, done = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(body)
        builder.position_at_end(body)
        lane = builder.phi(WORD)
        places = [
            builder.gep(_at(builder, address, element_type(each)), [lane])
            for address, each in zip(function.args, [result, *types], strict=False)
        ]
        builder.store(Arithmetic(builder, 1).apply(operation, [builder.load(each) for each in places[1:]]), places[0])
        following = builder.add(lane, WORD(1))
        lane.add_incoming(WORD(0), entry)
        lane.add_incoming(following, body)
        builder.cbranch(builder.icmp_unsigned("==", following, WORD(32)), done, body)
        builder.position_at_end(done)
    builder.ret_void()
    return function


def _equivalent(operation: Operation) -> Operation:
    """The first of the operations that do the same to the bits."""
    op, operand, result = operation
    unsigned = {1: Scalar.U8, 2: Scalar.U16, 4: Scalar.U32, 8: Scalar.U64}
    if op is Op.SELECT:
        return Operation(op, unsigned[operand.size], unsigned[operand.size])
    are_whole = not operand.is_float and not result.is_float and result is not Scalar.BOOL
    if op is Op.BITCAST or (op is Op.CONVERT and (operand is result or (are_whole and operand.size >= result.size))):
        return Operation(Op.CONVERT, unsigned[operand.size], unsigned[result.size])
    if op is Op.CONVERT and are_whole:
        return Operation(op, operand if operand.is_signed else unsigned[operand.size], unsigned[result.size])
    return operation


@Routine
def apply(builder: Any, opcode: Any, result: Any, first: Any, second: Any, third: Any) -> None:
    module = builder.module
    listed = [_equivalent(operation) for operation in operations()]
    functions = {operation: _operation_function(module, operation) for operation in dict.fromkeys(listed)}
    kind = ir.ArrayType(_OPERATION.as_pointer(), len(listed))
    table = ir.GlobalVariable(module, kind, "operations")
    table.initializer, table.global_constant = ir.Constant(kind, [functions[each] for each in listed]), True
    table.linkage = "internal"
    function = builder.load(builder.gep(table, [WORD(0), builder.sub(opcode, WORD(FIRST_PURE))]))
    builder.call(function, [result, first, second, third])


@Routine
def blend(builder: Any, target: Any, old: Any, source: Any, size: Any, lanes: Any) -> Any:
    """`old` is `target` again. Knowing that, LLVM would use masked stores, which some processors do very slowly."""
    builder.function.attributes.discard("alwaysinline")
    builder.function.attributes.add("noinline")

    def emit(kind: Any) -> None:
        chosen = builder.bitcast(builder.trunc(lanes, MASK), ir.VectorType(FLAG, 32))
        value = builder.select(chosen, _load_vector(builder, source, kind), _load_vector(builder, old, kind))
        builder.store(value, _at(builder, target, value.type), align=32)

    return _by_size(builder, size, emit)


@Routine
def broadcast(builder: Any, target: Any, size: Any, bits: Any) -> Any:
    def emit(kind: Any) -> None:
        value = _splat(builder, builder.trunc(bits, kind))
        builder.store(value, _at(builder, target, value.type), align=32)

    return _by_size(builder, size, emit)


@Routine
def matching(builder: Any, source: Any, size: Any, bits: Any) -> Any:
    """The lanes with these bits."""

    def emit(kind: Any) -> Any:
        wanted = _splat(builder, builder.trunc(bits, kind))
        return _lanes_of(builder, builder.icmp_unsigned("==", _load_vector(builder, source, kind), wanted))

    return _by_size(builder, size, emit)


@Routine
def agreeing(builder: Any, one: Any, other: Any, size: Any) -> Any:
    """The lanes where two registers have the same bits."""

    def emit(kind: Any) -> Any:
        return _lanes_of(
            builder, builder.icmp_unsigned("==", *(_load_vector(builder, at, kind) for at in (one, other)))
        )

    return _by_size(builder, size, emit)


@Routine
def widen(builder: Any, target: Any, source: Any, size: Any) -> Any:
    def emit(kind: Any) -> None:
        value = builder.zext(_load_vector(builder, source, kind), ir.VectorType(WORD, 32))
        builder.store(value, _at(builder, target, value.type), align=8)

    return _by_size(builder, size, emit)


@Routine
def offsets_within(builder: Any, target: Any, source: Any, origin: Any, least: Any, span: Any, align: Any) -> Any:
    offsets = builder.sub(_load_vector(builder, source, WORD), _splat(builder, origin))
    builder.store(offsets, _at(builder, target, offsets.type), align=32)
    above = builder.sub(offsets, _splat(builder, least))
    excess = builder.and_(offsets, _splat(builder, builder.sub(align, WORD(1))))
    # An offset is bad if any of these three is negative.
    signs = builder.or_(above, builder.sub(_splat(builder, span), above))
    signs = builder.or_(signs, builder.sub(ir.Constant(offsets.type, None), excess))
    return _lanes_of(builder, builder.icmp_signed(">=", signs, ir.Constant(offsets.type, None)))


_RUN = 8  # lanes


def _runs(builder: Any, offsets: Any, step: int) -> Any:
    """Whether the offsets rise by `step` from each lane to the next, within every run of lanes."""
    vector = _load_vector(builder, offsets, WORD)
    places = ir.Constant(ir.VectorType(MASK, 32), [lane - lane % _RUN for lane in range(32)])
    rises = ir.Constant(vector.type, [lane % _RUN * step for lane in range(32)])
    expected = builder.add(builder.shuffle_vector(vector, vector, places), rises)
    return builder.icmp_unsigned("==", _lanes_of(builder, builder.icmp_unsigned("!=", vector, expected)), WORD(0))


def _run_starts(builder: Any, data: Any, offsets: Any) -> list[Any]:
    places = (builder.gep(_at(builder, offsets, WORD), [WORD(lane)]) for lane in range(0, 32, _RUN))
    return [builder.add(data, builder.load(place)) for place in places]


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        count = 2 * parts[0].type.count
        places = ir.Constant(ir.VectorType(MASK, count), list(range(count)))
        parts = [builder.shuffle_vector(*pair, places) for pair in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


@Routine
def read_lanes(builder: Any, target: Any, data: Any, offsets: Any, size: Any) -> Any:
    """For a whole warp. Neighbouring lanes mostly read neighbouring elements or the same one, in few loads."""

    def emit(kind: Any) -> None:
        def keep(parts: list[Any]) -> None:
            builder.store(_joined(builder, parts), _at(builder, target, ir.VectorType(kind, 32)), align=32)

        def load(address: Any, kind: Any) -> Any:
            return builder.load(_at(builder, address, kind), align=1)

        starts = _run_starts(builder, data, offsets)
        with builder.if_else(_runs(builder, offsets, kind.width // 8)) as (in_rows, otherwise):
            with in_rows:
                keep([load(start, ir.VectorType(kind, _RUN)) for start in starts])
            with otherwise, builder.if_else(_runs(builder, offsets, 0)) as (alike, scattered):
                with alike:
                    keep([_splat(builder, load(start, kind), _RUN) for start in starts])
                with scattered:
                    for lane in map(WORD, range(32)):
                        offset = builder.load(builder.gep(_at(builder, offsets, WORD), [lane]))
                        value = load(builder.add(data, offset), kind)
                        builder.store(value, builder.gep(_at(builder, target, kind), [lane]))

    return _by_size(builder, size, emit)


@Routine
def write_rows(builder: Any, source: Any, data: Any, offsets: Any, size: Any) -> Any:
    """For a whole warp, if neighbouring lanes write neighbouring elements. Says whether they do."""

    def emit(kind: Any) -> Any:
        row, in_rows = ir.VectorType(kind, _RUN), _runs(builder, offsets, kind.width // 8)
        with builder.if_then(in_rows):
            for place, start in enumerate(_run_starts(builder, data, offsets)):
                values = builder.load(builder.gep(_at(builder, source, row), [WORD(place)]), align=8)
                builder.store(values, _at(builder, start, row), align=1)
        return builder.zext(in_rows, WORD)

    return _by_size(builder, size, emit)


@Routine
def read(builder: Any, address: Any, size: Any) -> Any:
    return _by_size(builder, size, lambda kind: builder.zext(builder.load(_at(builder, address, kind), align=1), WORD))


@Routine
def write(builder: Any, address: Any, size: Any, bits: Any) -> Any:
    def emit(kind: Any) -> None:
        builder.store(builder.trunc(bits, kind), _at(builder, address, kind), align=1)

    return _by_size(builder, size, emit)


@Routine
def trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, FLAG(0))


@Routine
def population(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@Routine
def multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    """It wraps, which Numba's own arithmetic does not promise."""
    return builder.add(builder.mul(left, right), addend)


@Routine
def unit_bits(builder: Any, numerator: Any) -> Any:
    """The bits of `numerator / 2**24` as an F32."""
    single = ir.FloatType()
    value = builder.fmul(builder.sitofp(numerator, single), ir.Constant(single, 2.0**-24))
    return builder.zext(builder.bitcast(value, MASK), WORD)


def _add_multiple(builder: Any, target: Any, factor: Any, row: Any, is_fused: bool) -> None:
    eight = ir.VectorType(ir.DoubleType(), 8)
    factors = _splat(builder, builder.load(_at(builder, factor, eight.element)), 8)
    terms, sums = (builder.load(_at(builder, address, eight), align=32) for address in (row, target))
    if is_fused:
        total = _c_call(builder, "llvm.fma.v8f64", eight, factors, terms, sums)
    else:
        total = builder.fadd(sums, builder.fmul(factors, terms))
    builder.store(total, _at(builder, target, eight), align=32)


@Routine
def add_multiple(builder: Any, target: Any, factor: Any, row: Any) -> None:
    """Adds the double at `factor`, times the eight at `row`, to the eight at `target`."""
    _add_multiple(builder, target, factor, row, is_fused=False)


@Routine
def add_multiple_fused(builder: Any, target: Any, factor: Any, row: Any) -> None:
    _add_multiple(builder, target, factor, row, is_fused=True)


@Routine
def calloc(builder: Any, size: Any) -> Any:
    return builder.ptrtoint(_c_call(builder, "calloc", _BYTES, size, WORD(1)), WORD)


@Routine
def free(builder: Any, address: Any) -> None:
    _c_call(builder, "free", ir.VoidType(), _at(builder, address, BYTE))


@Routine
def memset(builder: Any, target: Any, byte: Any, size: Any) -> None:
    _c_call(builder, "memset", _BYTES, _at(builder, target, BYTE), builder.trunc(byte, MASK), size)


@Routine
def memcpy(builder: Any, target: Any, source: Any, size: Any) -> None:
    _c_call(builder, "memcpy", _BYTES, _at(builder, target, BYTE), _at(builder, source, BYTE), size)
