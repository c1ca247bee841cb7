"""Reads the CUDA architectures that a `CMakeLists.txt` spells out. Nothing in it is run."""

from __future__ import annotations

import re
from itertools import takewhile

from .._project import textfile
from . import values

_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+")|#\[(=*)\[.*?\]\2\]|#[^\n]*', re.DOTALL)
_SETTER = re.compile(r"\b(set|set_property|set_target_properties)\s*\(([^()]*)\)", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_ARCHITECTURE = re.compile(r"\d+[af]?(?:-real|-virtual)?")


def targets(path: str) -> tuple[str, ...] | None:
    """None where the file does not say. Where it says several things, as in branches, what they all agree on."""
    try:
        text = textfile.read(path)
    except textfile.UnreadableFile:
        return None
    if "CUDA_ARCHITECTURES" not in text:
        return None
    variables: dict[str, list[str]] = {}
    lists = []
    for command, arguments in _SETTER.findall(_COMMENT.sub(lambda found: found[1] or "", text)):
        words = [part for word in re.findall(r'[^\s";]+', arguments) for part in _expanded(word, variables)]
        if command.lower() == "set" and words:
            value = list(takewhile(_ARCHITECTURE.fullmatch, words[1:]))
            variables[words[0]] = [each for each in variables.get(words[0], value) if each in value]
            lists += [value] if words[0] == "CMAKE_CUDA_ARCHITECTURES" else []
        elif "CUDA_ARCHITECTURES" in words and "${CMAKE_CUDA_ARCHITECTURES}" not in words:
            lists.append(list(takewhile(_ARCHITECTURE.fullmatch, words[words.index("CUDA_ARCHITECTURES") + 1 :])))
    named = [values.known_targets(each) for each in lists]
    return tuple(name for name in named[0] if all(name in each for each in named)) if named else None


def _expanded(word: str, variables: dict[str, list[str]]) -> list[str]:
    found = _VARIABLE.fullmatch(word)
    return list(dict.fromkeys(variables.get(found[1]) or [word])) if found else [word]
