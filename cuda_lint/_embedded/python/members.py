"""Reads and writes attributes and items."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from cuda_lint_ir.structs import Struct

from ..text import Text
from . import arrays, calls, cuda_libraries, imports, operators, terms
from .machine import Machine
from .terms import Choice, Term, Unknown, Value
from .values import (
    ABSENT,
    Array,
    Class,
    Dict,
    DType,
    External,
    File,
    Function,
    Import,
    Instance,
    Kernel,
    List,
    Method,
    Program,
    Range,
)

_LONGEST_LISTED = 256  # of a range or a string that is taken apart
_PROPERTIES = frozenset({"property", "cached_property"})


class Slice(Struct, frozen=True):
    start: Value
    stop: Value
    step: Value


def attribute(m: Machine, owner: Value, name: str, node: ast.expr) -> Value:
    found: Value = ABSENT
    match owner:
        case Instance() | Class():
            return _member(m, owner, name, node)
        case Import():
            return Import(owner.module, name)
        case External():
            return (
                cuda_libraries.device_limit(name) or arrays.named_dtype(owner, name) or External(f"{owner.name}.{name}")
            )
        case Unknown():
            return cuda_libraries.device_limit(name) or arrays.attribute_of_unknown(owner, name)
        case Array() | DType():
            found = arrays.attribute(m, owner, name)
        case File() if name in ("parent", "parents"):
            return m.unknown(node)
        case int() | float() | Term() if name == "value":  # of a ctypes number
            return owner
        case Kernel() | Program() if name in ("kernel", "handle", "ptr", "code", "module"):
            return owner
    if found is ABSENT and isinstance(owner, Kernel | Program) and name.startswith(("prepared", "get_")):
        return Method(owner, name)
    m.touch(owner if found is ABSENT else ())
    return m.unknown(node) if found is ABSENT else found


def _member(m: Machine, owner: Instance | Class, name: str, node: ast.expr, after: Class | None = None) -> Value:
    of = owner.of if isinstance(owner, Instance) else owner
    if isinstance(owner, Instance) and name in owner.attributes and not after:
        return _present(owner.attributes[name])
    if name in ("__class__", "__dict__"):
        return of if name == "__class__" else Dict({Text.made(k): v for k, v in owner.attributes.items()}, is_open=True)
    lineage = of.lineage[of.lineage.index(after) + 1 :] if after in of.lineage else of.lineage
    found = next((each.attributes[name] for each in lineage if name in each.attributes), ABSENT)
    if found is ABSENT:
        unknown = Unknown(m.unknown(node).name, is_input=True, has_variable=True)
        return unknown if after else owner.attributes.setdefault(name, unknown)
    if not isinstance(found, Function) or "staticmethod" in found.decorators:
        return found
    if "classmethod" in found.decorators:
        return Method(of, found)
    if isinstance(owner, Class):
        return found
    method = Method(owner, found)
    return calls.call(m, method, calls.Arguments(m, node)) if found.decorators & _PROPERTIES else method


def inherited(m: Machine, name: str, node: ast.expr) -> Value:
    """The value of `super().name`."""
    function = m.scope.function
    parameters = [*function.node.args.posonlyargs, *function.node.args.args] if function else []
    receiver = m.scope.variables.get(parameters[0].arg) if parameters else None
    if function and function.owner and isinstance(receiver, Instance | Class):
        return _member(m, receiver, name, node, after=function.owner)
    return m.unknown(node)


def _present(value: Value) -> Value:
    """The value without the alternatives in which it is not there, as the code would fail on those."""
    if not isinstance(value, Choice) or ABSENT not in terms.alternatives(value):
        return value
    then, otherwise = _present(value.then), _present(value.otherwise)
    return (
        then if otherwise is ABSENT else otherwise if then is ABSENT else terms.choice(value.condition, then, otherwise)
    )


def set_attribute(m: Machine, owner: Value, name: str, value: Value) -> None:
    match owner:
        case Instance() | Class():
            born = owner.born if isinstance(owner, Instance) else ()
            owner.attributes[name] = m.written(born, value, owner.attributes.get(name, value))
        case Kernel():
            cuda_libraries.set_kernel_attribute(m, owner, name, value)
        case Array():
            owner.shape, owner.dtype = Unknown(f"{owner.name}.shape"), Unknown(f"{owner.name}.dtype")
        case Import():
            imports.set_variable(m, owner, name, value)
        case Unknown():
            owner.parts.pop(name, None)
            m.escape(value)
        case _:
            m.escape(value)


def some_items(value: Value) -> tuple[Sequence[Value], bool]:
    """The items that iteration is known to give, some perhaps only under a condition, and whether that is all."""
    match value:
        case tuple():
            return value, True
        case Range(int(start), int(stop), int(step)) if step:
            first = range(start, stop, step)[: _LONGEST_LISTED + 1]
            return first[:_LONGEST_LISTED], len(first) <= _LONGEST_LISTED
        case List():
            return list(value.items), not value.is_open
        case Dict():
            return [where_present(each, key) for key, each in value.entries.items()], not value.is_open
        case Text(is_known=True):
            return [value.cut(at, at + 1) for at in range(min(len(value.string), _LONGEST_LISTED))], len(
                value.string
            ) <= _LONGEST_LISTED
        case Instance() if value.of.fields and all(each in value.attributes for each in value.of.fields):
            return [value.attributes[each] for each in value.of.fields], True
    return (), False


def where_present(entry: Value, item: Value) -> Value:
    """The item under the conditions in which a dictionary has the entry, and else `ABSENT`."""
    if isinstance(entry, Choice):
        return terms.choice(entry.condition, where_present(entry.then, item), where_present(entry.otherwise, item))
    return ABSENT if entry is ABSENT else item


def items(value: Value) -> Sequence[Value] | None:
    """The items, where their number is known."""
    if isinstance(value, Unknown) and value.length:
        return [value.item(at) for at in range(value.length)]
    known, is_complete = some_items(value)
    is_certain = is_complete and not any(ABSENT in terms.alternatives(each) for each in known)
    return known if is_certain else None


def item(m: Machine, owner: Value, key: Value, node: ast.expr) -> Value:
    if isinstance(key, Choice) and isinstance(owner, tuple | List | Dict):
        return m.for_each(key, lambda each: item(m, owner, each, node))
    match owner, key:
        case Dict() as table, _:
            found = _present(looked_up(m, table, key))
            return m.unknown(node) if found is ABSENT else found
        case Array() as array, _:
            m.touch(array)
            return m.unknown(node)  # a part of an array is a view into more memory than its shape shows
        case Text(is_known=True) as text, Slice(int() | None as start, int() | None as stop, None):
            return text.cut(*slice(start, stop).indices(len(text.string))[:2])
        case Unknown() | External(), Text() as name if limit := cuda_libraries.device_limit(name.string):
            return limit
        case Unknown() | External(), Term("device"):
            return key
        case Unknown() as whole, int(index):
            return whole.item(index)
        case Unknown() as whole, Slice(int() | None as start, int(stop), None) if 0 <= (start or 0) <= stop <= 8 and (
            arrays.is_shape(whole)
        ):
            return tuple(map(whole.item, range(start or 0, stop)))
        case Unknown() as whole, _ if not whole.length:
            return whole.part(key, m.unknown(node).name)
    known = items(owner)
    match key:
        case int(index) if known is not None and -len(known) <= index < len(known):
            return known[index]
        case Slice(int() | None as start, int() | None as stop, int() | None as step) if (
            known is not None and step != 0
        ):
            part = known[start:stop:step]
            return List(list(part), m.path) if isinstance(owner, List) else tuple(part)
        case Term() | Unknown() if known and not isinstance(owner, Text):
            return looked_up(m, Dict(dict(enumerate(known))), key, is_there=True)
    return m.unknown(node, m.escape(owner))


def looked_up(m: Machine, table: Dict, key: Value, is_there: bool = False) -> Value:
    """A dictionary's entry for a key, which is `ABSENT` under the conditions in which there is none."""
    if key in table.entries:
        return table.entries[key]
    found: Value = Unknown("an entry") if table.is_open else ABSENT
    for other, value in reversed(table.entries.items()):
        m.step()
        found = terms.choice(terms.decided(operators.equal(key, other), m.path), value, found)
    return _present(found) if is_there else found


