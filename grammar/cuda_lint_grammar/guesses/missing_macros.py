"""Plausible values for the sizes that a build would define with -D. Each holds for the whole translation unit."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from operator import itemgetter
from typing import TYPE_CHECKING

from ..errors import Unsupported
from ..preprocess.conditions import is_true
from ..preprocess.operators import ASSIGNMENTS
from ..preprocess.tokens import is_word
from ..semantics.entities import Constant
from ..syntax import declarations as syntax
from ..syntax import keywords
from ..syntax.stream import Run, Stream
from . import names
from .names import Spelling

if TYPE_CHECKING:
    from ..semantics.unit import Unit

_SIDE = 16  # of a square, whose area has to fit in a block
_ALTERNATIVES = (64, 32, 128, 16, 256, 8, 4, 512, 2, 1024, 1, 96, 48, 12, 6, 3)
_MOST_TRIALS = 2000
_AFTER_OTHER_THINGS = ASSIGNMENTS | {"(", "::", ".", "->", "[", "{", "++", "--"}
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "<", "<=", "<<"})
_CONSTANT_CONTEXTS = frozenset({"constexpr", "enum", "static_assert", "__launch_bounds__"})
_INTEGER_WORDS = frozenset({"int", "unsigned", "long", "size_t", "uint", "uint32_t", "int32_t", "int64_t"})
_LONGEST_STATEMENT = 200  # tokens that are searched around a use


class MissingMacros:
    def __init__(self, unit: Unit, stream: Stream) -> None:
        self._unit = unit
        self._stream = stream
        self._values: dict[str, int | None] = {}
        self._carriers: dict[str, Set[str]] = {}  # for each name that got a value

    def value(self, name: str) -> int | None:
        """The guessed value of an undeclared name.

        For a name with no declaration in sight. None unless device code needs it as a size.
        """
        if name not in self._values:
            self._values[name] = None
            if (self._is_size(name) and self.reaches_device(name)) or self._is_given_to_template(name):
                self._choose(name)
        return self._values[name]

    def assumptions(self, code: Run) -> list[str]:
        words = set(code.texts) if self._carriers else set()
        used = (name for name, carriers in self._carriers.items() if not words.isdisjoint(carriers))
        return [f"the undefined {name} is {self._values[name]}" for name in sorted(used)]

    def reaches_device(self, name: str) -> bool:
        return not self._device_words.isdisjoint(self._carriers_of(name))

    @cached_property
    def _device_words(self) -> Set[str]:
        functions = self._unit.calls.functions
        return {word for _, each in functions if each.runs_on_device for word in each.extent.texts}

    @cached_property
    def _outside_host_code(self) -> list[tuple[int, int]]:
        """The stretches of tokens between the bodies of host functions."""
        bodies = [each.body for _, each in self._unit.calls.functions if each.body and not each.runs_on_device]
        return list(
            zip(
                [0, *(each.end for each in bodies)],
                [*(each.start for each in bodies), len(self._stream.texts)],
                strict=True,
            )
        )

    @cached_property
    def _words(self) -> Set[str]:
        return set().union(*(self._stream.texts[start:end] for start, end in self._outside_host_code))

    @cached_property
    def _mentioned_by(self) -> dict[str, list[str]]:
        """For each word, the constants, variables and types whose declarations hold it."""
        found: dict[str, list[str]] = {}
        for name, tokens in _definitions(self._unit.outline):
            for word in set(tokens.texts):
                found.setdefault(word, []).append(name)
        return found

    def _carriers_of(self, name: str) -> Set[str]:
        """The name, and those that depend on it."""
        found, pending = {name}, [name]
        while pending:
            added = set(self._mentioned_by.get(pending.pop(), ())) - found
            found |= added
            pending += added
        return found

    def _uses(self, name: str) -> Iterator[int]:
        stretches = self._outside_host_code
        for at in self._stream.occurrences(name) if name in self._words else ():
            is_outside = at < stretches[bisect_right(stretches, at, key=itemgetter(0)) - 1][1]
            if is_outside and self._text(at - 1) not in (".", "->", "::"):
                yield at

    def _is_size(self, name: str) -> bool:
        if not all(map(self._may_be_number, self._uses(name))):
            return False
        uses = self._uses(name)
        is_macro_shaped = name.startswith("_") or names.is_macro(name[0])
        return any(self._is_needed_as_constant(at) or (is_macro_shaped and self._is_used_as_size(at)) for at in uses)

    def _is_given_to_template(self, name: str) -> bool:
        """As in `kernel<_N_><<<1, _N_>>>()`, where the kernel and its launch have to agree."""
        if not names.is_macro(name) or not self._unit.calls.launching:
            return False
        uses = list(self._stream.occurrences(name))
        return all(map(self._may_be_number, uses)) and any(map(self._is_size_argument, uses))

    def _is_size_argument(self, at: int) -> bool:
        """It stands in an integer template argument of a kernel, or of a function that may launch one."""
        stream, calls = self._stream, self._unit.calls
        opener = next((each for each in range(at - 1, self._statement(at).start, -1) if self._text(each) == "<"), at)
        given = Run(stream, opener + 1, stream.skip_angles(opener, len(stream.tokens)) - 1)
        position = next((number for number, item in enumerate(given.items()) if item.start <= at < item.end), None)
        if position is None:
            return False
        return any(
            not _INTEGER_WORDS.isdisjoint(parameter.texts[:2])
            for callee in calls.definitions(self._text(opener - 1))
            if callee.templates and ("__global__" in callee.specifiers or calls.may_launch(callee))
            for parameter in list(callee.templates[-1].items())[position : position + 1]
        )

    def _may_be_number(self, at: int) -> bool:
        before, after = self._stream.texts[at - 1], self._stream.texts[at + 1]
        if after in _AFTER_OTHER_THINGS or is_word(after) or (is_word(before) and before not in keywords.STATEMENTS):
            return False
        following = self._stream.texts[at + 2]
        is_cast = before == "(" and after == ")" and self._stream.is_name(at + 2) and not is_word(self._text(at - 2))
        is_pointer = after in ("*", "&") and following in (")", ">", "*", "const", "__restrict__")
        return not (is_cast or is_pointer or self._text(at - 2) in keywords.MEASURES)

    def _text(self, at: int) -> str:
        return self._stream.texts[at] if at >= 0 else ""

    def _statement(self, at: int) -> Run:
        texts, start, end = self._stream.texts, at, at
        while start > max(at - _LONGEST_STATEMENT, 0) and texts[start - 1] not in (";", "{", "}"):
            start -= 1
        while end < at + _LONGEST_STATEMENT and texts[end] not in (";", "{", "}", ""):
            end += 1
        return Run(self._stream, start, end)

    def _bracket_around(self, at: int) -> int | None:
        openers = (each for each in range(at - 1, self._statement(at).start - 1, -1) if self._text(each) == "[")
        return next((each for each in openers if self._stream.partner.get(each, 0) > at), None)

    def _is_needed_as_constant(self, at: int) -> bool:
        statement = self._statement(at)
        before = self._stream.texts[statement.start : at]
        if self._bracket_around(at) is not None:
            head = before[: before.index("[")]
            return len(head) > 1 and "=" not in before and is_word(head[0]) and _declares(head)
        if "float" in before or "double" in before or (self._text(at + 1) in (",", ">") and "<" in before):
            return False
        return not _CONSTANT_CONTEXTS.isdisjoint(before) or self._text(statement.start - 2) == "enum"

    def _is_used_as_size(self, at: int) -> bool:
        name, before, after = self._text(at), self._text(at - 1), self._text(at + 1)
        if Spelling.SIZE_MACRO.matches(name) or before == "%":
            return True
        statement = self._statement(at)
        is_loop_limit = before in ("<", "<=", "+=") and self._text(statement.start - 1) == ";" and after in (";", ")")
        is_index = self._bracket_around(at) is not None or statement.texts[0] in ("unsigned", "size_t")
        target = statement.texts[: statement.texts.index("=")] if "=" in statement.texts else []
        is_index |= "int" in target or ("*" in target[1:] and "[" not in target)
        return is_loop_limit or (is_index and not _ARITHMETIC.isdisjoint((before, after)))

    def _choose(self, name: str) -> None:
        """Gives values to the name and to the others in its assertions, such that those hold if they can."""
        group, claims = [name], []
        for member in group:
            for claim in self._claims(member):
                others = [each for each in dict.fromkeys(claim.texts) if each not in group and is_word(each)]
                unset = [each for each in others if self._known(each) is None]
                if all(each not in self._values and self._is_undeclared_size(each) for each in unset):
                    group += unset
                    claims.append(claim)
        trials = (dict(zip(group, each, strict=True)) for each in product(*map(self._candidates, group)))
        chosen = next(
            (trial for trial in islice(trials, _MOST_TRIALS) if all(self._holds(each, trial) for each in claims)),
            {each: self._candidates(each)[0] for each in group},
        )
        self._values |= chosen
        self._carriers |= {each: self._carriers_of(each) for each in group}

    def _is_undeclared_size(self, name: str) -> bool:
        return not self._unit.root.declarations(name) and self._is_size(name)

    def _known(self, name: str) -> int | None:
        if name in self._values:
            return self._values[name]
        with suppress(Unsupported):
            if isinstance(found := self._unit.root.find(name), Constant):
                return int(found.value)
        return None

    def _claims(self, name: str) -> Iterator[Run]:
        stream = self._stream
        openers = self._assertions
        for at in stream.occurrences(name):
            before = bisect_left(openers, at) - 1
            if before >= 0 and stream.partner[opener := openers[before]] > at:
                yield Run(stream, opener + 1, stream.find(",", opener + 1, stream.partner[opener]))

    @cached_property
    def _assertions(self) -> list[int]:
        texts = self._stream.texts
        words = ("static_assert", "__cl_assert")
        return sorted(at + 1 for word in words for at in self._stream.occurrences(word) if texts[at + 1] == "(")

    def _holds(self, claim: Run, trial: dict[str, int]) -> bool:
        tokens = claim.stream.tokens[claim.start : claim.end]
        values = {each.text: trial.get(each.text) or self._known(each.text) for each in tokens if is_word(each.text)}
        return is_true([each.respelled(str(values[each.text])) if each.text in values else each for each in tokens])

    def _candidates(self, name: str) -> list[int]:
        preferred = names.macro_value(name)
        if not Spelling.WARP_SIZE.matches(name) and any(map(self._is_side, self._stream.occurrences(name))):
            preferred = min(preferred, _SIDE)
        written = (int(text) for claim in self._claims(name) for text in claim.texts if text.isdecimal())
        return list(dict.fromkeys([preferred, *_ALTERNATIVES, *filter(None, written)]))

    def _is_side(self, at: int) -> bool:
        """It is one of several sizes of a shared array or of a `dim3`."""
        texts = self._statement(at).texts
        if "__shared__" in texts:
            return any(texts[each : each + 2] == ["]", "["] for each in range(len(texts)))
        return (
            texts[0] == "dim3"
            and self._text(at - 1) in ("(", ",")
            and self._text(at + 1) in (",", ")")
            and (sum(map(names.is_macro, texts)) > 1)
        )


def _declares(head: list[str]) -> bool:
    """Whether the words start a declaration.

    `float tile` declares, where `return tile`, `f(tile` and `a.tile` do not.
    """
    is_plain = head[0] not in keywords.STATEMENTS and is_word(head[-1])
    return is_plain and (is_word(head[-2]) or head[-2] in ("*", ">", ")")) and head.count("(") == head.count(")")


def _definitions(outline: syntax.Outline) -> Iterable[tuple[str, Run]]:
    for name, declarations in outline.names.items():
        for each in declarations:
            if isinstance(each, syntax.Outline):
                yield from _definitions(each)
            elif isinstance(each, syntax.ObjectDeclaration):
                yield name, each.tokens
            elif isinstance(each, syntax.AliasDeclaration):
                yield name, each.target
            elif isinstance(each, syntax.RecordDeclaration) and each.body:
                yield name, each.body
            elif isinstance(each, syntax.EnumDeclaration) and (value := each.enumerators.get(name)):
                yield name, value
