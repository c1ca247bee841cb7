"""Proves a kernel under all of its launches, and solves for a launch to run where that fails."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Proof
from cuda_lint_ir.source import Site, Span

from ..launches.sites import LaunchSite
from ..search.candidate import Lead
from ..trace.events import Trace
from ..trace.tracer import Tracer
from . import witnesses
from .prover import EXITS_COUNT, Counterexample, Fault, Shown, prove
from .solver import Solver
from .unordered import UnorderedPair, unordered_pairs

_MOST_FAILURES = 3  # launches with no proof, after which the others are not tried for a witness
_COSTLY_STEPS = 3000  # of one trace


class Attempt:
    """It proves launches only as far as it is asked to, since a fault that a run shows spares the rest."""

    def __init__(self, sites: Sequence[LaunchSite], tracer: Tracer, device: Device, shown: Callable[[], Shown]) -> None:
        self._sites, self._tracer, self._device, self._shown = sites, tracer, device, shown
        self._pending = deque(sites)
        self._solver = Solver()
        self._assumptions: dict[str, None] = {}
        self._reasons: list[str] = []
        self._failures: list[tuple[Trace, Counterexample]] = []

    def settles_barriers(self) -> bool:
        """No run can show a race, an overrun or a missing thread at a barrier."""
        while not self._reasons and EXITS_COUNT not in self._assumptions and not self._shown():
            if not self._pending:
                return True
            self._prove_next()
        return False

    def proof(self, most_launches: int | None = None) -> Proof:
        """With `most_launches`, no more than so many further ones are tried, and there is no proof if any are left."""
        for _ in range(len(self._pending) if most_launches is None else most_launches):
            if self._pending and len(self._reasons) < _MOST_FAILURES:
                self._prove_next()
        if self._reasons or self._pending:
            return Proof(False, reason=next(iter(self._reasons), ""))
        return Proof(True, tuple(self._assumptions))

    def _prove_next(self) -> None:
        is_affordable, site = self._tracer.may_cover(len(self._pending)), self._pending.popleft()
        if not self._tracer.facts(site.kernel).has_points:  # asked this late, since it lowers the instance
            return
        if not is_affordable or (trace := self._tracer.trace(site)) is None:
            self._reasons.append(f"its {len(self._sites)} launches are more work than the limit for a proof")
            self._pending.clear()
            return
        verdict = prove(trace, self._device, self._solver, self._shown())
        self._assumptions |= dict.fromkeys((*_assumed_of(site), *trace.facts.guesses, *verdict.assumptions))
        self._failures += ((trace, each) for each in verdict.counterexamples)
        self._reasons += [verdict.reason] * bool(verdict.reason)
        if trace.gaps and trace.steps > _COSTLY_STEPS:  # the others are likely as costly, and as fruitless
            self._pending.clear()

    def leads(self, is_known: Callable[[Sequence[Site]], bool]) -> Iterator[Lead]:
        """Solves for a launch only where the runs so far have not shown the fault, which they most often have."""
        tried: set[tuple[Site, ...]] = set()
        solver = self._solver.afresh()  # with the host's values filled in, they are not as hard as the proof's
        for trace, each in self._failures:
            if each.sites not in tried and not is_known(each.sites):
                found = witnesses.solved(trace, each, self._device, solver)
                tried.update([each.sites] * bool(found))
                yield from (Lead(candidate, each.sites) for candidate in found)

    def unordered_pairs(self, is_judged: Callable[[set[Span]], bool]) -> Iterator[UnorderedPair]:
        """In the launches that have no proof. The prover stops at the first few doubts, which may hide a race."""
        for trace in dict.fromkeys(trace for trace, each in self._failures if each.fault is not Fault.EXIT):
            yield from unordered_pairs(trace, self._solver, is_judged)


def _assumed_of(site: LaunchSite) -> list[str]:
    found = list(site.assumptions)
    if site.has_unseen_changes:
        found.append("no code out of sight changes the sizes of its launch")
    if site.kernel.is_guessed:
        found.append(f"it is instantiated as {site.kernel.name}")
    return found
