"""What a rule is, and what it is given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cuda_lint_ir.faults import Claim
from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.launch import Dim3, Thread
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct, replace

from .. import taints, wording
from ..lanes.machine import Trial
from ..launches.limits import Configuration, Targets
from ..memory.host import HostUse
from ..memory.launch import TracedLaunch
from ..suspicion import Suspicion
from ..taints import Kind

__all__ = ["Configuration", "Rule", "Run", "Targets"]


class Run(NamedTuple):
    """One candidate launch after it has been run."""

    trial: Trial
    targets: Targets
    assumptions: Sequence[str]  # of the front end

    def finding(self, rule: str, severity: Severity, site: Site, message: str) -> Finding:
        kernel = self.trial.candidate.kernel.kernel
        assert kernel
        return Finding(rule, severity, wording.place(site), kernel.definition.name, message)

    def thread(self, lane: int) -> str:
        return wording.thread(self.trial.candidate.launch.block, lane)

    def rests_on_input(self, taint: int) -> bool:
        """A run-time size or a buffer's contents goes into it, and so not only constants."""
        return self.trial.causes.has(taint, Kind.GUESS) or self.trial.causes.has(taint, Kind.DATA)

    def suspect(
        self,
        finding: Finding,
        claim: Claim,
        taint: int,
        threads: Sequence[tuple[Dim3, int]],
        essential: int | None = None,
        at_any_size: bool = False,
        offset: int | None = None,
        holds_for_any_instance: bool = False,
    ) -> Iterator[Suspicion]:
        """Adds the witness and the assumptions. Gives nothing where the fault rests on code that was not understood.

        `essential` is the part of the taint whose exact values matter, if that is not all of it. With `at_any_size`, a
        fault at one size that the host accepts stands, even if other sizes do not show it. With
        `holds_for_any_instance`, it is of a kind that made-up template sizes do not cause.
        """
        trial, causes = self.trial, self.trial.causes
        if taint & causes.opaque:
            return
        candidate = trial.candidate
        named = causes.of(taint, Kind.GUESS, Kind.DATA, Kind.CALL, Kind.FORCED)
        assumptions = tuple(dict.fromkeys((*wording.assumed(list(named)), *self.assumptions)))
        severity = Severity.WARNING if assumptions and finding.severity is Severity.ERROR else finding.severity
        is_sized = causes.has(taint, Kind.GUESS) and not (at_any_size and trial.is_free(taint))
        is_guessed = is_sized or candidate.kernel.is_guessed
        essential = taint if essential is None else essential
        guesses = (candidate.guessed.get(str(each.key), 0) for each in causes.of(essential, Kind.GUESS))
        is_doubtful = (
            taint & taints.DOUBT
            or essential & taints.UNSET
            or (candidate.is_invented and not holds_for_any_instance)
            or any(mask & candidate.refused for mask in guesses)
        )
        is_forced = causes.has(taint, Kind.FORCED)
        involved = tuple(Thread(block, candidate.launch.block.position(lane)) for block, lane in threads)
        blocks = tuple(dict.fromkeys(each.block for each in involved))
        witness = replace(candidate.witness, blocks=blocks, threads=involved, fills=trial.fills)
        finding = replace(
            finding,
            severity=Severity.INFO if is_doubtful or is_forced else severity,
            related=(
                *finding.related,
                *(each for each in wording.calls(*claim.sites) if each.location != finding.location),
            ),
            assumptions=assumptions,
            witness=witness,
            launched_at=candidate.launched_at.location if candidate.launched_at else None,
        )
        is_rough = bool(taint & (taints.CUT | taints.SIGNAL | causes.poison))
        yield Suspicion(finding, candidate.kernel, claim, is_rough, is_guessed, offset)
        if is_forced and not is_doubtful and severity is not Severity.INFO:  # the launch's own data may lead there
            yield Suspicion(replace(finding, severity=severity), candidate.kernel, claim, True, is_guessed, offset)


class Rule(Struct, frozen=True):
    name: str
    summary: str
    explanation: str
    bad: str  # a whole file that the rule flags
    good: str  # the same, mended
    in_run: Callable[[Run], Iterable[Suspicion]] | None = None
    at_launch: Callable[[Configuration], Iterable[Finding]] | None = None
    on_trace: Callable[[TracedLaunch], Iterable[Suspicion]] | None = None
    on_host: Callable[[HostUse], Iterable[Finding]] | None = None
    needs_ragged_sizes: bool = False  # also judge a run in which the last block is not full
