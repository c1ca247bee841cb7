"""Ends the lives of objects: temporaries at the end of their full expression, and what a destructor leaves to do."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf

from ..semantics import overloading, types
from ..semantics.types import Class, Reference, Type
from ..syntax.declarations import DESTRUCTOR
from . import calls, folding, objects, places, virtuals
from .operands import Operand

if TYPE_CHECKING:
    from .builder import Builder


class Temporary(NamedTuple):
    """One that awaits its destructor."""

    operand: Operand
    statements: list[ir.Statement]  # where it is made


class FullExpression:
    """A context manager that destroys the temporaries which are made within it, last first."""

    __slots__ = ("_builder", "_count", "_mark")

    def __init__(self, b: Builder) -> None:
        self._builder, self._count, self._mark = b, len(b.temporaries), len(b.statements)

    def __enter__(self) -> FullExpression:
        return self

    @property
    def has_temporaries(self) -> bool:
        return len(self._builder.temporaries) > self._count

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        b = self._builder
        while error is None and self.has_temporaries:
            temporary, statements = b.temporaries.pop()
            if statements is b.statements:
                destroy(b, temporary)
                continue
            is_made, span = b.variable(Leaf(Scalar.BOOL)), temporary.span  # it is in a branch of `?:`, `&&` or `||`
            b.statements.insert(self._mark, ir.Set(is_made, folding.FALSE, span))
            statements.append(ir.Set(is_made, folding.TRUE, span))
            with b.into([]) as then:
                destroy(b, temporary)
            b.emit(ir.If(ir.Get(Scalar.BOOL, is_made), then, [], span))


def until_statement_ends(b: Builder, temporary: Operand) -> Operand:
    if needs_destruction(temporary.type):
        b.temporaries.append(Temporary(temporary, b.statements))
    return temporary


def take_over(b: Builder, address: ir.Expression | None) -> Operand | None:
    """Removes the temporary that holds an address from those that await their destructors, and gives it."""
    base = folding.root(address)[0] if address and b.temporaries else None
    for at, (temporary, _) in enumerate(b.temporaries):
        if temporary.address is base:
            del b.temporaries[at]
            return temporary
    return None


def extend(b: Builder, address: ir.Expression | None) -> None:
    """Lets the temporary that a reference is bound to live until the end of the scope."""
    if temporary := take_over(b, address):
        b.live_objects.append(temporary)


def needs_destruction(type: Type) -> bool:
    element = types.innermost(type)
    return isinstance(element, Class) and element.record.needs_destruction


def destroy(b: Builder, target: Operand) -> None:
    type = target.type
    if not needs_destruction(type):
        return
    if not isinstance(type, Class):
        objects.for_each_element(b, [target], lambda each: destroy(b, each), backwards=True)
        return
    destructors = type.record.methods(DESTRUCTOR)
    destructor = overloading.choose(destructors, []) if destructors else None
    if destructor and destructor.declaration.body:
        virtuals.tag(b, target)
        calls.invoke(b, destructor, target, [], target.span, is_qualified=True)
    for field in reversed(type.record.layout.ordered) if type.record.declaration.key != "union" else ():
        if not isinstance(field.type, Reference):
            destroy(b, places.field(target, field, target.span))
    for base in reversed(type.record.bases):
        destroy(b, places.as_base(target, base.type))
