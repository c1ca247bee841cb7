"""Scores cuda-lint on commits that fixed a real bug: a finding before each, and none of its kind after.

The rows that are set aside estimate how it does on unseen code. That holds only while nobody tunes it on them, so they
are totalled apart and never listed.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from typing import NamedTuple

from . import product
from .common import Selection, read_table, share
from .product import Finding, Place, Report
from .sources import EMBEDDING_SUFFIXES, SUFFIXES, Snapshot, checkout

_MOST_SECONDS = 120  # for one check on one core; a hook that takes longer gets switched off
_SAME_KIND = [
    {"shared-race", "warp-race", "async-race"},
    {"divergent-barrier", "barrier-after-exit", "barrier-misuse"},
    {"global-out-of-bounds", "invalid-copy"},
]
_LIMITS = {"block-limit", "grid-limit", "shared-limit"}
_NEEDS_LARGE_SIZES = {*_LIMITS, "index-overflow"}  # such a fault is reported as info, so info counts for these
_GROUPS = {
    "async": {"async-race", "barrier-misuse"},
    "limits": _LIMITS,
    "memory": {"global-out-of-bounds", "local-out-of-bounds", "misaligned"}
    | {"invalid-copy", "invalid-pointer", "global-uninitialized"},
    "overflow": {"index-overflow"},
}


class Bug(NamedTuple):
    """A row of `fixes.tsv`."""

    id: str
    part: str  # of the table
    before: Snapshot
    after: Snapshot | None  # None where a finding after the fix may be fair
    entries: list[str]
    places: list[Place]
    rule: str

    @property
    def is_set_aside(self) -> bool:
        return self.part == "set-aside"

    @property
    def group(self) -> str:
        return next((name for name, rules in _GROUPS.items() if self.rule in rules), "sync")


class Verdict(Enum):
    CLEARED = "found, and gone after the fix"
    REMAINS = "found, and still reported after the fix"
    MISSED = "missed"
    SLOW = f"no answer in {_MOST_SECONDS} s"

    @property
    def is_found(self) -> bool:
        return self in (Verdict.CLEARED, Verdict.REMAINS)


def measure(selection: Selection) -> Iterator[str]:
    bugs = [each for each in map(_bug, read_table("fixes")) if selection.wants(each.id, each.part)]
    for part in sorted({each.part for each in bugs}):
        own = [each for each in bugs if each.part == part]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = list(zip(own, pool.map(_judge, own), strict=True))
        for bug, verdict in verdicts:
            if verdict is not Verdict.CLEARED and not bug.is_set_aside:
                selection.detail(f"{bug.id}: {bug.rule} at {bug.places[0].path}:{bug.places[0].line}: {verdict.value}")
        groups = (
            f"{group} {share(verdict.is_found for bug, verdict in verdicts if bug.group == group)}"
            for group in sorted({each.group for each in own})
        )
        found = share(each.is_found for _, each in verdicts)
        cleared = share(each is Verdict.CLEARED for _, each in verdicts if each.is_found)
        slow = sum(each is Verdict.SLOW for _, each in verdicts)
        yield f"{part} rows: found {found}: {', '.join(groups)}; gone after the fix {cleared}; too slow {slow}"


def _bug(row: dict[str, str]) -> Bug:
    before = Snapshot(row["repo"], row["before"], row["folder"], row["needs"])
    after = before._replace(commit=row["after"]) if row["clean_after"] == "yes" else None
    places = [Place(row["path"], int(line)) for line in row["lines"].split(",")]
    return Bug(row["id"], row["part"], before, after, row["entries"].split(","), places, row["rule"])


def _judge(bug: Bug) -> Verdict:
    try:
        kernels = {each.kernel for each in _findings(bug, bug.before) if set(each.places) & set(bug.places)}
        if not kernels:
            return Verdict.MISSED
        remains = bug.after and any(each.kernel in kernels for each in _findings(bug, bug.after))
    except subprocess.TimeoutExpired:
        return Verdict.SLOW
    return Verdict.REMAINS if remains else Verdict.CLEARED


def _findings(bug: Bug, snapshot: Snapshot) -> list[Finding]:
    """The findings of the bug's kind at one commit."""
    is_embedded = bug.places[0].path.endswith(EMBEDDING_SUFFIXES)
    with checkout(snapshot, SUFFIXES + EMBEDDING_SUFFIXES * is_embedded) as (root, flags):
        entries = [each for each in bug.entries if (root / each).exists()]
        report = product.check(root, "--jobs=1", *flags, *entries, seconds=_MOST_SECONDS) if entries else Report()
    rules = next((each for each in _SAME_KIND if bug.rule in each), {bug.rule})
    return [
        each for each in report.findings if each.rule in rules and (each.is_alarm or each.rule in _NEEDS_LARGE_SIZES)
    ]
