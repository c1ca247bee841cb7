"""Looks for the fewest edits that make one finding go away."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cuda_lint_ir.findings import Edit, Finding, Severity

from .._config.options import Options
from .._project.project import Project
from .._stack import with_deep_stack
from . import barriers, lifting, offered
from .barriers import BLOCK_BARRIER, WARP_BARRIER
from .edits import Patch, Proposal
from .places import Places
from .verification import Attempt, Verifier

_FIXABLE = frozenset({"shared-race", "warp-race", "divergent-barrier"})
_MOST_PROPOSALS = 96  # each costs a parse of the kernel
_MOST_CHECKED = 32  # of those, the ones that are safe: each costs up to two checks of the kernel


class Fix(NamedTuple):
    """Edits that make a finding go away."""

    title: str
    edits: tuple[Edit, ...]  # in order, and none touches another
    texts: dict[str, str]  # of the files that it changes, afterwards


def is_fixable(finding: Finding) -> bool:
    """Whether `find_fix` is worth its time. It is for a finding that offers its own edits, even one that is info."""
    return bool(finding.edits) or (finding.rule in _FIXABLE and finding.severity is not Severity.INFO)


def find_fix(
    project: Project,
    options: Options,
    home: str,
    finding: Finding,
    may_edit: Callable[[str], bool] = lambda path: True,
) -> Fix | None:
    """Finds edits after which the kernel passes its check, with the fault gone and no new one.

    `home` is the file whose check gave the finding. It takes a few checks of the kernel, and at worst some tens,
    which `options.check_cancelled` can end. Nothing is written.
    """

    def search() -> Fix | None:
        if finding.edits:
            found = offered.verified(project, options, home, finding, may_edit)
            return _fix([found], Patch(project, [found])) if found else None
        try:
            verifier = Verifier(project, options, home, finding)
        except LookupError:
            return None
        return _Search(project, verifier, Places(project, may_edit)).run()

    return with_deep_stack(search) if is_fixable(finding) else None


def _fix(proposals: list[Proposal], patch: Patch) -> Fix:
    title = ", and ".join(dict.fromkeys(each.title for each in proposals))
    return Fix(title[0].upper() + title[1:], patch.text_edits(), patch.texts)


class _Search:
    def __init__(self, project: Project, verifier: Verifier, places: Places) -> None:
        self._project = project
        self._verifier = verifier
        self._places = places

    def run(self) -> Fix | None:
        """Takes each proposal that does no harm until the fault is gone, then drops those that were not needed."""
        pending = list(dict.fromkeys(self._proposals(self._verifier.finding)))
        tried: set[Proposal] = set()
        chosen: list[Proposal] = []
        checked = 0
        while pending and len(tried) < _MOST_PROPOSALS and checked < _MOST_CHECKED:
            tried.add(proposal := pending.pop(0))
            attempt = self._attempt([*chosen, proposal])
            checked += attempt is not None
            if attempt is None or attempt.does_harm:
                continue
            chosen.append(proposal)
            if attempt.is_clean:
                return self._least(chosen, attempt)
            fresh = (each for finding in attempt.left for each in self._proposals(finding))
            pending = [each for each in dict.fromkeys([*fresh, *pending]) if each not in tried]
        return None

    def _proposals(self, finding: Finding) -> Iterator[Proposal]:
        own = self._places.of(finding)
        if finding.rule.endswith("race"):
            barrier = WARP_BARRIER if finding.rule == "warp-race" else BLOCK_BARRIER
            return barriers.propose(self._places, own, barrier)
        return (proposal for place in own for proposal in lifting.propose(self._places, place))

    def _attempt(self, proposals: list[Proposal]) -> Attempt | None:
        patch = Patch(self._project, proposals)
        return None if patch.overlaps or patch.drops_text else self._verifier.attempt(patch)

    def _least(self, chosen: list[Proposal], attempt: Attempt) -> Fix | None:
        for proposal in reversed(chosen[:-1]):
            fewer = [each for each in chosen if each is not proposal]
            if (without := self._attempt(fewer)) and without.is_clean and self._verifier.simulator_agrees(without):
                chosen, attempt = fewer, without
        is_good = self._verifier.simulator_agrees(attempt) and self._verifier.suits_all_users(attempt)
        return _fix(chosen, attempt.patch) if is_good else None
