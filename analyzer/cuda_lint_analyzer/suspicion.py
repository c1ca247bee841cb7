"""A finding before the simulator has had its say, and how the verdicts settle a kernel's findings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.faults import Claim, Verdict
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, replace

_FAMILIES = {"warp-race": "shared-race", "barrier-after-exit": "divergent-barrier"}
_MOST_RELATED = 12
# What was never written, or never written in time, follows from these.
_ROOT_CAUSES = frozenset(
    {"shared-race", "warp-race", "divergent-barrier", "barrier-after-exit", "shared-out-of-bounds"}
    | {"async-race", "barrier-misuse", "cluster-lifetime"}
)


def family(rule: str) -> str:
    return _FAMILIES.get(rule, rule)


class Suspicion(Struct, frozen=True, eq=False):
    finding: Finding  # with the severity that it has when reproduced
    kernel: ir.Function
    claim: Claim
    is_rough: bool  # the checker only approximated it, so it is nothing unless it is reproduced
    is_guessed: bool  # it rests on a guessed size
    offset: int | None = None  # of the bytes that the message names, in their array
    is_spare: bool = False  # another has the same claim, and this one counts only if that one's replay shows nothing

    @property
    def places(self) -> set[Span]:
        """Of the operations that it is about, whichever calls lead there."""
        return {site[-1] for site in self.claim.sites}


def conclude(suspicions: Sequence[Suspicion], verdicts: Mapping[Suspicion, Verdict]) -> list[Finding]:
    """One finding for each fault. A suspicion with no verdict was not replayed."""
    findings = [finding for each in suspicions if (finding := _settle(each, verdicts.get(each)))]
    if any(each.rule in _ROOT_CAUSES and each.severity is not Severity.INFO for each in findings):
        findings = [each for each in findings if each.rule != "shared-uninitialized"]
    # A library's block primitive that only some threads call also breaks the masks inside it.
    divergent = {
        each.location
        for each in findings
        if family(each.rule) == "divergent-barrier" and each.severity is not Severity.INFO
    }
    return merge([each for each in findings if each.rule != "warp-mask" or each.location not in divergent])


def _settle(suspicion: Suspicion, verdict: Verdict | None) -> Finding | None:
    finding = suspicion.finding
    if verdict is Verdict.REPRODUCED or finding.evidence is Evidence.SIMULATED:
        return replace(finding, evidence=Evidence.SIMULATED)
    if suspicion.is_spare or (suspicion.is_rough and verdict is not None):
        return None
    if suspicion.is_rough or verdict is Verdict.CLEAN or finding.severity is Severity.INFO:
        return replace(finding, severity=Severity.INFO)
    return replace(finding, severity=Severity.WARNING)


def _lines(finding: Finding) -> set[tuple[str, int]]:
    """Where the fault is, leaving out the calls that lead there."""
    places = [finding.location, *(each.location for each in finding.related if not each.is_context)]
    return {(each.path, each.line) for each in places}


def merge(findings: Sequence[Finding]) -> list[Finding]:
    """Findings of one family that share a line are one fault. The gravest speaks for it."""
    merged: list[Finding] = []
    for finding in sorted(
        findings, key=lambda each: (each.severity.rank, each.rule in _FAMILIES, each.evidence is Evidence.STATIC)
    ):
        lines = _lines(finding)
        twin = next(
            (
                at
                for at, each in enumerate(merged)
                if family(each.rule) == family(finding.rule) and lines & _lines(each)
            ),
            None,
        )
        if twin is None:
            merged.append(finding)
        elif finding.severity is not Severity.INFO:
            kept = merged[twin]
            known = {kept.location[:2], *(each.location[:2] for each in kept.related)}
            others = [
                Related(finding.location, finding.label),
                *(each for each in finding.related if not each.is_context),
            ]
            added = {each.location[:2]: each for each in others if each.location[:2] not in known}
            extra = (Related(each.location, f"also: {each.message.removeprefix('also: ')}") for each in added.values())
            merged[twin] = replace(kept, related=(*kept.related, *extra)[:_MOST_RELATED])
    return merged
