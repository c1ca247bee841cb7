"""What users are told. These hold plain data only, so they can be cached and sent between processes."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from .launch import Witness
from .source import Location
from .structs import Struct, replace


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 for the gravest."""
        return list(Severity).index(self)


class Evidence(StrEnum):
    SIMULATED = "simulated"
    COMPUTED = "computed"
    STATIC = "static"


class Status(StrEnum):
    CHECKED = "checked"
    PARTIAL = "partial"
    SKIPPED = "skipped"
    INACTIVE = "inactive"


class Related(NamedTuple):
    location: Location
    message: str
    is_context: bool = False  # it leads to the fault or follows from it, such as a call or a use


class Edit(NamedTuple):
    """Text to put in the place of a range. An empty range makes it an insertion."""

    location: Location
    text: str


class Proof(Struct, frozen=True):
    """Whether a kernel was proved free of shared races, divergent block barriers and shared overruns."""

    is_proved: bool
    assumptions: tuple[str, ...] = ()  # of a proof; each completes "assuming that ..."
    reason: str = ""  # why there is none


class Finding(Struct, frozen=True):
    rule: str
    severity: Severity
    location: Location
    kernel: str  # without namespaces or template arguments
    message: str
    evidence: Evidence = Evidence.STATIC
    label: str = ""  # shown under the marked source
    related: tuple[Related, ...] = ()
    assumptions: tuple[str, ...] = ()  # each completes "assuming that ..."
    help: str = ""
    witness: Witness | None = None
    launched_at: Location | None = None
    edits: tuple[Edit, ...] = ()  # a fix that the rule itself knows to be safe

    def assuming(self, assumption: str) -> Finding:
        severity = Severity.WARNING if self.severity is Severity.ERROR else self.severity
        return replace(self, severity=severity, assumptions=tuple(dict.fromkeys((*self.assumptions, assumption))))
