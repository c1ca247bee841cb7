"""What a launch from Python returns. The names here are public: add to them, and never change one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cuda_lint_simulator.results import LineCounts


@dataclass(frozen=True, kw_only=True)
class Counts:
    """How well some code uses the GPU. A request is one access by one warp. A ratio is 0 where nothing was counted."""

    active_lanes: float  # of 32, on average over the statements that warps ran
    shared_requests: int
    bank_conflicts: int  # the passes over shared memory beyond the fewest that the requests need
    global_requests: int
    sectors: int  # of 32 bytes, summed over the requests

    @property
    def bank_conflicts_per_request(self) -> float:
        return self.bank_conflicts / (self.shared_requests or 1)

    @property
    def sectors_per_request(self) -> float:
        return self.sectors / (self.global_requests or 1)


class Statistics:
    """Counts of one launch.

    Counting makes a run several times slower. So all but `steps` come from a second run on the same inputs, which is
    made when one of them is first asked for.
    """

    def __init__(self, steps: int, path: str, count: Callable[[], Sequence[LineCounts]]) -> None:
        self.steps = steps  # warp instructions
        self._path = Path(path)
        self._count = count

    @cached_property
    def _counted(self) -> Sequence[LineCounts]:
        return self._count()

    @property
    def total(self) -> Counts:
        """The counts of the whole launch."""
        return _summed(self._counted)

    @cached_property
    def files(self) -> Mapping[Path, Mapping[int, Counts]]:
        """The counts of each line that ran, by its file and its number."""
        found: defaultdict[Path, dict[int, Counts]] = defaultdict(dict)
        for each in self._counted:
            found[Path(each.source.path)][each.line] = _summed([each])
        return dict(found)

    @property
    def lines(self) -> Mapping[int, Counts]:
        """The counts of each line that ran in the file that defines the kernel."""
        return self.files.get(self._path, {})

    def __repr__(self) -> str:
        return f"<statistics of {self.steps:,} steps>"


def _summed(lines: Sequence[LineCounts]) -> Counts:
    return Counts(
        active_lanes=sum(each.active_lanes for each in lines) / (sum(each.runs for each in lines) or 1),
        shared_requests=sum(each.shared_requests for each in lines),
        bank_conflicts=sum(each.bank_conflicts for each in lines),
        global_requests=sum(each.global_requests for each in lines),
        sectors=sum(each.sectors for each in lines),
    )
