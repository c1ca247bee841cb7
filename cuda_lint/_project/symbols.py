"""Tells from a file's bare text whether it defines, declares or uses a function.

This only chooses which files the front end reads. The front end then decides what links with what.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

_GAP = r"(?:\s|//[^\n]*|/\*.*?\*/)*+"
_PARAMETERS = r"\((?P<parameters>(?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*+\))*+)\)"
_AFTER_NAME = re.compile(rf"\s*(?:<[^;{{}}()]*>\s*)?{_PARAMETERS}{_GAP}(?:\w++{_GAP})*+(?P<end>[{{;])", re.DOTALL)
_BEFORE_NAME = re.compile(r"(?:(?P<word>\w+)\s|[*&)]|[^-]>)\s*(?:\w++(?:<[^;{}:]*>)?\s*::\s*)*\Z")
_LONGEST_HEAD = 300  # characters before a function's name
_NO_TYPES = frozenset({"return", "else", "do", "case", "new", "throw"})
_FUNCTION = re.compile(r"\b(?!(?:if|for|while|switch|catch|constexpr)\b)(\w+)\s*\([^;{}]{0,2000}\)[\s\w]{0,40}\{")
_MAIN = re.compile(r"main(?<=\smain)\s*\([^;{}]*\)\s*(?:try\s*)?\{")
_PLAIN_DATA = re.compile(r"\b(?:int|unsigned|long|short|char|float|double|dim3|uint|size_t|u?int\d+_t)\b")


class Symbol(NamedTuple):
    """A function that other files can link with."""

    name: str
    owner: str  # its class or its innermost namespace, if it has one


class Mention(Enum):
    """What a file does where it names a function."""

    DEFINES = auto()
    DEFINES_STATIC = auto()
    DECLARES = auto()
    USES = auto()


def roles(text: str, name: str) -> set[Mention]:
    return {role for role, _ in _mentions(text, name)}


def _mentions(text: str, name: str) -> Iterator[tuple[Mention, str]]:
    """Each role that the name has in the text, with the parameters of a declaration or a definition."""
    word = re.escape(name)
    # A pattern that starts with its word is searched for many times faster than one that starts with \b.
    for found in re.finditer(rf"{word}(?<=\b{word})\b", text):
        before = text[max(found.start() - _LONGEST_HEAD, 0) : found.start()]
        if before.rpartition("\n")[2].lstrip().startswith(("//", "* ", "/*", "#include")):
            continue
        head = re.split(r"[;{}]", re.sub(r"(?://|#)[^\n]*", "", before))[-1]
        after = _AFTER_NAME.match(text, found.end())
        typed = after and _BEFORE_NAME.search(head)
        is_statement = "=" in head.rpartition(">")[2] or re.search(r"\b(?:if|for|while)\s*\(", head)
        if not (after and typed) or typed["word"] in _NO_TYPES or (after["end"] == ";" and is_statement):
            yield Mention.USES, ""
        elif after["end"] == ";":
            yield Mention.DECLARES, after["parameters"]
        else:
            yield Mention.DEFINES_STATIC if re.search(r"\bstatic\b", head) else Mention.DEFINES, after["parameters"]


def defined_names(text: str) -> set[str]:
    """The names of the functions that the text seems to define."""
    return set(_FUNCTION.findall(text))


def defines_main(text: str) -> bool:
    return bool(_MAIN.search(text))


def takes_plain_data(text: str, name: str) -> bool:
    """Whether a definition of the function takes a number or an array of them, through which a caller gives sizes."""
    return any(role is Mention.DEFINES and _PLAIN_DATA.search(parameters) for role, parameters in _mentions(text, name))
