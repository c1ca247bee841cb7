"""Words for the lens above a kernel, and for hovers. The server lays them out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cuda_lint_ir.devices import occupancy
from cuda_lint_ir.findings import Finding, Proof, Status
from cuda_lint_ir.launch import WARP_SIZE

from .._config import rule_pages
from .._output.notes import notes
from .._output.terminal import counted
from .snapshot import CheckedKernel, LaunchFacts

_TOOL = "cuda-lint"
_STATES = {
    Status.CHECKED: "checked",
    Status.PARTIAL: "partly checked",
    Status.SKIPPED: "not checked",
    Status.INACTIVE: "not checked",
}


class Description(NamedTuple):
    """One section of a hover. Only `summary` and `paragraphs` are Markdown, and they never quote the user's source."""

    title: str
    summary: str
    code: str = ""  # follows the summary
    items: Sequence[str] = ()
    paragraphs: Sequence[str] = ()


def describe_status(kernel: CheckedKernel) -> str:
    """How far a kernel was checked, in a few words, such as "proved" or "partly checked: ..."."""
    report, proof = kernel.report, kernel.report.proof
    if proof and proof.is_proved:
        return f"proved, with {counted(len(proof.assumptions), 'assumption')}" if proof.assumptions else "proved"
    return _STATES[report.status] + (f": {report.reason}" if report.reason else "")


def describe_finding(finding: Finding) -> Description:
    page = rule_pages.pages()[finding.rule]
    paragraphs = [" ".join(each.split()) for each in page.explanation.split("\n\n")]
    return Description(page.name, page.summary, items=list(notes(finding)), paragraphs=paragraphs)


def describe_kernel(kernel: CheckedKernel) -> Iterator[Description]:
    """Why a kernel was not fully checked, or whether it was proved; and then its launch."""
    report = kernel.report
    if report.reason or not kernel.facts:
        yield Description(_TOOL, _STATES[report.status], items=[report.reason] if report.reason else [])
    if report.proof and report.status is Status.CHECKED:
        yield _describe_proof(report.proof)
    if kernel.facts:
        yield describe_launch(kernel.facts, "the device refuses" if kernel.facts.is_refused else "checked with")


def _describe_proof(proof: Proof) -> Description:
    if not proof.is_proved:
        return Description(_TOOL, "checked on sample launches, and not proved", items=[proof.reason])
    return Description(
        _TOOL,
        "proved free of shared races, divergent block barriers and shared overruns, under all of its launches",
        items=[f"assuming that {each}" for each in proof.assumptions],
    )


def describe_launch(facts: LaunchFacts, verb: str = "launches") -> Description:
    launch, known = facts.launch, facts.known
    threads = launch.block.volume
    spare = -threads % WARP_SIZE
    warps = counted(-(-threads // WARP_SIZE), "warp") + (f", with {counted(spare, 'idle lane')}" if spare else "")
    static = "unknown" if facts.static_shared_bytes is None else f"{facts.static_shared_bytes:,} bytes"
    dynamic = "unknown" if launch.shared_bytes is None else f"{launch.shared_bytes:,} bytes{_guess(known.shared_bytes)}"
    items = [
        f"Grid: {counted(launch.grid.volume, 'block')}{_guess(known.grid)}",
        f"Block: {counted(threads, 'thread')}{_guess(known.block)} in {warps}",
        f"Shared memory: static {static}, dynamic {dynamic}",
        *_occupancy(facts),
    ]
    caveat = "Register use is unknown, and may lower the occupancy."
    return Description(_TOOL, verb, f"{facts.kernel}{launch}", items, [caveat])


def _guess(is_known: bool) -> str:
    return "" if is_known else " (a guess)"


def _occupancy(facts: LaunchFacts) -> Iterator[str]:
    device, block = facts.device, facts.launch.block
    shared = (facts.static_shared_bytes or 0) + (facts.launch.shared_bytes or 0)
    is_valid = all(0 < size <= most for size, most in zip(block, device.max_block, strict=True))
    found = occupancy(device, block.volume, shared_bytes=shared) if is_valid else None
    title = f"Occupancy on {device.name}"
    if found and found.blocks_per_sm:
        yield f"{title}: at most {found.warps_per_sm / device.warps_per_sm:.0%}, limited by {found.limited_by}"
        yield f"On one SM: {counted(found.blocks_per_sm, 'block')}, {found.warps_per_sm} of {device.warps_per_sm} warps"
    else:
        yield f"{title}: none, as it cannot run such a block"
