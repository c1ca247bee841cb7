"""Functions as they are declared, and their instances with every template argument known."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import Struct, replace

from ..errors import Unsupported
from ..syntax import declarations as syntax
from ..syntax import extents, parser, tree
from . import constraints, deduction, evaluation, kernels, outside, resolve, templates, types
from .entities import Entity, FunctionValue, Template
from .types import Class, Pointer, Signature, Type

if TYPE_CHECKING:
    from ..guesses.misfits import Misfit
    from .records import Record
    from .scopes import Scope
    from .templates import TemplateParameter


_NAMING_PARAMETERS = frozenset({"decltype", "sizeof"})  # a result type with one of these may mention the parameters


def overloads(scope: Scope, name: str, declared: list[syntax.FunctionDeclaration]) -> tuple[Overload, ...]:
    """The functions of one name in a scope, with their definitions from outside it."""
    record = scope.record
    owner = record.declaration.name if record else scope.name
    everything = [(each, scope) for each in declared]
    elsewhere = scope.unit.outline.qualified.get((owner, name), ())
    everything += [(each, inner) for each in elsewhere if (inner := outside.definition_scope(each, scope))]
    found = [Overload(each, inner, record) for each, inner in everything if not each.is_deleted]
    primaries = [each for each in found if not each.is_specialization]
    relatives = [each for each in found if each.is_specialization or not each.declaration.body]
    for overload in primaries:
        overload.relatives = relatives
        overload.siblings = primaries
    return tuple(primaries or found)


class Overload:
    def __init__(self, declaration: syntax.FunctionDeclaration, scope: Scope, record: Record | None) -> None:
        self.declaration = declaration
        self.scope = scope
        self.record = record
        self.relatives: list[Overload] = []  # the name's prototypes and specialisations
        self.instances: dict[tuple[Entity, ...], Instance] = {}
        self.siblings: list[Overload] = []  # all that are declared with it
        class_headers = len(outside.templated_classes(scope)) if declaration.qualifier else 0
        self.header = declaration.templates[-1] if len(declaration.templates) > class_headers else None
        self.is_specialization = self.header is not None and self.header.is_empty
        self.is_library = declaration.span.source.is_library
        items = list(declaration.parameters.items())
        self.is_variadic = bool(items) and items[-1].texts == ["..."]
        self.is_open_ended = "..." in declaration.parameters.texts
        self.parameter_runs = [item for item in items if item.texts not in (["void"], ["..."])]
        self._patterns: dict[tuple[Entity, ...], list[ParameterInfo]] = {}
        self.guessed: dict[tuple[object, ...], Instance] = {}  # by the known arguments and the variant
        self.mended: dict[tuple[object, ...], dict[str, Entity]] = {}  # the better guesses for some guessed types
        self._asked: dict[tuple[tuple[str, Entity], ...], Instance] = {}

    @cached_property
    def prototypes(self) -> list[Overload]:
        """The other declarations of the same function, which may hold its defaults and specifiers."""
        found = [each for each in self.relatives if each is not self and self._resembles(each)]
        definitions = sum(bool(each.declaration.body) and self._resembles(each) for each in self.siblings if found)
        if len(found) <= 1 and definitions <= 1 and not self._has_other_types(found):
            return found
        return [each for each in found if self._written_types == each._written_types]

    def _has_other_types(self, prototypes: list[Overload]) -> bool:
        """Types are only compared where a default argument is at stake, since that needs them resolved."""
        return any("=" in each.declaration.parameters.texts for each in prototypes)

    def _resembles(self, other: Overload) -> bool:
        is_alike = len(other.parameter_runs) == len(self.parameter_runs) and not other.is_specialization
        return is_alike and (other.header is None) == (self.header is None)

    @cached_property
    def _written_types(self) -> list[Type] | None:
        """The parameters' types, with template parameters named by their positions."""
        try:
            declared = templates.parameters(self.header, self.scope) if self.header else []
            numbered = {each.name: replace(each, name=f"#{at}").placeholder for at, each in enumerate(declared)}
            scope = self.scope.pattern(numbered)
            written = [parser.parameter(each, scope.kind) for each in self.parameter_runs]
            return [each.type.plain for each in parameter_types(written, scope)]
        except Unsupported:
            return None

    @cached_property
    def horizon(self) -> int:
        """The last token whose declarations its body can see: its own end, or that of the class it is written in."""
        bodies = (each.record.declaration.body for each in self.scope.enclosing() if each.record)
        own = self.declaration.extent
        return max([own.end, *(each.end for each in bodies if each and each.stream is own.stream)])

    @cached_property
    def specifiers(self) -> frozenset[str]:
        """A definition outside its class has those of the declaration inside, such as `static`."""
        if not self.declaration.qualifier:
            return self.declaration.specifiers
        inside = self.prototypes or [each for each in self.siblings if self._resembles(each)]
        inherited = (each.declaration.specifiers for each in inside)
        return self.declaration.specifiers.union(*inherited)

    @cached_property
    def is_defaulted(self) -> bool:
        """It is `= default`, here or on its definition outside the class."""
        if self.declaration.is_defaulted or self.declaration.body:
            return self.declaration.is_defaulted
        return any(each.declaration.is_defaulted for each in self.prototypes)

    @cached_property
    def has_this(self) -> bool:
        return self.record is not None and self.specifiers.isdisjoint({"static", "friend"})

    @cached_property
    def _written_template_parameters(self) -> list[TemplateParameter]:
        own = templates.parameters(self.header, self.scope) if self.header else []
        for prototype in self.prototypes if self.declaration.body else ():
            theirs = prototype._written_template_parameters
            if len(theirs) == len(own):
                own = [
                    replace(mine, default=mine.default or other.default)
                    for mine, other in zip(own, theirs, strict=True)
                ]
        return own

    @cached_property
    def parameters(self) -> list[tree.Parameter]:
        kind = self.scope.child({each.name: each.placeholder for each in self._written_template_parameters}).kind
        own = [parser.parameter(each, kind) for each in self.parameter_runs]
        for prototype in self.prototypes if self.declaration.body else ():
            if "=" in prototype.declaration.parameters.texts:
                own = [
                    tree.Parameter(a.type, a.default or b.default)
                    for a, b in zip(own, prototype.parameters, strict=True)
                ]
        return own

    @cached_property
    def template_parameters(self) -> list[TemplateParameter]:
        """Its template parameters. Each `auto` parameter adds one."""
        invented = [
            templates.TemplateParameter(_auto_name(at), each.type.declarator.is_pack)
            for at, each in enumerate(self.parameters)
            if "auto" in each.type.specifiers.words
        ]
        return self._written_template_parameters + invented

    @cached_property
    def least_arguments(self) -> int:
        if "=" not in self.declaration.parameters.texts and not self.is_open_ended and not self.prototypes:
            return len(self.parameter_runs)
        return sum(each.default is None and not each.type.declarator.is_pack for each in self.parameters)

    def patterns(self, known: dict[str, Entity]) -> list[ParameterInfo]:
        """The parameters, with a placeholder for each template argument that is not among the leading `known`."""
        key = tuple(known.values())
        if key not in self._patterns:
            names = {each.name: known.get(each.name, each.placeholder) for each in self.template_parameters}
            self._patterns[key] = parameter_types(self.parameters, self.scope.pattern(names))
        return self._patterns[key]

    @cached_property
    def leading_templates(self) -> list[Template | None]:
        """For each parameter, the class template that an argument has to be an instance of, if there is one."""
        patterns = takewhile(
            lambda each: not isinstance(each, types.PackExpansion), (each.type for each in self.patterns({}))
        )
        classes = (types.dereferenced(each) for each in patterns)
        return [
            each.record.template if isinstance(each, Class) and any(deduction.placeholders(each)) else None
            for each in classes
        ]

    def instance(self, known: dict[str, Entity]) -> Instance:
        """Raises `Unsupported` where the arguments do not fit, which is how SFINAE works here."""
        asked = tuple(known.items())
        if asked not in self._asked:
            scope = templates.bind(self.template_parameters, known, self.scope)
            key = tuple(scope.names.values())
            if key not in self.instances:
                self.instances[key] = self._create(scope)
            self._asked[asked] = self.instances[key]
        return self._asked[asked]

    def _create(self, scope: Scope) -> Instance:
        if scope.names:
            scope.unit.count_instantiation()
        with scope.unit.nesting:
            if not all(constraints.holds(each, scope) for each in self.declaration.constraints):
                raise Unsupported(f"template arguments that {self.declaration.name}() does not accept")
            instance = Instance(self, scope)
        return self._specialization(instance) or instance

    def _specialization(self, primary: Instance) -> Instance | None:
        for other in self.relatives if self.header else ():
            if (
                other.is_specialization
                and other.declaration.body
                and len(other.parameter_runs) == len(self.parameter_runs)
            ):
                written = other.declaration.arguments
                try:
                    given = (
                        resolve.arguments(parser.arguments(written, other.scope.kind), other.scope) if written else ()
                    )
                    special = other.instance({})
                except Unsupported:
                    continue
                if deduction.Matcher().match_all(given, primary.arguments[: len(given)]) and _is_alike(
                    special, primary
                ):
                    special.name, special.primary = primary.name, primary
                    return special
        return None


