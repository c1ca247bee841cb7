"""Replays one of the checker's findings: finds it by its line, and tells the fault in that finding's own terms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cuda_lint_ir.findings import Evidence, Finding
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import replace

from .._analysis.pipeline import FileAnalysis, KernelAnalysis
from .._analysis.subjects import ListedKernel
from .._analysis.units import Units
from .._embedded.readings import Reading, readings
from .._errors import UsageError
from .._output.notes import quoted
from .._project.notebooks import file_of
from .._project.paths import shown_line, shown_path
from . import embedded, kernels
from .messages.words import Names
from .records import BLOCK, GRID, SHARED_BYTES, Choice, FindingAt, Origin, Problem, Request, Role, Suspected


class _Found(NamedTuple):
    finding: Finding
    checked: KernelAnalysis
    subject: ListedKernel
    reading: Reading


def _findings(units: Units, path: str) -> Iterator[_Found]:
    for reading in readings(units, path):
        analysis = FileAnalysis(reading.units, reading.path)
        for subject in analysis.subjects:
            checked = analysis.kernel(subject)
            yield from (_Found(each, checked, subject, reading) for each in checked.concluded(confirm=True))


def choose_witness(units: Units, request: Request, wanted: FindingAt) -> Choice:
    """The launch and the inputs that show the finding on a line. Raises `UsageError`."""
    found: list[_Found] = []
    for path in dict.fromkeys((request.path, file_of(wanted.path))):
        found += _findings(units, path)
        if matches := [each for each in found if _closeness(each.finding, wanted)]:
            break
    else:
        places = dict.fromkeys(shown_line(each.location) for each, *_ in found if each.witness)
        hint = f"there are some at {', '.join(places)}" if places else "the checker has none to replay in this file"
        raise UsageError(f"there is no finding at {shown_path(wanted.path)}:{wanted.line}; {hint}")
    cells = {each.finding.location.path for each in matches if _closeness(each.finding, wanted) == 2}
    if len(cells) > 1:
        example = quoted(f"{shown_path(min(cells))}:{wanted.line}")
        raise UsageError(f"several cells have a finding on line {wanted.line}; name one, as in --finding {example}")
    finding, checked, subject, reading = max(matches, key=lambda each: _fit(each, wanted))
    witness = finding.witness
    if witness is None:
        raise UsageError(
            f"the {finding.rule} finding on line {wanted.line} comes from no run, so there is none to replay"
        )
    suspicions = [each for each in checked.suspicions if each.finding.witness == witness]
    suspicions = [each for each in suspicions if each.finding.location == finding.location]
    kernel, home = suspicions[0].kernel, subject.homes[0]
    arguments = kernels.completed_arguments(kernel, request, witness.arguments)
    origins = dict.fromkeys((GRID, BLOCK, SHARED_BYTES, *arguments), Origin.WITNESS)
    choice = Choice(
        kernel,
        checked.device or home.unit.device,
        witness.launch,
        arguments,
        origins | dict.fromkeys(request.arguments, Origin.GIVEN),
        witness.fill,
        {**witness.fills, **request.fills},
        kernels.assumptions(home, kernel),
        finding.launched_at,
        [Suspected(each.claim, each.finding) for each in suspicions],
        finding,
        replayed_offset=next((each.offset for each in suspicions if each.finding.message == finding.message), None),
    )
    return embedded.qualified(choice, reading)


def _fit(found: _Found, wanted: FindingAt) -> tuple[int, ...]:
    """Among equals, a kernel that Python compiles is replayed as Python compiles it, which is how it is checked."""
    finding = found.finding
    return bool(finding.witness), _closeness(finding, wanted), -finding.severity.rank, bool(found.reading.source)


def _closeness(finding: Finding, wanted: FindingAt) -> int:
    """2 for a finding on that line, 1 for one that involves it, and else 0."""

    def covers(at: Location) -> bool:
        return wanted.path in (at.path, file_of(at.path)) and at.line <= wanted.line <= at.end_line

    if wanted.rule not in (None, finding.rule):
        return 0
    return 2 if covers(finding.location) else int(any(covers(each.location) for each in finding.related))


def as_reported(choice: Choice, problem: Problem) -> Problem:
    """Retells a replayed fault with the threads and the element that its finding names.

    One pair of accesses races on many elements, and the simulator keeps whichever it meets first. The user, who comes
    from the finding's message, must meet the same example here.
    """
    finding, witness, fault = choice.replayed, choice.witness, problem.fault
    if not (finding and witness and fault and fault.place):
        return problem
    has_other_inputs = Origin.GIVEN in choice.origins.values() or choice.fills != witness.fills
    sites = next((each.claim.sites for each in choice.suspected if each.finding.message == finding.message), ())
    if has_other_inputs or len(sites) != len(witness.threads) or set(sites) != set(fault.sites[: len(sites)]):
        return problem
    labels, names = [finding.label, *(each.message for each in finding.related)], Names(choice.launch)
    actors = zip(labels, sites, witness.threads, strict=False)
    roles = [Role(label, site, thread.block, [names.rank(thread)]) for label, site, thread in actors]
    retold = replace(finding, severity=problem.finding.severity, evidence=Evidence.SIMULATED)
    place = None if choice.replayed_offset is None else fault.place._replace(offset=choice.replayed_offset)
    return problem._replace(finding=retold, roles=roles, fault=replace(fault, place=place)) if roles else problem
