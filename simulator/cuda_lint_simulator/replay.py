"""Runs a witness, to confirm what the checker claims of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.faults import Claim, FaultKind, Verdict
from cuda_lint_ir.launch import Witness
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import replace

from .bytecode.address_space import Inputs
from .bytecode.program import Checks
from .engine import codes
from .engine.state import Report
from .native import warm_cache
from .results import Ending, Standing
from .runtime.execution import Execution, Hooks, Mode, execute
from .runtime.faults import describe
from .runtime.setup import LaunchError, Plan, check_launch, with_cluster
from .runtime.silent_writes import harmless_races

__all__ = ["Mode", "replay", "warm_cache"]

DEFAULT_STEPS = 50_000_000  # warp instructions for one witness: some seconds, compiled

_MOST_SHARED_BYTES = 1 << 20  # no device has as much, and its shadow would not fit in memory
_UNINITIALIZED = frozenset({FaultKind.SHARED_UNINITIALIZED, FaultKind.GLOBAL_UNINITIALIZED})
_BY_POISON = _UNINITIALIZED | {FaultKind.WARP_MASK}


def replay(
    kernel: ir.Function,
    witness: Witness,
    device: Device,
    claims: Sequence[Claim],
    *,
    max_steps: int = DEFAULT_STEPS,
    cancel: Callable[[], bool] | None = None,
    on_compile: Callable[[], None] | None = None,
    mode: Mode = Mode.AUTO,
) -> list[Verdict]:
    """A verdict for each claim. `on_compile` is called just before the engine is compiled, which takes a while."""
    verdicts = dict.fromkeys(claims, Verdict.INCONCLUSIVE)
    witness = replace(witness, launch=with_cluster(kernel, witness.launch))
    try:
        check_launch(witness.launch, device, witness.blocks)
    except LaunchError:
        return [Verdict.INCONCLUSIVE] * len(claims)
    if walk.static_shared_bytes(walk.reachable(kernel).variables) > _MOST_SHARED_BYTES:
        return [Verdict.INCONCLUSIVE] * len(claims)
    pending = list(verdicts)
    while pending:
        arithmetic = [claim.sites[0] for claim in pending if claim.kind is FaultKind.INDEX_OVERFLOW]
        checks, hooks = Checks(pending, arithmetic), Hooks(cancel, None, on_compile)
        plan = Plan(kernel, Inputs.of(witness), device, witness.seed, max_steps, witness.blocks, checks)
        found, silent = execute(plan, partial(_follow, pending), mode, hooks)
        harmless = harmless_races(plan, witness.blocks, silent, mode, hooks)
        verdicts |= found | {race: Verdict.CLEAN if race in harmless else Verdict.REPRODUCED for race in silent}
        # A value carries the poison of one origin, so a claim that was confirmed may have hidden another.
        by_poison = [claim for claim in pending if claim.kind in _BY_POISON]
        unconfirmed = [claim for claim in by_poison if verdicts[claim] is not Verdict.REPRODUCED]
        pending = unconfirmed if len(unconfirmed) < len(by_poison) else []
    return [verdicts[claim] for claim in claims]


def _follow(claims: Sequence[Claim], execution: Execution) -> tuple[dict[Claim, Verdict], list[Claim]]:
    """The verdicts, and the races that showed only with writes that changed nothing."""
    verdicts: dict[Claim, Verdict] = {}
    silent: set[Claim] = set()
    for report in execution.reports():
        if report.kind >= codes.ASSERTION:
            break
        shown = set(_shown(execution, report))
        confirmed = [claim for claim in claims if (claim.kind, _sites(claim)) in shown]
        if report.is_silent:
            silent.update(confirmed)
        else:
            verdicts |= dict.fromkeys(confirmed, Verdict.REPRODUCED)
        if len(verdicts) == len(claims) or report.kind == codes.ENDLESS_WAIT:
            break
    only_silent = [claim for claim in claims if claim in silent and claim not in verdicts]
    is_complete = execution.ending is Ending.FINISHED
    reached = _reached(execution, since=1) if is_complete else set()
    for claim in claims:
        if claim not in verdicts:
            # Code that was passed over may have been taken for a barrier, or for a write, that it is not.
            is_masked = execution.vm.passed_opaque and (claim.kind.is_race or claim.kind in _UNINITIALIZED)
            # The arrays of a function that is not inlined lie on one stack, with no bounds of their own.
            is_masked |= claim.kind is FaultKind.LOCAL_OUT_OF_BOUNDS and bool(execution.vm.frames)
            is_clean = is_complete and reached.issuperset(claim.sites) and not is_masked
            verdicts[claim] = Verdict.CLEAN if is_clean else Verdict.INCONCLUSIVE
    return verdicts, only_silent


def _sites(claim: Claim) -> frozenset[Site]:
    return frozenset(claim.sites if claim.kind.is_race else claim.sites[:1])


def _shown(execution: Execution, report: Report) -> Iterator[tuple[FaultKind, frozenset[Site]]]:
    """The kinds and the sites of the claims that a report confirms."""
    if report.kind == codes.ENDLESS_WAIT:
        for site in _reached(execution, since=execution.vm.digest_round + 1):
            yield FaultKind.CROSS_BLOCK_WAIT, frozenset([site])
        return
    fault = describe(execution, report)
    if report.kind in (codes.RACE, codes.ASYNC_RACE, codes.NO_PROXY_FENCE):
        yield fault.kind, frozenset(fault.sites)
        return
    sites = [fault.sites[0]]
    if fault.kind is FaultKind.GLOBAL_OUT_OF_BOUNDS and fault.place and not fault.place.name:
        yield FaultKind.INVALID_POINTER, frozenset(sites)
    if report.kind in (codes.BARRIER_MISSED, codes.GATE_MISSED, codes.GRID_MISSED):
        sites += [party.site for party in fault.parties if party.standing is Standing.WAITING]
    elif report.kind in (codes.LANES_NEVER_CALL, codes.TILE_MISSED):
        sites.append(execution.site(report.other_site))
    yield from ((fault.kind, frozenset([site])) for site in sites)
    if report.kind == codes.GATE_MISSED:
        yield from ((FaultKind.MISSING_ARRIVAL, frozenset([site])) for site in sites)


def _reached(execution: Execution, since: int) -> set[Site]:
    """The sites that ran in that round or a later one."""
    rounds = execution.vm.reached[: execution.vm.site_count]
    return {execution.site(number) for number, last in enumerate(rounds) if last >= since}
