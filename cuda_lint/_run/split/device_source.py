"""Puts together the tokens of a translation unit's device code.

The checker's prelude makes up what a texture or a random generator gives. A run needs the real values, so the headers
in `toolkit/include/cuda_lint/device/` define such a function `f` again as `__run_f`, and its calls are renamed.
"""

from __future__ import annotations

import os
import re
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple

from cuda_lint_grammar import library
from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.preprocess.preprocessor import Preprocessor
from cuda_lint_grammar.preprocess.tokens import Token
from cuda_lint_grammar.syntax.stream import Run, Stream

from ..._errors import UsageError
from ..._project import textfile
from ..._project.paths import shown_line
from ..layout import DEVICE_LIBRARIES
from . import lambdas
from .declarations import after_type, written_at
from .description import UnitDescription

_PREFIX = "__run_"
_CLOSURES = "closures.cuh"


class DeviceSource(NamedTuple):
    tokens: list[Token]
    lambda_names: dict[int, str]  # the class of each, by its number


def device_source(description: UnitDescription) -> DeviceSource:
    """Raises `UsageError` for a unit that is too large to read."""
    preprocessor = description.preprocessed()
    for span, problem in preprocessor.problems:
        raise UsageError(f"{shown_line(span.location)}: the device code is {problem}")
    tokens, names = list(preprocessor.tokens), dict[int, str]()
    needed = [*description.libraries, *[_CLOSURES] * bool(description.lambdas)]
    if description.lambdas:
        tokens, names = lambdas.with_classes(tokens, description.lambdas)
    tokens, definers = _with_placements(tokens), _definers()
    for at, (token, following) in enumerate(pairwise(list(tokens))):
        if token.text in definers and following.text in ("(", "<"):
            needed.append(definers[token.text])
            tokens[at] = token.respelled(_PREFIX + token.text)
    includes = "".join(f'#include "{each}"\n' for each in dict.fromkeys(needed))
    ours = Preprocessor(_Libraries(), library.macros()).run(SourceFile("<runtime>", includes, is_library=True))
    return DeviceSource([*ours, *tokens], names)


def _with_placements(tokens: list[Token]) -> list[Token]:
    """Makes each `new T` a placement of it in memory from `malloc`."""
    if all(each.text != "new" for each in tokens):
        return tokens
    stream = Stream(tokens)
    texts, tokens = stream.texts, list(stream.tokens)
    for at in reversed(list(stream.occurrences("new"))):
        if texts[at - 1] != "operator" and (end := after_type(Run(stream, at + 1, len(stream.tokens)))):
            end = next(each for each in count(end) if texts[each] != "*")
            length = tokens[end + 1 : stream.partner[end]] if texts[end] == "[" else written_at(tokens[at], "1")
            start, middle, last = (written_at(tokens[at], each) for each in ("(malloc(sizeof(", ") * (", ")))"))
            tokens[at + 1 : at + 1] = [*start, *tokens[at + 1 : end], *middle, *length, *last]
    return tokens


@cache
def _file(name: str) -> SourceFile:
    return SourceFile(f"<runtime>/{name}", textfile.read(os.path.join(DEVICE_LIBRARIES, name)), is_library=True)


@cache
def _definers() -> dict[str, str]:
    """By the name of a function, the header that defines it again."""
    names = sorted(os.listdir(DEVICE_LIBRARIES))
    return {word: name for name in names for word in re.findall(rf"\b{_PREFIX}(\w+)", _file(name).source.text)}


class _Libraries:
    def include(self, name: str, includer: str, angled: bool) -> SourceFile | None:
        return None if angled else _file(name)
