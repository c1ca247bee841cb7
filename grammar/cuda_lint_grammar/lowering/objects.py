"""Initialises, copies and destroys objects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, RecordShape, parts
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..semantics import class_deduction, deduction, overloading, types
from ..semantics.entities import Field
from ..semantics.types import VOLATILE, Array, Class, Reference, Type
from ..syntax import tree
from ..syntax.declarations import DESTRUCTOR
from . import calls, constants, conversions, expressions, folding, places, unknowns
from .operands import InitList, Operand, StringLiteral

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from ..semantics.records import Record
    from .builder import Builder

_FEW_STORES = 16  # up to this many bytes are zeroed by stores, and more by a copy


def completed(type: Type, arguments: Sequence[Operand]) -> Type:
    """An array of no stated length takes it from its initialiser."""
    if not (isinstance(type, Array) and type.length is None and arguments):
        return type
    first = arguments[0]
    if isinstance(first, InitList):
        if all(_takes_whole(type.element, each) for each in first.items):
            return Array(type.element, len(first.items))
        scalars = max(1, sum(1 for _ in parts(types.shape_of(type.element))))
        return Array(type.element, -(-len(first.items) // scalars))
    return Array(type.element, first.type.length) if isinstance(first.type, Array) else type


def construct(b: Builder, type: Type, arguments: Sequence[Operand], span: Span) -> Operand:
    """`T(a, b)`."""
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
    return until_statement_ends(b, result) if result.address else Operand(result.type, span, places.load(b, result))


def until_statement_ends(b: Builder, temporary: Operand) -> Operand:
    if needs_destruction(temporary.type):
        b.temporaries.append((temporary, b.statements))
    return temporary


def destroy_temporaries(b: Builder, count: int) -> None:
    """All but the first `count`. One that is made under a condition is destroyed at the end of its branch."""
    while len(b.temporaries) > count:
        temporary, statements = b.temporaries.pop()
        with b.into(statements):
            destroy(b, temporary)


def initialize(b: Builder, target: Operand, arguments: Sequence[Operand], is_direct: bool = False) -> None:
    """With no arguments, only constructors and default member initialisers run."""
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
    elif isinstance(arguments[0], InitList):
        _initialize_aggregate(b, target, arguments[0])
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
    listed = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], InitList) and not is_direct else None
    if listed and (element := overloading.listed_element(type)):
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
    constructor = None
    if record.constructors and not (only and is_same and only.is_temporary):
        is_conversion = only is not None and not (is_direct or listed or is_same)
        constructor = overloading.converting_constructor(only, type) if only and is_conversion else None
        constructor = constructor or overloading.choose(record.constructors, arguments, allow_user=not is_same)
    if constructor and only and is_same and not _beats_implicit_copy(constructor, only, type):
        constructor = None
    if constructor:
        calls.invoke(b, constructor, Operand(type.plain, span, address=target.address), arguments, span)
        if constructor.overload.record is not record:  # it is inherited, and knows nothing of the other members
            _initialize_members(b, target, record, but=constructor.overload.record)
    elif only and is_same:
        b.forget_temporary(only)
        _copy_members(b, target, replace(places.as_base(only, type), is_expiring=only.is_expiring))
    elif only and (conversion := overloading.conversion_function(only, type, is_direct)):
        copy(b, target, calls.invoke(b, conversion, only, [], span))
    elif arguments and record.constructors and (b.is_host or record.has_unknown_base):
        unknowns.call(b, record.name, [Operand(types.Pointer(type.plain), span, target.address), *arguments], span)
    elif arguments and record.constructors:
        raise Unsupported(f"these arguments to a constructor of '{type}'", span)
    elif listed or (arguments and is_direct):
        _initialize_aggregate(b, target, listed or InitList(arguments, span))
    elif arguments:
        raise Unsupported(f"a conversion from '{arguments[0].type}' to '{type}'", span)
    elif record.needs_construction:
        _initialize_members(b, target, record)


def _beats_implicit_copy(constructor: Instance, source: Operand, type: Class) -> bool:
    parameter = constructor.parameter_types[0] if constructor.parameter_types else types.VOID
    if source.type.plain != type.plain:
        return types.dereferenced(parameter).plain in (source.type.plain, type.plain) and parameter != type.plain
    return isinstance(parameter, Reference) and parameter.to.plain == type.plain and not constructor.arguments


def _initialize_members(b: Builder, target: Operand, record: Record, but: Record | None = None) -> None:
    for base in record.bases:
        if but not in base.lineage():
            initialize(b, places.as_base(target, base.type), [])
    for field in record.layout.ordered:
        initialize_field(b, target, field, None)


def _copy_members(b: Builder, target: Operand, source: Operand) -> None:
    """What the implicit copy constructor does."""
    assert isinstance(target.type, Class)
    record = target.type.record
    if source.is_temporary or not record.copies_by_code:
        copy(b, target, source)
        return
    for part, original in paired_members(b, target, source):
        initialize(b, part, [original])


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
    """A `std::initializer_list`, which is a pointer and a count."""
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
    """With None, the field gets its default initialiser, if it has one."""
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


def _takes_whole(type: Type, item: Operand) -> bool:
    """The item initialises all of the object, and not just its first member through elided braces."""
    if isinstance(type, Array):
        return isinstance(item, InitList) or (
            isinstance(item, StringLiteral) and types.shape_of(type.element).size == 1
        )
    if not isinstance(type, Class) or type.record.constructors or isinstance(item, InitList):
        return True
    return not types.is_unknown(item.type) and overloading.cost(item, type) is not None


def _initialize_aggregate(b: Builder, target: Operand, listed: InitList) -> None:
    if not _covers(target.type, listed):
        zero(b, target)
    pending = list(zip(listed.items, listed.designators or [""] * len(listed.items), strict=True))
    _fill(b, target, pending[::-1])


def _covers(type: Type, listed: InitList) -> bool:
    """Every member gets an item of its own, so nothing has to be zeroed first."""
    if isinstance(type, Array):
        return len(listed.items) == type.length and all(_takes_whole(type.element, each) for each in listed.items)
    assert isinstance(type, Class)
    fields = type.record.layout.ordered
    if type.record.bases or len(fields) != len(listed.items) or type.record.declaration.key == "union":
        return False
    return all(
        not field.bits and _takes_whole(field.type, item) for field, item in zip(fields, listed.items, strict=True)
    )


def _fill(b: Builder, target: Operand, pending: list[tuple[Operand, str]]) -> None:
    """Gives the members of zeroed memory their items, taking those from the end of `pending`."""

    def take(member: Operand) -> None:
        if _takes_whole(member.type, pending[-1][0]):
            initialize(b, member, [pending.pop()[0]])
        else:
            _fill(b, member, pending)

    type = target.type
    assert target.address
    if isinstance(type, Array):
        size = types.shape_of(type.element).size
        needs_code = isinstance(element := types.innermost(type), Class) and element.record.needs_construction
        for position in range(type.length if isinstance(type.length, int) else 0):
            member = Operand(type.element, target.span, address=folding.offset(target.address, position * size))
            if pending:
                take(member)
            elif needs_code:
                initialize(b, member, [])
            else:
                break
        return
    assert isinstance(type, Class)
    record = type.record
    for base in record.bases:
        if pending and not pending[-1][1]:
            take(places.as_base(target, base.type))
        else:
            initialize(b, places.as_base(target, base.type), [])
    is_given = False
    for field in record.layout.ordered:
        if is_given and record.declaration.key == "union":
            break
        if (
            pending
            and not field.name
            and isinstance(field.type, Class)
            and pending[-1][1] in field.type.record.layout.fields
        ):
            _fill(b, places.field(target, field, target.span), pending)
        elif not pending or pending[-1][1] not in ("", field.name):
            initialize_field(b, target, field, None)
        elif isinstance(field.type, Reference):
            initialize_field(b, target, field, [pending.pop()[0]])
        else:
            take(places.field(target, field, target.span))
            is_given = True


def zero(b: Builder, target: Operand) -> None:
    assert target.address
    shape = types.shape_of(target.type)
    if isinstance(shape, RecordShape) and not shape.members:
        return
    if shape.size <= _FEW_STORES:
        for part in parts(shape):
            nothing = folding.convert(folding.integer(0), part.leaf.scalar)
            b.emit(ir.Store(folding.offset(target.address, part.offset), nothing, target.span))
    else:
        zeros = ir.Global("zeros", ir.Space.CONSTANT, shape, target.span, is_const=True, initialize=dict)
        b.emit(ir.Copy(target.address, ir.AddressOf(zeros), shape, target.span, target.span))


def copy(b: Builder, target: Operand, source: Operand, type: Type | None = None) -> None:
    """Byte for byte."""
    shape = types.shape_of(type or target.type)
    if not (isinstance(shape, RecordShape) and not shape.members):
        is_volatile = bool((target.type.cv | source.type.cv) & VOLATILE)
        addresses = places.address_of(b, target), places.address_of(b, source)
        b.emit(ir.Copy(*addresses, shape, target.span, source.span, is_volatile))


def needs_destruction(type: Type) -> bool:
    element = types.innermost(type)
    return isinstance(element, Class) and element.record.needs_destruction


def destroy(b: Builder, target: Operand) -> None:
    type = target.type
    if not needs_destruction(type):
        return
    if not isinstance(type, Class):
        for_each_element(b, [target], lambda each: destroy(b, each))
        return
    destructors = type.record.methods(DESTRUCTOR)
    destructor = overloading.choose(destructors, []) if destructors else None
    if destructor and destructor.declaration.body:
        calls.invoke(b, destructor, target, [], target.span)
    for field in reversed(type.record.layout.ordered):
        if not isinstance(field.type, Reference):
            destroy(b, places.field(target, field, target.span))
    for base in reversed(type.record.bases):
        destroy(b, places.as_base(target, base.type))


def for_each_element(b: Builder, arrays: Sequence[Operand], action: Callable[..., None]) -> None:
    """The action gets one element of each array. They all have the type of the first."""
    array = arrays[0]
    element, span = types.innermost(array.type), array.span
    size = types.shape_of(element).size or 1
    counter = b.variable(Leaf(Scalar.I32))
    position = ir.Get(Scalar.I32, counter)
    b.emit(ir.Set(counter, folding.integer(0), span))
    with b.into([]) as body:
        starts = (places.address_of(b, each) for each in arrays)
        action(*(Operand(element, span, address=folding.index(start, position, size)) for start in starts))
    more = folding.apply(Op.LT, position, folding.integer(types.shape_of(array.type).size // size))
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
        deduced: deduction.Deduced = {}
        deduction.unify_argument(pattern, first.type, first.is_lvalue, deduced)
        return deduction.substituted(pattern, deduced)
    if (
        isinstance(pattern, types.UnknownType)
        and isinstance(first.type, types.Pointer)
        and not (declared and declared.is_direct)
    ):
        return first.type
    return completed(pattern, arguments)
