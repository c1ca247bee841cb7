"""Runs loops: trip by trip while that is possible and cheap, and then one general trip for all that are left."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence

from ..text import Text
from . import expressions, members, statements, terms
from .machine import Exits, Machine, State
from .terms import Choice, Unknown, Value
from .values import ABSENT, Array, Dict, List, Range

_MOST_TRIPS = 256  # of one loop that run one by one; it may never end
_MOST_STEPS = 6_000  # for the trips of one loop that run one by one
_MOST_LAUNCHES = 16  # that those trips make; later ones mostly repeat them


def run_for(m: Machine, node: ast.For | ast.AsyncFor) -> None:
    iterable = expressions.evaluate(m, node.iter)
    exits = Exits(m.exits.returns)
    with m.changed(exits=exits):
        m.for_each(iterable, lambda each: iterate(m, node, each, lambda: statements.run(m, node.body)))
    _finish(m, node.orelse, exits)


def iterate(
    m: Machine, node: ast.For | ast.AsyncFor | ast.comprehension, iterable: Value, body: Callable[[], None]
) -> None:
    """Runs the body for each item, with the loop's target set to it."""

    def trip(item: Value) -> None:
        if item is not ABSENT:
            statements.assign(m, node.target, item)
            _trip(m, body)

    known, is_complete = members.some_items(iterable)
    floor, most_launches = m.steps_left - _MOST_STEPS, m.launch_count + _MOST_LAUNCHES
    for number, item in enumerate(known):
        if not m.is_live:
            return
        if (
            number >= _MOST_TRIPS
            or m.steps_left < floor
            or (isinstance(iterable, Range) and m.launch_count > most_launches)
        ):
            is_complete = False
            break
        is_optional = any(each is ABSENT for each in terms.alternatives(item))
        m.for_each(item, trip) if is_optional else trip(item)
    if not is_complete and m.is_live:
        m.touch(iterable)
        item = m.unknown(node.target, iterable.made_from if isinstance(iterable, Unknown) else None)
        _general_trip(m, node, lambda: _holds_item(m, node.iter, iterable, item), lambda: trip(_item(iterable, item)))


def _item(iterable: Value, number: Unknown) -> Value:
    """The item of a general trip. For a range, the unknown counts the trips."""
    if isinstance(iterable, Range):
        return terms.apply("+", iterable.start, terms.apply("*", number, iterable.step))
    return number


def _holds_item(m: Machine, node: ast.expr, iterable: Value, number: Unknown) -> Value:
    if not isinstance(iterable, Range):
        return m.unknown(node)
    ends = _item(iterable, number), iterable.stop
    is_descending = isinstance(iterable.step, int) and iterable.step < 0
    return terms.all_of((terms.apply("<=", 0, number), terms.apply("<", *(ends[::-1] if is_descending else ends))))


def run_while(m: Machine, node: ast.While) -> None:
    exits, floor, start = Exits(m.exits.returns), m.steps_left - _MOST_STEPS, m.path

    def body() -> None:
        _trip(m, lambda: statements.run(m, node.body))

    with m.changed(exits=exits):
        for _ in range(_MOST_TRIPS):
            holds = terms.decided(expressions.condition(m, node.test), m.path)
            if holds is not True or m.path != start or m.steps_left < floor:
                break
            body()
            if not m.is_live:
                break
        if m.is_live and holds is not False:
            exits.breaks.clear()  # the state after the general trip covers them
            m.path = start
            _general_trip(
                m, node, lambda: terms.all_of((expressions.condition(m, node.test), m.unknown(node.test))), body
            )
    _finish(m, node.orelse, exits)


def _trip(m: Machine, body: Callable[[], None]) -> None:
    continues: list[State] = []
    with m.changed(exits=Exits(m.exits.returns, m.exits.breaks, continues), is_in_loop=True):
        body()
    if continues:
        m.resume([*continues, *([m.state] if m.is_live else [])])


def _finish(m: Machine, otherwise: Sequence[ast.stmt], exits: Exits) -> None:
    statements.run(m, otherwise)
    if exits.breaks:
        m.resume([*exits.breaks, *([m.state] if m.is_live else [])])


def _general_trip(m: Machine, loop: ast.AST, condition: Callable[[], Value], trip: Callable[[], None]) -> None:
    """Runs the body once, with all that it may change unknown before and after."""
    names = {each.id for each in ast.walk(loop) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    lengths = {each: _length(each) for each in _containers(m, loop)}
    _forget(m, names)
    before, breaks = m.state, list[State]()
    with m.changed(epoch=m.new_epoch(), exits=Exits(m.exits.returns, breaks)):
        m.assume(condition())
        if m.is_live:
            with m.changed(general_trip=m.path):
                trip()
    after = m.scope.variables if m.is_live or not breaks else breaks[-1].variables
    guess = f"one trip of the loop on line {getattr(loop, 'target', loop).lineno} gives the whole source"  # type: ignore[union-attr]
    names |= {name for name, value in after.items() if before.variables.get(name, value) is not value}
    for name in names & after.keys():
        old, new = before.variables.get(name, ABSENT), after[name]
        is_altered = isinstance(old, Text) and new is not old
        before.variables[name] = _assuming(new, guess) if is_altered else new
    m.resume([before])
    _forget(m, names)
    for each, length in lengths.items():
        each.is_open |= _length(each) != length


def _containers(m: Machine, loop: ast.AST) -> Iterator[List | Dict]:
    for node in ast.walk(loop):
        if isinstance(node, ast.Name) and (scope := expressions.scope_of(m.scope, node.id)):
            yield from (each for each in terms.alternatives(scope.variables[node.id]) if isinstance(each, List | Dict))


def _length(container: List | Dict) -> int:
    return len(container.items if isinstance(container, List) else container.entries)


def _assuming(value: Value, guess: str) -> Value:
    if isinstance(value, Choice):
        return Text.hole(value, None).assuming(guess)
    return value.assuming(guess) if isinstance(value, Text) else value


def _forget(m: Machine, names: set[str]) -> None:
    for name in names:
        scope = m.scope.outer_names.get(name, m.scope)
        if name in scope.variables:
            m.touch(scope.variables[name])
            scope.variables[name] = forgotten(scope.variables[name], name)


def forgotten(value: Value, name: str) -> Value:
    """What a variable holds after changes that were not followed. Sources and kernels stay, and sizes do not."""
    if isinstance(value, tuple):
        return tuple(forgotten(each, f"{name}[{at}]") for at, each in enumerate(value))
    if isinstance(value, Unknown) and value.made_from:
        return value
    is_data = all(each is None or isinstance(each, (*terms.NUMBER, Array, tuple)) for each in terms.alternatives(value))
    return Unknown(name, has_variable=True) if is_data else value
