"""What a check gives. These are plain data."""

from __future__ import annotations

from cuda_lint_ir.findings import Finding, Proof, Status
from cuda_lint_ir.launch import Witness
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import Struct

INTERNAL_ERROR = "internal error"  # starts a reason or a problem when the bug is ours


def internal_error(error: Exception) -> str:
    return f"{INTERNAL_ERROR}: {type(error).__name__}: {error}"[:200]


class KernelReport(Struct, frozen=True):
    name: str
    location: Location  # of the name
    extent: Location
    status: Status
    reason: str | None = None
    launch: Witness | None = None  # the launch that suits it best
    launched_at: Location | None = None
    static_shared_bytes: int = 0
    proof: Proof | None = None  # None where none was attempted


class FileReport(Struct, frozen=True):
    path: str
    kernels: tuple[KernelReport, ...] = ()
    findings: tuple[Finding, ...] = ()  # of its kernels and of its launches; they may lie in other files
    launches_into: tuple[str, ...] = ()  # other files with kernels that it launches
    problem: str | None = None  # why the file could not be read
