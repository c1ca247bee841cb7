"""Declarations as the splitter finds them: names, and runs of tokens that are parsed later."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from itertools import takewhile

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, field

from .stream import Run

CONSTRUCTOR, DESTRUCTOR, CONVERSION = "<constructor>", "<destructor>", "<conversion>"
GUIDE = "<guide>"  # before a class template's name, names its deduction guides
_BEFORE_BASE = frozenset({"public", "private", "protected", "virtual"})
_NO_RETURN = frozenset({"noreturn", "__noreturn__", "_Noreturn"})


class FunctionDeclaration(Struct, eq=False, dict=True):
    name: str  # an identifier, `operator+`, or one of the three names above
    span: Span  # of the name
    extent: Run
    specifiers: frozenset[str]
    result: Run | None  # the tokens before the name, or after `->`
    parameters: Run
    templates: tuple[Run, ...] = ()  # the parameter lists: a class's first, then its own
    qualifier: Run | None = None  # `A<T>` in `A<T>::f`
    arguments: Run | None = None  # `int` in `f<int>`
    initializers: Run | None = None  # a constructor's
    body: Run | None = None
    launch_attributes: dict[str, Run] = field(default_factory=dict)  # the arguments of each, by its keyword
    constraints: tuple[Run, ...] = ()  # its `requires` clauses
    home: Outline | None = None  # the namespace that a definition with a qualifier is written in
    is_const: bool = False
    reference: str = ""  # the `&` or `&&` after a method's parameters
    may_throw: bool = True
    is_defaulted: bool = False
    is_deleted: bool = False

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.body.texts) if self.body else frozenset()

    @property
    def runs_on_device(self) -> bool:
        return not self.specifiers.isdisjoint(("__device__", "__global__"))

    @cached_property
    def never_returns(self) -> bool:
        """The attribute may stand anywhere in a prototype, even before its extent."""
        texts, at = self.extent.stream.texts, self.parameters.start
        around = (range(at, -1, -1), range(at, len(texts)))
        words = (takewhile(lambda word: word not in (";", "{", "}"), (texts[each] for each in side)) for side in around)
        return any(not _NO_RETURN.isdisjoint(side) for side in words)


class RecordDeclaration(Struct, eq=False, dict=True):
    key: str
    name: str
    span: Span
    template: Run | None = None
    arguments: Run | None = None  # of a specialisation
    bases: Run | None = None
    body: Run | None = None
    attributes: tuple[Run, ...] = ()
    owner: str = ""  # the `A` of `struct A::B`
    packing: int | None = None  # from `#pragma pack`
    constraints: tuple[Run, ...] = ()  # its `requires` clause

    @cached_property
    def base_specifiers(self) -> list[Run]:
        """Each base's name, without the keywords before it."""
        items = self.bases.items() if self.bases else ()
        return [
            each._replace(start=each.start + sum(word in _BEFORE_BASE for word in each.texts[:2])) for each in items
        ]


class EnumDeclaration(Struct, eq=False):
    name: str
    span: Span
    is_scoped: bool
    base: Run | None
    enumerators: dict[str, Run | None]
    attributes: tuple[Run, ...] = ()


class ObjectDeclaration(Struct, eq=False):
    """Variables, fields or typedefs, up to the `;`."""

    tokens: Run
    specifiers: frozenset[str]
    template: Run | None = None
    arguments: Run | None = None  # of a variable template's specialisation
    constraints: tuple[Run, ...] = ()


class AliasDeclaration(Struct, eq=False):
    """`using A = T`, `using ns::f` or `namespace a = b`."""

    target: Run
    is_type: bool
    template: Run | None = None


class ConceptDeclaration(Struct, eq=False):
    template: Run
    condition: Run


class MemberDefinition(Struct, eq=False):
    """A static member's initialiser outside its class, as in `const int A::x = 1;`."""

    qualifier: Run
    templates: tuple[Run, ...]
    home: Outline
    initializer: Run


class InlineNamespace:
    """Its members are filed under the namespace around it, which its name therefore stands for."""


class Outline(Struct, eq=False, dict=True):
    """What a namespace or a class declares."""

    names: defaultdict[str, list[Declaration]] = field(default_factory=lambda: defaultdict(list))
    bodies: list[Run] = field(default_factory=list)  # of a namespace, once for each time that it is opened
    used_namespaces: list[Run] = field(default_factory=list)
    fields: list[ObjectDeclaration] = field(default_factory=list)  # in order, static ones included
    has_hidden_fields: bool = False  # private or protected ones
    # Definitions like `A::f`, by the last name of the qualifier and their own.
    qualified: defaultdict[tuple[str, str], list[FunctionDeclaration]] = field(
        default_factory=lambda: defaultdict(list)
    )
    members: defaultdict[tuple[str, str], list[MemberDefinition]] = field(default_factory=lambda: defaultdict(list))
    instantiated_classes: list[Run] = field(default_factory=list)  # `A<int>` in `template class A<int>;`
    instantiations: dict[str, list[FunctionDeclaration]] = field(default_factory=dict)  # `template void f<int>();`

    @cached_property
    def words_of_anonymous_members(self) -> set[str]:
        declarations = (each.tokens.texts for each in self.fields)
        return {word for texts in declarations if texts[-1:] == ["}"] for word in texts}


Declaration = (FunctionDeclaration | RecordDeclaration | EnumDeclaration | ObjectDeclaration | AliasDeclaration) | (
    ConceptDeclaration | InlineNamespace | Outline
)
TemplateDeclaration = RecordDeclaration | AliasDeclaration | ObjectDeclaration | ConceptDeclaration


def pattern_of(declaration: Declaration) -> Run | None:
    """The arguments of a class or variable template's specialisation."""
    return declaration.arguments if isinstance(declaration, (RecordDeclaration, ObjectDeclaration)) else None


def position_of(declaration: Declaration) -> int:
    """The index of a function's, a variable's or an alias's first token. Any other counts as standing at the start."""
    if isinstance(declaration, FunctionDeclaration):
        return declaration.extent.start
    if isinstance(declaration, ObjectDeclaration):
        return declaration.tokens.start
    return declaration.target.start if isinstance(declaration, AliasDeclaration) else 0
