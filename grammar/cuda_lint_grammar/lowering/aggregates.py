"""Initialises arrays, and classes with no constructor, from braced lists."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import Struct

from ..semantics import overloading, types
from ..semantics.types import Array, Class, Reference, Type
from ..syntax import tree
from . import expressions, folding, objects, places, virtuals
from .operands import InitList, Operand, StringLiteral

if TYPE_CHECKING:
    from ..semantics.scopes import Scope
    from .builder import Builder


class _Item(Struct, frozen=True):
    operand: Operand
    designator: str
    written: tuple[tree.Expression, Scope] | None  # where its code was taken back, and is yet to be emitted

    def lowered(self, b: Builder) -> Operand:
        if self.written is None:
            return self.operand
        with b.within(self.written[1]):
            return expressions.lower(b, self.written[0])


def takes_whole(type: Type, item: Operand) -> bool:
    """The item initialises all of the object, and not just its first member through elided braces."""
    if isinstance(type, Array):
        return isinstance(item, InitList) or (
            isinstance(item, StringLiteral) and types.shape_of(type.element).size == 1
        )
    if not isinstance(type, Class) or type.record.constructors or isinstance(item, InitList):
        return True
    return not types.is_unknown(item.type) and overloading.cost(item, type) is not None


def initialize(b: Builder, target: Operand, listed: InitList) -> None:
    again = _take_back(b, target.type, listed)
    if not _covers(target.type, listed):
        objects.zero(b, target)
    pending = [
        _Item(item, listed.designators[at] if listed.designators else "", again[at] if again else None)
        for at, item in enumerate(listed.items)
    ]
    _fill(b, target, pending[::-1])


def _take_back(b: Builder, type: Type, listed: InitList) -> Sequence[tuple[tree.Expression, Scope]]:
    """Removes the items' code where members are built by code too, since C++ runs the two in turns."""
    written, element = listed.written, types.innermost(type)
    if not (written and written.statements is b.statements and written.end == len(b.statements)):
        return ()
    is_lambda = any(isinstance(each.type, Class) and each.type.record.captures is not None for each in listed.items)
    if is_lambda or not (
        isinstance(element, Class) and (element.record.is_copied_by_code or element.record.needs_destruction)
    ):
        return ()
    del b.statements[written.start :], b.temporaries[written.temporaries :]
    return written.items


def _covers(type: Type, listed: InitList) -> bool:
    """Whether the list fills the whole object.

    Every member gets an item of its own, so nothing has to be zeroed first.
    """
    if isinstance(type, Array):
        return len(listed.items) == type.length and all(takes_whole(type.element, each) for each in listed.items)
    assert isinstance(type, Class)
    fields = type.record.layout.ordered
    if type.record.bases or len(fields) != len(listed.items) or type.record.declaration.key == "union":
        return False
    return all(
        not field.bits and takes_whole(field.type, item) for field, item in zip(fields, listed.items, strict=True)
    )


def _fill(b: Builder, target: Operand, pending: list[_Item]) -> None:
    """Gives the members of zeroed memory their items, taking those from the end of `pending`."""

    def take(member: Operand) -> None:
        if takes_whole(member.type, pending[-1].operand):
            objects.initialize(b, member, [pending.pop().lowered(b)])
        else:
            _fill(b, member, pending)

    type = target.type
    assert target.address
    if isinstance(type, Array):
        size = types.shape_of(type.element).size
        needs_code = isinstance(element := types.innermost(type), Class) and element.record.needs_construction
        for position in range(type.length if isinstance(type.length, int) else 0):
            member = replace(target, type=type.element, address=folding.offset(target.address, position * size))
            if pending:
                take(member)
            elif needs_code:
                objects.initialize(b, member, [])
            else:
                break
        return
    assert isinstance(type, Class)
    record = type.record
    for base in record.bases:
        if pending and not pending[-1].designator:
            take(places.as_base(target, base.type))
        else:
            objects.initialize(b, places.as_base(target, base.type), [])
    virtuals.tag(b, target)
    is_given = False
    for field in record.layout.ordered:
        if is_given and record.declaration.key == "union":
            break
        if (
            pending
            and not field.name
            and isinstance(field.type, Class)
            and pending[-1].designator in field.type.record.layout.fields
        ):
            _fill(b, places.field(target, field, target.span), pending)
        elif not pending or pending[-1].designator not in ("", field.name):
            objects.initialize_field(b, target, field, None)
        elif isinstance(field.type, Reference):
            objects.initialize_field(b, target, field, [pending.pop().lowered(b)])
        else:
            take(places.field(target, field, target.span))
            is_given = True
