"""Lowers inline PTX: splits an `asm` statement into instructions, and gives them their operands."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Coordinate, Effect, Op, Scope
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Member, RecordShape
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..preprocess import literals
from ..semantics import types
from ..syntax import tree
from . import calls, conversions, expressions, folding, places, ptx_instructions, statements, unknowns
from .operands import Operand

if TYPE_CHECKING:
    from .builder import Builder

TYPES = {each.label: each for each in Scalar if each.is_float} | {
    "pred": Scalar.BOOL,
    "f16x2": Scalar.U32,
    "bf16x2": Scalar.U32,
    **{f"{kind}{bits}": Scalar[f"{'I' if kind == 's' else 'U'}{bits}"] for kind in "bus" for bits in (8, 16, 32, 64)},
}
_AXES = {"tid": "thread", "ctaid": "block", "ntid": "block_dim", "nctaid": "grid_dim"}
_REGISTERS = {f"%{name}.{axis}": Coordinate(f"{ours}_{axis}") for name, ours in _AXES.items() for axis in "xyz"} | {
    "%laneid": Coordinate.LANE,
    "%dynamic_smem_size": Coordinate.DYNAMIC_SHARED_BYTES,
}
_REGISTERS_IN_PRELUDE = re.compile(
    r"%(lanemask_(eq|[lg][te])|warpid|cluster_n?ctarank|(n?clusterid|cluster_n?ctaid)\.[xyz])"
)
_SCOPES = {"cta": Scope.BLOCK, "cluster": Scope.CLUSTER}
_ASYNC_SUMS = re.compile(r"wgmma\.mma_async\S*\s*\{([^}]*)\}")
_NUMBERED = re.compile(r"%\d+")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_LABEL = re.compile(r"[\s{}]*([$%\w]+)\s*:(?!:)")
_INSTRUCTION = re.compile(r"[\s{}]*(?:@(!?)\s*(\S+)\s+)?([.\w:]*)\s*(.*)", re.DOTALL)
_OPERAND = re.compile(r"\{[^}]*\}|\[[^\]]*\]|[^,\s{\[][^,]*")


class Instruction:
    def __init__(self, b: Builder, registers: dict[str, Operand], opcode: str, operands: str, span: Span) -> None:
        self.builder = b
        self.registers = registers
        self.opcode = opcode
        self.words = opcode.split(".")
        self.types = [TYPES[word] for word in self.words[1:] if word in TYPES]
        self.operands = [each.strip() for each in _OPERAND.findall(operands)]
        self.span = span

    @property
    def scope(self) -> Scope:
        return next((_SCOPES[word] for word in self.words if word in _SCOPES), Scope.DEVICE)

    def effect(self, effect: Effect, *arguments: ir.Expression) -> ir.Expression:
        return self.builder.effect(effect, self.span, *arguments)

    def fence(self) -> None:
        self.builder.emit(ir.Intrinsic(None, Effect.FENCE, (), self.span, self.scope))

    def call(self, name: str, *values: ir.Expression) -> ir.Expression:
        """Calls a function of the prelude."""
        if self.builder.scope.unit.prelude.find_here(name) is None:
            raise Unsupported(f"the PTX instruction '{self.opcode}' with these operands", self.span)
        arguments = [
            Operand(
                types.Pointer(types.VOID) if each.type is Scalar.PTR else types.OF_SCALAR[each.type], self.span, each
            )
            for each in values
        ]
        return calls.call_library(self.builder, name, arguments, self.span).value or folding.NULL

    def vector(self, scalar: Scalar, count: int) -> tuple[ir.AddressOf, RecordShape]:
        """Room for the registers of a vector access, which is one access and needs its whole size's alignment."""
        row = ArrayShape(Leaf(scalar), count)
        shape = RecordShape("vector", (Member("", 0, row),), row.size, row.size)
        return ir.AddressOf(self.builder.variable(shape)), shape

    def gather(self, position: int) -> tuple[ir.AddressOf, RecordShape]:
        """A vector with the values of `{a, b}`."""
        scalar = self.types[0]
        values = [self.read(each, scalar) for each in self.elements(position)]
        room, shape = self.vector(scalar, len(values))
        for at, value in enumerate(values):
            self.builder.emit(ir.Store(folding.offset(room, at * scalar.size), value, self.span))
        return room, shape

    def elements(self, position: int) -> list[str]:
        """Those of `{a, b}`, or the operand alone."""
        return [each.strip() for each in self.operands[position].strip("{}").split(",")]

    def read(self, text: str, scalar: Scalar) -> ir.Expression:
        b, span = self.builder, self.span
        if text in self.registers:
            value = places.load(b, self.registers[text])
            is_resized = not value.type.is_float and not scalar.is_float
            return folding.convert(value, scalar) if is_resized else folding.bitcast(value, scalar)
        if text in _REGISTERS:
            return folding.convert(ir.Where(_REGISTERS[text]), scalar)
        if text == "WARP_SZ":
            return folding.convert(folding.integer(32), scalar)
        if _REGISTERS_IN_PRELUDE.fullmatch(text):
            return folding.convert(self.call(f"__ptx_{text[1:].replace('.', '_')}"), scalar)
        if text.startswith("!"):
            return folding.convert(folding.apply(Op.NOT, self.read(text[1:], Scalar.BOOL)), scalar)
        if re.fullmatch("0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}", text):
            return folding.bitcast(folding.integer(int(text[2:], 16), Scalar.U64), scalar)
        if number := literals.integer(text.lstrip("-")):
            return folding.convert(folding.integer(-number[0] if text[0] == "-" else number[0], Scalar.I64), scalar)
        if real := literals.floating(text.lstrip("-")):
            return folding.convert(ir.Const(Scalar.F64, -real[0] if text[0] == "-" else real[0]), scalar)
        if text.startswith("%") and not text[1:].isdigit():
            return unknowns.value(f"the PTX register {text}", span, scalar=scalar, is_data=True)
        raise Unsupported(f"the PTX operand '{text[:40]}'", span)

    def write(self, text: str, value: ir.Expression) -> None:
        if text == "_":
            return
        scalar = types.scalar_of(self.registers[text].type) if text in self.registers else None
        if scalar is None or not self.registers[text].variable:
            raise Unsupported(f"the PTX result '{text[:40]}'", self.span)
        is_resized = not value.type.is_float and not scalar.is_float
        places.store(
            self.builder, self.registers[text], (folding.convert if is_resized else folding.bitcast)(value, scalar)
        )

    def address(self, position: int, is_shared: bool | None = None) -> ir.Expression:
        """A generic pointer, from `[base + offset]`. A 32-bit base can only be in shared memory."""
        base, *offsets = (each.strip() for each in self.operands[position].strip("[]").partition(",")[0].split("+"))
        held = types.scalar_of(self.registers[base].type) if base in self.registers else None
        if is_shared is None:
            is_shared = ".shared" in self.opcode and not ("global" in self.words and position)
        if held is not Scalar.PTR and (is_shared or (held and held.size == 4)):
            pointer = self.builder.effect(Effect.FROM_SHARED, self.span, self.read(base, Scalar.U32))
        else:
            pointer = self.read(base, Scalar.PTR)
        for offset in offsets:
            pointer = folding.index(pointer, self.read(offset, Scalar.I32), 1)
        return self.builder.reusable(pointer, self.span)


