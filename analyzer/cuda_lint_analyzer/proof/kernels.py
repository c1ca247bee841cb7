"""Proves a kernel under all of its launches, and solves for a launch to run where that fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Proof
from cuda_lint_ir.source import Site

from ..launches.sites import LaunchSite
from ..search.candidate import Lead
from ..trace.events import Trace
from ..trace.tracer import Tracer
from . import witnesses
from .prover import EXITS_COUNT, Counterexample, prove

_MOST_FAILURES = 3  # launches with no proof, after which the others are not tried for a witness


class Attempt(NamedTuple):
    proof: Proof
    failures: Sequence[tuple[Trace, Counterexample]]

    @property
    def settles_barriers(self) -> bool:
        """No run can show a race, an overrun or a missing thread at a barrier."""
        return self.proof.is_proved and EXITS_COUNT not in self.proof.assumptions

    def leads(self, device: Device, is_known: Callable[[Sequence[Site]], bool]) -> Iterator[Lead]:
        """Solves for a launch only where the runs so far have not shown the fault, which they most often have."""
        tried: set[tuple[Site, ...]] = set()
        for trace, each in self.failures:
            if each.sites not in tried and not is_known(each.sites):
                found = witnesses.solved(trace, each, device)
                tried.update([each.sites] * bool(found))
                yield from (Lead(candidate, each.sites) for candidate in found)


def prove_kernel(sites: Sequence[LaunchSite], tracer: Tracer, device: Device) -> Attempt:
    assumptions: dict[str, None] = {}
    reasons: list[str] = []
    failures: list[tuple[Trace, Counterexample]] = []
    for site in sites:
        if not tracer.facts(site.kernel).has_points:
            continue
        if (trace := tracer.trace(site)) is None:
            reasons.append(f"its {len(sites)} launches are more work than the limit for a proof")
            break
        verdict = prove(trace, device)
        assumptions |= dict.fromkeys((*_assumed_of(site), *trace.facts.guesses, *verdict.assumptions))
        failures += ((trace, each) for each in verdict.counterexamples)
        reasons += [verdict.reason] * bool(verdict.reason)
        if len(reasons) >= _MOST_FAILURES:
            break
    proof = Proof(False, reason=reasons[0]) if reasons else Proof(True, tuple(assumptions))
    return Attempt(proof, failures)


def _assumed_of(site: LaunchSite) -> list[str]:
    found = list(site.assumptions)
    if site.has_unseen_changes:
        found.append("no code out of sight changes the sizes of its launch")
    if site.kernel.is_guessed:
        found.append(f"it is instantiated as {site.kernel.name}")
    return found
