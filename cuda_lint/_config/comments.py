"""Finds the comments that start with `cuda-lint:`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from cuda_lint_ir.source import Location, Source, Span
from cuda_lint_ir.structs import Struct, replace

from .._project.notebooks import file_of
from .._project.paths import is_container

_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_COMMENT_OR_LITERAL = re.compile(
    rf"""(?P<comment>{_COMMENT}) | R"(?P<tag>[^\s()\\]{{0,16}})\(.*?\)(?P=tag)"
    | "(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])'""",
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(r"(?:^[ \t]*[/*!]*|//)[ \t]*(?P<whole>cuda-lint:(?P<text>[^\n]*))", re.MULTILINE)
_NO_CODE = re.compile(rf"(?:\s+|{_COMMENT})*+", re.DOTALL)
_IN_PYTHON = re.compile(r"""(?:\#|//|/\*)[ \t]*(?P<whole>cuda-lint:(?P<text>(?:(?!\\n|\*/|"{3}|'{3})[^\n])*))""")
_NO_PYTHON_CODE = re.compile(  # blanks, comments, and what opens a string
    r"""(?:\s+|\#(?![ \t]*(?:pragma|define|if|e[ln]))[^\n]*|//[^\n]*|/\*.*?\*/|(?:[\w. ]+=\s*)?[rRfF]{0,2}["']+\(?)*+"""
)


class Directive(Struct, frozen=True):
    text: str  # what follows `cuda-lint:`
    location: Location
    subject_line: int  # its own, or the next line of code where it stands alone
    is_above: bool

    @property
    def is_launch(self) -> bool:
        return bool(re.match(r"(?!ignore)[\w-]+\s*=", self.text))


@lru_cache(maxsize=16)
def directives(source: Source) -> tuple[Directive, ...]:
    if "cuda-lint:" not in source.text:
        return ()
    if is_container(file_of(source.path)):
        return tuple(_in_mixed_code(source, 0, len(source.text)))
    found: list[Directive] = []
    for each in _COMMENT_OR_LITERAL.finditer(source.text):
        if each["comment"]:
            found += _within(source, each)
        elif each["tag"] is not None and "__global__" in each[0]:  # a source for NVRTC
            found += _in_mixed_code(source, *each.span())
    return tuple(found)


def _in_mixed_code(source: Source, start: int, end: int) -> Iterator[Directive]:
    """The comments of Python, and those of C++ inside strings. Only the latter can state a launch."""
    for found in _IN_PYTHON.finditer(source.text, start, end):
        line = source.position(found.start())[0]
        gap = _NO_PYTHON_CODE.match(source.text, source.line_starts[line - 1])
        assert gap
        at = Span(source, found.start("whole"), found.start("whole") + len(found["whole"].rstrip())).location
        directive = Directive(found["text"].strip(), at, source.position(gap.end())[0], gap.end() > found.start())
        yield replace(directive, is_above=False) if directive.is_launch and found[0][0] == "#" else directive


def _within(source: Source, comment: re.Match[str]) -> Iterator[Directive]:
    body = comment[0].removesuffix("*/")
    for found in _DIRECTIVE.finditer(body):
        start = comment.start() + found.start("whole")
        location = Span(source, start, start + len(found["whole"].rstrip())).location
        line = source.position(comment.start())[0]
        gap = _NO_CODE.match(source.text, source.line_starts[line - 1])
        assert gap
        is_above = gap.end() > comment.start()
        yield Directive(found["text"].strip(), location, source.position(gap.end())[0], is_above)
