"""Sends the simulator the kernels that the checker cannot follow.

The checker runs a branch's arms one after the other. That cannot follow warps that wait for each other at mbarriers,
copies that end on them, or blocks that share memory. It still finds the launch, and what its own rules can see.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cuda_lint_analyzer.lanes.records import Gap
from cuda_lint_analyzer.search.candidate import Candidate
from cuda_lint_analyzer.suspicion import Suspicion
from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.operations import SIMULATED_EFFECTS, Effect, Scope
from cuda_lint_ir.structs import Struct


class EngineCheck(Struct, frozen=True):
    suspicions: Sequence[Suspicion] = ()  # they have been simulated, so they need no confirming
    gap: Gap | None = None  # why the kernel is only partly checked

    @property
    def objection(self) -> str | None:
        """Why no proof of the kernel can stand."""
        found = (each.finding for each in self.suspicions if each.finding.rule != "global-race")
        return next((f"it may have a {each.rule} on line {each.location.line}" for each in found), None)


def check(launched: Candidate, device: Device, may_simulate: bool, check_cancelled: Callable[[], None]) -> EngineCheck:
    """Takes the launch that suits the kernel best. Most kernels need no run, and the simulator is then not imported."""
    nodes = [
        node
        for function in walk.reachable(launched.kernel)[0]
        for node in walk.statements(function.body.statements)
        if isinstance(node, ir.Intrinsic | ir.Atomic)
    ]
    needed = any(isinstance(each, ir.Intrinsic) and each.effect in SIMULATED_EFFECTS for each in nodes)
    if not (needed or _has_counts_or_scopes(nodes)):
        return EngineCheck()
    if not may_simulate:
        gap = Gap("only the simulator can follow its barriers and copies, and it is switched off", ())
        return EngineCheck(gap=gap if needed else None)
    from .._simulate.sampling import Sampler

    sampler = Sampler(launched, device, check_cancelled)
    return sampler.whole_check() if needed else sampler.counts_and_scopes()


def _has_counts_or_scopes(nodes: Sequence[ir.Intrinsic | ir.Atomic]) -> bool:
    """The checker follows named barriers, atomics and fences, but takes their counts and scopes on trust."""
    for node in nodes:
        if isinstance(node, ir.Intrinsic) and node.effect in (Effect.NAMED_BARRIER, Effect.NAMED_ARRIVE):
            count = node.arguments[1]
            if not (node.span.source.is_library or (isinstance(count, ir.Const) and count.value == 0)):
                return True
    has_atomics = any(isinstance(each, ir.Atomic) for each in nodes)
    return has_atomics and any(each.scope is not Scope.DEVICE for each in nodes)
