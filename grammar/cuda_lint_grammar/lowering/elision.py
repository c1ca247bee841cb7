"""Copy elision: an object is built where it is going to live, so that its constructor sees its lasting address."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk

from ..semantics import resolve
from ..semantics.types import Class, Type
from ..syntax import extents
from . import folding
from .operands import Operand

if TYPE_CHECKING:
    from .builder import Builder

_RESULT = "result"  # in the prelude, an object of this name is made where the caller wants it, and has to be returned


def has_identity(type: Type) -> bool:
    """Whether code could tell an object of the type from a copy of its bytes."""
    record = type.record if isinstance(type, Class) else None
    return (
        record is not None
        and record.layout.has_data
        and bool(record.constructors or record.needs_construction or record.copies_by_code or record.needs_destruction)
    )


def is_result(b: Builder, name: str, type: Type) -> bool:
    """Whether a local object is the one that every `return` gives back, and so can be the caller's own."""
    instance = b.instance
    if instance is None or instance.declaration.body is None or not isinstance(type, Class):
        return False
    if instance.overload.is_library and name == _RESULT:
        return instance.declared_result == type
    is_same = instance.declared_result.plain in (type.plain, resolve.AUTO)
    is_observable = is_same and b.nesting == 1 and (type.record.is_copied_by_code or type.record.needs_destruction)
    return is_observable and extents.only_returns(instance.declaration.body, name)


def move_construction(b: Builder, temporary: Operand, target: Operand) -> bool:
    """Makes the code that has built a temporary build the target instead. False if that cannot be done."""
    old, new = temporary.address, target.address
    assert new
    base, offset = folding.root(new)
    is_settled = isinstance(base, ir.AddressOf) or (isinstance(base, ir.Get) and base.variable in b.body.parameters)
    if not (
        is_settled and offset is not None and isinstance(old, ir.AddressOf) and isinstance(old.target, ir.Variable)
    ):
        return False
    if old.target not in b.origins:
        return False
    statements, start = b.origins.pop(old.target)
    for statement in walk.statements(statements[start:]):
        _redirect(statement, old.target, new)
    return True


def _redirect(node: ir.Statement | ir.Expression, variable: ir.Variable, address: ir.Expression) -> None:
    """Replaces the variable's address by another, in a node's own operands and all that they hold."""

    def redirected(value: object) -> object:
        if type(value) is ir.AddressOf and value.target is variable:
            return address
        if type(value) is tuple:
            return tuple(map(redirected, value))
        if isinstance(value, (ir.Index, ir.Load, ir.Apply, ir.Unknown)):
            _redirect(value, variable, address)
        return value

    for name in node.__struct_fields__:
        setattr(node, name, redirected(getattr(node, name)))
