"""The IR: typed expression trees inside structured statements.

Expressions change nothing, and only `Load` reads memory. Operands are evaluated from left to right, all of them.
Nodes compare by identity, and an expression may be shared between statements.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from functools import cached_property
from typing import ClassVar, NamedTuple

from .host_operations import HostOp
from .launch import Dim3
from .operations import AtomicOp, Coordinate, Effect, Op, Scope
from .scalars import Scalar
from .shapes import Leaf, Shape
from .source import Span
from .structs import Struct, field
from .tensors import Arrangement, Product


class Space(Enum):
    SHARED = "shared"
    DEVICE = "device"
    CONSTANT = "constant"
    HOST = "host"


class Variable(Struct, eq=False):
    """A thread's own variable, for one call of a function. Its value starts undefined."""

    name: str  # empty for a temporary
    shape: Shape
    number: int  # its place in `Body.variables`
    in_memory: bool = False  # its address is taken: `Get` and `Set` then mean a load and a store there


class Global:
    """A variable outside the threads. All `extern __shared__` arrays are dynamic, and start at the same byte."""

    def __init__(
        self,
        name: str,
        space: Space,
        shape: Shape,
        span: Span,
        *,
        is_dynamic: bool = False,
        is_const: bool = False,
        is_unsized: bool = False,
        initialize: Callable[[], dict[int, Literal] | None] = lambda: None,
    ) -> None:
        self.name = name
        self.space = space
        self.shape = shape
        self.span = span
        self.is_dynamic = is_dynamic
        self.is_const = is_const  # the host cannot change it
        self.is_unsized = is_unsized  # a static shared array of unknown length, whose shape is empty: nothing overruns
        self._initialize = initialize

    @cached_property
    def initial(self) -> dict[int, Literal] | None:
        """The initialiser's scalars by byte offset, the rest being zero; None without an initialiser."""
        return self._initialize()


class Const(Struct, eq=False):
    type: Scalar
    value: int | float  # within the type's range; the bits of an F16 or BF16


class Get(Struct, eq=False):
    type: Scalar
    variable: Variable


class AddressOf(Struct, eq=False):
    target: Variable | Global
    type: ClassVar[Scalar] = Scalar.PTR


class FunctionAddress(Struct, eq=False):
    function: Function
    type: ClassVar[Scalar] = Scalar.PTR


class Where(Struct, eq=False):
    coordinate: Coordinate
    type: ClassVar[Scalar] = Scalar.U32


class Arithmetic(Struct, frozen=True):
    """Where a binary operation stands in the source, so that an overflow can be shown and mended with a cast."""

    span: Span
    left: Span  # of its first operand


class Apply(Struct, eq=False):
    type: Scalar
    op: Op
    operands: tuple[Expression, ...]
    written: Arithmetic | None = None  # for integer arithmetic that the user wrote


class Index(Struct, eq=False):
    """The address `base + index * scale`. The index is I32, U32, I64 or U64, and is widened by its own sign."""

    base: Expression
    index: Expression
    scale: int
    type: ClassVar[Scalar] = Scalar.PTR


class Load(Struct, eq=False):
    type: Scalar
    address: Expression
    span: Span
    volatile: bool = False
    unaligned: bool = False  # through a packed struct: the compiler moves it byte by byte, so any address will do


class Unknown(Struct, eq=False):
    """A value that cannot be computed. Where one may be made up, it is element `key` of a buffer named `what`."""

    type: Scalar
    what: str  # for users: "a texture", "the result of foo()"
    key: Expression  # U64, mixed from whatever the value depends on
    span: Span
    is_data: bool = False  # any value may really occur, as for a texel; otherwise the construct is not understood


Expression = Const | Get | AddressOf | FunctionAddress | Where | Apply | Index | Load | Unknown
Literal = Const | AddressOf | FunctionAddress


class Label:
    """The name of a `Block` or a `Loop`."""

    __slots__ = ()


class Set(Struct, eq=False):
    variable: Variable
    value: Expression
    span: Span


class Store(Struct, eq=False):
    address: Expression
    value: Expression
    span: Span
    volatile: bool = False
    unaligned: bool = False  # as for a `Load`


class Copy(Struct, eq=False):
    """Reads the parts of `shape` at `source`, then writes them at `target`. Both need the shape's alignment."""

    target: Expression
    source: Expression
    shape: Shape
    span: Span  # of the write
    source_span: Span
    volatile: bool = False
    unaligned: bool = False  # as for a `Load`, on either side


class Atomic(Struct, eq=False):
    result: Variable | None
    op: AtomicOp
    type: Scalar
    address: Expression
    operands: tuple[Expression, ...]
    span: Span
    scope: Scope = Scope.DEVICE


class Intrinsic(Struct, eq=False):
    result: Variable | None
    effect: Effect
    arguments: tuple[Expression, ...]
    span: Span
    scope: Scope = Scope.DEVICE  # of a fence or of a group's barrier
    form: Product | Arrangement | None = None  # of a tensor-core operation


