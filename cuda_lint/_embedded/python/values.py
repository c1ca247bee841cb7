"""The objects that the evaluator works with, apart from numbers and strings."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, field

from ..text import Text
from .terms import Choice, Path, Unknown, Value

if TYPE_CHECKING:
    from .parsing import Script


class Absent(Enum):
    ABSENT = auto()


ABSENT = Absent.ABSENT  # in place of a variable, an item or an argument that is not there


class Scope(Struct, eq=False):
    """The variables of a module, of a class's body or of one call."""

    parent: Scope | None = None
    born: Path = ()  # the path on which it was made; a write on a longer one is conditional
    variables: dict[str, Value] = field(default_factory=dict)
    outer_names: dict[str, Scope] = field(default_factory=dict)  # declared `global` or `nonlocal`
    starred: list[Value] = field(default_factory=list)  # the modules of `import *`
    function: Function | None = None

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self


class List(Struct, eq=False):
    """A list or a set. An item that is added in a branch is a `Choice` with `ABSENT`."""

    items: list[Value]
    born: Path = ()
    is_open: bool = False  # it may hold other items too


class Dict(Struct, eq=False):
    entries: dict[Value, Value]
    born: Path = ()
    is_open: bool = False  # it may have other keys too


class Range(Struct, frozen=True):
    start: Value
    stop: Value
    step: Value


class Function(Struct, eq=False):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    script: Script
    scope: Scope
    defaults: dict[str, Value]
    decorators: frozenset[str] = frozenset()  # by the last part of their names
    owner: Class | None = None


class Class(Struct, eq=False):
    name: str
    bases: list[Value]
    attributes: dict[str, Value]
    fields: list[str]  # the annotated names, which a data class takes as arguments

    @property
    def lineage(self) -> list[Class]:
        """Itself, then its bases."""
        return [self, *(each for base in self.bases if isinstance(base, Class) for each in base.lineage)]


class Instance(Struct, eq=False):
    """An object with attributes. One of a library's class, such as a `LaunchConfig`, has an empty class."""

    of: Class
    attributes: dict[str, Value]
    born: Path = ()


class Method(Struct, frozen=True):
    """An attribute that is yet to be called: a user's function, or the name of a modelled method."""

    receiver: Value
    function: Function | str


class Partial(Struct, eq=False):
    callee: Value
    arguments: list[Value]
    keywords: dict[str, Value]


class External(Struct, frozen=True):
    """A built-in, or a module or a member of one whose code is not read."""

    name: str  # with dots

    @property
    def package(self) -> str:
        return self.name.partition(".")[0]

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


class Import(Struct, frozen=True):
    """A module of the project, or a name from one. It is read only when it is used."""

    module: str  # the path, without `.py` or `/__init__.py`
    name: str | None = None


class Template(Struct, frozen=True):
    """A string with placeholders, as `string.Template`, Jinja or Mako holds it."""

    text: Text
    package: str


class File(Struct, frozen=True):
    """A file's path, or an open file. The start of the path may be unknown."""

    path: Text


class DType(Struct, frozen=True):
    name: str  # NumPy's
    size: int
    spelling: str  # in C++


class Contents(Enum):
    UNWRITTEN = auto()
    ZEROS = auto()
    UNKNOWN = auto()


class Array(Struct, eq=False):
    """An array, a tensor or a plain allocation. It also stands for the pointer to its data."""

    shape: Value  # a tuple, or an `Unknown`
    dtype: Value
    contents: Contents = Contents.UNKNOWN
    epoch: int = 0  # `contents` holds only within this one
    name: str = ""


class Program(Struct, eq=False):
    """A source that the script hands to a compiler."""

    source: Value
    flags: Value
    span: Span  # of the call
    path: Path
    takes_plain_arguments: bool = False  # as in PyCUDA, where a kernel is called with its own arguments first
    instances: Value = ()  # the names of the template instances to compile
    launches: list[Launch] = field(default_factory=list)
    has_unseen_launches: bool = False  # it or one of its kernels went to code that is out of sight


class Kernel(Struct, eq=False):
    program: Program
    name: Value
    shared_limit: Value = ABSENT  # the dynamic shared memory that it has opted in to
    prepared_block: Value = ABSENT
    prepared_shared: Value = 0


class Buffer(Struct, frozen=True):
    """An array as one launch finds it."""

    array: Array
    contents: Contents


class Launch(Struct, frozen=True):
    kernel: Value  # the name
    grid: Value
    block: Value
    shared_bytes: Value
    arguments: tuple[Value, ...] | None  # None where they are not known one by one
    shared_limit: Value
    is_cooperative: bool
    path: Path
    span: Span
    is_probe: bool  # the script expects it to fail for some sizes


def contained(value: Value, seen: set[int] | None = None) -> Iterator[Value]:
    """The value, and all that can be reached through its items, attributes and alternatives."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return
    seen.add(id(value))
    yield value
    parts: tuple[Value, ...] = ()
    match value:
        case tuple():
            parts = value
        case List():
            parts = tuple(value.items)
        case Dict():
            parts = tuple(value.entries.values())
        case Instance():
            parts = tuple(value.attributes.values())
        case Choice():
            parts = value.then, value.otherwise
        case Method():
            parts = (value.receiver,)
        case Partial():
            parts = (value.callee, *value.arguments, *value.keywords.values())
        case Template():
            parts = (value.text,)
        case Text():
            parts = tuple(each.hole for each in value.holes)
        case Unknown(made_from=Text() as text):
            parts = (text,)
    for each in parts:
        yield from contained(each, seen)
