"""Detects that a line is still being typed, so that its file can keep its old findings.

The parser cannot tell: `while (x)` above a barrier is valid code, and it takes the barrier away.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.preprocess.tokens import Token

_ENDS = frozenset(";{}")
_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class _LooseEnds(NamedTuple):
    """Counts the signs of unfinished code. Finished code has some too, so only an increase means anything."""

    lines: int  # that end within a statement
    brackets: int  # that have no partner


class HalfTypedFiles:
    """The files in which the user is in the middle of a line."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self._before: dict[str, _LooseEnds] = {}  # as each file was when its line was begun

    def follow(self, old: SourceFile, new: SourceFile, cursor: int) -> None:
        """Takes note of an edit. `cursor` is the offset in the new text where the change ends."""
        path, text = new.source.path, new.source.text
        before, now = self._before.get(path) or _loose_ends(old), _loose_ends(new)
        line_end = text.find("\n", max(cursor - 1, 0))
        last = next((each for each in reversed(_tokens(new)) if line_end < 0 or each.start < line_end), None)
        is_dangling = now.lines > before.lines and last is not None and last.text not in _ENDS
        if is_dangling or now.brackets > before.brackets:
            self.paths.add(path)
            self._before[path] = before
        else:
            self.forget(path)

    def accept(self, file: SourceFile) -> None:
        """Takes a file as it is, once the user has stopped typing. Its open brackets then hold up no later edit."""
        path = file.source.path
        self.paths.remove(path)
        self._before[path] = self._before[path]._replace(brackets=open_brackets(file))

    def forget(self, path: str) -> None:
        self.paths.discard(path)
        self._before.pop(path, None)


def _loose_ends(file: SourceFile) -> _LooseEnds:
    tokens, text = _tokens(file), file.source.text
    last = [token for token, after in pairwise(tokens) if text.find("\n", token.end, after.start) >= 0] + tokens[-1:]
    return _LooseEnds(sum(each.text not in _ENDS for each in last), open_brackets(file))


def open_brackets(file: SourceFile) -> int:
    return abs(sum(_DEPTHS.get(each.text, 0) for each in _tokens(file)))


def _tokens(file: SourceFile) -> list[Token]:
    return [token for piece in file.pieces if piece.directive is None for token in piece.tokens]
