"""Syntax trees. Blocks and lambda bodies stay runs of tokens until they are lowered."""

from __future__ import annotations

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct

from .declarations import EnumDeclaration, RecordDeclaration
from .stream import Run


class Node(Struct, eq=False):
    pass


class Segment(Node):
    identifier: str
    arguments: tuple[Expression, ...] | None = None
    decltype: Expression | None = None  # in place of the identifier


class Name(Node):
    """It may name a type as well as a value: the parser cannot always know."""

    segments: tuple[Segment, ...]
    is_rooted: bool  # starts with `::`
    span: Span
    is_parenthesized: bool = False  # which matters to `decltype`, and turns argument-dependent lookup off

    @property
    def text(self) -> str:
        segments = self.segments
        return segments[0].identifier if len(segments) == 1 else "::".join([each.identifier for each in segments])


class Specifiers(Node):
    words: tuple[str, ...]  # qualifiers, storage classes and the words of a built-in type
    named: Name | RecordDeclaration | EnumDeclaration | None


class PointerTo(Node):
    symbol: str  # `*`, `&` or `&&`
    qualifiers: tuple[str, ...]
    owner: Run | None = None  # the `C` of `C::*`


class ArrayOf(Node):
    length: Expression | None


class FunctionOf(Node):
    parameters: Run


class Declarator(Node):
    name: str = ""
    span: Span | None = None
    derivations: tuple[PointerTo | ArrayOf | FunctionOf, ...] = ()  # in the order that they apply to the specifiers
    is_pack: bool = False
    bindings: tuple[str, ...] = ()  # `[a, b]`


class TypeId(Node):
    specifiers: Specifiers
    declarator: Declarator
    span: Span


class Literal(Node):
    text: str  # a number, a character, `true`, `false`, `nullptr` or `this`
    span: Span


class String(Node):
    value: str
    span: Span
    pieces: tuple[str, ...] = ()  # the adjacent literals, as they are written


class Unary(Node):
    operator: str  # also `sizeof`, `alignof`, `sizeof...`, `throw` and `delete`
    operand: Expression
    span: Span


class Postfix(Node):
    operator: str
    operand: Expression
    span: Span


class Binary(Node):
    operator: str  # assignments and the comma too
    left: Expression
    right: Expression
    span: Span


class Conditional(Node):
    condition: Expression
    chosen: Expression | None  # GNU's `a ?: b` leaves it out
    other: Expression
    span: Span


class Cast(Node):
    keyword: str  # empty for `(T)x`
    type: Expression
    operand: Expression
    span: Span


class Call(Node):
    callee: Expression
    arguments: tuple[Expression, ...]
    span: Span
    configuration: tuple[Expression, ...] | None = None  # between `<<<` and `>>>`


class Subscript(Node):
    base: Expression
    position: Expression
    span: Span


class Member(Node):
    base: Expression
    is_arrow: bool
    name: Name
    span: Span
    is_parenthesized: bool = False


class Braces(Node):
    items: tuple[Expression, ...]
    span: Span


class Numbers(Node):
    """All that stands in the braces of a long table of plain numbers, which is too slow to parse one by one."""

    texts: list[str]  # each with its sign
    span: Span


class Designated(Node):
    field: str
    value: Expression
    span: Span


class Expansion(Node):
    """`pattern...` in a list."""

    pattern: Expression
    span: Span


class Fold(Node):
    """`(left op ... op right)`, where one side may be missing."""

    operator: str
    left: Expression | None
    right: Expression | None
    span: Span


class Lambda(Node):
    captures: Run
    template: Run | None
    parameters: Run
    result: Run | None
    body: Run
    span: Span


class Allocation(Node):
    """`new (placement) type[count] initializer`."""

    placement: Run | None
    type: Run
    count: Run | None
    inner_lengths: tuple[Run, ...]  # the `[3]` of `new int[n][3]`
    initializer: Run | None  # with its brackets
    span: Span


class StatementExpression(Node):
    """GNU's `({ ...; value; })`."""

    body: Run
    span: Span


class Requirements(Node):
    """`requires (parameters) { ... }`."""

    parameters: Run | None
    body: Run
    span: Span


Expression = (
    Name | TypeId | Literal | String | Unary | Postfix | Binary | Conditional | Cast | Call | Subscript | Member
) | (Braces | Numbers | Designated | Expansion | Fold | Lambda | Allocation | StatementExpression | Requirements)


class Declared(Node):
    declarator: Declarator
    arguments: tuple[Expression, ...] | None = None  # the initialiser: one after `=` or in braces, or those in `()`
    is_direct: bool = False  # in parentheses
    bit_width: Expression | None = None


class Declaration(Node):
    specifiers: Specifiers
    declared: tuple[Declared, ...]
    span: Span


class Parameter(Node):
    type: TypeId
    default: Expression | None


class Compound(Node):
    tokens: Run
    span: Span


Clause = Declaration | Expression


class If(Node):
    is_constexpr: bool
    setup: Clause | None
    condition: Clause
    then: Compound
    otherwise: Compound | None
    header: Run
    span: Span


class Loop(Node):
    setup: Clause | None
    condition: Clause | None
    step: Expression | None
    body: Compound
    header: Run
    span: Span
    tests_first: bool = True


class RangeLoop(Node):
    setup: Clause | None
    variable: TypeId
    range: Expression
    body: Compound
    span: Span


class Switch(Node):
    setup: Clause | None
    condition: Clause
    body: Compound
    span: Span


class Jump(Node):
    keyword: str  # `break`, `continue`, `goto` or `return`
    operand: Expression | None
    span: Span


class AsmOperand(Node):
    constraint: str
    value: Expression
    name: str = ""  # from `[name]`


class Asm(Node):
    template: str
    outputs: tuple[AsmOperand, ...]
    inputs: tuple[AsmOperand, ...]
    span: Span


Statement = Clause | Compound | If | Loop | RangeLoop | Switch | Jump | Asm
