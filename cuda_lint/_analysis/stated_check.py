"""Warns where a stated launch contradicts one in the source.

What is stated replaces what is found, so the kernel would be checked under a launch that the program never makes, and
the faults of the real one would stay hidden.
"""

from __future__ import annotations

from collections.abc import Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.source import Location

from .._config import rule_pages, stated_launches
from .._config.comments import directives
from .._config.options import Options
from .launches import SourceLaunch

PARTS = {"block": "block", "grid": "grid", "shared_bytes": "dynamic shared size"}
"""The fields that `Launch`, `StatedLaunch` and `Known` share, each with its name in a message."""


def contradicted(stated: StatedLaunch, part: str, launches: Sequence[SourceLaunch]) -> list[SourceLaunch]:
    """The launches in which the source surely gives this part another value than the stated one."""
    value = getattr(stated, part)
    sure = (each for each in launches if each.is_feasible and each.is_certain and getattr(each.known, part))
    return [each for each in sure if value is not None and getattr(each.launch, part) not in (value, None)]


def mismatches(definition: ir.KernelDefinition, launches: Sequence[SourceLaunch], options: Options) -> list[Finding]:
    """At most one finding, for the kernel's comment or its entry in the settings.

    A flag gets none: it is a deliberate trial of another launch, and does not outlive the command.
    """
    in_settings = options.launches.get(definition.name, StatedLaunch())
    stated = stated_launches.combined(stated_launches.above(definition.extent), in_settings)
    for part, words in PARTS.items():
        others = contradicted(stated, part, launches) if getattr(options.launch, part) is None else []
        if others:
            comment = _comment_stating(part, definition)
            who = "this comment states" if comment else "the settings state"
            actual = {each.location: getattr(each.launch, part) for each in reversed(others)}
            finding = Finding(
                rule_pages.LAUNCH_MISMATCH.name,
                Severity.WARNING,
                comment or definition.span.location,
                definition.name,
                f"{who} a {words} of {getattr(stated, part)}, but the source launches {definition.name} with "
                f"{getattr(others[0].launch, part)}, and that launch goes unchecked",
                Evidence.COMPUTED,
                related=tuple(Related(at, f"the {words} is {value} here") for at, value in sorted(actual.items())),
                help="state only what the source does not say",
            )
            return [finding]
    return []


def _comment_stating(part: str, definition: ir.KernelDefinition) -> Location | None:
    extent = definition.extent
    above = (each for each in directives(extent.source) if each.is_above and each.subject_line == extent.line)
    stating = (each for each in above if each.is_launch)
    places = [each.location for each in stating if getattr(stated_launches.parse_comment(each.text), part) is not None]
    return places[-1] if places else None
