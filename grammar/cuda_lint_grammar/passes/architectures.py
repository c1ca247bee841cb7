"""Tells how the kernels of a translation unit depend on the target, without lowering them."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache, cached_property

from cuda_lint_ir import nodes as ir

from ..preprocess.files import ARCHITECTURE_MACRO, Piece
from .compiler_pass import Pass

# What ptxas and the toolkit's headers refuse before a capability, by the first target that takes all of it.
_NEWER_FEATURES = {
    "sm_100a": re.compile(r'".*\b(?:tcgen05|clusterlaunchcontrol)\.|tcgen05_\w+', re.DOTALL),
    "sm_90a": re.compile(
        r'".*(?:\b(?:cp\.(?:reduce\.)?async\.bulk|wgmma|setmaxnreg|stmatrix|elect\.sync|griddepcontrol|mapa|multimem'
        r"|barrier\.cluster|fence\.proxy\.async|expect_tx|try_wait)\b|%n?cluster)"
        r"|__cluster_dims__|this_cluster|cp_async_bulk\w*|barrier_arrive_tx|fence_proxy_async\w*",
        re.DOTALL,
    ),
}


class Architectures:
    def __init__(self, device: Pass) -> None:
        self._device = device

    def affect(self, definition: ir.KernelDefinition) -> bool:
        """Whether the kernel may have other code on another target."""
        return any(map(ARCHITECTURE_MACRO.fullmatch, self._device.dependencies_of(definition).words))

    def decide(self, branches: Collection[Piece]) -> bool:
        """Whether the target may decide one of the conditionals."""
        tests = (test for each in branches for test in each.chain)
        return any(map(ARCHITECTURE_MACRO.fullmatch, self._device.definitions.dependencies(tests).words))

    @cached_property
    def refuses_target(self) -> bool:
        """Whether it has come to an `#error` that another target would not."""
        errors = (each for each in self._device.preprocessor.pieces_read if each.directive == "error")
        return any(self.decide(each.branches) for each in errors)

    def needed_target(self, definition: ir.KernelDefinition) -> str | None:
        """The first target that compiles the kernel, where it uses instructions that are newer than sm_80."""
        newer = self._newer_words
        code = self._device.definitions.used([self._device.kernels[definition][1].extent]) if newer else ()
        used = {newer[word] for run in code for word in newer.keys() & run.texts}
        return next((target for target in _NEWER_FEATURES if target in used), None)

    @cached_property
    def _newer_words(self) -> dict[str, str]:
        return {word: target for word in set(self._device.unit.stream.texts) if (target := _first_target(word))}


@cache  # the units of a project have most of their words in common
def _first_target(word: str) -> str | None:
    return next((target for target, pattern in _NEWER_FEATURES.items() if pattern.match(word)), None)
