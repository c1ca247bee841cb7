"""What a rule is, and what it is given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cuda_lint_ir.devices import CURRENT_DEVICES, Device
from cuda_lint_ir.faults import Claim
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.launch import Dim3, Thread, Witness
from cuda_lint_ir.source import Location, Site, Span, user_spans

from .. import taints, wording
from ..lanes.machine import Trial
from ..launches.sites import DEVICE, LaunchSite, OptIn
from ..suspicion import Suspicion
from ..taints import Kind


class Targets(NamedTuple):
    devices: Sequence[Device]
    is_default: bool  # nobody named one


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

    def suspect(
        self,
        finding: Finding,
        claim: Claim,
        taint: int,
        threads: Sequence[tuple[Dim3, int]],
        essential: int | None = None,
        at_any_size: bool = False,
    ) -> Iterator[Suspicion]:
        """Adds the witness and the assumptions. Gives nothing where the fault rests on code that was not understood.

        `essential` is the part of the taint whose exact values matter, if that is not all of it. With `at_any_size`, a
        fault at one size that the host accepts stands, even if other sizes do not show it.
        """
        trial, causes = self.trial, self.trial.causes
        if taint & causes.opaque:
            return
        candidate = trial.candidate
        named = causes.of(taint, Kind.GUESS, Kind.DATA, Kind.CALL, Kind.FORCED)
        assumptions = tuple(dict.fromkeys((*(each.text for each in named), *self.assumptions)))
        severity = Severity.WARNING if assumptions and finding.severity is Severity.ERROR else finding.severity
        is_sized = causes.has(taint, Kind.GUESS) and not (at_any_size and trial.is_free(taint))
        is_guessed = is_sized or candidate.kernel.is_guessed
        guesses = (
            candidate.guessed.get(str(each.key), 0)
            for each in causes.of(taint if essential is None else essential, Kind.GUESS)
        )
        is_doubtful = (
            taint & (taints.DOUBT | causes.masks[Kind.FORCED])
            or candidate.is_invented
            or any(mask & candidate.refused for mask in guesses)
        )
        involved = tuple(Thread(block, candidate.launch.block.position(lane)) for block, lane in threads)
        blocks = tuple(dict.fromkeys(each.block for each in involved))
        witness = Witness(
            candidate.kernel.name, candidate.launch, candidate.arguments, blocks, involved, candidate.fill, trial.fills
        )
        finding = replace(
            finding,
            severity=Severity.INFO if is_doubtful else severity,
            related=(
                *finding.related,
                *(each for each in wording.calls(*claim.sites) if each.location != finding.location),
            ),
            assumptions=assumptions,
            witness=witness,
            launched_at=candidate.launched_at.location if candidate.launched_at else None,
        )
        is_rough = bool(taint & (taints.CUT | taints.SIGNAL | causes.poison))
        yield Suspicion(finding, candidate.kernel, claim, is_rough, is_guessed)


class Configuration(NamedTuple):
    """One launch, to be held against the devices' limits."""

    site: LaunchSite
    targets: Targets
    static_shared: int
    opt_ins: Sequence[OptIn]  # that may apply to the kernel

    def answers_for(self, unknowns: int) -> bool:
        """The number is fixed here, or follows the size of the data."""
        return not unknowns & ~DEVICE or self.site.is_input(unknowns)

    def refusals(self, objection: Callable[[Device], str | None]) -> Iterator[tuple[str, bool]]:
        """Why a target refuses the launch, naming it unless all would; and whether that is certain."""
        devices = self.targets.devices[:1] if self.site.suits_device else self.targets.devices
        refused = next(((device, reason) for device in devices if (reason := objection(device))), None)
        if refused:
            is_everywhere = all(map(objection, CURRENT_DEVICES))
            is_alike = is_everywhere and len({objection(each) for each in CURRENT_DEVICES}) == 1
            yield (
                refused[1] + ("" if is_alike else f" on {refused[0].name}"),
                is_everywhere or not self.targets.is_default,
            )

    def finding(
        self, rule: str, message: str, help: str, unknowns: int, is_certain: bool = True, site: Site = ()
    ) -> Finding:
        """An error, unless the numbers come from values that are only known at run time."""
        launch = self.site
        kernel = launch.kernel.kernel
        assert kernel
        guessed = launch.assumed(unknowns & ~DEVICE)
        assumptions = [*guessed[:3], *launch.guesses]
        if launch.hedge and not guessed:
            assumptions.append(launch.hedge)
        if self.targets.is_default and (unknowns & DEVICE or not is_certain):
            assumptions.append(f"the target is {self.targets.devices[0].name}")
        severity = (
            Severity.INFO if guessed or launch.is_guessed else Severity.WARNING if assumptions else Severity.ERROR
        )
        related: list[Related] = list(wording.calls(site or launch.site))
        launched_at: Location = user_spans(launch.site)[-1].location
        if site:
            related.insert(0, Related(launched_at, "launched here"))
        elif (sizes := _chevrons(user_spans(launch.site)[-1])) and sizes.line != launched_at.line:
            related.insert(0, Related(sizes, "the launch's sizes"))
        return Finding(
            rule,
            severity,
            wording.place(site) if site else _up_to_arguments(user_spans(launch.site)[-1]),
            kernel.definition.name,
            message,
            Evidence.COMPUTED,
            label=f"{launch.kernel.name}{launch.launch}" if not site else "",
            related=tuple(related),
            assumptions=tuple(dict.fromkeys(assumptions)),
            help=help,
            launched_at=launched_at,
        )


def _up_to_arguments(launch: Span) -> Location:
    return launch._replace(end=launch.start + len(launch.text.removesuffix("(").rstrip())).location


def _chevrons(launch: Span) -> Location | None:
    start, end = launch.text.find("<<<"), launch.text.find(">>>", launch.text.find("<<<"))
    return Span(launch.source, launch.start + start, launch.start + end + 3).location if 0 <= start < end else None


class Rule(NamedTuple):
    name: str
    summary: str
    explanation: str
    bad: str  # a whole file that the rule flags
    good: str  # the same, mended
    in_run: Callable[[Run], Iterable[Suspicion]] | None = None
    at_launch: Callable[[Configuration], Iterable[Finding]] | None = None
    needs_ragged_sizes: bool = False  # also judge a run in which the last block is not full
