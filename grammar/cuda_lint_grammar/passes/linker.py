"""Makes the host code of one pass name the functions of others.

A launch in the host pass must name the kernel of the device pass, and a call through a prototype the definition in
another translation unit. The front end asks its linker about each function that it makes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import replace

from ..errors import Unsupported
from ..semantics import functions
from ..semantics.entities import Namespace, Static
from ..semantics.functions import Instance
from ..semantics.scopes import Scope
from ..syntax.declarations import Declaration, FunctionDeclaration, ObjectDeclaration, Outline
from .compiler_pass import Pass

_NOT_IN_DEVICE_PASS = "an instance that only nvcc's host pass names"


class Linker:
    def __init__(self, own: Pass, device: Linker | None = None) -> None:
        """`device` is the linker of the device pass, where `own` is a separate host pass."""
        self.own = own
        self._device = device
        self._libraries: Sequence[Linker] = ()
        self._imported: dict[Instance, ir.Function | None] = {}
        self._parents: dict[Instance, Instance | None] = {}  # the function that first named each
        self._named: defaultdict[tuple[object, ...], list[Instance]] = defaultdict(list)  # by place and name
        self._twins: dict[Instance, Instance | None] = {}
        own.unit.link = self._link
        own.unit.is_linked = lambda instance: self._definition_for(instance) is not None

    def link_with(self, libraries: Sequence[Linker]) -> None:
        """Lets prototypes stand for the definitions in other units. Call it before any host code is lowered."""
        self._libraries = libraries
        launching = {name for each in libraries for name in each.own.unit.calls.launching_names}
        defined = {each.name for library in libraries for _, each in library.own.unit.calls.functions}
        self.own.add_launch_words(launching & defined)
        for library in libraries:
            _share_variables(self.own.unit.root, library.own.unit.root)

    def _link(self, instance: Instance, function: ir.Function) -> ir.Function:
        if instance.overload.is_library:
            return function
        self._parents[instance] = next(reversed(self.own.unit.being_lowered), None)
        self._named[instance.declaration.span, instance.name].append(instance)
        if instance.declaration.body is None:
            return self._definition_for(instance) or function
        return self._device_kernel(instance, function) if instance.is_kernel and self._device else function

    def _definition_for(self, prototype: Instance) -> ir.Function | None:
        if self._libraries and prototype not in self._imported:
            self._imported[prototype] = next(filter(None, (each._export(prototype) for each in self._libraries)), None)
        return self._imported.get(prototype)

    def _export(self, wanted: Instance) -> ir.Function | None:
        """This unit's definition for another's prototype."""
        for defined in self.own.unit.calls.functions:
            if defined[1].name == wanted.declaration.name and is_exported(defined[1]):
                with suppress(Unsupported):
                    if found := self.own.instances.matching(defined, wanted):
                        return found
        return None

    def _device_kernel(self, instance: Instance, function: ir.Function) -> ir.Function:
        assert self._device
        device = self._device.own
        defined = next((each for each in device.kernels.values() if each[1].span == instance.declaration.span), None)
        if defined is None:
            return function  # it is not compiled for this target, so no check will ask for its launches
        with suppress(Unsupported):
            if found := device.instances.matching(defined, instance):
                found.assumptions += (each for each in function.assumptions if each not in found.assumptions)
                found.is_guessed |= function.is_guessed
                return found
        assert function.kernel
        function.kernel = replace(function.kernel, definition=functions.kernel_definition(defined[1]))
        own_code = self.own.definitions.fingerprint([instance.declaration.extent])
        if instance.rests_on_guess and own_code == device.definitions.fingerprint([defined[1].extent]):
            return function  # the device pass might guess other arguments, and has the same code
        if twin := self._twin(instance):
            return twin.function
        body = ir.Body(statements=[ir.Opaque(_NOT_IN_DEVICE_PASS, (), function.span, may_synchronize=True)])
        return ir.Function(function.name, function.span, lambda: body, function.kernel)

    def _twin(self, instance: Instance) -> Instance | None:
        """The same instance in the device pass, found by lowering the code that names it there too.

        That is the only way for an argument that cannot be written, such as a lambda. A macro may expand one lambda
        several times, so instances of one place and name are told apart by their order.
        """
        assert self._device
        if instance not in self._parents:
            return None  # a library's function, or a lambda's own, which is not linked
        if instance not in self._twins:
            self._twins[instance] = None
            device, key, parent = self._device, (instance.declaration.span, instance.name), self._parents[instance]
            parent_twin = self._twin(parent) if parent else None
            if parent_twin:
                _ = parent_twin.function.body
            else:
                launching = device.own.unit.calls.launching
                device.own.host_instances((each for each in launching if each[1].span == key[0]), ())
            order = [each for each in self._named[key] if self._parents[each] is parent].index(instance)
            siblings = [each for each in device._named[key] if device._parents[each] is parent_twin]
            self._twins[instance] = next(iter(siblings[order:] or device._named[key]), None)
        return self._twins[instance]


def _share_variables(own: Scope, other: Scope) -> None:
    """Gives the global variables that two units both declare one storage, so that each sees the other's stores."""
    assert own.outline and other.outline
    for name in [each for each in own.outline.names if each in other.outline.names]:
        declarations = [*own.outline.names[name], *other.outline.names[name]]
        if declarations and all(isinstance(each, Outline) or _is_shared_variable(each) for each in declarations):
            with suppress(Unsupported):
                match own.find_here(name), other.find_here(name):
                    case Namespace(inner), Namespace(other_inner):
                        _share_variables(inner, other_inner)
                    case Static() as mine, Static(_, theirs):
                        own.names[name] = replace(mine, storage=theirs)


def _is_shared_variable(declaration: Declaration) -> bool:
    own_to_a_unit = {"static", "const", "constexpr", "typedef"}
    return isinstance(declaration, ObjectDeclaration) and declaration.specifiers.isdisjoint(own_to_a_unit)


def is_exported(declaration: FunctionDeclaration) -> bool:
    """Whether other units can link with a definition. On a method, `static` means something else."""
    return "static" not in declaration.specifiers or bool(declaration.qualifier)
