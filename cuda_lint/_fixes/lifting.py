"""Proposes to lift a barrier out of the `if` that holds it, by cutting the `if` in two at the barrier."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import layout, variables
from .edits import Proposal
from .places import Place, Places
from .statements import Code, Statement, StatementKind

_CONDITIONAL = re.compile(r"#[ \t]*(?:if|el|endif)")


class _Halves(NamedTuple):
    """The lines of a branch before its barrier, and after it."""

    before: str
    after: str


def propose(places: Places, place: Place) -> Iterator[Proposal]:
    """The `if` with its condition repeated after the barrier, and then with the condition kept in a variable."""
    code, barrier = place.code, place.statement
    words = code.texts(barrier.extent)
    guard = barrier.parent.parent if barrier.parent else None
    if "".join(words) != f"{place.text};" or not guard or guard.kind is not StatementKind.IF or not guard.parent:
        return
    if not places.allows(place.function, guard.parent):
        return
    title = f"move {code.text(barrier.extent[:-1])} out of the condition"
    if [each for branch in guard.children for each in branch.children] == [barrier]:
        yield Proposal(title, frozenset(layout.replace(code, guard, [code.text(barrier.extent)])))
    halves = [_halves(code, branch, words) for branch in guard.children]
    if None in halves or not (layout.starts_line(code, guard.first) and layout.next_line(code, guard.last)):
        return
    befores, afters = zip(*filter(None, halves), strict=True)
    lifted = _lifted(code, guard, barrier)
    tests: list[tuple[str, str]] = [("", code.text(range(guard.first, guard.head.stop + 1)))]
    if places.allows_declaration(place.function, guard.parent):
        flag = places.new_name(place, "active")
        tests.append((variables.saved_condition(code, guard.head, flag), f"if ({flag})"))
    for setup, test in tests:
        texts = [setup, _rebuilt(code, guard, test, befores), *lifted, _rebuilt(code, guard, test, afters)]
        yield Proposal(title, frozenset(layout.replace(code, guard, list(filter(None, texts)))))


def _lifted(code: Code, guard: Statement, barrier: Statement) -> list[str]:
    """The barrier with its comment, below any other comment that its twin in the other branch has."""
    twins = filter(None, (_barrier_in(code, branch, code.texts(barrier.extent)) for branch in guard.children))
    text = code.source.text
    comments = (text[code.tokens[each.last].end : layout.next_line(code, each.last)].rstrip() for each in twins)
    own, *others = dict.fromkeys(comments)
    return [*(each.strip() for each in others), code.text(barrier.extent) + own]


def _barrier_in(code: Code, branch: Statement, words: list[str]) -> Statement | None:
    return next((each for each in branch.children if code.texts(each.extent) == words), None)


def _halves(code: Code, branch: Statement, words: list[str]) -> _Halves | None:
    """Cuts a branch at its barrier. One with no barrier is all before it.

    None where the barrier shares a line, or where the cut would go through an `#if` or the scope of a name.
    """
    text, start = code.source.text, layout.next_line(code, branch.first)
    if not branch.has_braces or start is None or not layout.starts_line(code, branch.last):
        return None
    end = text.rfind("\n", 0, code.tokens[branch.last].start) + 1
    barrier = _barrier_in(code, branch, words)
    if _CONDITIONAL.search(text, start, end):
        return None
    if barrier is None:
        return _Halves(text[start:end], "")
    rest = layout.next_line(code, barrier.last)
    earlier = [each for each in branch.children[: barrier.index] if each.kind is StatementKind.SIMPLE]
    declared = {name for each in earlier for name in variables.declared_names(code, each.extent)}
    is_tied = declared & variables.names(code, range(barrier.first, branch.last))
    if rest is None or not layout.starts_line(code, barrier.first) or is_tied:
        return None
    return _Halves(text[start : text.rfind("\n", 0, code.tokens[barrier.first].start) + 1], text[rest:end])


def _rebuilt(code: Code, guard: Statement, test: str, bodies: tuple[str, ...]) -> str:
    """The `if` with another head, and with these lines in its branches. Empty where they all are."""
    text, at = code.source.text, code.tokens[guard.head.stop].end
    used = max((number + 1 for number, body in enumerate(bodies) if body.strip()), default=0)
    pieces = [test] if used else []
    for branch, body in zip(guard.children[:used], bodies, strict=False):
        pieces += text[at : layout.next_line(code, branch.first)], body, layout.indent_of(code, branch.last), "}"
        at = code.tokens[branch.last].end
    return "".join(pieces)
