"""Finds the project's classes that could be a template's argument, by the members that the template uses."""

from __future__ import annotations

from collections.abc import Iterator, Set
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from ..syntax import declarations as syntax
from ..syntax import splitter
from ..syntax.stream import Stream

_LEAST_SHARE = 0.75  # of the members, since some may be used only under an `if constexpr`
_NESTING = 2  # of classes
SURE_MEMBERS = 3  # a class with so many of those that are asked for needs no trial


class WrittenClass(NamedTuple):
    path: tuple[str, ...]  # the namespaces and classes around it, then its own name
    declaration: syntax.RecordDeclaration


class Classes:
    """Those that a translation unit defines."""

    def __init__(self, outline: syntax.Outline, stream: Stream) -> None:
        self._outline = outline
        self._stream = stream
        self._members: dict[tuple[syntax.RecordDeclaration, bool], Set[str]] = {}

    def having(self, members: Set[str], parameter: str, on_device: bool) -> list[WrittenClass]:
        """The best matches. Of those with as many of the members, one that is named like the parameter comes first."""
        counted = [(len(members & self._members_of(each.declaration, on_device)), each) for each in self._all]
        fitting = [(count, each) for count, each in counted if count and count >= _LEAST_SHARE * len(members)]
        fitting.sort(key=lambda pair: (-pair[0], -_likeness(parameter, pair[1])))
        return [each for _, each in fitting]

    def passed_as_template(self, arity: int, parameter: str) -> WrittenClass | None:
        """A class template with so many parameters that some code gives as a template argument."""
        headers = ((each, each.declaration.template) for each in self._all)
        fitting = (each for each, header in headers if header and len(list(header.items())) == arity)
        return max(filter(self._is_passed, fitting), key=lambda each: _likeness(parameter, each), default=None)

    def aliases_of(self, name: str) -> Iterator[WrittenClass]:
        """The members of other class templates that stand for an instance of this one, with their classes."""
        for path, owner in self._all:
            if owner.template and owner.body and owner.name != name and name in owner.body.texts:
                for member, (first, *_) in _declared(owner):
                    if isinstance(first, syntax.AliasDeclaration) and splitter.last_name(first.target) == name:
                        yield WrittenClass((*path, member), owner)

    def _is_passed(self, written: WrittenClass) -> bool:
        texts, body = self._stream.texts, written.declaration.body
        assert body
        outside = (at for at in self._stream.occurrences(written.path[-1]) if not body.start <= at < body.end)
        return any(texts[at - 1] in ("<", ",", "::") and texts[at + 1] in (",", ">") for at in outside)

    @cached_property
    def _all(self) -> list[WrittenClass]:
        return list(_classes(self._outline, (), 0))

    @cached_property
    def _by_name(self) -> dict[str, syntax.RecordDeclaration]:
        return {each.declaration.name: each.declaration for each in self._all}

    def _members_of(self, declaration: syntax.RecordDeclaration, on_device: bool) -> Set[str]:
        """Its own, and those of its direct bases. Device code cannot call a method of the host."""
        if (declaration, on_device) not in self._members:
            bases = (self._by_name.get(splitter.last_name(each)) for each in declaration.base_specifiers)
            declared = (member for each in (declaration, *bases) if each for member in _declared(each))
            self._members[declaration, on_device] = {
                name for name, overloads in declared if not (on_device and all(map(_is_host_method, overloads)))
            }
        return self._members[declaration, on_device]


def _likeness(parameter: str, written: WrittenClass) -> float:
    return SequenceMatcher(None, parameter, written.declaration.name).ratio()


def _is_host_method(member: syntax.Declaration) -> bool:
    return isinstance(member, syntax.FunctionDeclaration) and member.specifiers.isdisjoint(("__device__", "constexpr"))


def _declared(record: syntax.RecordDeclaration) -> list[tuple[str, list[syntax.Declaration]]]:
    assert record.body
    return [each for each in splitter.outline(record.body, record).names.items() if each[1]]


def _classes(outline: syntax.Outline, path: tuple[str, ...], nesting: int) -> Iterator[WrittenClass]:
    for name, declarations in outline.names.items():
        for each in declarations:
            if isinstance(each, syntax.Outline):
                yield from _classes(each, (*path, name), nesting)
            elif isinstance(each, syntax.RecordDeclaration) and each.body and not (each.arguments or each.owner):
                yield WrittenClass((*path, name), each)
                if nesting + 1 < _NESTING:
                    yield from _classes(splitter.outline(each.body, each), (*path, name), nesting + 1)
