"""Calls the user's functions and classes, and hands other calls to the models of libraries."""

from __future__ import annotations

import ast

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, field, replace

from ..._project.paths import is_source
from ..text import Text
from . import arrays, cuda_libraries, expressions, imports, members, methods, standard_library, statements, terms
from .machine import Exits, Machine, OutOfSteps
from .terms import Unknown, Value
from .values import ABSENT, Class, Dict, External, Function, Import, Instance, Kernel, List, Method, Partial, Scope

_DEEPEST_STACK = 12  # calls; what a deeper one gives is unknown, so that recursion ends
_MOST_HELPER_STEPS = 4_000  # for one call of a function that is in another module, or that names no kernel
_OBJECTS = (Instance, Class, Import, External)  # whose methods are ordinary attributes


class Arguments(Struct):
    """The arguments of one call."""

    m: Machine
    node: ast.expr
    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    has_more_positional: bool = False  # after a `*` of unknown length
    has_more_keywords: bool = False

    @property
    def span(self) -> Span:
        return self.m.span(self.node)

    @property
    def values(self) -> tuple[Value, ...]:
        return (*self.positional, *self.keywords.values())

    def get(self, index: int | None, *names: str, default: Value = ABSENT) -> Value:
        """The argument at a position or under one of the names. It is unknown if a `*` or a `**` may hold it."""
        if index is not None and index < len(self.positional):
            return self.positional[index]
        if name := next((each for each in names if each in self.keywords), None):
            return self.keywords[name]
        if (self.has_more_positional and index is not None) or (self.has_more_keywords and names):
            return Unknown(names[0] if names else "an argument")
        return default

    def after(self, *first: Value) -> Arguments:
        return replace(self, positional=[*first, *self.positional])

    def unknown(self) -> Unknown:
        return self.m.unknown(self.node)


def last_name(node: ast.expr) -> str:
    """`memoize` for `cupy.memoize(True)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def define(m: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Function:
    """Decorators are taken to leave a function's meaning alone, as those that cache, time or register it do."""
    spec = node.args
    positional = [*spec.posonlyargs, *spec.args]
    pairs = [*zip(reversed(positional), reversed(spec.defaults), strict=False)]
    defaults = {each.arg: expressions.evaluate(m, value) for each, value in pairs}
    defaults |= {
        each.arg: expressions.evaluate(m, value)
        for each, value in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
        if value
    }
    decorators = () if isinstance(node, ast.Lambda) else node.decorator_list
    made = m.functions[node] = Function(node, m.script, m.scope, defaults, frozenset(map(last_name, decorators)))
    return made


def evaluate(m: Machine, node: ast.Call) -> Value:
    callee, name = node.func, None
    if isinstance(callee, ast.Attribute):
        name = callee.attr
        if isinstance(callee.value, ast.Call) and last_name(callee.value) == "super":
            return call(m, members.inherited(m, name, callee), _arguments(m, node))
    target = expressions.evaluate(m, callee.value if isinstance(callee, ast.Attribute) else callee)
    arguments = _arguments(m, node)
    if not m.is_live:
        return None
    if name is None:
        return call(m, target, arguments)
    return m.for_each(target, lambda each: call_method(m, each, name, arguments, callee))


def call_method(m: Machine, receiver: Value, name: str, arguments: Arguments, node: ast.expr) -> Value:
    if isinstance(receiver, _OBJECTS):
        return call(m, members.attribute(m, receiver, name, node), arguments)
    return call(m, Method(receiver, name), arguments)


def _arguments(m: Machine, node: ast.Call) -> Arguments:
    positional, is_open = expressions.spread(m, node.args)
    made = Arguments(m, node, positional, has_more_positional=is_open)
    for keyword in node.keywords:
        value = expressions.evaluate(m, keyword.value)
        if keyword.arg:
            made.keywords[keyword.arg] = value
        elif isinstance(value, Dict):
            named = {key.string: each for key, each in value.entries.items() if isinstance(key, Text) and key.is_known}
            made.keywords |= {name: _or_unknown(each, name) for name, each in named.items()}
            made.has_more_keywords |= value.is_open or len(named) < len(value.entries)
        else:
            made.has_more_keywords = True
    return made


def _or_unknown(value: Value, name: str) -> Value:
    return Unknown(name) if ABSENT in terms.alternatives(value) else value


def call(m: Machine, callee: Value, arguments: Arguments) -> Value:
    return m.for_each(callee, lambda each: _call_one(m, each, arguments))


