"""Finds the kernels that C++ keeps in string literals for NVRTC, and joins them with the file's own launches."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator

from cuda_lint_grammar.preprocess.tokens import Token, scan
from cuda_lint_ir.source import Source, Span

from .._config import compiler_flags
from .._project.project import Project
from . import placeholders
from .python.terms import Unknown
from .sources import EmbeddedSource, defines_kernel
from .text import Text

_COMPILES = re.compile(r"(?:nv|hip)rtcCreateProgram|\bjitify2?::")
_LITERAL = re.compile(r'(?:u8)?(?:R"([^(]*)\((?P<raw>.*)\)\1"|"(?P<plain>.*)")', re.DOTALL)
_ESCAPE = re.compile(r"\\(?:[0-7]{1,3}|x[\da-fA-F]{2}|.)", re.DOTALL)
_FLAG = re.compile(r'"((?:-D|--define-macro=|-arch=|--gpu-architecture=)[\w=.+*()-]*[\w)])"(?=\s*[,}])')
_GET_FUNCTION = re.compile(r'\b(?:cu|hip)ModuleGetFunction\s*\(\s*&\s*([\w.>-]+)\s*,[^,()]*,\s*"(\w+)"\s*\)')
_LONGEST_OPERAND = 24  # tokens between two literals, beyond which they are taken for separate strings
_NAMESPACE = "nvrtc_program"


def sources(project: Project, path: str) -> Iterator[EmbeddedSource]:
    """The kernels in a C++ file's strings, where it, or a file that includes it, calls a run-time compiler."""
    file = project.file(path).source
    strings = {span: text for span, text in _strings(file) if "__global__" in text.string}
    users = [path, *project.includers(path)] if strings else []
    user = next((each for each in users if _COMPILES.search(project.text_or_nothing(each))), None)
    if user is None:
        return
    host = project.file(user).source
    flags = _FLAG.findall(host.text)
    build = compiler_flags.read(["nvcc", *flags], os.path.dirname(user), project.root)
    for text in strings.values():
        if "jitify" in host.text:  # it takes the first line for the program's name
            text = text.substituted(r"\A[\w./]+\n", lambda _: Text.made("\n"))
        if re.search(r"\b(?:replace|format|s?n?printf)\w*\(", host.text) or text.holes:
            text = placeholders.with_unfilled_as_holes(text)
        filled = placeholders.fill(text)
        if defines_kernel(filled.text.string):
            whole = _with_launches(filled.text, host, list(strings) if user == path else [])
            if re.search(r"#\s*if", text.string) and len(re.findall(r'"(?:-D|--define-macro)', host.text)) > len(flags):
                whole = whole.assuming("the flags that are made at run time change nothing")
            name = f"{path}#source.cu"
            yield EmbeddedSource(name, {name: whole}, path, build, filled.gap, has_unseen_launches=whole is filled.text)


def _with_launches(text: Text, host: Source, strings: list[Span]) -> Text:
    """The string in a namespace, followed by the host code with each `cuModuleGetFunction` as an assignment."""
    own = [each for each in _GET_FUNCTION.finditer(host.text) if re.search(rf"\b{each[2]}\s*\(", text.string)]
    if not own or defines_kernel(host.text):
        return text
    assignments = ((*each.span(), f"({each[1]} = (CUfunction){_NAMESPACE}::{each[2]}, 0)") for each in own)
    changes = sorted([*assignments, *((each.start, each.end, '""') for each in strings)])
    code = Text.whole(host).spliced((start, end, Text.made(new, Span(host, start, end))) for start, end, new in changes)
    forgets = "".join(f"#undef {each}\n" for each in re.findall(r"#\s*define\s+(\w+)", text.string))
    return Text.joined([Text.made(f"namespace {_NAMESPACE} {{\n"), text, Text.made(f"\n}}\n{forgets}"), code])


def _strings(source: Source) -> Iterator[tuple[Span, Text]]:
    """Each run of literals that are adjacent or joined by `+` or `<<`. Another operand in between is a hole."""
    tokens, at = list(scan(source, 0, len(source.text))), 0
    while at < len(tokens):
        start, parts = tokens[at].start, []
        while at < len(tokens) and (literal := _LITERAL.fullmatch(tokens[at].text)):
            parts.append(_contents(tokens[at], literal))
            at += 1
            if (end := _next_literal(tokens, at)) is not None:
                operand = Span(source, tokens[at + 1].start, tokens[end - 2].end) if end > at + 2 else None
                name = re.sub(r"^(?:std::)?to_string\((.*)\)$", r"\1", operand.text) if operand else ""
                parts += [Text.hole(Unknown(name), operand)] if operand else []
                at = end
        at += not parts
        if parts:
            yield Span(source, start, tokens[at - 1].end), _with_like_holes_joined(Text.joined(parts))


def _next_literal(tokens: list[Token], at: int) -> int | None:
    """Where the next literal is, if only `+` or `+ operand +` stands before it."""
    if at >= len(tokens) or tokens[at].text not in ("+", "<<"):
        return None
    depth = 0
    for end in range(at + 1, min(at + _LONGEST_OPERAND, len(tokens))):
        text = tokens[end].text
        if not depth and tokens[end - 1].text == tokens[at].text and _LITERAL.fullmatch(text):
            return end
        if not depth and text in (";", ",", ")"):
            break
        depth += (text == "(") - (text == ")")
    return None


def _with_like_holes_joined(text: Text) -> Text:
    """The same operand has the same value wherever it stands."""
    first: dict[str, Unknown] = {}
    holes = [(each, each.hole) for each in text.holes if isinstance(each.hole, Unknown)]
    return text.spliced(
        (at.start, at.start + 1, Text.hole(first.setdefault(each.name, each), at.origin)) for at, each in holes
    )


def _contents(token: Token, literal: re.Match[str]) -> Text:
    start, end = literal.span("plain" if literal["raw"] is None else "raw")
    text = Text.written(Span(token.source, token.start + start, token.start + end))
    if literal["raw"] is not None:
        return text
    escapes = _ESCAPE.finditer(text.string)
    return text.spliced((*each.span(), Text.made(_unescaped(each[0]), text.origin(*each.span()))) for each in escapes)


def _unescaped(escape: str) -> str:
    is_shared_with_python = re.fullmatch(r"\\(?:[\nabfnrtv]|[0-3]?[0-7]{1,2}|x..)", escape)
    return codecs.decode(escape.encode(), "unicode_escape") if is_shared_with_python else escape[1:]
