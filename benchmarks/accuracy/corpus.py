"""Checks whole public repositories with no settings, and counts the kernels checked, the proofs and the findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from . import census, product
from .common import Selection, read_table, share
from .product import Finding, Kernel, Place
from .sources import Snapshot, checkout

TABLES = ("repositories", "production", "cute")
_UNLISTED = "not listed"


class Repository(NamedTuple):
    snapshot: Snapshot
    entries: list[str]  # the paths to check


def repositories(table: str, selection: Selection) -> list[Repository]:
    rows = (row for row in read_table(table) if selection.wants(table, row["repo"]))
    return [
        Repository(
            Snapshot(row["repo"], row["commit"], row["folder"], row["needs"]), (row["entries"] or ".").split(",")
        )
        for row in rows
    ]


@dataclass
class Tally:
    kernels: list[Kernel] = field(default_factory=list)  # one for each in the census
    sharing: list[Kernel] = field(default_factory=list)  # those with shared memory or a barrier
    findings: list[Finding] = field(default_factory=list)
    verdicts: list[str | None] = field(default_factory=list)  # of each alarm, where `alarms.tsv` has one

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __str__(self) -> str:
        severities, verdicts = Counter(each.severity for each in self.findings), Counter(self.verdicts)
        return (
            f"checked {share(each.status == 'checked' for each in self.kernels)}, "
            f"unlisted {sum(each.status == _UNLISTED for each in self.kernels)}; "
            f"of those that share, checked {share(each.status == 'checked' for each in self.sharing)} "
            f"and proved {share(each.is_proved for each in self.sharing)}; "
            f"{severities['error']} errors, {severities['warning']} warnings, {severities['info']} hints; "
            f"alarms labelled bug {verdicts['bug']}, harmless {verdicts['harmless']}, false {verdicts['false']}, "
            f"not labelled {verdicts[None]}"
        )


def measure(selection: Selection) -> Iterator[str]:
    for table in TABLES:
        tallies = []
        for repository in repositories(table, selection):
            tallies.append(_tally(repository, selection))
            yield f"{repository.snapshot.repo}: {tallies[-1]}"
        if len(tallies) > 1:
            yield f"all {len(tallies)} in {table}: {sum(tallies, Tally())}"


def _tally(repository: Repository, selection: Selection) -> Tally:
    with checkout(repository.snapshot) as (root, flags):
        report = product.check(root, *flags, *repository.entries)
        definitions = list(census.definitions(root, repository.entries))
    tally = Tally(findings=[each for each in report.findings if each.rule != "not-analyzed"])
    listed = {each.place: each for each in report.kernels}
    for definition in definitions:
        kernel = listed.get(definition.place, Kernel(definition.place, definition.name, _UNLISTED))
        tally.kernels.append(kernel)
        if definition.declares_shared or definition.has_barrier:
            tally.sharing.append(kernel)
        if kernel.status != "checked":
            selection.detail(str(kernel))
    verdicts = {
        (Place(row["path"], int(row["line"])), row["rule"], row["kernel"]): row["model_labelled_verdict"]
        for row in read_table("alarms")
        if row["repo"] == repository.snapshot.repo
    }
    for alarm in report.alarms:
        tally.verdicts.append(verdicts.get((alarm.places[0], alarm.rule, alarm.kernel)))
        selection.detail(f"{alarm} [{tally.verdicts[-1] or 'not labelled'}]")
    return tally
