"""The line above each kernel: its state, and a way to simulate it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from lsprotocol import types

from cuda_lint._ide.outlook import CheckedKernel
from cuda_lint._output.terminal import counted, harmless
from cuda_lint_ir.findings import Status

from . import simulate
from .view import View

_STATES = {
    Status.CHECKED: "checked",
    Status.PARTIAL: "partly checked",
    Status.SKIPPED: "not checked",
    Status.INACTIVE: "not checked",
}


def lenses(view: View) -> Iterator[types.CodeLens]:
    for kernel in view.sheet.kernels:
        extent = kernel.report.extent
        start = view.positions.position(view.path, extent.line, extent.column)
        at = types.Range(start, start)
        yield types.CodeLens(at, types.Command(_title(view, kernel), command=""))
        if kernel.report.status is not Status.INACTIVE:
            yield types.CodeLens(at, simulate.command_for_kernel(view, kernel))


def state(kernel: CheckedKernel) -> str:
    reason = kernel.report.reason
    return _STATES[kernel.report.status] + (f": {harmless(reason)}" if reason else "")


def _title(view: View, kernel: CheckedKernel) -> str:
    counts = Counter(each.finding.severity for each in view.alarms_of(kernel))
    parts = [*(counted(count, severity) for severity, count in counts.items()), state(kernel)]
    return f"cuda-lint: {', '.join(parts)}".replace("$(", "$ (")  # VS Code would draw an icon there
