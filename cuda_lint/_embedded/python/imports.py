"""Follows imports into the project's own modules, each when one of its names is first used."""

from __future__ import annotations

import ast
import builtins
import os
import sys
from contextlib import suppress

from ..._project.notebooks import file_of
from ..text import Text
from . import arrays, statements
from .machine import Exits, Machine, OutOfSteps
from .parsing import Script
from .terms import Unknown, Value
from .values import ABSENT, External, Import, Scope

MODELLED = frozenset({"cupy", "pycuda", "numpy", "torch", "cuda", "jinja2", "mako", "pynvrtc"})
_CUSTOMARY = {"np": "numpy", "cp": "cupy"}  # for a notebook that takes its imports from elsewhere
_MOST_MODULES = 24  # that are evaluated for one file; one import may lead to a whole package
_MOST_MODULE_STEPS = 30_000  # for the top level of one, which is mostly definitions


def run(m: Machine, node: ast.Import | ast.ImportFrom) -> None:
    if isinstance(node, ast.Import):
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            statements.assign_name(m, alias.asname or name, _module(m, name, level=0))
        return
    module = _module(m, node.module or "", node.level)
    for alias in node.names:
        if alias.name == "*":
            m.scope.module.starred.append(module)
        else:
            member = Import(module.module, alias.name) if isinstance(module, Import) else _member(module, alias.name)
            statements.assign_name(m, alias.asname or alias.name, member)


def _member(module: External, name: str) -> Value:
    return arrays.named_dtype(module, name) or External(f"{module.name}.{name}")


def _module(m: Machine, name: str, level: int) -> Import | External:
    importer = file_of(m.script.source.path)
    if level:
        return Import(os.path.normpath(os.path.join(importer, *[os.pardir] * level, *name.split("."))))
    package = name.partition(".")[0]
    stem = None if package in MODELLED or package in sys.stdlib_module_names else m.files.find_module(name, importer)
    return Import(stem) if stem else External(name)


def undefined(m: Machine, name: str) -> Value:
    """The value of a name that no scope has."""
    if name in ("__name__", "__file__"):
        is_main = m.script in m.own_scripts
        return Text.made(file_of(m.script.source.path) if name == "__file__" else "__main__" * is_main)
    if hasattr(builtins, name) and name != "_":
        return External(name)
    module = m.scope.module
    for each in reversed(module.starred):
        scope = _scope(m, each.module) if isinstance(each, Import) else None
        if scope and name in scope.variables:
            return scope.variables[name]
    if library := next((each for each in reversed(module.starred) if isinstance(each, External)), None):
        return _member(library, name)
    if name in _CUSTOMARY or name in MODELLED or (name[:1].isupper() and not name.isupper()):
        return External(_CUSTOMARY.get(name, name))
    return Unknown(name) if name == "_" else module.variables.setdefault(name, Unknown(name, has_variable=True))


def loaded(m: Machine, value: Value) -> Value:
    """The value itself, or for a name from one of the project's modules, what it stands for."""
    seen = set()
    while isinstance(value, Import) and value.name and value not in seen:
        seen.add(value)
        scope, inner = _scope(m, value.module), os.path.join(value.module, value.name)
        found = scope.variables.get(value.name, ABSENT) if scope else ABSENT
        if found is ABSENT or found == value:
            starred = (
                [Import(each.module, value.name) for each in scope.starred if isinstance(each, Import)] if scope else []
            )
            is_module = m.files.module(inner) is not None
            found = Import(inner) if is_module else next(iter(starred), External(f"?.{value.name}"))
        value = found
    return value


def set_variable(m: Machine, module: Import, name: str, value: Value) -> None:
    if scope := _scope(m, module.module):
        scope.variables[name] = m.written((), value, scope.variables.get(name, value))


def _scope(m: Machine, stem: str) -> Scope | None:
    if stem not in m.modules and len(m.modules) < _MOST_MODULES and (source := m.files.module(stem)):
        scope = m.modules[stem] = Scope()
        script = Script(source)
        fresh = {
            "path": (),
            "is_live": True,
            "exits": Exits(),
            "stack": [],
            "general_trip": (),
            "expects_failure": False,
        }
        with (
            m.changed(scope=scope, script=script, steps_left=_MOST_MODULE_STEPS, epoch=m.new_epoch(), **fresh),
            suppress(OutOfSteps),
        ):
            statements.run_module(m, script.statements)
    return m.modules.get(stem)
