"""Whether code that is out of sight, or that could not be read, may make threads wait for each other."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import Struct

from ..syntax.declarations import Outline
from .names import Spelling

if TYPE_CHECKING:
    from ..semantics.unit import Unit

# The words of CUDA itself, and of cooperative groups, libcu++ and CUB, that synchronise or declare shared memory.
_SYNCHRONIZING = frozenset(
    {"__shared__", "__syncthreads", "__syncthreads_count", "__syncthreads_and", "__syncthreads_or", "__syncwarp"}
    | {"__barrier_sync", "__barrier_sync_count", "TempStorage"}
    | {"sync", "wait", "wait_prior", "arrive", "arrive_and_wait", "consumer_wait", "producer_acquire"}
)
_SYNCHRONIZING_PTX = re.compile(r"\b(?:bar|m?barrier)\.|\.wait_(?:group|all)")


class Library(Struct, frozen=True):
    """A library whose functions and objects make threads cooperate."""

    prefixes: tuple[str, ...]  # of its qualified names
    title: str = ""
    header: str = ""  # what a project has to supply, where the library is read from its real headers
    landmark: str = ""  # a name that this header declares

    def gap(self, name: str, unit: Unit) -> str:
        """Says why a function of the library is not understood."""
        namespace, _, function = name.partition("::")
        if not self.header:
            return f"{name}(), which has no model"
        if any(isinstance(each, Outline) and self.landmark in each.names for each in unit.root.declarations(namespace)):
            return f"{name}(), whose definition was not found"
        return f"{self.title}'s {function}(): add the folder that holds {self.header} with -I"


_LIBRARIES = [
    Library(("cute::",), "CuTe", "cute/tensor.hpp", "Tensor"),
    Library(
        tuple(f"cutlass::{each}" for each in ("arch", "gemm", "epilogue", "transform", "Pipeline", "Barrier")),
        "CUTLASS",
        "cutlass/cutlass.h",
        "Status",
    ),
    Library(
        (
            "cuda::ptx::",
            "cuda::device::",
            "cuda::barrier",
            "cuda::pipeline",
            "cooperative_groups::",
            "nvcuda::",
            "__cluster",
        )
    ),
    Library(("cub::Block", "cub::Warp")),
]


def library_of(name: str) -> Library | None:
    return next((each for each in _LIBRARIES if name.startswith(each.prefixes)), None)


def is_named_like_barrier(name: str) -> bool:
    """The runtime's calls wait for child grids and streams, never for the threads of the caller's block."""
    return Spelling.BARRIER.matches(name) and not Spelling.RUNTIME_CALL.matches(name)


def is_possible(words: Iterable[str], unit: Unit) -> bool:
    """Whether code with these words, or a function that it names, holds a barrier or shared memory of its own."""
    seen = set(words)
    pending = list(seen)
    while pending:
        word = pending.pop()
        if word in _SYNCHRONIZING or (word.endswith('"') and _SYNCHRONIZING_PTX.search(word)):
            return True
        for definition in unit.calls.definitions(word):
            pending += definition.words - seen
            seen |= definition.words
    return False
