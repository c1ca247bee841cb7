"""Places a class's bases and fields, as the Itanium ABI does for classes without virtual bases."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from cuda_lint_ir.shapes import Leaf, Member, RecordShape

from ..errors import UnknownLength, Unsupported
from ..syntax import declarations as syntax
from ..syntax import keywords, parser, tree
from ..syntax.stream import Run
from . import resolve
from .entities import Constant, Field
from .types import Array, Class, Type, shape_of

if TYPE_CHECKING:
    from .records import Record
    from .scopes import Scope


_UNPACKED = 1 << 30
_HOST_LENGTH = 256  # of a field like `char path[PATH_MAX]` in a class that only the host uses


class Layout(NamedTuple):
    shape: RecordShape
    ordered: list[Field]  # as declared; an anonymous union is one field with no name
    fields: dict[str, Field]  # the members of anonymous unions too
    base_offsets: dict[Record, int]
    used: int  # the bytes before the padding at its end


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def lay_out(record: Record) -> Layout:
    is_union = record.declaration.key == "union"
    members: list[Member] = []
    ordered: list[Field] = []
    base_offsets = {}
    bit = size = 0
    align = max((_alignment(each, record.scope) for each in record.declaration.attributes), default=1)
    is_packed = any("packed" in each.texts or "__packed__" in each.texts for each in record.declaration.attributes)
    most_align = record.declaration.packing or _UNPACKED
    if _has_own_vtable(record):
        bit, size, align = 64, 8, max(align, 8)
    for base in record.bases:
        shape = base.layout.shape
        is_empty = not shape.members and shape.size == 1
        base_offsets[base] = 0 if is_empty else round_up(size, shape.align)
        if not is_empty:
            members.append(Member("", base_offsets[base], shape))
            size, align = base_offsets[base] + shape.size, max(align, shape.align)
            size -= 0 if _is_plain_data(base) else shape.size - base.layout.used
            bit = 8 * size
    for name, type, declared, least_align, width in _fields(record):
        field_shape = shape_of(type)
        field_align = min(max(1 if is_packed else field_shape.align, least_align), most_align)
        bit, unit = 0 if is_union else bit, 8 * field_shape.size
        if width is None:
            bit = round_up(bit, 8 * field_align)
            offset, bits = bit // 8, None
            bit += unit
        else:
            if width == 0 or bit // unit != (bit + width - 1) // unit:
                bit = round_up(bit, unit)
            offset, bits = bit // unit * field_shape.size, (bit % unit, width)
            bit += width
        if name or width is None:
            initializer = declared if declared and declared.arguments is not None else None
            ordered.append(Field(name, type, record, offset, bits, initializer))
            members.append(Member(name, offset, field_shape))
            align = max(align, field_align)
        size = max(size, round_up(bit, 8) // 8)
    fields = {each.name: each for each in ordered if each.name}
    for each in ordered:
        if not each.name and isinstance(each.type, Class):
            for inner in each.type.record.layout.fields.values():
                fields[inner.name] = inner._replace(owner=record, offset=each.offset + inner.offset)
    whole = RecordShape(record.name, tuple(members), round_up(max(size, 1), align), align)
    return Layout(whole, ordered, fields, base_offsets, size)


def _is_plain_data(record: Record) -> bool:
    """Otherwise a derived class puts its own members in the padding at its end."""
    has_defaults = any(each.initializer for each in record.layout.ordered)
    return not (record.constructors or record.bases or has_defaults or _has_own_vtable(record))


def _fields(record: Record) -> Iterator[tuple[str, Type, tree.Declared | None, int, int | None]]:
    """Each one's name, type, declaration, least alignment and width in bits."""
    scope = record.scope
    assert scope.outline
    for capture in record.captures or ():
        yield capture.name, capture.type, None, 1, None
    for declaration in scope.outline.fields:
        if not declaration.specifiers.isdisjoint({"static", "typedef"}) or declaration.template:
            continue
        parsed = parser.declaration(declaration.tokens, scope.kind)
        base = resolve.specified(parsed.specifiers, scope)
        if not parsed.declared and isinstance(base, Class):
            yield "", base, None, 1, None
        for declared in parsed.declared:
            width = resolve.entity(declared.bit_width, scope) if declared.bit_width else None
            type = _field_type(record, base, declared.declarator)
            if width is not None and not (isinstance(width, Constant) and isinstance(shape_of(type), Leaf)):
                raise Unsupported(f"the width of the bit field '{declared.declarator.name}'", parsed.span)
            bits = min(max(int(width.value), 0), 8 * shape_of(type).size) if width else None
            yield declared.declarator.name, type, declared, _alignment(declaration.tokens, scope), bits


def _field_type(record: Record, base: Type, declarator: tree.Declarator) -> Type:
    try:
        return resolve.derive(base, declarator, record.scope)
    except UnknownLength:
        if not record.name or record.scope.unit.missing_macros.reaches_device(record.declaration.name or record.name):
            raise
    for derivation in declarator.derivations:
        try:
            base = resolve.derive(base, tree.Declarator(derivations=(derivation,)), record.scope)
        except UnknownLength:
            base = Array(base, _HOST_LENGTH)
    return base


def _alignment(tokens: Run, scope: Scope) -> int:
    """What `alignas`, `__align__` or the `aligned` attribute asks for, outside any nested class."""
    stream, at, align = tokens.stream, tokens.start, 1
    while at < tokens.end:
        if (stream.texts[at] in keywords.ALIGNMENTS or stream.texts[at] == "aligned") and stream.texts[at + 1] == "(":
            asked = resolve.entity(parser.expression(stream.inside(at + 1), scope.kind), scope)
            if isinstance(asked, (Constant, Type)):
                align = max(align, int(asked.value) if isinstance(asked, Constant) else shape_of(asked).align)
        at = stream.skip(at) if stream.texts[at] == "{" else at + 1
    return align


def _has_own_vtable(record: Record) -> bool:
    return _declares_virtual(record) and not any(map(_declares_virtual, record.lineage()[1:]))


def _declares_virtual(record: Record) -> bool:
    assert record.scope.outline
    declarations = (each for named in record.scope.outline.names.values() for each in named)
    return any(isinstance(each, syntax.FunctionDeclaration) and "virtual" in each.specifiers for each in declarations)
