"""Turns a run's faults into findings like the checker's, one for each thing to mend."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator

from cuda_lint_analyzer import wording
from cuda_lint_analyzer.suspicion import merge
from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.launch import Witness
from cuda_lint_ir.structs import replace
from cuda_lint_simulator.results import Ending, Fault, Hazard, Run, Standing

from ..records import Choice, Problem
from . import accesses, pipelines, waits
from .words import Names, Wording

_BEFORE_INIT = (Hazard.NOT_INITIALIZED, Hazard.UNORDERED_INIT)
_OUT_OF_STEP = (Hazard.ARRIVES_TWICE, Hazard.WAITS_UNARRIVED)
_HIDING_WRITES = (FaultKind.MISSING_ARRIVAL, FaultKind.BARRIER_MISUSE, FaultKind.CLUSTER_LIFETIME)
_DESCRIBERS: dict[FaultKind, Callable[[Fault, Names], Wording]] = {
    FaultKind.SHARED_RACE: accesses.race,
    FaultKind.GLOBAL_RACE: accesses.race,
    FaultKind.SHARED_OUT_OF_BOUNDS: accesses.out_of_bounds,
    FaultKind.GLOBAL_OUT_OF_BOUNDS: accesses.out_of_bounds,
    FaultKind.LOCAL_OUT_OF_BOUNDS: accesses.out_of_bounds,
    FaultKind.INVALID_POINTER: accesses.invalid_pointer,
    FaultKind.GLOBAL_UNINITIALIZED: accesses.uninitialized,
    FaultKind.INDEX_OVERFLOW: accesses.overflow,
    FaultKind.MISALIGNED: accesses.misaligned,
    FaultKind.SHARED_UNINITIALIZED: accesses.uninitialized,
    FaultKind.WARP_MASK: waits.warp_mask,
    FaultKind.ASYNC_RACE: pipelines.async_race,
    FaultKind.BARRIER_MISUSE: pipelines.barrier_misuse,
    FaultKind.CLUSTER_LIFETIME: pipelines.cluster_lifetime,
}


def identity(fault: Fault) -> Hashable:
    """A key that is the same in any run that shows this fault."""
    return fault.kind, frozenset(fault.sites if fault.kind.is_race else fault.sites[:1])


def suspected(choice: Choice, fault: Fault) -> Finding | None:
    """The checker's gravest finding for the same fault."""
    waiting = {each.site for each in fault.parties if each.standing in (Standing.WAITING, Standing.SPINNING)}
    kind = FaultKind.CROSS_BLOCK_WAIT if fault.kind is FaultKind.DEADLOCK else fault.kind
    found = (
        finding
        for claim, finding in choice.suspected
        if claim.kind is kind
        and (set(claim.sites) == set(fault.sites) if kind.is_race else claim.sites[0] in {*fault.sites[:1], *waiting})
    )
    return min(found, key=lambda each: each.severity.rank, default=None)


def told(choice: Choice, run: Run, seed: int) -> Iterator[Problem]:
    """Words each of a run's faults as a finding, with no assumptions yet."""
    names = Names(choice.launch)
    numbers = {name: value for name, value in choice.arguments.items() if isinstance(value, int | float)}
    for place, fault in enumerate(run.faults):
        hangs = run.ending is Ending.DEADLOCKED and place == len(run.faults) - 1
        rule, message, roles, help, severity = _describe(fault, names, choice, hangs)
        checkers = suspected(choice, fault)
        blocks = tuple(dict.fromkeys(each.block for each in roles))
        others = (Related(wording.place(each.site), each.label, each.is_context) for each in roles[1:] if each.site)
        finding = Finding(
            rule,
            severity,
            wording.place(roles[0].site or (choice.definition.span,)),
            choice.definition.name,
            message,
            Evidence.SIMULATED,
            roles[0].label,
            (*others, *wording.calls(*(each.site for each in roles[:2] if each.site))),
            help=checkers.help if checkers and checkers.rule == rule else help,
            witness=Witness(
                choice.kernel.name, choice.launch, numbers, blocks, fault.threads, choice.fill, choice.fills, seed
            ),
            launched_at=choice.launched_at,
        )
        yield Problem(finding, roles, fault, run.trace.scenes.get(place) if run.trace else None)


def _describe(fault: Fault, names: Names, choice: Choice, hangs: bool) -> Wording:
    if fault.kind is FaultKind.MISSING_ARRIVAL:
        return waits.missing_arrival(fault, names, choice, hangs)
    if fault.kind in (FaultKind.DEADLOCK, FaultKind.CROSS_BLOCK_WAIT):
        return waits.endless_wait(fault, names, choice)
    return _DESCRIBERS.get(fault.kind, accesses.abort)(fault, names)


def assuming(problem: Problem, assumptions: Collection[str], is_warning: bool = False) -> Problem:
    finding = problem.finding
    severity = Severity.WARNING if assumptions or is_warning else finding.severity
    return problem._replace(finding=replace(finding, severity=severity, assumptions=tuple(dict.fromkeys(assumptions))))


def distinct(problems: list[Problem]) -> list[Problem]:
    """Errors first, and otherwise in the order that they happened, which puts causes before their effects."""
    faults = [each.fault for each in problems if each.fault]
    problems = [each for each in problems if not (each.fault and follows(each.fault, faults))]
    merged = {(each.location, each.message): each for each in merge([each.finding for each in problems])}
    kept = [
        each._replace(finding=finding)
        for each in problems
        if (finding := merged.pop((each.finding.location, each.finding.message), None))
    ]
    return sorted(kept, key=lambda each: each.finding.severity.rank)


def follows(fault: Fault, faults: list[Fault]) -> bool:
    """Whether the fault is only an effect of another.

    Threads stay out of step after a missed barrier. A barrier that was used too early loses count. An element is
    unwritten while its writer is late or absent.
    """
    earlier = faults[: faults.index(fault)]
    if any(each.hazard in _OUT_OF_STEP for each in earlier):
        return True
    if fault.kind is FaultKind.MISSING_ARRIVAL:
        missed = (each for each in earlier if each.kind is FaultKind.MISSING_ARRIVAL)
        return any(party.site == fault.sites[0] for each in missed for party in each.parties[1:])
    if fault.kind is FaultKind.BARRIER_MISUSE and fault.barrier:
        misuses = (each for each in earlier if each.barrier and each.hazard is not Hazard.EARLY_ARRIVAL)
        return any(each.hazard in _BEFORE_INIT or fault.hazard is Hazard.NEVER_COMPLETES for each in misuses)
    if fault.kind is not FaultKind.SHARED_UNINITIALIZED or not fault.place:
        return False
    name = fault.place.name
    return any(
        each.kind in _HIDING_WRITES or (each.kind.is_race and each.place and each.place.name == name) for each in faults
    )
