"""Guesses which files are linked together, since no build file that we read says so."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cuda_lint_ir.structs import Struct

from . import symbols
from .index import IndexedFile
from .paths import closeness, is_unit
from .symbols import Mention, Symbol


class Caller(Struct, frozen=True):
    """A file that uses a function through a declaration."""

    path: str
    rival: str | None  # another file that defines the function too, and may be the one that it is linked with


class Affinity(NamedTuple):
    """How likely two files are to belong to one program. It sorts as a tuple."""

    is_same: bool
    common_folders: int
    common_words: int  # in their names, as in `tiled.cu` and `tiled_main.cu`


def affinity(path: str, other: str) -> Affinity:
    first, second = (set(re.findall(r"[^\W_]+", os.path.splitext(os.path.basename(each))[0])) for each in (path, other))
    return Affinity(path == other, closeness(path, other), len(first & second))


def callers(
    symbol: Symbol, definer: IndexedFile, naming: Sequence[IndexedFile], includers: Callable[[str], list[str]]
) -> list[Caller]:
    """Of the files that name the symbol, those that use it and have no likelier definition than `definer`'s."""
    name, owner = symbol
    others = [each for each in naming if each is not definer]
    related = [each for each in others if owner in each.text]
    declarers = [each.path for each in related if Mention.DECLARES in each.roles(name)]
    if not declarers:
        return []
    seeing = {*declarers, *(each for path in declarers for each in includers(path))} - set(includers(definer.path))
    rivals = [each for each in related if Mention.DEFINES in each.roles(name)]
    found = []
    for user in (each for each in others if each.path in seeing and _may_share_program(each, definer)):
        has_its_own = user in rivals or (not owner and Mention.DEFINES_STATIC in user.roles(name))
        if Mention.USES in user.roles(name) and not has_its_own:
            possible = (each.path for each in rivals if _may_share_program(each, user))
            rival = max(possible, key=lambda each: affinity(each, user.path), default=None)
            if rival is None or affinity(rival, user.path) <= affinity(definer.path, user.path):
                found.append(Caller(user.path, rival))
    return sorted(found, key=lambda each: affinity(each.path, definer.path), reverse=True)


def possible_callees(user: IndexedFile, texts: Iterable[IndexedFile]) -> Iterator[tuple[IndexedFile, str]]:
    """Each function that `user` may pass sizes to, after the translation unit with a launch that defines it."""
    words = {each.decode() for each in user.words}
    for text in texts:
        if text is not user and is_unit(text.path) and text.has_launch and _may_share_program(text, user):
            for name in sorted(text.defined_names & words):
                if Mention.USES in user.roles(name) and symbols.takes_plain_data(text.text, name):
                    yield text, name


def _may_share_program(text: IndexedFile, other: IndexedFile) -> bool:
    return not (text.defines_main and other.defines_main)
