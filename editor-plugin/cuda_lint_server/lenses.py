"""The line above each kernel: its state, and a way to simulate it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from lsprotocol import types

from cuda_lint._ide import CheckedKernel, Status, counted, describe_status, harmless

from . import simulate
from .view import View


def lenses(view: View) -> Iterator[types.CodeLens]:
    for kernel in view.results.kernels:
        extent = kernel.report.extent
        start = view.positions.position(view.path, extent.line, extent.column)
        at = types.Range(start, start)
        yield types.CodeLens(at, types.Command(_title(view, kernel), command=""))
        if kernel.report.status is not Status.INACTIVE and view.results.can_simulate:
            yield types.CodeLens(at, simulate.command_for_kernel(view, kernel))


def _title(view: View, kernel: CheckedKernel) -> str:
    counts = Counter(each.finding.severity for each in view.alarms_of(kernel))
    parts = [*(counted(count, severity) for severity, count in counts.items()), harmless(describe_status(kernel))]
    return f"cuda-lint: {', '.join(parts)}".replace("$(", "$ (")  # VS Code would draw an icon there
