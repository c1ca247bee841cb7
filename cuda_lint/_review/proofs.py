"""What users are told about the proof of a kernel."""

from __future__ import annotations

from cuda_lint_ir.findings import Proof

from .._analysis.results import KernelReport


def proof_of(kernel: KernelReport) -> Proof:
    """The kernel's proof, or why it has none. Where none was attempted, the reason is that of the kernel's status."""
    return kernel.proof or Proof(is_proved=False, reason=kernel.reason or "no proof was attempted")
