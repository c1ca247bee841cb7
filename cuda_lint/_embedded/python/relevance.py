"""Tells by names alone which functions may lead to a kernel, so that the evaluator spends its steps on those."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Sequence, Set

from ..._project.containers import COMPILING_NAME
from .parsing import Script

_CUDA_NAME = re.compile(
    rf"{COMPILING_NAME}|\w+SourceModule|_compile_kernel|get_(?:function|kernel)|(?:nvrtc|hiprtc|cuLaunch)\w+"
)
_CUDA = "CUDA"  # stands among a definition's words for a kernel's text or a call of a CUDA library
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Relevance:
    """`imported` are the names that are relevant in another file."""

    def __init__(self, scripts: Sequence[Script], imported: Set[str] = frozenset()) -> None:
        self.is_for_another_file = bool(imported)
        self._words: dict[ast.AST, set[str]] = {}
        statements = (each for script in scripts for each in script.statements)
        pending = list(self._definitions(statements, owner=None, is_local=False))
        self.names = {_CUDA, *imported}
        while reached := [each for each in pending if not self.names.isdisjoint(each[1])]:
            self.names.update(name for name, _ in reached)
            pending = [each for each in pending if each[0] not in self.names]

    def includes(self, function: ast.AST) -> bool:
        return not self.names.isdisjoint(self._words_in(function))

    def _words_in(self, node: ast.AST) -> set[str]:
        if node not in self._words:
            self._words[node] = set(filter(None, map(_word, ast.walk(node))))
        return self._words[node]

    def _definitions(
        self, nodes: Iterable[ast.AST], owner: str | None, is_local: bool
    ) -> Iterator[tuple[str, set[str]]]:
        """Each name that outlives a call, with the words that its value may come from."""
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                is_special = owner and node.name in ("__init__", "__call__", "forward")
                words = self._words_in(node)
                yield owner if owner and is_special else node.name, words
                # What a function keeps in an attribute, a table or a global may come from anywhere in it.
                yield from ((name, words) for each in ast.walk(node) for name in kept_names(each))
                yield from self._definitions(node.body, None, is_local=True)
            elif isinstance(node, ast.ClassDef):
                yield from self._definitions(node.body, node.name, is_local=False)
            elif isinstance(node, ast.alias):
                yield node.asname or node.name, {node.name}
            elif (
                isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.withitem) and not is_local
            ):
                targets = (each for each in ast.walk(node) if isinstance(getattr(each, "ctx", None), ast.Store))
                names = [*map(_word, targets), *(name for each in ast.walk(node) for name in kept_names(each))]
                yield from ((name, self._words_in(node)) for name in names if name)
            elif not isinstance(node, ast.expr):
                yield from self._definitions(ast.iter_child_nodes(node), owner, is_local)


def _word(node: ast.AST) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        text = str(node.value)
        return _CUDA if "__global__" in text or text.endswith((".cu", ".cuh")) else text if text.isidentifier() else ""
    name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
    return _CUDA if name and _CUDA_NAME.fullmatch(name) else name


def kept_names(node: ast.AST) -> list[str]:
    """The globals, attributes and containers that a node may change."""
    match node:
        case ast.Global(names):
            return names
        case ast.Attribute(ctx=ast.Store()):
            return [node.attr]
        case ast.Subscript(value, ctx=ast.Store()) | ast.Call(ast.Attribute(value, "append" | "setdefault" | "update")):
            return [_word(value)]
    return []
