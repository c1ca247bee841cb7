"""The results at one moment. They are immutable, so another thread can show them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.launch import Launch
from cuda_lint_ir.source import Location, Source

from .._analysis.launches import Known
from .._analysis.results import KernelReport


class LaunchFacts(NamedTuple):
    """What a hover says of a launch."""

    kernel: str  # with namespaces and template arguments
    launch: Launch
    device: Device
    static_shared_bytes: int | None  # None if the kernel's definition was not seen
    known: Known
    is_refused: bool = False  # it breaks a limit, and the kernel has no other


class WrittenLaunch(NamedTuple):
    location: Location
    facts: LaunchFacts


class CheckedKernel(NamedTuple):
    report: KernelReport
    facts: LaunchFacts | None  # of the launch that suits it best


class ReportedFinding(NamedTuple):
    """A finding, and one place at which to mark it."""

    finding: Finding
    home: str  # the file whose check gave it
    location: Location  # its own, or for a second mark the place in `home` that leads to it

    @property
    def is_second_mark(self) -> bool:
        return self.location != self.finding.location


class Level(Enum):
    ERROR = auto()
    WARNING = auto()
    INFORMATION = auto()
    HINT = auto()


class Notice(NamedTuple):
    """A lasting message that is no finding, such as a mistake in the settings."""

    location: Location
    level: Level
    code: str
    message: str
    source: Source  # the text that the location refers to


class DocumentResults(NamedTuple):
    """The kernels and launches of one open file or cell."""

    version: int
    kernels: Sequence[CheckedKernel]
    launches: Sequence[WrittenLaunch]
    can_simulate: bool = True  # False for kernels in strings and cells


class Snapshot(NamedTuple):
    documents: Mapping[str, DocumentResults]
    findings: Sequence[ReportedFinding]  # those in the open files, and those of their kernels, in order of place
    sources: Mapping[str, Source]  # the texts that all the places refer to
    notices: Sequence[Notice]
    is_settled: bool  # the command line would now say the same
