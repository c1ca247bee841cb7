"""Places a class's bases and fields, as the Itanium ABI does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Member, RecordShape, Shape
from cuda_lint_ir.structs import Struct, replace

from ..errors import UnknownLength, Unsupported
from ..syntax import declarations as syntax
from ..syntax import keywords, parser, tree
from ..syntax.stream import Run
from . import resolve, special_members
from .entities import Constant, Field
from .types import Array, Class, Reference, Type, innermost, shape_of

if TYPE_CHECKING:
    from .records import Record
    from .scopes import Scope

CLASS_TAG = Member("<class>", 0, Leaf(Scalar.U64))  # where the ABI has the pointer to the virtual methods
_UNPACKED = 1 << 30
_LARGEST_ALIGNMENT = 16  # what `aligned` means with no number
_HOST_LENGTH = 256  # of a field like `char path[PATH_MAX]` in a class that only the host uses


class Layout(Struct, frozen=True):
    shape: RecordShape
    ordered: list[Field]  # as declared; an anonymous union is one field with no name
    fields: dict[str, Field]  # the members of anonymous unions too
    base_offsets: dict[Record, int]
    used: int  # the bytes before the padding at its end
    empties: frozenset[tuple[Record, int]]  # the empty classes in it, by offset: no two alike may share one
    is_empty: bool  # as for `std::is_empty`
    has_data: bool  # an empty class has none, and nor has one whose members are all empty


class _Declared(Struct, frozen=True):
    """A field before it is placed."""

    name: str
    type: Type
    declared: tree.Declared | None = None
    least_align: int = 1
    width: int | None = None  # of a bit field
    words: frozenset[str] = frozenset()  # of its declaration, among them its attributes


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def is_packed(attributes: tuple[Run, ...]) -> bool:
    return any(not keywords.PACKED.isdisjoint(each.texts) for each in attributes)


def lay_out(record: Record) -> Layout:
    declaration = record.declaration
    has_virtual_base = declaration.bases is not None and "virtual" in declaration.bases.texts
    if has_virtual_base and _reaches_device(record):
        raise Unsupported(f"the virtual base class of '{record.name}'", declaration.span)
    placer = _Placer(record)
    primary = next((each for each in record.bases if each.is_polymorphic), None)
    if record.is_polymorphic and not primary:
        placer.members.append(CLASS_TAG)
        placer.occupy(8 * CLASS_TAG.shape.size, CLASS_TAG.shape.align)
    for base in sorted(record.bases, key=lambda each: each is not primary):
        placer.place_base(base)
    for each in _fields(record):
        placer.place_field(each)
    return placer.finish()


class _Placer:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.is_union = record.declaration.key == "union"
        self.is_packed = is_packed(record.declaration.attributes)
        self.most_align = record.declaration.packing or _UNPACKED
        self.members: list[Member] = []
        self.ordered: list[Field] = []
        self.base_offsets: dict[Record, int] = {}
        self.empties: set[tuple[Record, int]] = set()
        self.bits = 0  # taken by data
        self.size = 0  # an empty member may lie past the data
        self.align = max((_alignment(each, record.scope) for each in record.declaration.attributes), default=1)
        self.has_data = record.is_polymorphic

    def occupy(self, end_bit: int, align: int) -> None:
        self.bits, self.align = max(self.bits, end_bit), max(self.align, align)

    def place_base(self, base: Record) -> None:
        shape = base.layout.shape
        self.base_offsets[base] = offset = self._place(base.type, min(shape.align, self.most_align), may_overlap=True)
        if not base.layout.is_empty:
            self.members.append(Member("", offset, shape))

    def place_field(self, field: _Declared) -> None:
        shape = shape_of(field.type)
        is_tight = self.is_packed or not keywords.PACKED.isdisjoint(field.words)
        align = min(max(1 if is_tight else shape.align, field.least_align), self.most_align)
        bits, is_loose = None, align < shape.align
        if field.width is None:
            offset = self._place(field.type, align, may_overlap="no_unique_address" in field.words)
        else:
            is_loose = is_tight or self.most_align != _UNPACKED
            offset, bits, shape = self._place_bits(field.width, shape, is_loose, align if field.name else 1)
        if field.name or field.width is None:
            initializer = field.declared if field.declared and field.declared.arguments is not None else None
            is_mutable = "mutable" in field.words
            self.ordered.append(
                Field(field.name, field.type, self.record, offset, bits, initializer, is_mutable, is_loose)
            )
            self.members.append(Member(field.name, offset, shape))

    def _place(self, type: Type, align: int, may_overlap: bool) -> int:
        """A base or a `[[no_unique_address]]` member may overlap: it lends its padding, and takes no room if empty."""
        element, size = innermost(type), shape_of(type).size
        layout = element.record.layout if isinstance(element, Class) else None
        inner = layout.empties if layout else ()
        is_free = may_overlap and isinstance(type, Class) and type.record.layout.is_empty
        offset = 0
        if not self.is_union and not (is_free and self.empties.isdisjoint(inner)):
            offset = round_up(round_up(self.bits, 8) // 8, align)
            while any((record, offset + at) in self.empties for record, at in inner):
                offset += align
        self.empties.update((record, offset + at) for record, at in inner)
        if may_overlap and isinstance(type, Class) and not is_free and not _is_plain_data(type.record):
            size = type.record.layout.used
        self.size = max(self.size, offset + size)
        self.occupy(0 if is_free else 8 * (offset + size), align)
        self.has_data |= layout is None or layout.has_data
        return offset

    def _place_bits(self, width: int, shape: Shape, is_packed: bool, align: int) -> tuple[int, tuple[int, int], Shape]:
        """Gives the offset and the shape of what holds a bit field, and its bits in that."""
        bit, unit = 0 if self.is_union else self.bits, 8 * shape.size
        if width == 0 or (not is_packed and bit // unit != (bit + width - 1) // unit):
            bit = round_up(bit, unit)
        self.occupy(bit + width, align)
        self.has_data |= width > 0
        if is_packed:
            return bit // 8, (bit % 8, width), ArrayShape(Leaf(Scalar.U8), round_up(bit % 8 + width, 8) // 8)
        holder = Leaf(Scalar.U8) if shape == Leaf(Scalar.BOOL) else shape  # a bool would keep only its lowest bit
        return bit // unit * shape.size, (bit % unit, width), holder

    def finish(self) -> Layout:
        record, used = self.record, max(round_up(self.bits, 8) // 8, self.size)
        fields = {each.name: each for each in self.ordered if each.name}
        for each in self.ordered:
            for inner in (
                each.type.record.layout.fields.values() if not each.name and isinstance(each.type, Class) else ()
            ):
                is_loose = inner.is_packed or each.is_packed
                fields[inner.name] = replace(inner, owner=record, offset=each.offset + inner.offset, is_packed=is_loose)
        shape = RecordShape(record.name, tuple(self.members), round_up(max(used, 1), self.align), self.align)
        is_empty = self.bits == 0 and not self.has_data
        empties = frozenset(self.empties | {(record, 0)} if is_empty else self.empties)
        return Layout(shape, self.ordered, fields, self.base_offsets, used, empties, is_empty, self.has_data)


def _is_plain_data(record: Record) -> bool:
    """Whether it is a POD of C++03, in whose padding a derived class may not put its own members."""
    assert record.scope.outline
    if record.constructors or record.bases or record.is_polymorphic or record.scope.outline.has_hidden_fields:
        return False
    if any("no_unique_address" in each.tokens.texts for each in record.scope.outline.fields):
        return False
    if record.needs_destruction or special_members.has_code(record, special_members.ASSIGNMENT):
        return False
    for field in record.layout.ordered:
        element = innermost(field.type)
        is_plain = _is_plain_data(element.record) if isinstance(element, Class) else not isinstance(element, Reference)
        if field.initializer or not is_plain:
            return False
    return True


def _fields(record: Record) -> Iterator[_Declared]:
    scope = record.scope
    assert scope.outline
    for capture in record.captures or ():
        yield _Declared(capture.name, capture.type)
    for declaration in scope.outline.fields:
        if not declaration.specifiers.isdisjoint({"static", "typedef"}) or declaration.template:
            continue
        parsed = parser.declaration(declaration.tokens, scope.kind)
        base = resolve.specified(parsed.specifiers, scope)
        if not parsed.declared and isinstance(base, Class):
            yield _Declared("", base)
        for declared, own in zip(parsed.declared, _declarators(declaration.tokens, parsed), strict=True):
            width = resolve.entity(declared.bit_width, scope) if declared.bit_width else None
            type = _field_type(record, base, declared.declarator)
            if width is not None and not (isinstance(width, Constant) and isinstance(shape_of(type), Leaf)):
                raise Unsupported(f"the width of the bit field '{declared.declarator.name}'", parsed.span)
            bits = min(max(int(width.value), 0), 8 * shape_of(type).size) if width else None
            is_pointer = any(isinstance(each, tree.PointerTo) for each in declared.declarator.derivations)
            align = max(
                1 if is_pointer else typedef_alignment(parsed.specifiers.named, scope),
                *(_alignment(each, scope) for each in own),
            )
            words = declaration.specifiers.union(*map(_attribute_words, own))
            yield _Declared(declared.declarator.name, type, declared, align, bits, words)


def _declarators(tokens: Run, parsed: tree.Declaration) -> Iterator[tuple[Run, ...]]:
    """For each field of a declaration, the tokens whose attributes apply to it: the specifiers, and its declarator."""
    stream, start, _ = tokens
    items = list(tokens.items())
    if len(parsed.declared) != len(items) or len(items) == 1:
        yield from ((tokens,) for _ in parsed.declared)
        return
    first = stream.find(parsed.declared[0].declarator.name, start, items[0].end)
    yield (items[0],)
    yield from ((Run(stream, start, first), each) for each in items[1:])


def _attribute_words(tokens: Run) -> Iterator[str]:
    """Those of a field's own attributes. A class that it defines keeps its attributes to itself."""
    stream, at, end = tokens
    while at < end and not (stream.texts[tokens.start] in keywords.CLASS_KEYS and "{" in tokens.texts):
        after = stream.skip_attributes(at)
        yield from stream.texts[at:after]
        at = max(after, at + 1)


