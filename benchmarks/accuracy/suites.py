"""Scores cuda-lint on kernels that the authors of GPUVerify and of compute-sanitizer's samples labelled."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import product
from .common import Selection, read_table, share
from .sources import Snapshot, checkout

_CLEAN = "clean"
_RULES = {
    "shared-race": {"shared-race", "warp-race"},
    "global-race": {"global-race"},
    "divergent-barrier": {"divergent-barrier", "barrier-after-exit"},
}
# GPUVerify's proof annotations are no part of the program, and its preconditions are assertions.
_ANNOTATIONS = ["__invariant(...)=1", "__global_invariant(...)=1", "__assert(...)=1", "__requires(x)=assert(x)"]


class Sample(NamedTuple):
    """A row of `suites.tsv`."""

    snapshot: Snapshot
    path: str
    flags: list[str]
    expected: str  # a key of `_RULES`, or "clean"


def measure(selection: Selection) -> Iterator[str]:
    samples = [_sample(row) for row in read_table("suites") if selection.wants(row["repo"], row["path"])]
    faulty: list[bool] = []
    clean: list[bool] = []
    for snapshot in dict.fromkeys(each.snapshot for each in samples):
        own = [each for each in samples if each.snapshot == snapshot]
        with checkout(snapshot) as (root, _), ThreadPoolExecutor(os.cpu_count()) as pool:
            for sample, objection in zip(own, pool.map(partial(_objection, root), own), strict=True):
                (clean if sample.expected == _CLEAN else faulty).append(objection is None)
                if objection:
                    selection.detail(f"{snapshot.repo} {sample.path} [{sample.expected}]: {objection}")
    if samples:
        yield f"faulty kernels found {share(faulty)}, clean ones passed {share(clean)}"


def _sample(row: dict[str, str]) -> Sample:
    launch = [f"--{key}={row[key]}" for key in ("block", "grid") if row[key]]
    defines = [f"-D{each}" for each in (*_ANNOTATIONS, *row["defines"].split())]
    return Sample(Snapshot(row["repo"], row["commit"]), row["path"], [*launch, *defines], row["expected"])


def _objection(root: Path, sample: Sample) -> str | None:
    """How cuda-lint's verdict differs from the suite's, which says nothing of faults other than in synchronisation."""
    report = product.check(root, *sample.flags, sample.path)
    if sample.expected != _CLEAN:
        return None if any(each.rule in _RULES[sample.expected] for each in report.alarms) else "missed"
    alarms = (str(each) for each in report.alarms if any(each.rule in rules for rules in _RULES.values()))
    return next(alarms, None if report.is_fully_checked else "not fully checked")
