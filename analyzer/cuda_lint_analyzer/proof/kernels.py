"""Proves a kernel under all of its launches, and solves for a launch to run where that fails."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Proof
from cuda_lint_ir.source import Site

from ..launches.sites import LaunchSite
from ..search.candidate import Lead
from ..trace.tracer import Tracer
from . import witnesses
from .prover import EXITS_COUNT, prove

_MOST_FAILURES = 3  # launches with no proof, after which the others are not tried for a witness


class Attempt(NamedTuple):
    proof: Proof
    leads: Sequence[Lead]

    @property
    def settles_barriers(self) -> bool:
        """No run can show a race, an overrun or a missing thread at a barrier."""
        return self.proof.is_proved and EXITS_COUNT not in self.proof.assumptions


def prove_kernel(sites: Sequence[LaunchSite], tracer: Tracer, device: Device) -> Attempt:
    assumptions: dict[str, None] = {}
    reasons: list[str] = []
    leads: dict[tuple[Site, ...], list[Lead]] = {}
    for site in sites:
        if not tracer.facts(site.kernel).has_points:
            continue
        if (trace := tracer.trace(site)) is None:
            reasons.append(f"its {len(sites)} launches are more work than the limit for a proof")
            break
        verdict = prove(trace, device)
        assumptions |= dict.fromkeys((*_assumed_of(site), *trace.facts.guesses, *verdict.assumptions))
        for each in verdict.counterexamples:
            if not leads.get(each.sites):
                leads[each.sites] = [Lead(found, each.sites) for found in witnesses.solved(trace, each, device)]
        reasons += [verdict.reason] * bool(verdict.reason)
        if len(reasons) >= _MOST_FAILURES:
            break
    proof = Proof(False, reason=reasons[0]) if reasons else Proof(True, tuple(assumptions))
    return Attempt(proof, [lead for alike in leads.values() for lead in alike])


def _assumed_of(site: LaunchSite) -> list[str]:
    found = list(site.assumptions)
    if site.has_unseen_changes:
        found.append("no code out of sight changes the sizes of its launch")
    if site.kernel.is_guessed:
        found.append(f"it is instantiated as {site.kernel.name}")
    return found
