"""The state that everything in one translation unit shares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir

from .. import limits
from ..errors import OverLimit
from ..guesses.missing_macros import MissingMacros
from ..guesses.similar_classes import Classes
from ..guesses.usage import Usage
from ..syntax import declarations as syntax
from ..syntax import mentions, splitter, tree
from ..syntax.stream import Run, Stream
from . import types
from .call_graph import LAUNCH_WORDS, CallGraph
from .scopes import PreludeScope, RootScope, Scope

if TYPE_CHECKING:
    from .evaluation import Plan
    from .functions import Instance, Overload
    from .records import Record


class Unit:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.outline = splitter.outline(stream.whole)
        self.calls = CallGraph(self.outline, has_launches=not LAUNCH_WORDS.isdisjoint(stream.texts))
        self.missing_macros = MissingMacros(self, stream)
        self.classes = Classes(self.outline, stream)
        self._usages: dict[Run, Usage] = {}
        self.prelude: Scope = PreludeScope(self, None, syntax.Outline())
        self.prelude.names |= {"__half": types.HALF, "__nv_bfloat16": types.BFLOAT}
        self.root: Scope = RootScope(self, None, self.outline)
        self.root.twin = self.prelude
        self.instances: dict[ir.Function, Instance] = {}
        self.named: defaultdict[syntax.FunctionDeclaration, list[Instance]] = defaultdict(list)  # the same, in order
        self.being_lowered: list[Instance] = []
        self.choices: dict[tuple[object, ...], Instance] = {}  # the overloads that calls have resolved to
        self.orderings: dict[tuple[Overload, Overload, int], int] = {}  # which of two templates is more specialised
        self.inlining_plans: dict[Instance, Plan | None] = {}
        self.identifiers: dict[tree.Node, mentions.Identifiers] = {}
        self.polymorphic: dict[Record, None] = {}  # the classes with virtual methods that lowered code constructs
        # Puts another unit's function in place of this one's, as the host pass does with the device pass's kernels.
        self.link: Callable[[Instance, ir.Function], ir.Function] = lambda instance, function: function
        self.is_linked: Callable[[Instance], bool] = lambda instance: False  # whether another unit defines a prototype
        self.nesting = Nesting()
        self.instantiations = 0
        self.tokens_lowered = 0  # a measure of the work done so far

    def usage(self, template: Run) -> Usage:
        if template not in self._usages:
            self._usages[template] = Usage(template, self.calls)
        return self._usages[template]

    def count_instantiation(self) -> None:
        self.instantiations += 1
        if self.instantiations > limits.INSTANTIATIONS:
            raise OverLimit(f"templates over the limit of {limits.INSTANTIATIONS:,} instantiations")

    @cached_property
    def overloaded_symbols(self) -> frozenset[str]:
        """What follows each `operator` in the text. It spares most code the search for an overloaded `,` or `&&`."""
        return frozenset(self.stream.texts[at + 1] for at in self.stream.occurrences("operator"))

    @cached_property
    def uses_cute(self) -> bool:
        """Whether the unit has `using namespace cute`.

        Undeclared names may then be CuTe's, with nothing in them to say so.
        """
        texts = self.stream.texts
        return any(texts[at - 1] == "namespace" for at in self.stream.occurrences("cute"))

    @property
    def lowering_depth(self) -> int:
        return self.being_lowered[-1].depth if self.being_lowered else 0


class Nesting:
    """Counts the instantiations that are under way, as a context manager, and stops a runaway recursion."""

    __slots__ = ("depth",)

    def __init__(self) -> None:
        self.depth = 0

    def __enter__(self) -> None:
        if self.depth >= limits.INSTANTIATION_DEPTH:
            raise OverLimit(f"templates over the limit of {limits.INSTANTIATION_DEPTH} nested instantiations")
        self.depth += 1

    def __exit__(self, *error: object) -> None:
        self.depth -= 1
