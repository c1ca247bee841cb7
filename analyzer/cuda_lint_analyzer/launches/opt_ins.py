"""What host code does about an opt-in to more shared memory that a device may refuse."""

from __future__ import annotations

from collections.abc import Iterable

from .sites import LaunchSite, OptIn


class Reactions:
    """Masks of the unknowns that stand for the opt-ins' results. Runs share one, as one root may probe for another."""

    def __init__(self) -> None:
        self.heeded = 0  # a failure skips the launch or is noted, and the program goes on
        self.answered = 0  # there is another way for when it fails
        self._kept: dict[int, int] = {}  # by the unknown that stands for a global variable, what went into it

    def keep(self, variable: int, unknowns: int) -> None:
        self._kept[variable] = self._kept.get(variable, 0) | unknowns

    def add(self, launches: Iterable[LaunchSite]) -> None:
        for each in launches:
            self.answered |= each.unknowns | each.against
        for variable, unknowns in self._kept.items():
            self.answered |= unknowns if variable & self.answered else 0

    def judged(self, opt_in: OptIn) -> OptIn:
        return opt_in._replace(
            is_probe=bool(opt_in.status & self.answered), is_heeded=bool(opt_in.status & self.heeded)
        )
