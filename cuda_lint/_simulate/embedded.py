"""What a launch rests on when its kernel was taken out of a string or a cell."""

from __future__ import annotations

from collections.abc import Iterable

from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.structs import replace

from .._embedded.readings import Reading
from .records import Choice


def qualified(choice: Choice, reading: Reading) -> Choice:
    """The choice, with what was guessed to put the source together, and the checker's findings as a check has them."""
    if (source := reading.source) is None:
        return choice
    from .._embedded.checking import assuming

    def alarms(findings: Iterable[Finding]) -> list[Finding]:
        rated = (assuming(each, source) for each in findings)
        return [each for each in rated if each.severity is not Severity.INFO]

    return replace(
        choice,
        assumptions=tuple(dict.fromkeys((*choice.assumptions, *source.guesses))),
        replayed=choice.replayed and assuming(choice.replayed, source),
        launch_findings=alarms(choice.launch_findings),
        replayable=alarms(choice.replayable),
    )
