"""Runs a few blocks of a launch with every check on, for `check`, and decides what their faults are worth."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import product

from cuda_lint_analyzer.lanes.records import Gap
from cuda_lint_analyzer.rules import all_rules
from cuda_lint_analyzer.search.candidate import BLOCK, GRID, SHARED_BYTES, Candidate
from cuda_lint_analyzer.suspicion import Suspicion
from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import WARP_SIZE, Dim3, Launch, Witness
from cuda_lint_ir.operations import Effect, Scope
from cuda_lint_ir.structs import replace
from cuda_lint_simulator.flows import counters
from cuda_lint_simulator.results import Ending, Fault, Hazard, Run
from cuda_lint_simulator.run import LaunchError, Mode, simulate

from .._analysis.engine_check import EngineCheck
from .._output.progress import announce_compile
from . import guesses
from .messages import problems
from .records import ZEROS, Choice

SAMPLE_STEPS = 10_000_000  # warp instructions for one run: about a second
QUICK_STEPS = 30_000  # for a kernel that the checker has followed, whose run may have to go uncompiled
_MOST_CLUSTERS = 3  # a grid with more is sampled: the first ones, which meet each other, and the last, which is ragged
_OTHER_BLOCKS = (128, 256, 384, 160, 288, 512, 96)  # one to four warpgroups, or some and a warp that feeds them
_OTHER_CLUSTERS = (2, 4)
_ABOUT_ORDER = frozenset(
    {FaultKind.ASYNC_RACE, FaultKind.SHARED_RACE, FaultKind.BARRIER_MISUSE, FaultKind.CLUSTER_LIFETIME}
)
_MISFITS = frozenset(
    {Hazard.NEVER_COMPLETES, Hazard.NO_SUCH_BLOCK, Hazard.BAD_COUNT, Hazard.TOO_MANY_ARRIVALS, Hazard.EARLY_ARRIVAL}
)
_STOPS = {
    FaultKind.ASSERTION: "the simulated launch fails an assertion",
    FaultKind.TRAP: "the simulated launch traps",
    FaultKind.DEADLOCK: "it may wait for blocks that were not simulated",
    FaultKind.CROSS_BLOCK_WAIT: "it waits for blocks that were not simulated",
}


class Sampler:
    def __init__(self, launched: Candidate, device: Device, check_cancelled: Callable[[], None]) -> None:
        self._launched = launched
        self._device = device
        self._check_cancelled = check_cancelled
        self._nodes = list(walk.reachable_statements(launched.kernel))
        self._steps, self._mode = SAMPLE_STEPS, Mode.AUTO

    def whole_check(self) -> EngineCheck:
        """Checks a kernel that only the simulator can follow.

        A guessed block or cluster that the barriers do not fit is the guess's fault, so others are tried.
        """
        gap = None
        for witness in self._witnesses():
            try:
                run = self._run(witness)
            except LaunchError as error:
                gap = gap or Gap(f"it could not be simulated: {error}", ())
                continue
            if not (misfit := self._misfit(witness, run)):
                kinds = _ABOUT_ORDER if self._guesses(witness) else set(FaultKind)
                return EngineCheck(self._suspicions(witness, run, kinds), self._gap(witness, run))
            gap = gap or Gap("no launch was found that fits its barriers", misfit.sites[0])
        return EngineCheck(gap=gap)

    def counts_and_scopes(self) -> EngineCheck:
        """A short run that never waits for the compiler. The kernel counts as checked however far it gets."""
        self._steps, self._mode = QUICK_STEPS, Mode.CACHED
        witness = next(self._witnesses())
        kinds = (
            {FaultKind.BARRIER_MISUSE} if self._guesses(witness) else {FaultKind.BARRIER_MISUSE, FaultKind.GLOBAL_RACE}
        )
        try:
            run = None if self._guesses_shape else self._run(witness)
        except LaunchError:
            return EngineCheck()
        return EngineCheck(self._suspicions(witness, run, kinds) if run and not self._misfit(witness, run) else ())

    def _misfit(self, witness: Witness, run: Run) -> Fault | None:
        """A barrier's count that is off, where a guess is the likely cause.

        That is so for a guessed block or cluster. It is so for guessed arguments if the first cluster got by, since
        sizes that do not go together leave later blocks with work that no real launch has.
        """
        fault = next((each for each in run.faults if each.hazard in _MISFITS), None)
        if not fault or self._guesses_shape:
            return fault
        cluster = witness.launch.cluster or Dim3()
        is_first = all(index < size for index, size in zip(fault.threads[0].block, cluster, strict=True))
        return fault if self._guesses(witness) and not is_first else None

    @property
    def _guesses_shape(self) -> bool:
        return BLOCK in self._launched.guessed or self._guesses_cluster

    @property
    def _guesses_cluster(self) -> bool:
        launched = self._launched
        is_known = self._cluster or (launched.launched_at and GRID not in launched.guessed)
        return not is_known and any(
            isinstance(each, ir.Intrinsic) and (each.effect is Effect.MAP_SHARED or each.scope is Scope.CLUSTER)
            for each in self._nodes
        )

    @property
    def _cluster(self) -> Dim3 | None:
        kernel = self._launched.kernel.kernel
        return (kernel and kernel.cluster) or self._launched.launch.cluster

    def _witnesses(self) -> Iterator[Witness]:
        launched = self._launched
        launch, kernel = launched.launch, launched.kernel.kernel
        assert kernel
        sizes = (each for each in _OTHER_BLOCKS if each <= (kernel.max_threads or each))
        others = (Dim3(WARP_SIZE, each // WARP_SIZE) if launch.block.y > 1 else Dim3(each) for each in sizes)
        blocks = dict.fromkeys((launch.block, *(others if BLOCK in launched.guessed else ())))
        clusters = [*map(Dim3, _OTHER_CLUSTERS), None] if self._guesses_cluster else [self._cluster]
        fills = {**dict.fromkeys(counters(launched.kernel), ZEROS), **launched.fills}
        for cluster, block in product(clusters, blocks):
            grid = launch.grid
            if cluster and (GRID in launched.guessed or self._guesses_cluster):
                grid = Dim3(*(-(-size // part) * part for size, part in zip(grid, cluster, strict=True)))
            tried = launch._replace(grid=grid, block=block, cluster=cluster)
            yield replace(launched.witness, launch=tried, blocks=_sample(tried), fills=fills)

    def _run(self, witness: Witness) -> Run:
        return simulate(
            self._launched.kernel,
            witness,
            device=self._device,
            strict=True,
            max_steps=self._steps,
            cancel=lambda: bool(self._check_cancelled()),
            on_compile=announce_compile,
            mode=self._mode,
        )

    def _guesses(self, witness: Witness) -> list[str]:
        launch, guessed = witness.launch, self._launched.guessed
        texts = {BLOCK: f"the block is {launch.block}", GRID: f"the grid is {launch.grid}"}
        texts |= (
            {SHARED_BYTES: f"the dynamic shared memory is {launch.shared_bytes} bytes"} if launch.shared_bytes else {}
        )
        maps = tuple(f"{name.removesuffix('.mark')}." for name in witness.arguments if name.endswith(".mark"))
        sizes = {name: each for name, each in witness.arguments.items() if isinstance(each, int)}
        texts |= {name: f"{name} is {value}" for name, value in sizes.items() if not name.startswith(maps)}
        found = [f"the cluster is {launch.cluster or Dim3()}"] if self._guesses_cluster else []
        found += (text for name, text in texts.items() if name in guessed)
        return guesses.shortened(found)

    def _assumptions(self, witness: Witness, run: Run) -> list[str]:
        found = [*self._guesses(witness), *guesses.about_code(self._launched.kernel)]
        calls = (each for each in self._nodes if isinstance(each, ir.Opaque) and each.is_call)
        found += (f"{each.callee or 'a call'}() holds no barrier" for each in calls if not each.may_synchronize)
        return found + ["its tensor maps suit its barriers"] * run.guessed_copies

    def _suspicions(self, witness: Witness, run: Run, kinds: Collection[FaultKind]) -> list[Suspicion]:
        launched = self._launched
        choice = Choice(
            launched.kernel,
            self._device,
            witness.launch,
            witness.arguments,
            {},
            launched_at=launched.launched_at.location if launched.launched_at else None,
        )
        found = [
            each
            for each in problems.distinct(list(problems.told(choice, run, witness.seed)))
            if each.fault and each.fault.kind in kinds and each.finding.rule in all_rules()
        ]
        made_up = guesses.made_up_buffers(run, witness.fills)
        controls = {guesses.control_fill(each.fault) for each in found if each.fault} if made_up else set()
        reruns = {fill: self._run(replace(witness, fill=fill)) for fill in controls}
        repeated = {fill: set(map(problems.identity, each.faults)) for fill, each in reruns.items()}
        suspicions = []
        for problem in found:
            fault = problem.fault
            assert fault
            finding = replace(problem.finding, witness=replace(witness, threads=fault.threads))
            for assumption in self._assumptions(witness, run):
                finding = finding.assuming(assumption)
            if made_up and problems.identity(fault) not in repeated[guesses.control_fill(fault)]:
                finding = finding.assuming(guesses.about_contents(made_up))
                finding = replace(finding, severity=Severity.INFO)
            claim = Claim(fault.kind, fault.sites)
            suspicions.append(Suspicion(finding, launched.kernel, claim, is_rough=False, is_guessed=False))
        return suspicions

    def _gap(self, witness: Witness, run: Run) -> Gap | None:
        if run.refusal:
            return Gap(run.refusal.what, run.refusal.site)
        if run.ending is Ending.OUT_OF_STEPS:
            return Gap(f"its simulation did not end within {self._steps:,} steps", ())
        if run.ending is Ending.OUT_OF_MEMORY:
            return Gap("its simulation ran out of memory", ())
        if run.ending is not Ending.FINISHED and (last := run.faults[-1]).kind is not FaultKind.BARRIER_MISUSE:
            return Gap(_STOPS.get(last.kind, "the simulated launch does not end"), next(iter(last.sites), ()))
        if run.ending is Ending.FINISHED and run.unreached and self._guesses(witness):
            return Gap("code that the simulated launch does not reach", run.unreached[0])
        return (
            Gap("its tensor maps are encoded out of sight, so the extents of its copies are not known", ())
            if run.guessed_copies
            else None
        )


def _sample(launch: Launch) -> tuple[Dim3, ...]:
    """The first block of each cluster to run."""
    cluster = launch.cluster or Dim3()
    clusters = Dim3(*(max(size // part, 1) for size, part in zip(launch.grid, cluster, strict=True)))
    ranks = dict.fromkeys((*range(min(clusters.volume, _MOST_CLUSTERS - 1)), clusters.volume - 1))
    return tuple(
        Dim3(*(index * part for index, part in zip(clusters.position(rank), cluster, strict=True))) for rank in ranks
    )
