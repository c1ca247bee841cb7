"""Proposes a launch for the user to state in a comment above a kernel."""

from __future__ import annotations

from collections.abc import Sequence

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_ir.source import Source

from .._config.comments import directives
from .snapshot import CheckedKernel

_USUAL_LAUNCH = Launch(Dim3(), Dim3(256))


def launch_to_state(kernel: CheckedKernel, source: Source, findings: Sequence[Finding]) -> dict[str, str]:
    """The sizes that the kernel was checked with, by their names in a comment, for the user to correct.

    Those of a finding's witness come first. Only guesses are proposed, as a comment overrules the source. It is empty
    where there is none, or where the kernel has such a comment already.
    """
    if any(each.is_launch and each.subject_line == kernel.report.extent.line for each in directives(source)):
        return {}
    witnesses = [*(each.witness for each in findings), kernel.report.launch]
    launch = next((each.launch for each in witnesses if each), _USUAL_LAUNCH)
    known = kernel.facts.known if kernel.facts else None
    parts = {}
    if not (known and known.block):
        parts["block"] = str(launch.block).removeprefix("dim3").replace(" ", "")
    if launch.shared_bytes and not (known and known.shared_bytes):
        parts["shared-bytes"] = str(launch.shared_bytes)
    return parts
