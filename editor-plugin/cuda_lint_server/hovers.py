"""Explains a finding's rule, and tells how a kernel or a launch fills the device. Elsewhere it says nothing."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from cuda_lint._config import rule_pages
from cuda_lint._ide.outlook import CheckedKernel, LaunchFacts
from cuda_lint._output.notes import notes
from cuda_lint._output.terminal import counted
from cuda_lint_ir.devices import occupancy
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.source import Location

from .lenses import state
from .markup import Markup
from .positions import contains
from .view import View


def hover(view: View, position: types.Position, markup: Markup) -> types.Hover | None:
    place = view.positions.place(view.path, position)
    topics: list[tuple[Location, Iterator[str]]] = [
        *((each.finding.location, _finding(each.finding, markup)) for each in view.findings),
        *((each.report.location, _kernel(each, markup)) for each in view.sheet.kernels),
        *((each.location, _launch(each.facts, "launches", markup)) for each in view.sheet.launches),
    ]
    found = [(at, paragraphs) for at, paragraphs in topics if contains(at, *place)]
    if not found:
        return None
    content = markup.content(paragraph for _, paragraphs in found for paragraph in paragraphs)
    return types.Hover(content, view.positions.range(found[0][0]))


def _finding(finding: Finding, markup: Markup) -> Iterator[str]:
    page = rule_pages.pages()[finding.rule]
    yield f"{markup.strong(page.name)}: {page.summary}"
    yield markup.items(map(markup.text, notes(finding)))
    yield from (" ".join(each.split()) for each in page.explanation.split("\n\n"))


def _kernel(kernel: CheckedKernel, markup: Markup) -> Iterator[str]:
    report = kernel.report
    if report.reason or not kernel.facts:
        yield f"{markup.strong('cuda-lint')}: {markup.text(f'{report.name} is {state(kernel)}')}"
    if kernel.facts:
        yield from _launch(kernel.facts, "checked with", markup)


def _launch(facts: LaunchFacts, verb: str, markup: Markup) -> Iterator[str]:
    launch = facts.launch
    yield f"{markup.strong('cuda-lint')}: {verb} {markup.code(f'{facts.kernel}{launch}')}"
    threads = launch.block.volume
    spare = -threads % WARP_SIZE
    warps = counted(-(-threads // WARP_SIZE), "warp") + (f", with {counted(spare, 'idle lane')}" if spare else "")
    static = "unknown" if facts.static_shared_bytes is None else f"{facts.static_shared_bytes:,} bytes"
    dynamic = (
        "unknown" if launch.shared_bytes is None else f"{launch.shared_bytes:,} bytes{_guess(facts.known.shared_bytes)}"
    )
    yield markup.items(
        [
            f"Grid: {counted(launch.grid.volume, 'block')}{_guess(facts.known.grid)}",
            f"Block: {counted(threads, 'thread')}{_guess(facts.known.block)} in {warps}",
            f"Shared memory: static {static}, dynamic {dynamic}",
            *_occupancy(facts, markup),
        ]
    )
    yield "Register use is unknown, and may lower the occupancy."


def _guess(is_known: bool) -> str:
    return "" if is_known else " (a guess)"


def _occupancy(facts: LaunchFacts, markup: Markup) -> Iterator[str]:
    device, block = facts.device, facts.launch.block
    shared = (facts.static_shared_bytes or 0) + (facts.launch.shared_bytes or 0)
    is_valid = all(0 < size <= most for size, most in zip(block, device.max_block, strict=True))
    found = occupancy(device, block.volume, shared_bytes=shared) if is_valid else None
    title = f"Occupancy on {markup.text(device.name)}"
    if found and found.blocks_per_sm:
        yield f"{title}: at most {found.warps_per_sm / device.warps_per_sm:.0%}, limited by {found.limited_by}"
        yield f"On one SM: {counted(found.blocks_per_sm, 'block')}, {found.warps_per_sm} of {device.warps_per_sm} warps"
    else:
        yield f"{title}: none, as it cannot run such a block"
