"""Comments that suppress findings, and what is wrong with any `cuda-lint:` comment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.source import Location, Source
from cuda_lint_ir.structs import Struct, field

from .._analysis.results import KernelReport
from .._config import rule_pages, stated_launches
from .._config.comments import Directive, directives
from .._errors import UsageError, closest
from .._project.notebooks import file_of

_IGNORE = re.compile(r"ignore\s*\[(?P<rules>[^\]]*)\](?P<reason>.*)")
_LONGEST_HEAD = 2000  # characters before a kernel's body; it bounds the search in a file with no `;` or `{`
_FORM = "ignore[RULE] and the reason"


class Suppression(Struct):
    directive: Directive
    rules: list[str]
    kernel: KernelReport | None  # the one that it stands in, or above
    used: set[str] = field(default_factory=set)

    @property
    def is_for_whole_kernel(self) -> bool:
        return bool(self.kernel and self.kernel.extent.line <= self.directive.subject_line <= self.kernel.location.line)

    def covers(self, finding: Finding, home: str) -> bool:
        """Whether this suppresses a finding from the check of the file `home`. It may stand at either end of a race."""
        path, line = self.directive.location.path, self.directive.subject_line
        if finding.rule not in self.rules:
            return False
        if self.kernel and self.directive.is_above and self.is_for_whole_kernel:
            return finding.kernel == self.kernel.name and home == file_of(path)
        places = (finding.location, *(each.location for each in finding.related))
        return any(each.path == path and each.line <= line <= each.end_line for each in places)

    def unused(self, rule: str) -> Finding:
        message = f"there is no {rule} finding here to suppress"
        help = "remove the comment" if len(self.rules) == 1 else f"remove {rule} from the comment"
        return _warning(rule_pages.UNUSED_SUPPRESSION.name, self.directive.location, message, help)


class FileComments:
    def __init__(self, source: Source, kernels: Sequence[KernelReport]) -> None:
        self.suppressions: list[Suppression] = []
        self.invalid: list[Finding] = []
        for directive in directives(source):
            line = directive.subject_line
            kernel = next((each for each in kernels if each.extent.line <= line <= each.extent.end_line), None)
            if directive.is_launch:
                objections = _launch_objections(directive, source, kernel)
            else:
                objections = self._read_suppression(directive, kernel)
            self.invalid += (_warning(rule_pages.INVALID_COMMENT.name, directive.location, each) for each in objections)

    def _read_suppression(self, directive: Directive, kernel: KernelReport | None) -> Iterator[str]:
        found = _IGNORE.fullmatch(directive.text)
        if not found:
            word = re.split(r"[^\w-]", directive.text)[0]
            close = closest(word, ["ignore", *stated_launches.PARTS])
            hint = _FORM if close == "ignore" else f"{close}=SIZE" if close else f"{_FORM}, or a launch as block=SIZE"
            yield f"cannot read '{directive.text}'; write {hint}"
            return
        rules = []
        for name in found["rules"].replace(",", " ").split() or [""]:
            try:
                rules.append(rule_pages.known(name))
            except UsageError as error:
                yield str(error) if name else f"this suppression names no rule; write {_FORM}"
        if not re.search(r"\w", found["reason"]):
            yield "this suppression gives no reason; say after the brackets why the code is right"
        self.suppressions.append(Suppression(directive, rules, kernel))


def _launch_objections(directive: Directive, source: Source, kernel: KernelReport | None) -> Iterator[str]:
    try:
        stated_launches.parse_comment(directive.text)
    except UsageError as error:
        yield str(error)
        return
    # A kernel that was not asked for, or not compiled, has no report with its extent, so its text must tell.
    head = re.split(r"[;{]", source.text[source.line_starts[directive.subject_line - 1] :][:_LONGEST_HEAD])[0]
    is_at_head = kernel.extent.line == directive.subject_line if kernel else "__global__" in head
    if not (directive.is_above and is_at_head):
        yield "this launch has no effect; put the comment directly above the first line of a kernel"


def _warning(rule: str, location: Location, message: str, help: str = "") -> Finding:
    return Finding(rule, Severity.WARNING, location, "", message, help=help)
