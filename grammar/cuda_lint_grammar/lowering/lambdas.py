"""A lambda is a class with a field for each capture and one call operator."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import replace

from ..semantics import deduction, overloading, records, resolve, types
from ..semantics.entities import Field, Local, Pack
from ..semantics.types import CONST, Class, Pointer, Reference
from ..syntax import declarations as syntax
from ..syntax import keywords, parser, tree
from ..syntax.stream import Run
from . import expressions, objects, places
from .operands import Operand

if TYPE_CHECKING:
    from .builder import Builder

THIS = "this"
_AS_FUNCTION = "<function>"
PACK_MARK = "#"  # between a captured pack's name and the number of one of its elements


def lower(b: Builder, node: tree.Lambda) -> Operand:
    captured = _captures(b, node)
    declaration = syntax.RecordDeclaration("struct", "", node.span)
    outer = b.scope
    record = records.Record(f"<lambda at line {node.span.line}>", lambda: (declaration, outer))
    record.maker = b.instance
    record.captures = [Field(name, type, record, 0) for name, (type, _) in captured.items()]
    specifiers = frozenset(
        {"__device__", "__host__"}.intersection(_head(node)) or ([] if b.is_host else ["__device__"])
    )
    templates = (node.template,) if node.template else ()
    call = syntax.FunctionDeclaration(
        "operator()", node.span, node.body, specifiers, node.result, node.parameters, templates
    )
    call.body, call.is_const, call.may_throw = node.body, "mutable" not in _head(node), "noexcept" not in _head(node)
    assert record.scope.outline
    record.scope.outline.names[call.name].append(call)
    if not captured:
        record.scope.outline.names[_AS_FUNCTION].append(replace(call, specifiers=specifiers | {"static"}))
    closure = b.temporary(record.type, node.span)
    for field, (_, source) in zip(record.layout.ordered, captured.values(), strict=True):
        objects.initialize_field(b, closure, field, [source])
    return closure


def as_function(closure: Class, wanted: types.Type | None) -> Operand | None:
    """A lambda as a plain function, or None. A lambda that captures nothing converts to a pointer to a function."""
    functions = closure.record.methods(_AS_FUNCTION) if closure.record.captures == [] else None
    instance = overloading.only_instance(functions, wanted) if functions else None
    if instance is None:
        return None
    return Operand(Pointer(instance.signature), instance.declaration.span, ir.FunctionAddress(instance.function))


def _head(node: tree.Lambda) -> list[str]:
    return node.body.stream.texts[node.captures.end : node.body.start]


def _captures(b: Builder, node: tree.Lambda) -> dict[str, tuple[types.Type, Operand]]:
    """Each field's type and initialiser. A default capture takes every variable that the body might mean."""
    found: dict[str, tuple[types.Type, Operand]] = {}
    default = ""
    for item in node.captures.items():
        texts = item.texts
        if not texts:
            continue
        by_reference = texts[0] == "&"
        if texts in (["&"], ["="]):
            default = texts[0]
        elif "=" in texts:
            written = Run(item.stream, item.start + texts.index("=") + 1, item.end)
            value, name = parser.expression(written, b.scope.kind), texts[texts.index("=") - 1]
            is_pack = "..." in texts[:2]
            pattern = Reference(resolve.AUTO) if by_reference else resolve.AUTO
            for at, source in enumerate(
                expressions.lower_all(b, [tree.Expansion(value, value.span) if is_pack else value])
            ):
                found[f"{name}{PACK_MARK}{at}" if is_pack else name] = (
                    objects.deduced_type(pattern, None, [source]),
                    source,
                )
        elif texts[-1] != THIS:
            _capture(b, texts[by_reference], by_reference, node, found)
    if default:
        for name in _mentioned(node.body):
            if name not in found:
                _capture(b, name, default == "&", node, found)
    if b.this and any(item.texts == ["*", THIS] for item in node.captures.items()):
        found[THIS] = b.this.type.plain, b.this
    elif b.this and (default or THIS in node.captures.texts):
        found[THIS] = Pointer(b.this.type), Operand(Pointer(b.this.type), node.span, places.address_of(b, b.this))
    return found


def _mentioned(body: Run) -> list[str]:
    """The names in it that could be variables. Dispatch code makes the same long lambda many times."""
    key = ("mentioned", body.start, body.end)
    if key not in body.stream.parsed:
        words = dict.fromkeys(name for before, name in pairwise(["", *body.texts]) if before not in (".", "->", "::"))
        body.stream.parsed[key] = [each for each in words if each.isidentifier() and each not in keywords.RESERVED]
    found: list[str] = body.stream.parsed[key]
    return found


def _capture(
    b: Builder, name: str, by_reference: bool, node: tree.Lambda, found: dict[str, tuple[types.Type, Operand]]
) -> None:
    scope = b.scope
    while name not in scope.names and scope.parent and not scope.outline:
        scope = scope.parent
    entity = scope.names.get(name)
    members = (
        {f"{name}{PACK_MARK}{at}": each for at, each in enumerate(entity.items)}
        if isinstance(entity, Pack)
        else {name: entity}
    )
    for field_name, local in members.items():
        if isinstance(local, Local) and not deduction.is_dependent(local.type):
            source = expressions.of_entity(b, local, node.span)
            # A copy of a const scalar is as good as a reference, and leaves the variable in its register.
            is_fixed = local.variable is not None and local.type.cv & CONST and not local.reference
            is_unsized = isinstance(local.type, types.Array) and local.type.length is None
            type = Reference(local.type) if (by_reference and not is_fixed) or is_unsized else local.type
            if source.is_lvalue:
                found[field_name] = type, source