def _is_alike(special: Instance, primary: Instance) -> bool:
    """The result counts too: `template <> half to(float)` says in no other way which instance it is."""
    results = special.declared_result.plain, primary.declared_result.plain
    is_open = any(types.is_unknown(each) or deduction.is_dependent(each) for each in results)
    return special.parameter_types == primary.parameter_types and (is_open or results[0] == results[1])


def _auto_name(position: int) -> str:
    return f"auto#{position}"


class ParameterInfo(Struct, frozen=True):
    written: tree.Parameter
    type: Type

    @property
    def name(self) -> str:
        return self.written.type.declarator.name


def parameter_types(written: Sequence[tree.Parameter], scope: Scope) -> list[ParameterInfo]:
    """The types of the parameters, with each pack spread out."""
    found = []
    for at, parameter in enumerate(written):
        declared = parameter.type
        if "auto" in declared.specifiers.words:
            words = tuple(word for word in declared.specifiers.words if word != "auto")
            invented = tree.Name((tree.Segment(_auto_name(at)),), False, declared.span)
            declared = tree.TypeId(tree.Specifiers(words, invented), declared.declarator, declared.span)
        for inner in resolve.pack_scopes(declared, scope) if declared.declarator.is_pack else [scope]:
            type = resolve.type_id(declared, inner)
            is_adjusted = isinstance(type, (types.Array, Signature))
            type = types.decayed(type) if is_adjusted else type
            if isinstance(type, types.Void):
                raise Unsupported("a parameter of type void", declared.span)
            is_open = inner is not scope and inner.is_open_expansion
            found.append(ParameterInfo(parameter, types.PackExpansion(type) if is_open else type))
    return found


