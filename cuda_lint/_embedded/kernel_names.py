"""Finds the kernel that a name in Python means, such as `"scale"` or `f"sum<{ctype}, 256>"`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.preprocess.tokens import scan
from cuda_lint_grammar.written import written_kernels
from cuda_lint_ir.source import Span

from .._config.options import plain_kernel_name
from . import cpp
from .host_code import Callee
from .placeholders import Filled
from .python import terms
from .python.terms import Unknown, Value
from .text import HOLE, Text

_MOST_INSTANCES = 3  # for a launch whose template arguments are not known, of those that are compiled
_PLAIN_TYPES = re.compile(r"[\w:]+<\s*(?:(?:float|double|int|\d+|true|false)\s*,?\s*)+>")
_NAME = re.compile(rf"\s*&?\s*(?P<plain>[\w:{HOLE}]+)\s*(?P<arguments><[^;{{}}\"]*>)?\s*")


class _Head(NamedTuple):
    pointers: list[bool]  # for each parameter
    is_template: bool


class KernelNames:
    def __init__(self, source: Filled, instances: Sequence[Value]) -> None:
        self._source = source
        self._heads = {each.name: _head(each.span) for each in written_kernels(SourceFile("", source.text.string))}
        known = (each.string for each in instances if isinstance(each, Text) and each.is_known)
        valid = [each for each in known if (found := _NAME.fullmatch(each)) and found["arguments"]]
        self._instances = sorted(valid, key=lambda each: not _PLAIN_TYPES.fullmatch(each))

    def compiled_instances(self) -> Iterator[str]:
        """The first few of each template."""
        for plain in self._heads:
            yield from self._instances_of(plain)

    def callees(self, name: Value) -> list[Callee]:
        """Empty where it is not known which kernel is meant."""
        text = (
            name if isinstance(name, Text) else Text.hole(name if isinstance(name, Unknown) else Unknown("name"), None)
        )
        found = _NAME.fullmatch(text.string)
        plain = self._plain(found["plain"]) if found else None
        if not found or not plain:
            return []
        head = self._heads.get(plain.rpartition("::")[2])
        pointers = head.pointers if head else None
        arguments = text.cut(*found.span("arguments")) if found["arguments"] else Text.made("")
        if (text.is_known and found["arguments"]) or not (head and head.is_template):
            return [Callee(plain + arguments.string * arguments.is_known, pointers, is_generic=False)]
        if instances := self._instances_of(plain):
            return [Callee(each, pointers, is_generic=False) for each in instances if _may_read(text, each)]
        spelled = ((each.start, each.start + 1, Text.made(self._argument(each.hole))) for each in arguments.holes)
        return [Callee(plain + arguments.spliced(spelled).string, pointers, is_generic=True)]

    def _plain(self, pattern: str) -> str | None:
        if HOLE not in pattern:
            return pattern
        fitting = [each for each in self._heads if re.fullmatch(re.escape(pattern).replace(HOLE, r"\w*"), each)]
        return fitting[0] if len(fitting) == 1 else None

    def _instances_of(self, plain: str) -> list[str]:
        own = (each for each in self._instances if plain_kernel_name(each) == plain)
        return list(dict.fromkeys(own))[:_MOST_INSTANCES]

    def _argument(self, value: Value) -> str:
        """An undeclared name, for which the front end tries a plausible type or size."""
        macros, taken = self._source.macros, set(re.findall(r"\w+", self._source.text.string))

        def macro(unknown: Unknown) -> str:
            if unknown not in macros:
                macros[unknown] = cpp.fresh(cpp.identifier(unknown.name).upper(), taken | {*macros.values()})
            return macros[unknown]

        return self._source.types.get(value) or cpp.expression(value if terms.is_number(value) else Unknown("T"), macro)


def _may_read(name: Text, instance: str) -> bool:
    return bool(
        re.fullmatch(re.escape("".join(name.string.split())).replace(HOLE, ".*") + ".*", "".join(instance.split()))
    )


def _head(name: Span) -> _Head:
    text = name.source.text
    parameters: list[list[str]] = [[]]
    depth = 0
    for token in scan(name.source, name.end, len(text)):
        depth += (token.text in ("(", "<")) - (token.text in (")", ">"))
        if depth <= 0:
            break
        if depth == 1 and token.text == ",":
            parameters.append([])
        elif depth == 1 and token.text != "(":
            parameters[-1].append(token.text)
    start = max(text.rfind(";", 0, name.start), text.rfind("}", 0, name.start))
    pointers = ["*" in each or "[" in each for each in parameters if each not in ([], ["void"])]
    return _Head(pointers, bool(re.search(r"\btemplate\s*<", text[start + 1 : name.start])))
