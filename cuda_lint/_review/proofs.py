"""What users are told about the proof of a kernel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cuda_lint_ir.findings import Finding, Proof, Severity, Status

from .._analysis.results import KernelReport
from .._config.rule_pages import NOT_PROVED


def proof_of(kernel: KernelReport) -> Proof:
    """The kernel's proof, or why it has none. Where none was attempted, the reason is that of the kernel's status."""
    return kernel.proof or Proof(is_proved=False, reason=kernel.reason or "no proof was attempted")


def missing_proofs(kernels: Iterable[KernelReport]) -> Iterator[Finding]:
    """A warning for each kernel that is compiled and has no proof."""
    for kernel in kernels:
        if kernel.status is not Status.INACTIVE and not (proof := proof_of(kernel)).is_proved:
            message = f"{kernel.name} is not proved: {proof.reason}"
            yield Finding(NOT_PROVED.name, Severity.WARNING, kernel.location, kernel.name, message)