def typedef_alignment(named: object, scope: Scope) -> int:
    """What an attribute on a typedef of that name asks for."""
    for around in scope.enclosing() if isinstance(named, tree.Name) and len(named.segments) == 1 else ():
        assert isinstance(named, tree.Name)
        for each in around.declarations(named.text):
            return _alignment(each.tokens, around) if isinstance(each, syntax.ObjectDeclaration) else 1
    return 1


def _reaches_device(record: Record) -> bool:
    return not record.name or record.scope.unit.missing_macros.reaches_device(record.declaration.name or record.name)


def _field_type(record: Record, base: Type, declarator: tree.Declarator) -> Type:
    try:
        return resolve.derive(base, declarator, record.scope)
    except UnknownLength:
        if _reaches_device(record):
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
        word = stream.texts[at]
        if (word in keywords.ALIGNMENTS or word in keywords.ALIGNED) and stream.texts[at + 1] == "(":
            for asked in resolve.arguments(parser.arguments(stream.inside(at + 1), scope.kind), scope):
                if isinstance(asked, (Constant, Type)):
                    align = max(align, int(asked.value) if isinstance(asked, Constant) else shape_of(asked).align)
        elif word in keywords.ALIGNED and stream.texts[at - 1] in ("(", ",") and "__attribute__" in tokens.texts:
            align = max(align, _LARGEST_ALIGNMENT)
        at = stream.skip(at) if word == "{" else at + 1
    return align
