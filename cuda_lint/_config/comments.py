"""Finds the comments that start with `cuda-lint:`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cuda_lint_ir.source import Location, Source, Span

_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_COMMENT_OR_LITERAL = re.compile(
    rf"""(?P<comment>{_COMMENT}) | R"(?P<tag>[^\s()\\]{{0,16}})\(.*?\)(?P=tag)"
    | "(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])'""",
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(r"(?:^[ \t]*[/*!]*|//)[ \t]*(?P<whole>cuda-lint:(?P<text>[^\n]*))", re.MULTILINE)
_NO_CODE = re.compile(rf"(?:\s+|{_COMMENT})*+", re.DOTALL)


class Directive(NamedTuple):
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
    comments = (found for found in _COMMENT_OR_LITERAL.finditer(source.text) if found["comment"])
    return tuple(each for comment in comments for each in _within(source, comment))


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
