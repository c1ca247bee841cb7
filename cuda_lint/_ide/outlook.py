"""What an editor shows at one moment. None of it changes later, so it can be handed to another thread."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.launch import Launch
from cuda_lint_ir.source import Location, Source

from .._analysis.launches import Known
from .._analysis.results import KernelReport


class LaunchFacts(NamedTuple):
    kernel: str  # with namespaces and template arguments
    launch: Launch
    device: Device
    static_shared_bytes: int | None  # None if the kernel's definition was not seen
    known: Known


class WrittenLaunch(NamedTuple):
    location: Location
    facts: LaunchFacts


class CheckedKernel(NamedTuple):
    report: KernelReport
    facts: LaunchFacts | None  # of the launch that suits it best


class Shown(NamedTuple):
    finding: Finding
    home: str  # the file whose check gave it


class Sheet(NamedTuple):
    """Of one open file."""

    version: int
    kernels: Sequence[CheckedKernel]
    launches: Sequence[WrittenLaunch]


class Outlook(NamedTuple):
    sheets: Mapping[str, Sheet]
    findings: Sequence[Shown]  # those in the open files, and those of their kernels, in order of place
    sources: Mapping[str, Source]  # the texts that all the places refer to
    complaints: Sequence[str]  # about the settings
    is_settled: bool  # the command line would now say the same
