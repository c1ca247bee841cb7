"""Initialises, copies and destroys objects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, parts
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..semantics import class_deduction, deduction, overloading, ranking, special_members, types
from ..semantics.entities import Field
from ..semantics.types import VOLATILE, Array, Class, Reference, Type
from ..syntax import tree
from ..syntax.declarations import CONSTRUCTOR
from . import (
    aggregates,
    calls,
    constants,
    conversions,
    elision,
    expressions,
    folding,
    lifetimes,
    places,
    unknowns,
    virtuals,
)
from .operands import InitList, Operand, StringLiteral

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from ..semantics.records import Record
    from .builder import Builder

_FEW_STORES = 16  # up to this many bytes are zeroed by stores, and more by a copy


def completed(type: Type, arguments: Sequence[Operand]) -> Type:
    """The type with its length filled in. An array of no stated length takes it from its initialiser."""
    if not (isinstance(type, Array) and type.length is None and arguments):
        return type
    first = arguments[0] if len(arguments) == 1 else InitList(arguments, arguments[0].span)
    if isinstance(first, InitList):
        if _is_braced_string(type, first):
            return completed(type, first.items)
        scalars = max(1, sum(1 for _ in parts(types.shape_of(type.element))))
        count = left = 0  # elements that are begun, and scalars that the last of them still takes
        for item in first.items:
            count += not left
            left = left - 1 if left else 0 if aggregates.takes_whole(type.element, item) else scalars - 1
        return Array(type.element, count)
    return Array(type.element, first.type.length) if isinstance(first.type, Array) else type


def _is_braced_string(type: Array, listed: InitList) -> bool:
    only = listed.items[0] if len(listed.items) == 1 else None
    return (
        isinstance(only, StringLiteral)
        and isinstance(type.element, types.Arithmetic)
        and type.element.plain != types.BOOL
    )


def construct(b: Builder, type: Type, arguments: Sequence[Operand], span: Span) -> Operand:
    """Makes a temporary: `T(a, b)`."""
    if types.is_unknown(type):
        return unknowns.call_unknown(b, type, arguments, span)
    if isinstance(type, types.Void):
        return Operand(type, span)
    if len(arguments) == 1:
        return conversions.cast(b, "", type, arguments[0], span)
    if not isinstance(type, Class) and (arguments or not types.scalar_of(type) or isinstance(type, Reference)):
        raise Unsupported(f"these arguments for a '{type}'", span)
    result = b.temporary(type.plain, span)
    initialize(b, result, arguments or [InitList([], span)], is_direct=bool(arguments))
    return (
        lifetimes.until_statement_ends(b, result)
        if result.address
        else Operand(result.type, span, places.load(b, result))
    )


def initialize(b: Builder, target: Operand, arguments: Sequence[Operand], is_direct: bool = False) -> None:
    """Initialises an object. With no arguments, only constructors and default member initialisers run."""
    type = target.type
    if isinstance(type, Class):
        with b.deeper(target.span):
            _initialize_class(b, places.pinned(b, target), type, arguments, is_direct)
    elif isinstance(type, Array):
        _initialize_array(b, places.pinned(b, target), type, arguments)
    elif types.is_unknown(type) and arguments and (len(arguments) > 1 or isinstance(arguments[0], InitList)):
        places.store(b, target, places.load(b, unknowns.call_unknown(b, type, arguments, target.span)))
    elif arguments:
        places.store(b, target, conversions.scalar_value(b, arguments[0], type, is_direct))


def _initialize_array(b: Builder, target: Operand, type: Array, arguments: Sequence[Operand]) -> None:
    element = types.innermost(type)
    if not arguments:
        if isinstance(element, Class) and element.record.needs_construction:
            for_each_element(b, [target], lambda each: initialize(b, each, []))
    elif len(arguments) > 1:  # in parentheses
        aggregates.initialize(b, target, InitList(arguments, target.span))
    elif isinstance(arguments[0], InitList) and _is_braced_string(type, arguments[0]):
        _initialize_array(b, target, type, arguments[0].items)
    elif isinstance(arguments[0], InitList):
        aggregates.initialize(b, target, arguments[0])
    elif isinstance(element, Class) and arguments[0].type.plain == type.plain and element.record.is_copied_by_code:
        pair = [target, places.pinned(b, arguments[0])]
        for_each_element(b, pair, lambda each, source: initialize(b, each, [source]))
    elif isinstance(source_type := arguments[0].type, Array):
        if source_type.length != type.length:
            zero(b, target)
        copy(b, target, arguments[0], min(type, source_type, key=lambda each: types.shape_of(each).size))
    else:
        raise Unsupported("this initialiser of an array", target.span)


def _initialize_class(b: Builder, target: Operand, type: Class, arguments: Sequence[Operand], is_direct: bool) -> None:
    record, span = type.record, target.span
    if record.is_polymorphic and not b.is_host:
        b.scope.unit.polymorphic[record] = None
    listed = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], InitList) and not is_direct else None
    if listed and (element := ranking.listed_element(type)):
        _initialize_list(b, target, element, listed)
        return
    if listed and record.constructors and (taker := overloading.list_constructor(record.constructors, listed)):
        calls.invoke(b, taker, Operand(type.plain, span, address=target.address), [listed], span)
        return
    if listed:
        arguments = listed.items
    only = arguments[0] if len(arguments) == 1 else None
    is_same = only is not None and isinstance(only.type, Class) and record in only.type.record.lineage()
    if only and types.is_unknown(only.type) and not (listed or is_direct) and record.name != "dim3":
        copy(b, target, unknowns.of_type(b, type, unknowns.described(only), span))
        return
    if only and only.is_temporary and only.type.plain == type.plain:
        lifetimes.take_over(b, only.address)
        if not (elision.has_identity(type) and elision.move_construction(b, only, target)):
            copy(b, target, only)
        return
    constructor = _constructor(type, arguments, is_conversion=not (is_direct or listed or is_same))
    if constructor:
        calls.invoke(b, constructor, Operand(type.plain, span, address=target.address), arguments, span)
        if constructor.overload.record is not record:  # it is inherited, and knows nothing of the other members
            _initialize_members(b, target, record, but=constructor.overload.record)
    elif only and is_same and span.source.is_library and (mover := special_members.only_mover(record)):
        moved = Operand(type.plain, span, address=places.address_of(b, only), is_expiring=True)
        calls.invoke(b, mover, Operand(type.plain, span, address=target.address), [moved], span)
    elif only and is_same:
        _copy_members(b, target, places.as_base(only, type))
    elif only and (conversion := overloading.conversion_function(only, type, is_direct)):
        initialize(b, target, [calls.invoke(b, conversion, only, [], span)])
    elif arguments and record.constructors and (b.is_host or record.has_unknown_base):
        unknowns.call(b, record.name, [Operand(types.Pointer(type.plain), span, target.address), *arguments], span)
    elif arguments and record.constructors:
        raise Unsupported(f"these arguments to a constructor of '{type}'", span)
    elif listed or (arguments and is_direct):
        aggregates.initialize(b, target, listed or InitList(arguments, span))
    elif arguments:
        raise Unsupported(f"a conversion from '{arguments[0].type}' to '{type}'", span)
    elif record.needs_construction:
        _initialize_members(b, target, record)


def _constructor(type: Class, arguments: Sequence[Operand], is_conversion: bool) -> Instance | None:
    """The constructor with code of its own that the arguments select, if any."""
    constructors = type.record.constructors
    if constructors is None:
        return None
    if len(arguments) != 1:
        return overloading.choose(constructors, arguments)
    only = arguments[0]
    if isinstance(only.type, Class) and type.record in only.type.record.lineage():
        found = overloading.choose(constructors, arguments, allow_user=False)
        is_inherited_copy = (
            found
            and found.overload.record
            and found.overload in special_members.declared(found.overload.record, CONSTRUCTOR)
            and found.overload.record is not type.record
        )
        return None if not found or is_inherited_copy or special_members.prefers_implicit(found, only, type) else found
    if is_conversion and (found := overloading.converting_constructor(only, type)):
        return found
    return (
        None
        if is_conversion and overloading.conversion_function(only, type)
        else overloading.choose(constructors, arguments)
    )


def _initialize_members(b: Builder, target: Operand, record: Record, but: Record | None = None) -> None:
    for base in record.bases:
        if but not in base.lineage():
            initialize(b, places.as_base(target, base.type), [])
    virtuals.tag(b, target)
    for field in record.layout.ordered:
        if field.initializer or record.declaration.key != "union":
            initialize_field(b, target, field, None)


def _copy_members(b: Builder, target: Operand, source: Operand) -> None:
    """What the implicit copy constructor does."""
    assert isinstance(target.type, Class)
    record = target.type.record
    if not record.copies_by_code or record.declaration.key == "union":
        copy(b, target, source)
        return
    for part, original in paired_members(b, target, source):
        initialize(b, part, [original], is_direct=True)
    virtuals.tag(b, target)


def paired_members(b: Builder, target: Operand, source: Operand) -> Iterator[tuple[Operand, Operand]]:
    """The bases and fields of two objects of one class. Those of an rvalue can be moved from."""
    assert isinstance(target.type, Class)
    record, is_movable = target.type.record, not source.is_lvalue
    owners = places.pinned(b, target), places.pinned(b, source)
    pairs = [[places.as_base(each, base.type) for each in owners] for base in record.bases]
    for field in record.layout.ordered:
        pairs.append([places.field(each, field, each.span, follow=False) for each in owners])
    for part, original in pairs:
        yield part, replace(original, is_temporary=False, is_expiring=is_movable)


def _initialize_list(b: Builder, target: Operand, element: Type, listed: InitList) -> None:
    """Fills a list object. A `std::initializer_list`, which is a pointer and a count."""
    assert target.address
    array = Array(element.plain, len(listed.items))
    if b.instance is None and (table := constants.table(array, listed)):
        items: ir.Expression = ir.AddressOf(table)  # it outlives the initialiser of a global
    else:
        items = places.address_of(b, conversions.converted(b, listed, array))
    b.emit(ir.Store(target.address, items, target.span))
    count = folding.integer(len(listed.items), Scalar.U64)
    b.emit(ir.Store(folding.offset(target.address, Scalar.PTR.size), count, target.span))


def initialize_field(
    b: Builder, owner: Operand, field: Field, arguments: Sequence[Operand] | None, is_direct: bool = False
) -> None:
    """Initialises one member. With None, the field gets its default initialiser, if it has one."""
    if arguments is None and field.initializer:
        outer_this, b.this = b.this, owner
        try:
            with b.within(field.owner.scope):
                arguments = expressions.lower_all(b, field.initializer.arguments or ())
        finally:
            b.this = outer_this
    target = places.field(owner, field, owner.span, follow=False)
    if not isinstance(field.type, Reference):
        initialize(b, target, arguments or [], is_direct)
    elif arguments:
        first = arguments[0].items[0] if isinstance(arguments[0], InitList) and arguments[0].items else arguments[0]
        places.store(b, target, conversions.bind(b, first, field.type))


def zero(b: Builder, target: Operand) -> None:
    assert target.address
    shape = types.shape_of(target.type)
    if not types.has_data(target.type):
        return
    is_packed = target.is_unaligned or _has_packed_member(target.type)
    if shape.size <= _FEW_STORES:
        for part in parts(shape):
            nothing = folding.convert(folding.integer(0), part.leaf.scalar)
            b.emit(ir.Store(folding.offset(target.address, part.offset), nothing, target.span, unaligned=is_packed))
    else:
        zeros = ir.Global("zeros", ir.Space.CONSTANT, shape, target.span, is_const=True, initialize=dict)
        b.emit(ir.Copy(target.address, ir.AddressOf(zeros), shape, target.span, target.span, unaligned=is_packed))


def copy(b: Builder, target: Operand, source: Operand, type: Type | None = None) -> None:
    """Copies an object, byte for byte."""
    shape = types.shape_of(type or target.type)
    if types.has_data(target.type):
        is_volatile = bool((target.type.cv | source.type.cv) & VOLATILE)
        is_packed = target.is_unaligned or source.is_unaligned or _has_packed_member(target.type)
        addresses = places.address_of(b, target), places.address_of(b, source)
        b.emit(ir.Copy(*addresses, shape, target.span, source.span, is_volatile, unaligned=is_packed))


def _has_packed_member(type: Type) -> bool:
    element = types.innermost(type)
    return isinstance(element, Class) and element.record.has_packed_member


def for_each_element(
    b: Builder, arrays: Sequence[Operand], action: Callable[..., None], backwards: bool = False
) -> None:
    """The action gets one element of each array. They all have the length of the first."""
    array = arrays[0]
    element, span = types.innermost(array.type), array.span
    size = types.shape_of(element).size or 1
    counter = b.variable(Leaf(Scalar.I32))
    position = ir.Get(Scalar.I32, counter)
    b.emit(ir.Set(counter, folding.integer(0), span))
    count = types.shape_of(array.type).size // size
    index = folding.apply(Op.SUB, folding.integer(count - 1), position) if backwards else position
    with b.into([]) as body:
        addresses = [folding.index(places.address_of(b, each), index, size) for each in arrays]
        action(
            *(
                replace(each, type=types.innermost(each.type), address=at)
                for each, at in zip(arrays, addresses, strict=True)
            )
        )
    more = folding.apply(Op.LT, position, folding.integer(count))
    step = ir.Set(counter, folding.apply(Op.ADD, position, folding.integer(1)), span)
    b.emit(ir.Loop(ir.Label(), [], more, body, [step], span))


def deduced_type(pattern: Type, declared: tree.Declared | None, arguments: Sequence[Operand]) -> Type:
    """The type of a variable, where `auto` or an unknown name leaves it to the initialiser."""
    if isinstance(pattern, types.Placeholder) and pattern.template:
        return class_deduction.deduce(pattern.template, arguments).qualified(pattern.cv)
    first = conversions.settled(arguments[0]) if len(arguments) == 1 else None
    if isinstance(first, InitList) and len(first.items) > 1 and pattern.plain == types.Placeholder("auto"):
        return Array(types.decayed(first.items[0].type), len(first.items))
    if isinstance(first, InitList) and len(first.items) == 1 and pattern.plain == types.Placeholder("auto"):
        first = first.items[0]
    if first is None or isinstance(first, InitList):
        return completed(deduction.substituted(pattern, {}), arguments)
    if deduction.is_dependent(pattern):
        if types.is_unknown(first.type) and isinstance(pattern, types.Pointer):
            return types.Pointer(first.type.plain)
        matcher = deduction.Matcher(forgives_unknown=True)
        matcher.match_argument(pattern, first.type, first.is_lvalue)
        return deduction.substituted(pattern, matcher.deduced)
    if (
        isinstance(pattern, types.UnknownType)
        and isinstance(first.type, types.Pointer)
        and not (declared and declared.is_direct)
    ):
        return first.type
    return completed(pattern, arguments)