def set_item(m: Machine, owner: Value, key: Value, value: Value) -> None:
    known = items(owner) if isinstance(owner, List) else None
    if isinstance(owner, Dict):
        owner.entries[key] = m.written(owner.born, value, owner.entries.get(key, ABSENT))
    elif isinstance(owner, List) and known and isinstance(key, int) and -len(known) <= key < len(known):
        owner.items[key] = m.written(owner.born, value, owner.items[key])
    else:
        forget(m, owner)
        m.touch(value) if isinstance(owner, Array) else m.escape(value)


def forget(m: Machine, owner: Value) -> None:
    """Takes a container to have changed in some way that is not followed."""
    m.touch(owner)
    if isinstance(owner, List):
        m.escape(owner)
        owner.items, owner.is_open = [], True
    elif isinstance(owner, Dict):
        owner.entries, owner.is_open = {k: v for k, v in owner.entries.items() if not terms.is_number(v)}, True
    elif isinstance(owner, Unknown):
        owner.parts = {key: each for key, each in owner.parts.items() if isinstance(key, str)}


def blur(value: Value, name: str) -> None:
    """Forgets the numbers in a container that code out of sight may change. Its sources and kernels stay."""

    def blurred(item: Value, key: str) -> Value:
        return Unknown(f"{name}{key}") if terms.is_number(item) else item

    if isinstance(value, List):
        value.items = [blurred(each, f"[{at}]") for at, each in enumerate(value.items)]
        value.is_open |= not value.items
    elif isinstance(value, Dict):
        value.entries = {key: blurred(each, f"[{getattr(key, 'string', '')}]") for key, each in value.entries.items()}
    elif isinstance(value, Instance):
        value.attributes = {key: blurred(each, f".{key}") for key, each in value.attributes.items()}


def append(m: Machine, target: List, value: Value) -> None:
    target.items.append(m.written(target.born, value, ABSENT))


def extend(m: Machine, target: List, more: Value) -> None:
    def add(alternative: Value) -> None:
        known, is_complete = some_items(alternative)
        for each in known:
            m.step()
            append(m, target, each)
        target.is_open |= not is_complete

    m.for_each(more, add)


def update(m: Machine, target: Dict, more: Value) -> None:
    if isinstance(more, Dict):
        for key, value in list(more.entries.items()):
            set_item(m, target, key, value)
        target.is_open |= more.is_open
    elif (pairs := items(more)) is not None and all(isinstance(each, tuple) and len(each) == 2 for each in pairs):
        for pair in pairs:
            set_item(m, target, *items(pair) or ())
    else:
        forget(m, target)
