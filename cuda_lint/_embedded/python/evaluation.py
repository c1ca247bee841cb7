"""Evaluates a file: its top-level code, and then each function that nothing has called, with unknown arguments."""

from __future__ import annotations

import ast
import os
from collections import Counter
from collections.abc import Callable, Sequence, Set
from functools import partial

from ..sources import Position, position
from . import calls, loops, members, statements
from .machine import Exits, Files, Machine, OutOfSteps, Records
from .parsing import Script
from .relevance import Relevance, kept_names
from .terms import Unknown, Value
from .values import Class, Dict, Function, Instance, List, Scope

_MOST_STEPS = 200_000  # for one file, which is a few seconds
_MOST_READER_STEPS = 50_000  # for a file that is read only for its use of another's kernels
_MOST_ROOT_STEPS = 60_000  # for one top-level statement or one function, so that the others still get a turn


def evaluate(files: Files, scripts: Sequence[Script], relevance: Relevance, called_elsewhere: Set[Position]) -> Records:
    """The scripts are one file, or the cells of one notebook. Other files call the functions at those places."""
    return _Evaluation(files, scripts, relevance).run(called_elsewhere)


class _Evaluation:
    def __init__(self, files: Files, scripts: Sequence[Script], relevance: Relevance) -> None:
        self._m = m = Machine(files, scripts[0], relevance)
        self._scripts = m.own_scripts = list(scripts)
        self._module = m.modules[os.path.splitext(scripts[0].source.path)[0]] = m.scope
        self._steps_left = _MOST_READER_STEPS if relevance.is_for_another_file else _MOST_STEPS
        self._receivers: dict[Class, Instance] = {}
        nodes = [node for script in scripts for each in script.statements for node in ast.walk(each)]
        self._mentions = Counter(calls.last_name(each) for each in nodes if isinstance(each, ast.Name | ast.Attribute))
        functions = (each for each in nodes if isinstance(each, ast.FunctionDef) and each.name != "__init__")
        # What one function changes is not known in another, as callers out of sight choose their order.
        self._changing = {name for each in functions for node in ast.walk(each) for name in kept_names(node)}

    def run(self, called_elsewhere: Set[Position]) -> Records:
        m = self._m
        for m.script in self._scripts:
            for statement in m.script.statements:
                self._within_budget(partial(statements.run_module, m, [statement]))
        tried: set[ast.AST] = set()
        while function := self._next_root(tried):
            tried.add(function.node)
            if _position(function) in called_elsewhere or not m.relevance.includes(function.node):
                continue
            with m.changed(script=function.script, scope=Scope(), path=(), epoch=m.new_epoch()):
                self._within_budget(partial(self._run_root, function))
        m.records.called = {_position(each) for node, each in m.functions.items() if node in m.called}
        return m.records

    def _within_budget(self, work: Callable[[], None]) -> None:
        m, path = self._m, self._m.path
        m.steps_left = allowed = min(self._steps_left, _MOST_ROOT_STEPS)
        m.is_live, m.exits = True, Exits()
        try:
            work()
        except (OutOfSteps, RecursionError):
            m.records.is_cut_short, m.path = True, path
        self._steps_left -= allowed - max(m.steps_left, 0)

    def _next_root(self, tried: set[ast.AST]) -> Function | None:
        """The first function that is left, among those that nothing names if there are any."""
        m = self._m
        left = [
            each
            for node, each in m.functions.items()
            if node not in m.called and node not in tried and each.script in self._scripts
        ]
        return min(left, key=lambda each: self._mentions[getattr(each.node, "name", "")] > 0, default=None)

    def _run_root(self, function: Function) -> None:
        for name in self._changing & self._module.variables.keys():
            self._module.variables[name] = _after_other_calls(self._module.variables[name], name)
        variables = _open_arguments(function)
        first = next(iter(variables), None)
        if function.owner and first and "staticmethod" not in function.decorators:
            is_on_class = "classmethod" in function.decorators
            variables[first] = function.owner if is_on_class else self._receiver(function.owner, function)
        self._m.escape(calls.run_function(self._m, function, variables, None))

    def _receiver(self, of: Class, method: Function) -> Instance:
        """An object for a method that nothing calls: one that the file makes, or a new one of the last subclass."""
        m = self._m
        classes = (each for each in self._module.variables.values() if isinstance(each, Class))
        of = max([of, *(each for each in classes if of in each.lineage)], key=lambda each: len(each.lineage))
        made = next((each for each in m.instances if of in each.of.lineage), None) or self._receivers.get(of)
        if made is None:
            made = self._receivers[of] = Instance(of, {})
            constructor = next(
                (each.attributes["__init__"] for each in of.lineage if "__init__" in each.attributes), None
            )
            if isinstance(constructor, Function) and constructor is not method:
                variables = _open_arguments(constructor)
                with m.changed(is_live=True):
                    calls.run_function(m, constructor, variables | dict.fromkeys(list(variables)[:1], made), None)
        for name in self._changing & made.attributes.keys():
            made.attributes[name] = _after_other_calls(made.attributes[name], f"self.{name}")
        of_class = {name: value for each in reversed(made.of.lineage) for name, value in each.attributes.items()}
        for name, value in (of_class | made.attributes).items():
            if _is_placeholder(value) or (name in self._changing and isinstance(value, int)):
                made.attributes[name] = Unknown(f"self.{name}", is_input=True, has_variable=True)
        return made


def _position(function: Function) -> Position:
    return position(function.script.span(function.node))


def _after_other_calls(value: Value, name: str) -> Value:
    """None stays, as it mostly marks what is yet to be compiled."""
    members.blur(value if isinstance(value, List | Dict) else None, name)
    return None if value is None else loops.forgotten(value, name)


def _is_placeholder(value: Value) -> bool:
    """Whether a number most likely stands for "not set", which a caller or a subclass out of sight mends."""
    return type(value) is int and value <= 0


def _open_arguments(function: Function) -> dict[str, Value]:
    """The arguments of a caller that is out of sight. A default that is a size or a name counts as what it passes."""
    spec = function.node.args
    variables: dict[str, Value] = {}
    for name in (each.arg for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)):
        default = function.defaults.get(name)
        is_switch = default is None or isinstance(default, bool) or _is_placeholder(default)
        variables[name] = Unknown(name, is_input=True, has_variable=True) if is_switch else default
    if spec.vararg:
        variables[spec.vararg.arg] = List([], is_open=True)
    if spec.kwarg:
        variables[spec.kwarg.arg] = Dict({}, is_open=True)
    return variables