class Instance:
    def __init__(self, overload: Overload, scope: Scope) -> None:
        declaration = overload.declaration
        self.overload = overload
        self.declaration = declaration
        self.primary = self  # what an explicit specialisation stands in for, and takes its default arguments from
        self.scope = scope
        self.arguments = templates.flattened(scope)
        self.parameters = parameter_types(overload.parameters, scope)
        self.parameter_types = tuple(each.type.plain for each in self.parameters)
        is_generic = bool(
            self.arguments or (overload.record and (overload.record.template or overload.record.captures is not None))
        )
        self.depth = scope.unit.lowering_depth + 1 if is_generic else 0  # of the instantiations that led to it
        self.namer = scope.unit.being_lowered[-1] if is_generic and scope.unit.being_lowered else None
        self.guesses: list[str] = []  # about its template arguments
        self.made_up: frozenset[str] = frozenset()  # the template parameters whose arguments are guesses
        self.misfits: list[Misfit] = []
        self.is_guessed = False  # a value among them was made up
        is_named_by_guess = any(each.rests_on_guess for each in scope.unit.being_lowered[-1:])
        self._follows_guess = is_named_by_guess and (is_generic or bool(outside.templated_classes(scope)))
        self.deduced_result: Type | None = None
        self.results: dict[tuple[float, ...], ir.Const] = {}  # of calls on whole numbers that were folded
        self.declared_result = self._declared_result()

    @cached_property
    def name(self) -> str:
        """With its namespaces and template arguments."""
        owner = self.overload.record.declaration.name if self.overload.record else ""
        special = {syntax.CONVERSION: "operator", syntax.CONSTRUCTOR: owner, syntax.DESTRUCTOR: f"~{owner}"}
        name = self.scope.prefix + special.get(self.declaration.name, self.declaration.name)
        return templates.spelled(name, self.arguments) if self.arguments else name

    def _declared_result(self) -> Type:
        written = self.declaration.result
        if written is None:
            is_lambda = self.overload.record is not None and self.overload.record.captures is not None
            # To deduce the type would lower the body, and with it every branch of a nest of dispatch macros.
            body = self.declaration.body
            return resolve.AUTO if is_lambda and body and not extents.returns_nothing(body) else types.VOID
        scope = self.scope
        if not _NAMING_PARAMETERS.isdisjoint(written.texts):
            scope = scope.child(evaluation.parameters_in_result(self))
        return resolve.type_id(parser.type_id(written, scope.kind), scope)

    @property
    def result(self) -> Type:
        """The type that it returns. For `auto`, this lowers the body."""
        if not deduction.is_dependent(self.declared_result):
            return self.declared_result
        if self.deduced_result is None and self not in self.scope.unit.being_lowered:
            _ = self.function.body
        return self.deduced_result or types.UnknownType("unknown", f"the result of {self.declaration.name}()")

    @property
    def signature(self) -> Signature:
        return Signature(self.result, self.parameter_types)

    @property
    def rests_on_guess(self) -> bool:
        """Its template arguments, or those of the function that first named it, were made up."""
        return bool(self.made_up) or self._follows_guess

    def rest_on(self, guess: str) -> None:
        """Makes it a method of a class whose template arguments were guessed."""
        self._follows_guess = True
        self.assume(guess)

    def assume(self, assumption: str) -> None:
        if assumption not in self.own_function.assumptions:
            self.own_function.assumptions.append(assumption)

    @property
    def recurs_on_unknown(self) -> bool:
        """Whether a template leads back to itself with an unknown argument, where nothing would end the recursion."""
        if not any(map(deduction.holds_unknown, self.arguments)):
            return False
        namer = self.namer
        while namer and not (
            namer.declaration is self.declaration and any(map(deduction.holds_unknown, namer.arguments))
        ):
            namer = namer.namer
        return namer is not None

    @cached_property
    def is_kernel(self) -> bool:
        return "__global__" in self.overload.specifiers

    @cached_property
    def function(self) -> ir.Function:
        """What code that names it calls or launches, which may be another unit's function."""
        unit = self.scope.unit
        function = unit.link(self, self.own_function)
        unit.instances[function] = self
        unit.named[self.declaration].append(self)
        return function

    @cached_property
    def own_function(self) -> ir.Function:
        declaration, unit = self.declaration, self.scope.unit
        function = ir.Function(self.name, declaration.span, lambda: evaluation.body(self))
        function.length = declaration.body.end - declaration.body.start if declaration.body else 0
        function.assumptions += self.guesses
        function.is_guessed = self.is_guessed
        function.runs_on_host = not self.overload.specifiers.isdisjoint({"__host__", "constexpr"})
        if self.is_kernel:
            function.kernel = kernels.describe(self, kernel_definition(declaration))
        else:
            function.may_launch = unit.calls.may_launch(declaration) or self.is_handed_code
        unit.instances[function] = self
        return function

    @property
    def is_handed_code(self) -> bool:
        """A host function that is handed a function or a lambda may well call it."""
        if self.declaration.runs_on_device and "__host__" not in self.declaration.specifiers:
            return False
        record = self.overload.record
        captured = [each.type for each in record.captures or ()] if record else []
        return any(map(_is_code, (*self.arguments, *self.parameter_types, *captured)))


def kernel_definition(declaration: syntax.FunctionDeclaration) -> ir.KernelDefinition:
    return ir.KernelDefinition(declaration.name, declaration.span, declaration.extent.span)


def _is_code(argument: Entity) -> bool:
    if isinstance(argument, (Pointer, types.Reference)):
        return _is_code(argument.to)
    is_closure = isinstance(argument, Class) and argument.record.captures is not None
    return is_closure or isinstance(argument, (Signature, FunctionValue))