class HostCall(Struct, eq=False):
    """Host code only: a call of the CUDA runtime or of a framework, which the checker models itself."""

    result: Variable | None
    op: HostOp
    arguments: tuple[Expression, ...]
    span: Span


class Call(Struct, eq=False):
    """A struct goes as a pointer to the caller's copy, and comes back through a pointer in the first argument."""

    result: Variable | None
    callee: Expression  # a `FunctionAddress`, unless the call is through a pointer
    arguments: tuple[Expression, ...]
    span: Span


class Print(Struct, eq=False):
    format: str
    arguments: tuple[Expression | str, ...]  # promoted as for C's printf; a string literal is a str
    span: Span


class Opaque(Struct, eq=False):
    """Code that was not understood. It may read and write whatever `pointers` reach."""

    what: str  # for users: "the call of foo(), which has no definition"
    pointers: tuple[Expression, ...]
    span: Span
    may_synchronize: bool = False  # it is likely to hold a barrier, or nothing at all is known of it
    is_call: bool = False  # a function's unseen body runs
    callee: str = ""  # that function's name, where it has one
    named_like_barrier: bool = False  # only its name suggests that it synchronises


class If(Struct, eq=False):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]
    span: Span  # of the condition


class Block(Struct, eq=False):
    label: Label
    body: list[Statement]
    span: Span


class Loop(Struct, eq=False):
    """Repeats: `head`; leave unless `condition`; `body`; `step`. A do-while loop has its body in `head`."""

    label: Label
    head: list[Statement]
    condition: Expression
    body: list[Statement]
    step: list[Statement]
    span: Span  # of the condition


class Break(Struct, eq=False):
    """Goes to the end of an enclosing block or loop."""

    label: Label
    span: Span


class Return(Struct, eq=False):
    value: Expression | None
    span: Span


class LaunchKernel(Struct, eq=False):
    """Host code only."""

    kernel: Expression
    grid: tuple[Expression, ...]  # three U32
    block: tuple[Expression, ...]
    shared_bytes: Expression  # U64
    arguments: tuple[Expression, ...]
    span: Span
    cooperative: bool = False
    packed: bool = False  # the only argument is the address of an array of pointers to the real ones
    cluster: tuple[Expression, ...] = ()  # three U32, where the launch's attributes may give a cluster's size
    sizes_span: Span | None = None  # of `<<<...>>>`, where it is written so


Control = If | Block | Loop | Break | Return
Statement = Set | Store | Copy | Atomic | Intrinsic | Call | Print | Opaque | Control | HostCall | LaunchKernel


class Body(Struct, eq=False):
    parameters: list[Variable] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)  # the parameters too
    statements: list[Statement] = field(default_factory=list)


class Parameter(Struct, frozen=True):
    """A kernel's parameter. Unless its shape is a `Leaf`, its variable points at the thread's own copy."""

    name: str
    shape: Shape
    type_name: str  # as in C++

    @property
    def is_scalar(self) -> bool:
        return isinstance(self.shape, Leaf)


class KernelDefinition(NamedTuple):
    """A `__global__` function as it is written, before any template argument is known."""

    name: str  # without namespaces
    span: Span  # of the name
    extent: Span  # from its first token to its last


class Kernel(Struct, frozen=True):
    """What a function has beyond the others when it can be launched."""

    definition: KernelDefinition
    parameters: Sequence[Parameter]
    max_threads: int | None = None  # from __launch_bounds__
    is_defined: bool = True  # else its body is in another file
    cluster: Dim3 | None = None  # from __cluster_dims__
    block: Dim3 | None = None  # from __block_size__, which overrides the launch's own
    grid_counts_clusters: bool = False  # __block_size__ has a second tuple: a launch's grid is then in clusters


class Function:
    """A function with all its template arguments known. Its body is lowered when it is first asked for."""

    def __init__(self, name: str, span: Span, lower: Callable[[], Body], kernel: Kernel | None = None) -> None:
        self.name = name  # with namespaces and template arguments
        self.span = span
        self.kernel = kernel
        self.assumptions: list[str] = []  # what the front end had to guess; complete once the body is lowered
        self.is_guessed = False  # a size among its template arguments was made up, and may be one that it forbids
        self.may_launch = False  # it, or something that it calls, names a launch
        self.runs_on_host = False  # it is compiled for the host too, so device intrinsics may not stand in it
        self.length = 0  # in tokens, to judge the cost of lowering it
        self.mentions: list[Function | Global] | None = None  # `walk.reachable` keeps its work here
        self._lower = lower

    @property
    def as_kernel(self) -> Kernel:
        """Its `kernel`, for a caller that knows it to be one."""
        assert self.kernel
        return self.kernel

    @cached_property
    def body(self) -> Body:
        return self._lower()