def lower(b: Builder, node: tree.Asm) -> None:
    registers, outputs = {}, []
    template = _COMMENT.sub("", node.template.replace("%%", "%").replace("%=", ""))
    for number, written in enumerate((*node.outputs, *node.inputs)):
        template = template.replace(f"%[{written.name}]", f"%{number}")
    # A wgmma goes on adding to its sums after the statement, so those are not copied in and out. Nor is an operand that
    # is there only to tell the compiler so.
    copied = set(_NUMBERED.findall(_ASYNC_SUMS.sub("", template)))
    for number, written in enumerate((*node.outputs, *node.inputs)):
        operand = expressions.lower(b, written.value)
        if number < len(node.outputs) and f"%{number}" not in copied:
            register = places.pinned(b, operand)
        elif number < len(node.outputs):
            operand = places.pinned(b, operand)
            if not types.scalar_of(operand.type):
                raise Unsupported(f"a '{operand.type}' as a result of PTX", node.span)
            register = Operand(operand.type.plain, node.span, variable=b.variable(Leaf(places.load(b, operand).type)))
            outputs.append((operand, register))
            if "+" in written.constraint:
                places.store(b, register, places.load(b, operand))
        else:
            operand = conversions.arithmetic(b, operand)
            register = Operand(types.decayed(operand.type), node.span, b.saved(places.load(b, operand), node.span))
        registers[f"%{number}"] = register
    _sequence(b, registers, _lines(template), {}, node.span)
    for operand, register in outputs:
        places.store(b, operand, places.load(b, register))


