"""The state that everything in one translation unit shares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir

from .. import limits
from ..errors import OverLimit
from ..guesses.missing_macros import MissingMacros
from ..syntax import declarations as syntax
from ..syntax import splitter
from ..syntax.stream import Stream
from . import types
from .call_graph import LAUNCH_WORDS, CallGraph
from .scopes import PreludeScope, RootScope, Scope

if TYPE_CHECKING:
    from ..lowering.inlining import Plan
    from .functions import Instance


class Unit:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.outline = splitter.outline(stream.whole)
        self.calls = CallGraph(self.outline, has_launches=not LAUNCH_WORDS.isdisjoint(stream.texts))
        self.missing_macros = MissingMacros(self, stream)
        self.prelude: Scope = PreludeScope(self, None, syntax.Outline())
        self.prelude.names |= {"__half": types.HALF, "__nv_bfloat16": types.BFLOAT}
        self.root: Scope = RootScope(self, None, self.outline)
        self.root.twin = self.prelude
        self.instances: dict[ir.Function, Instance] = {}
        self.named: defaultdict[syntax.FunctionDeclaration, list[Instance]] = defaultdict(list)  # the same, in order
        self.being_lowered: list[Instance] = []
        self.choices: dict[tuple[object, ...], Instance] = {}  # the overloads that calls have resolved to
        self.inlining_plans: dict[Instance, Plan | None] = {}
        self.instantiation_depth = 0
        self.instantiations = 0

    def count_instantiation(self) -> None:
        self.instantiations += 1
        if self.instantiations > limits.INSTANTIATIONS:
            raise OverLimit(f"templates over the limit of {limits.INSTANTIATIONS:,} instantiations")

    @cached_property
    def uses_cute(self) -> bool:
        """Undeclared names may then be CuTe's, with nothing in them to say so."""
        texts = self.stream.texts
        return any(texts[at - 1] == "namespace" for at in self.stream.occurrences("cute"))

    @property
    def lowering_depth(self) -> int:
        return self.being_lowered[-1].depth if self.being_lowered else 0

    @contextmanager
    def instantiating(self) -> Iterator[None]:
        if self.instantiation_depth >= limits.INSTANTIATION_DEPTH:
            raise OverLimit(f"templates over the limit of {limits.INSTANTIATION_DEPTH} nested instantiations")
        self.instantiation_depth += 1
        try:
            yield
        finally:
            self.instantiation_depth -= 1
