"""Works out which CUDA architectures a `CMakeLists.txt` is sure to build for. CMake is not run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import takewhile

from cuda_lint_ir.structs import Struct, field

from .._project import textfile
from . import values

_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+")|#\[(=*)\[.*?\]\2\]|#[^\n]*', re.DOTALL)
_COMMAND = re.compile(
    r"\b(?:(if|elseif|else|endif)\s*\(|(set|unset|list|string|set_property|set_target_properties)\s*\(([^()]*)\))",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_ARCHITECTURE = re.compile(r"\d+[af]?(?:-real|-virtual)?")
_DEFAULT = "CMAKE_CUDA_ARCHITECTURES"
_PROPERTY = "CUDA_ARCHITECTURES"

Lists = Mapping[str, tuple[str, ...]]
"""The architectures that each variable is sure to hold. A target's property counts as one, under `TARGET <name>`."""


class _Conditional(Struct):
    before: Lists
    branches: list[Lists] = field(default_factory=list)  # how each finished branch left the lists
    has_else: bool = False


def read(path: str, inherited: Lists) -> Lists:
    """The lists after the file's commands, given those of the folder above."""
    lists = {name: held for name, held in inherited.items() if not name.startswith("TARGET ")}
    try:
        text = _COMMENT.sub(lambda found: found[1] or "", textfile.read(path))
    except textfile.UnreadableFile:
        return inherited
    open_ifs: list[_Conditional] = []
    for control, command, arguments in _COMMAND.findall(text):
        control = control.lower()
        if command:
            _run(command.lower(), re.findall(r'[^\s";]+', arguments), lists)
        elif control == "if":
            open_ifs.append(_Conditional(dict(lists)))
        elif control == "endif" and open_ifs:
            ended = open_ifs.pop()
            lists = _agreed([*ended.branches, lists, *[ended.before] * (not ended.has_else)])
        elif open_ifs:
            open_ifs[-1].branches.append(lists)
            open_ifs[-1].has_else |= control == "else"
            lists = dict(open_ifs[-1].before)
    return _agreed([lists, *(branch for each in open_ifs for branch in each.branches)])


def targets(lists: Lists) -> tuple[str, ...]:
    """Which CMake target a file belongs to is not known, so only what all of them agree on counts."""
    properties = [{_DEFAULT: held} for name, held in lists.items() if name.startswith("TARGET ")]
    return _agreed(properties or [lists]).get(_DEFAULT, ())


def _agreed(branches: list[Lists] | list[dict[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
    """A branch that leaves a variable unset has no say, as in `if(NOT DEFINED ...)`."""
    agreed: dict[str, tuple[str, ...]] = {}
    for branch in branches:
        for name, held in branch.items():
            agreed[name] = tuple(each for each in agreed.get(name, held) if each in held)
    return agreed


def _run(command: str, words: list[str], lists: dict[str, tuple[str, ...]]) -> None:
    def listed(rest: list[str]) -> tuple[str, ...]:
        items = takewhile(lambda word: _REFERENCE.fullmatch(word) or _ARCHITECTURE.fullmatch(word), rest)
        return values.known_targets(each for word in items for each in lists.get(word[2:-1], [word]))

    match command, words:
        case "set", [name, *rest]:
            lists[name] = listed(rest)
        case "unset", [name, *_]:
            lists.pop(name, None)
        case "list" | "string", ["APPEND" | "PREPEND", name, *rest]:
            lists[name] = listed([f"${{{name}}}", *rest])
        case "list", ["REMOVE_ITEM", name, *rest]:
            lists[name] = tuple(each for each in lists.get(name, ()) if each not in listed(rest))
        case "list", ["FILTER" | "POP_BACK" | "POP_FRONT" | "REMOVE_AT" | "TRANSFORM", name, *_]:
            lists[name] = ()
        case "set_property" | "set_target_properties", [first, second, *_] if _PROPERTY in words:
            name = f"TARGET {second if command == 'set_property' else first}"
            earlier = lists.get(name, lists.get(_DEFAULT, ())) if {"APPEND", "APPEND_STRING"} & set(words) else ()
            lists[name] = listed(
                [*(each.removeprefix("sm_") for each in earlier), *words[words.index(_PROPERTY) + 1 :]]
            )
