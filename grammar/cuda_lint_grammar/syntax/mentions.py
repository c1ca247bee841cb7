"""Lists the identifiers in a syntax tree, to find the packs and the template parameters that it depends on."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_ir.structs import Struct

from . import tree
from .stream import Run


class Identifiers(Struct, frozen=True):
    all: tuple[str, ...]
    unexpanded: tuple[str, ...]  # those that no `...` inside the tree applies to


def identifiers(root: tree.Node) -> Identifiers:
    found = list(_walk(root))
    free = (name for name, is_expanded in found if not is_expanded)
    return Identifiers(tuple(dict.fromkeys(name for name, _ in found)), tuple(dict.fromkeys(free)))


def _walk(root: tree.Node) -> Iterator[tuple[str, bool]]:
    pending: list[tuple[object, bool]] = [(root, False)]
    while pending:
        node, is_expanded = pending.pop()
        if isinstance(node, Run):
            yield from ((text, is_expanded) for text in node.texts if text.isidentifier())
        elif type(node) is tuple:
            pending += ((each, is_expanded) for each in node)
        elif isinstance(node, tree.Name):
            yield node.segments[0].identifier, is_expanded  # the later segments are members, whatever they are called
            pending += ((part, is_expanded) for each in node.segments for part in (each.arguments, each.decltype))
        elif isinstance(node, tree.Member):
            pending += [(node.base, is_expanded), (node.name.segments[-1].arguments, is_expanded)]
        elif isinstance(node, tree.Node):
            is_expanded = is_expanded or (_expands(node) and not (node is root and isinstance(node, tree.TypeId)))
            pending += ((getattr(node, slot), is_expanded) for slot in node.__struct_fields__)


def _expands(node: tree.Node) -> bool:
    if isinstance(node, tree.Unary):
        return node.operator == "sizeof..."
    return node.declarator.is_pack if isinstance(node, tree.TypeId) else isinstance(node, (tree.Expansion, tree.Fold))