def _lines(template: str) -> list[str]:
    """Each instruction, and each label with its colon."""
    found = []
    for text in template.split(";"):
        while label := _LABEL.match(text):
            found.append(f"{label[1]}:")
            text = text[label.end() :]
        found.append(text.strip())
    return found


def _sequence(
    b: Builder, registers: dict[str, Operand], lines: list[str], outer: dict[str, ir.Label], span: Span
) -> None:
    """A branch forwards leaves a block that ends at its label. One backwards repeats all that follows its label."""
    repeated = (
        at
        for at, line in enumerate(lines)
        if line.endswith(":") and any(_branches_to(each, line) for each in lines[at:])
    )
    end = next(repeated, len(lines))
    start = len(b.statements)
    targets = outer | {line[:-1]: ir.Label() for line in lines[: end + 1] if line.endswith(":")}
    for line in lines[: end + 1]:
        if line.endswith(":"):
            statements.close(b, targets.pop(line[:-1], ir.Label()), start, span)
        else:
            _instruction(b, registers, line, targets, span)
    if end < len(lines):
        again, done = ir.Label(), ir.Label()
        with b.into([]) as body:
            _sequence(b, registers, lines[end + 1 :], outer | {lines[end][:-1]: again}, span)
            b.emit(ir.Break(done, span))
        b.emit(ir.Loop(done, [], folding.TRUE, [ir.Block(again, body, span)], [], span))


def _branches_to(line: str, label: str) -> bool:
    return "bra" in line and line.split()[-1] == label[:-1]


def _instruction(
    b: Builder, registers: dict[str, Operand], text: str, targets: dict[str, ir.Label], span: Span
) -> None:
    found = _INSTRUCTION.fullmatch(text)
    assert found
    negation, predicate, opcode, operands = found.groups()
    if opcode.startswith(".reg"):
        kind, *names = re.findall(r"[%\w]+(?:<\d{1,2}>)?", f"{opcode[4:]} {operands}") or [""]
        scalar = TYPES.get(kind, Scalar.U64)
        for stem, _, count in (name.rstrip(">").partition("<") for name in names):
            for name in [f"{stem}{number}" for number in range(int(count))] if count else [stem]:
                registers[name] = Operand(types.OF_SCALAR[scalar], span, variable=b.variable(Leaf(scalar)))
    elif opcode and not opcode.startswith("."):
        instruction = Instruction(b, registers, opcode, operands, span)
        with b.into([]) as lowered:
            if instruction.words[0] != "bra":
                ptx_instructions.lower(instruction)
            elif operands in targets:
                b.emit(statements.leave(b, targets[operands], span))
            else:
                raise Unsupported("a branch in PTX into a loop, or out of its statement", span)
        if predicate:
            lowered = [ir.If(instruction.read(negation + predicate, Scalar.BOOL), lowered, [], span)]
        b.statements += lowered
