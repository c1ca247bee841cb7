"""The front end's entry point for running a program, where the host's compiler has already chosen every instance."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from cuda_lint_ir import nodes as ir

from .errors import Unsupported
from .passes.instances import Instances
from .passes.linker import is_exported
from .preprocess.files import SourceFile
from .preprocess.tokens import Token, lex
from .semantics import deduction, resolve
from .semantics.entities import Entity, Namespace, Pack, Static
from .semantics.functions import Instance
from .semantics.scopes import Scope
from .semantics.unit import Unit
from .syntax import declarations as syntax
from .syntax import parser
from .syntax.stream import Run, Stream


class DeviceCode:
    """One translation unit's kernels and variables. Its methods raise `LookupError`, with a message for users."""

    def __init__(self, tokens: list[Token], others: Callable[[str], Iterable[DeviceCode]]) -> None:
        """`others` gives the units that may define a name which this one only declares."""
        self._unit = Unit(Stream(tokens))
        self._instances = Instances(self._unit)
        self._others = others
        self._imported: dict[Instance, ir.Function | None] = {}
        self._has_imported_variables = False
        self._unit.is_linked = lambda instance: self._definition_of(instance) is not None
        self._unit.link = lambda instance, function: self._definition_of(instance) or function

    def kernel(self, name: str, ordinal: int, arguments: Mapping[str, str]) -> ir.Function:
        """The instance of the kernel that is defined with so many of the same plain name before it.

        `arguments` has the text of each template argument, by its parameter's declaration.
        """
        self._import_variables()
        functions = self._unit.calls.functions
        named = [each for each in functions if each[1].name == name and "__global__" in each[1].specifiers]
        if ordinal >= len(named):
            raise LookupError("only the host's pass defines it, or its head could not be read")
        try:
            overload, scope = self._instances.overload(*named[ordinal])
            declared = {each.name: each for each in overload.template_parameters}
            known: dict[str, Entity] = {}
            for head, text in arguments.items():
                if own := [each for each in re.findall(r"\w+", head) if each in declared]:
                    items = resolve.arguments(parser.arguments(_lexed(text), scope.kind), scope)
                    if any(map(deduction.holds_unknown, items)):
                        raise LookupError(f"its template argument '{text}' is not known to the device's code")
                    known[own[-1]] = Pack(tuple(items)) if declared[own[-1]].is_pack else items[0]
            return overload.instance(known).function
        except Unsupported as error:
            raise LookupError(f"it has {error.what}") from None

    def variable(self, name: str) -> ir.Global:
        """The variable with this name, which has its namespaces."""
        self._import_variables()
        found: Entity | None = Namespace(self._unit.root)
        try:
            for part in name.split("::"):
                found = found.scope.find_here(part) if isinstance(found, Namespace) else None
        except Unsupported as error:
            raise LookupError(f"it has {error.what}") from None
        if not isinstance(found, Static):
            raise LookupError("it is a constant, or its type is not known")
        return found.storage

    def _definition_of(self, prototype: Instance) -> ir.Function | None:
        if prototype.declaration.body or prototype.overload.is_library:
            return None
        if prototype not in self._imported:
            exported = (each._export(prototype) for each in self._others(prototype.declaration.name.strip("<>")))
            self._imported[prototype] = next(filter(None, exported), None)
        return self._imported[prototype]

    def _export(self, wanted: Instance) -> ir.Function | None:
        self._import_variables()
        for defined in self._unit.calls.functions:
            if defined[1].name == wanted.declaration.name and is_exported(defined[1]):
                with suppress(Unsupported):
                    if found := self._instances.matching(defined, wanted):
                        return found
        return None

    def _import_variables(self) -> None:
        """Makes each variable that is only declared here share the storage of its definition."""
        if self._has_imported_variables:
            return
        self._has_imported_variables = True
        for scope, name, is_defined in self._device_variables():
            for other in () if is_defined else self._others(name):
                with suppress(LookupError, Unsupported):
                    own = scope.find_here(name)
                    if isinstance(own, Static) and other._defines(scope.prefix + name):
                        scope.names[name] = Static(own.type, other.variable(scope.prefix + name))

    def _defines(self, name: str) -> bool:
        return any(is_defined and scope.prefix + own == name for scope, own, is_defined in self._device_variables())

    def _device_variables(self) -> Iterator[tuple[Scope, str, bool]]:
        """Those that units can share, each with whether this one defines it."""
        scopes = [self._unit.root]
        for scope in scopes:
            for name, declarations in list(scope.outline.names.items()) if scope.outline else ():
                own = [each for each in declarations if isinstance(each, syntax.ObjectDeclaration)]
                if any(isinstance(each, syntax.Outline) for each in declarations):
                    scopes += [inner.scope] if isinstance(inner := scope.find_here(name), Namespace) else []
                elif own and own[0].specifiers & _ON_DEVICE and not own[0].specifiers & {"static", "__shared__"}:
                    yield scope, name, any("extern" not in each.specifiers or "=" in each.tokens.texts for each in own)


_ON_DEVICE = frozenset({"__device__", "__constant__", "__managed__"})


def _lexed(text: str) -> Run:
    source = SourceFile("<command line>", text or " ").source
    return Stream(lex(source, 0, len(source.text))).whole
