"""Shows each fault once, as it happens, and keeps the findings for the end of the run."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Mapping, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity, Status
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import replace

from ..._analysis.results import FileReport, KernelReport
from ..._config.configuration import Configuration
from ..._output.terminal import painter
from ..._project.project import Project
from .connection import Stack
from .host_lines import HostLines


class Reporter:
    def __init__(self, configuration: Configuration, lines: HostLines, program_path: str, colour: str) -> None:
        self.project = Project(configuration.root)
        self.findings: list[Finding] = []
        self.suppressed = 0
        self.kernels: dict[ir.KernelDefinition, KernelReport] = {}  # those that were launched
        self.paint = painter(sys.stderr, colour)
        self._configuration = configuration
        self._lines = lines
        self._nowhere = Location(os.path.abspath(program_path), 1, 1, 1, 1)
        self._seen: set[Hashable] = set()

    def add_texts(self, texts: Mapping[str, str]) -> None:
        """Excerpts show a file as the program was built from it."""
        self.project = self.project.with_texts(texts)

    def add_kernel(self, definition: ir.KernelDefinition, problem: str | None = None) -> None:
        """`problem` is why a launch of it could not be run to its end."""
        if not definition.span.source.is_library and (problem or definition not in self.kernels):
            places = definition.span.location, definition.extent.location
            status = Status.PARTIAL if problem else Status.CHECKED
            self.kernels[definition] = KernelReport(definition.name, *places, status, problem)

    def is_new(self, *key: Hashable) -> bool:
        """True the first time that it is asked. It spares a fault in a loop the cost of its message."""
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def place(self, stack: Stack) -> Location:
        """The innermost of the user's lines, or the program itself if it has no table of lines."""
        return next(iter(self._lines.of(stack, self.project)), self._nowhere)

    def context(self, stack: Stack, label: str) -> list[Related]:
        """That line with a label, if there is one."""
        return [Related(each, label, is_context=True) for each in self._lines.of(stack, self.project)[:1]]

    def report_call(
        self,
        stack: Stack,
        rule: str,
        message: str,
        help: str,
        related: Sequence[Related] = (),
        severity: Severity = Severity.ERROR,
        kernel: str = "",
    ) -> None:
        """For a fault in the host's code. A helper that wraps the call says little, so its caller is shown too."""
        if self.is_new(rule, stack):
            callers = (Related(each, "called from here", True) for each in self._lines.of(stack, self.project)[1:2])
            place, related = self.place(stack), (*related, *callers)
            self.report(Finding(rule, severity, place, kernel, message, Evidence.SIMULATED, "", related, help=help))

    def report(self, finding: Finding) -> Finding | None:
        """Shows a finding that is new, unless the project's settings or comments hide it. Gives it as it is shown."""
        from ..._batch.check import Entry  # a run with no fault need not load these
        from ..._output import text
        from ..._review.review import review

        places = frozenset([finding.location, *(each.location for each in finding.related if not each.is_context)])
        if not self.is_new(finding.rule, places):
            return None
        kernels = tuple(each for each in self.kernels.values() if each.name == finding.kernel)
        home = kernels[0].location.path if kernels else finding.location.path
        reviewed = review(self._configuration, self.project, [FileReport(home, kernels, (finding,))])
        shown = next((each for each in reviewed.findings if each.rule == finding.rule), None)
        if shown is None or shown.severity is Severity.INFO:
            self.suppressed += 1
            return None
        self.findings.append(shown)
        # With no witness, the notes leave out how to replay it, which would be on made-up inputs.
        lines = text.full(Entry(replace(shown, witness=None), home, self.project), self.paint, ())
        print(*lines, "", sep="\n", file=sys.stderr, flush=True)
        return shown