def _call_one(m: Machine, callee: Value, arguments: Arguments) -> Value:
    m.step()
    result: Value = ABSENT
    match callee:
        case Import() if (loaded := imports.loaded(m, callee)) != callee:
            return call(m, loaded, arguments)
        case Function():
            return _call_function(m, callee, arguments)
        case Method(receiver, Function() as function):
            return _call_function(m, function, arguments.after(receiver))
        case Method(receiver, str(name)):
            result = methods.call(receiver, name, arguments)
        case Class():
            return instantiate(m, callee, arguments)
        case Instance():
            names = [
                each for each in ("__call__", "forward") if any(each in one.attributes for one in callee.of.lineage)
            ]
            result = call_method(m, callee, names[0], arguments, arguments.node) if names else ABSENT
        case Partial():
            keywords = callee.keywords | arguments.keywords
            return call(m, callee.callee, replace(arguments.after(*callee.arguments), keywords=keywords))
        case Kernel():
            return cuda_libraries.call_kernel(callee, arguments)
        case External():
            for library in (cuda_libraries, arrays, standard_library):
                if (result := library.call(callee, arguments)) is not ABSENT:
                    break
        case None:
            m.leave()  # a variable that is set on another path, as a kernel that is compiled when first used
            return None
        case _:
            result = arrays.convert(callee, arguments)
    return _call_unseen(m, callee, arguments) if result is ABSENT else result


def _call_unseen(m: Machine, callee: Value, arguments: Arguments) -> Value:
    """Code out of sight may write to arrays, launch kernels, and compile or alter a source. Python's own does not."""
    if (checked := cuda_libraries.without_status(arguments)) is not ABSENT:
        return checked
    result = arguments.unknown()
    if isinstance(callee, External) and standard_library.is_harmless(callee):
        m.touch(arguments.values)
    else:
        result.made_from = m.escape((callee, *arguments.values))
        if not (isinstance(callee, External) and callee.package in imports.MODELLED):
            for each in arguments.values:
                members.blur(each, f"what {result.name} changes")
    names = (each.string for each in arguments.values if isinstance(each, Text) and each.is_known)
    result.file_name = next((each for each in names if is_source(each) and "\n" not in each), "")
    return result


def _call_function(m: Machine, function: Function, arguments: Arguments) -> Value:
    if len(m.stack) >= _DEEPEST_STACK or sum(each.node is function.node for each in m.stack) > 1:
        return _call_unseen(m, function, arguments)
    if function.script in m.own_scripts and m.relevance.includes(function.node):
        return run_function(m, function, _bound(function, arguments), arguments)
    spare = max(m.steps_left - _MOST_HELPER_STEPS, 0)
    m.steps_left -= spare
    start = m.path
    try:
        result = run_function(m, function, _bound(function, arguments), arguments)
        if m.is_live or function.script in m.own_scripts:
            return result
    except OutOfSteps:
        if not spare:
            raise
    finally:
        m.steps_left += spare
    m.path, m.is_live = start, True
    return _call_unseen(m, function, arguments)


def run_function(m: Machine, function: Function, variables: dict[str, Value], arguments: Arguments | None) -> Value:
    node, exits = function.node, Exits()
    m.called.add(node)
    scope = Scope(function.scope, m.path, variables, function=function)
    with m.changed(scope=scope, script=function.script, exits=exits, stack=[*m.stack, function]):
        if isinstance(node, ast.Lambda):
            return expressions.evaluate(m, node.body)
        statements.run(m, node.body)
        if m.is_live:
            scope.variables[statements.RESULT] = None
            m.leave(exits.returns)
        m.resume(exits.returns)
    result = scope.variables.get(statements.RESULT)
    return arguments.unknown() if result is None and arguments and _is_generator(node) else result


def _is_generator(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node))


def _bound(function: Function, arguments: Arguments) -> dict[str, Value]:
    spec = function.node.args
    positional = [each.arg for each in (*spec.posonlyargs, *spec.args)]
    places = {name: at for at, name in enumerate(positional)} | {each.arg: None for each in spec.kwonlyargs}
    variables = {
        name: arguments.get(at, name, default=function.defaults.get(name, ABSENT)) for name, at in places.items()
    }
    variables = {name: Unknown(name) if each is ABSENT else each for name, each in variables.items()}
    if spec.vararg:
        rest = arguments.positional[len(positional) :]
        variables[spec.vararg.arg] = List(rest, is_open=True) if arguments.has_more_positional else tuple(rest)
    if spec.kwarg:
        extra: dict[Value, Value] = {Text.made(k): each for k, each in arguments.keywords.items() if k not in places}
        variables[spec.kwarg.arg] = Dict(extra, arguments.m.path, arguments.has_more_keywords)
    return variables


def instantiate(m: Machine, of: Class, arguments: Arguments) -> Instance:
    made = Instance(of, {}, m.path)
    m.instances.append(made)
    defined = {name for each in of.lineage for name in each.attributes}
    if "__init__" in defined:
        call_method(m, made, "__init__", arguments, arguments.node)
        return made
    fields = [name for each in reversed(of.lineage) for name in each.fields]
    given = {name: arguments.get(at, name) for at, name in enumerate(fields)}
    made.attributes |= {name: each for name, each in given.items() if each is not ABSENT}
    if "__post_init__" in defined:
        call_method(m, made, "__post_init__", Arguments(m, arguments.node), arguments.node)
    return made
