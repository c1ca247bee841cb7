"""Runs a launch with every check on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import DEFAULT_DEVICE, Device
from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.launch import WARP_SIZE, Fill, Launch, Pointee, Witness
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import replace

from .bytecode.address_space import Argument, Inputs
from .bytecode.program import Checks
from .engine import codes
from .engine.state import Report
from .results import Ending, Fault, Progress, Refusal, Run
from .runtime.arguments import ArgumentError, checked_arguments
from .runtime.buffers import collect_buffers
from .runtime.execution import Execution, Hooks, Mode, execute
from .runtime.faults import describe
from .runtime.printing import Printer
from .runtime.setup import LaunchError, Plan, check_launch, with_cluster
from .runtime.silent_writes import harmless_races
from .runtime.tracing import Moment, collect_trace, moment_of

__all__ = ["Argument", "ArgumentError", "LaunchError", "Mode", "simulate"]

DEFAULT_STEPS = 4_000_000_000  # warp instructions: minutes, so that only a kernel that never ends gets there
MAX_FAULTS = 200  # distinct ones in one run; later ones mostly follow from these

_HANGS = frozenset({codes.GATE_MISSED, codes.GRID_MISSED, codes.ENDLESS_WAIT})
_ABORTS = frozenset({FaultKind.ASSERTION, FaultKind.TRAP, FaultKind.STACK_OVERFLOW, FaultKind.BAD_CALL})
_REFUSED = {
    codes.UNKNOWN_MAP: "a copy by a tensor map that is not given, or is of a kind that has no model",
    codes.FOREIGN_GATE: "a barrier in global memory that this launch does not initialise",
    codes.FOREIGN_FRAGMENT: "a tensor-core fragment that is not a thread's own variable",
}


def simulate(
    kernel: ir.Function,
    launch: Launch | Witness,
    arguments: Mapping[str, Argument] | None = None,
    *,
    device: Device = DEFAULT_DEVICE,
    seed: int | None = None,
    fill: Fill | None = None,
    fills: Mapping[str, Fill] | None = None,
    pointees: Mapping[str, Pointee] | None = None,
    arithmetic: Collection[Site] = (),
    trace: bool = False,
    strict: bool = False,
    max_steps: int = DEFAULT_STEPS,
    cancel: Callable[[], bool] | None = None,
    progress: Callable[[Progress], None] | None = None,
    on_compile: Callable[[], None] | None = None,
    mode: Mode = Mode.AUTO,
) -> Run:
    """Runs the kernel, and changes the given arrays in place. Raises `LaunchError` for what cannot be launched.

    `arguments` is keyed as a witness's are, and on the names of global variables. A number that is left out is 0, and
    a pointer that is left out points at a made-up buffer. A `__constant__` variable with no initialiser is made up
    too. Such a `__device__` variable starts as zeros, unless `fills` names it. `pointees` gives the allocations
    of made-up buffers, as a witness's does. The operations at the sites in `arithmetic` are checked for overflow.

    With a witness, only its blocks run, what cannot be computed is made up, and the other parameters override its
    parts. A `strict` run of one is refused where code that was not understood could change what a thread does.
    `seed` chooses the order of blocks and warps, and nothing else.

    `cancel` and `progress` are called some tens of times a second, on this thread.
    """
    given = checked_arguments(kernel, arguments or {})
    if isinstance(launch, Witness):
        given, fills, blocks = {**launch.arguments, **given}, {**launch.fills, **(fills or {})}, launch.blocks
        pointees = {**launch.pointees, **(pointees or {})}
        inputs = Inputs(launch.launch, given, fill or launch.fill, fills, launch.seed, True, pointees)
    else:
        inputs, blocks = Inputs(launch, given, fill or Fill(), fills or {}, 0, False, pointees or {}), None
    inputs = replace(inputs, launch=with_cluster(kernel, inputs.launch))
    check_launch(inputs.launch, device, blocks)
    checks, hooks = Checks(None, arithmetic, trace, strict), Hooks(cancel, progress, on_compile)
    plan = Plan(kernel, inputs, device, inputs.seed if seed is None else seed, max_steps, blocks, checks)
    run, silent = execute(plan, follow, mode, hooks)
    return without_harmless(run, silent, plan, mode, hooks) if silent else run


def follow(execution: Execution) -> tuple[Run, list[Fault]]:
    """The run, and those of its races that showed only with writes that changed nothing."""
    printer = Printer(execution)
    execution.on_print = printer.print
    found: dict[Hashable, tuple[Fault, Moment]] = {}
    loud: set[Hashable] = set()
    ending = refusal = None
    for report in execution.reports():
        if report.kind >= codes.REFUSAL:
            ending, refusal = Ending.REFUSED, _refusal(execution, report)
            break
        fault = describe(execution, report)
        ending = Ending.DEADLOCKED if report.kind in _HANGS else Ending.ABORTED if fault.kind in _ABORTS else None
        key = ending or _identity(fault)
        if not report.is_silent:
            loud.add(key)
        if ending:
            found[key] = fault, moment_of(report)
            break
        if _reach(execution, fault) > _reach(execution, found[key][0]) if key in found else len(found) < MAX_FAULTS:
            found[key] = fault, moment_of(report)
    run = Run(
        ending or execution.ending or Ending.FINISHED,
        tuple(fault for fault, _ in found.values()),
        printer.text,
        collect_buffers(execution),
        execution.vm.steps,
        refusal,
        collect_trace(execution, [each for _, each in found.values()]) if execution.plan.checks.is_tracing else None,
        _unreached(execution),
        execution.vm.guessed_copies,
    )
    return run, [fault for key, (fault, _) in found.items() if key not in loud]


def _refusal(execution: Execution, report: Report) -> Refusal:
    bytecode, site = execution.bytecode, execution.site(report.site)
    if report.kind == codes.REFUSAL:
        return Refusal(bytecode.refusals[bytecode.code[report.number]], site)
    return Refusal(bytecode.unknowns[site[-1]] if report.kind == codes.UNKNOWN_USED else _REFUSED[report.kind], site)


def _unreached(execution: Execution) -> tuple[Site, ...]:
    bytecode, vm = execution.bytecode, execution.vm
    wanted = {each.site for each in bytecode.code if codes.SPLIT_ARRIVE <= each.op <= codes.ASYNC_PRODUCT}
    if not (wanted and vm.reached):
        return ()
    reached = {
        execution.site(number)[-1] for number in range(bytecode.kernel_site_count, vm.site_count) if vm.reached[number]
    }
    return tuple(
        bytecode.sites[number]
        for number in sorted(wanted)
        if not vm.reached[number] and (number < bytecode.kernel_site_count or bytecode.sites[number][-1] not in reached)
    )


def without_harmless(run: Run, silent: Sequence[Fault], plan: Plan, mode: Mode, hooks: Hooks) -> Run:
    """The run, less those of its `silent` races that other data shows to be harmless."""
    claims = {Claim(fault.kind, fault.sites): fault for fault in silent}
    blocks = list(dict.fromkeys(thread.block for fault in silent for thread in fault.threads))
    dropped = {id(claims[claim]) for claim in harmless_races(plan, blocks, claims, mode, hooks)}
    kept = [place for place, fault in enumerate(run.faults) if id(fault) not in dropped]
    if trace := run.trace:
        scenes = {new: trace.scenes[old] for new, old in enumerate(kept) if old in trace.scenes}
        run = run._replace(trace=replace(trace, scenes=scenes))
    return run._replace(faults=tuple(run.faults[place] for place in kept))


def _identity(fault: Fault) -> Hashable:
    """One fault is reported once, though recursion reaches its place by many chains of calls."""
    actors = frozenset((frozenset(actor.site), actor.writes) for actor in fault.actors)
    return (
        fault.kind,
        fault.hazard,
        actors,
        frozenset((party.standing, frozenset(party.site)) for party in fault.parties),
    )


def _reach(execution: Execution, fault: Fault) -> int:
    """A race is shown between two blocks if it ever is, and else between two warps if it ever is."""
    if fault.kind not in (FaultKind.SHARED_RACE, FaultKind.GLOBAL_RACE):
        return 0
    size = execution.plan.inputs.launch.block
    warps = {size.rank(each.thread) // WARP_SIZE for each in fault.threads}
    return 2 if fault.threads[0].block != fault.threads[1].block else len(warps) - 1
