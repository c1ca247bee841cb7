"""Traces the launches of one kernel, each once, within a budget for them all."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.source import Span

from ..facts.kernel import KernelFacts
from ..facts.structure import Structure
from ..launches.sites import LaunchSite
from ..symbolic.loops import Precedent
from .events import Trace
from .kernel import STEPS, trace_of

_KERNEL_STEPS = 12 * STEPS  # dispatch code launches a dozen instances of a large kernel
_SAMPLE = 8  # launches from which the cost of the rest is estimated
_OVERHEAD = 150  # steps that a trace costs before its first statement


class Tracer:
    def __init__(self, structure: Structure, check_cancelled: Callable[[], None]) -> None:
        self._structure = structure
        self._check_cancelled = check_cancelled
        self._facts: dict[ir.Function, KernelFacts] = {}
        self._traces: dict[LaunchSite, Trace] = {}
        self._precedents: dict[Span, Precedent] = {}
        self.steps = 0

    def facts(self, kernel: ir.Function) -> KernelFacts:
        if kernel not in self._facts:
            self._facts[kernel] = KernelFacts(kernel)
        return self._facts[kernel]

    def may_cover(self, launches: int) -> bool:
        """Whether so many more fit the budget, at the cost of those so far. The first few are always worth it."""
        traced = len(self._traces)
        return traced < _SAMPLE or self.steps * (traced + launches - 1) <= _KERNEL_STEPS * traced

    def trace(self, site: LaunchSite, budget: int = _KERNEL_STEPS) -> Trace | None:
        """None if it has not been traced, and more than `budget` steps have gone on the others."""
        if site not in self._traces and self.steps <= budget:
            self._check_cancelled()
            self._traces[site] = trace_of(site, self.facts(site.kernel), self._structure, self._precedents)
            self.steps += self._traces[site].steps + _OVERHEAD
        return self._traces.get(site)


def distinct(sites: Iterable[LaunchSite]) -> list[LaunchSite]:
    """Leaves out each launch that only repeats an earlier one."""
    found: dict[Hashable, LaunchSite] = {}
    for site in sites:
        buffers = tuple((each.size, each.is_freed, each.written) for each in site.buffers.values())
        arguments = tuple(site.arguments.values())
        found.setdefault((site.kernel, site.shape, arguments, site.relevant_conditions, buffers), site)
    return list(found.values())
