"""Applies the edits that a finding itself offers, such as the cast that mends an overflow."""

from __future__ import annotations

from collections.abc import Callable

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.structs import replace

from .._analysis.pipeline import check_file
from .._analysis.units import Units
from .._config.options import Options
from .._project.project import Project
from . import comparison
from .edits import Patch, Proposal, Splice, offsets_of


def verified(
    project: Project, options: Options, home: str, finding: Finding, may_edit: Callable[[str], bool]
) -> Proposal | None:
    """The finding's edits, if they remove it and bring no other.

    The file is checked anew first, since the text may have changed and the edits would then land in the wrong place.
    """
    # A finding at the launch of a kernel from another file shows only in a check of the whole file.
    for scope in (replace(options, kernel=options.kernel or finding.kernel), options):
        before = check_file(Units(project, scope), home)
        if current := next((each for each in before.findings if _is_same(each, finding) and each.edits), None):
            break
    else:
        return None
    if not all(may_edit(each.location.path) for each in current.edits):
        return None
    proposal = _proposal(project, current)
    patch = Patch(project, [proposal])
    if patch.overlaps or all(text == project.text(path) for path, text in patch.texts.items()):
        return None
    after = check_file(Units(project.with_texts(patch.texts), scope), home)
    remains = any(_is_same(comparison.moved(each, patch.original), current) for each in after.findings)
    return None if remains or comparison.does_harm(before, after, patch) else proposal


def _is_same(one: Finding, other: Finding) -> bool:
    return (one.rule, one.kernel, one.location) == (other.rule, other.kernel, other.location)


def _proposal(project: Project, finding: Finding) -> Proposal:
    splices = [
        Splice(at.path, *offsets_of(project.file(at.path).source, at), (0, number), text)
        for number, (at, text) in enumerate(finding.edits)
    ]
    texts = list(dict.fromkeys(each.text.strip() for each in splices))
    is_one_insertion = len(texts) == 1 and all(each.start == each.end for each in splices)
    return Proposal(f"insert {texts[0]}" if is_one_insertion else f"fix this {finding.rule}", frozenset(splices))
