"""Checks the embedded sources of a file, and joins their reports into the file's."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cuda_lint_analyzer.rules import not_analyzed
from cuda_lint_ir.findings import Finding, Severity, Status
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import replace

from .._analysis import pipeline
from .._analysis.results import INTERNAL_ERROR, FileReport, KernelReport
from .._analysis.units import Units
from .._config import rule_pages
from .._project.notebooks import file_of
from .._project.project import UnreadableFile
from . import extraction
from .overlay import Overlay, options_for
from .sources import EmbeddedSource

Check = Callable[[Units, str], FileReport]  # of a C++ file

_UNSEEN_LAUNCHES = "it has no other launches than those that were followed"
_LEAST_CHECKED_FIRST = (Status.SKIPPED, Status.PARTIAL, Status.CHECKED, Status.INACTIVE)


def check_container(units: Units, path: str, plain: FileReport, check: Check = pipeline.check_file) -> FileReport:
    """Adds the kernels in a file's strings and cells to `plain`, which is the file's report as C++.

    A kernel that only Python launches is checked as Python compiles it.
    """
    try:
        reports = [_check_source(units, each, path, check) for each in extraction.sources_of(units.project, path)]
    except UnreadableFile as error:
        return FileReport(path, problem=str(error))
    except Exception as error:
        if os.environ.get(pipeline.DEBUG_VARIABLE):
            raise
        return replace(plain, problem=f"{INTERNAL_ERROR}: {type(error).__name__}: {error}"[:200])
    kernels = _least_checked(kernel for each in reports for kernel in each.kernels)
    lines = {each.location[:2] for each in kernels}
    kept = [each for each in plain.kernels if each.launched_at or each.location[:2] not in lines]
    replaced = {each.name for each in plain.kernels} - {each.name for each in kept}
    kernels = [each for each in kernels if not any(each.location[:2] == other.location[:2] for other in kept)]
    findings = [finding for each in reports for finding in each.findings]
    others = {other for each in reports for other in each.launches_into} - {path}
    return FileReport(
        path,
        (*kept, *kernels),
        (*(each for each in plain.findings if each.kernel not in replaced), *findings),
        (*plain.launches_into, *sorted(others)),
        plain.problem or next((each.problem for each in reports if each.problem), None),
    )


def _check_source(units: Units, source: EmbeddedSource, path: str, check: Check) -> FileReport:
    """A kernel that is written in another file is left to the check of that file."""
    options = options_for(source, units.options)
    report = check(Units(Overlay(units.project, source, is_mapped=True), options), source.path)
    own = [each for each in report.kernels if file_of(each.location.path) == path]
    foreign = {each.name for each in report.kernels} - {each.name for each in own}
    findings = [assuming(each, source) for each in report.findings if each.kernel not in foreign]
    if source.gap:
        findings += (
            not_analyzed.finding(each.name, each.location, source.gap) for each in own if each.status is Status.CHECKED
        )
    homes = [file_of(each.location.path) for each in report.kernels if each.name in foreign]
    homes += (each for each in report.launches_into if each not in source.texts)
    return FileReport(
        path, tuple(_qualified(each, source) for each in own), tuple(findings), tuple(homes), report.problem
    )


def assuming(finding: Finding, source: EmbeddedSource) -> Finding:
    """The finding, with what was guessed to put its source together."""
    if finding.rule == rule_pages.NOT_ANALYZED:
        return finding
    for guess in source.guesses:
        finding = finding.assuming(guess)
    is_of_a_guess = source.has_guessed_sizes and finding.rule == "shared-limit" and finding.assumptions
    return finding if source.is_used and not is_of_a_guess else replace(finding, severity=Severity.INFO)


def _qualified(kernel: KernelReport, source: EmbeddedSource) -> KernelReport:
    if source.gap and kernel.status is Status.CHECKED:
        return replace(kernel, status=Status.PARTIAL, reason=source.gap, proof=None)
    if kernel.proof and kernel.proof.is_proved:
        assumptions = (*kernel.proof.assumptions, *source.guesses, *[_UNSEEN_LAUNCHES] * source.has_unseen_launches)
        return replace(kernel, proof=replace(kernel.proof, assumptions=assumptions))
    return kernel


class _Thoroughness(NamedTuple):
    """How much a report says of its kernel. It sorts as a tuple."""

    status_rank: int
    is_proved: bool
    fewer_assumptions: int  # their number, negated


def _least_checked(kernels: Iterable[KernelReport]) -> list[KernelReport]:
    """One report for each kernel, of all the variants in which it is compiled."""
    variants: dict[tuple[Location, str], list[KernelReport]] = {}
    for each in kernels:
        variants.setdefault((each.location, each.name), []).append(each)
    return [min(group, key=_thoroughness) for group in variants.values()]


def _thoroughness(kernel: KernelReport) -> _Thoroughness:
    proof = kernel.proof
    return _Thoroughness(
        _LEAST_CHECKED_FIRST.index(kernel.status),
        bool(proof and proof.is_proved),
        -len(proof.assumptions if proof else ()),
    )
