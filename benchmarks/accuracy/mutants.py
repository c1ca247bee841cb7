"""Deletes one barrier from each real kernel that declares shared memory, and counts those that gain a race alarm.

Some barriers in real code are redundant. So a deletion is settled if it is caught, or if the kernel is still proved.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from . import census, corpus, product
from .common import Selection, share
from .product import Place, Report
from .sources import checkout

_BARRIER = re.compile(r"__syncthreads\s*\(\s*\)(?=\s*;)|cg::sync\(cta\)(?=;)|\b(?:block|cta)\.sync\(\)(?=;)")
_RACES = {"shared-race", "warp-race", "global-race", "async-race"}


class Mutant(NamedTuple):
    is_caught: bool
    is_proved: bool


def measure(selection: Selection) -> Iterator[str]:
    for table in corpus.TABLES:
        mutants = [each for repo in corpus.repositories(table, selection) for each in _mutants(repo, selection)]
        if mutants:
            caught, settled = (
                (each.is_caught for each in mutants),
                (each.is_caught or each.is_proved for each in mutants),
            )
            yield f"{table}, seed {selection.seed}: deleted barriers caught {share(caught)}, settled {share(settled)}"


def _mutants(repository: corpus.Repository, selection: Selection) -> Iterator[Mutant]:
    """All of a repository's kernels are changed at once, so that two checks serve for them all."""
    name = repository.snapshot.repo
    chooser = random.Random(f"{selection.seed} {name}")
    with checkout(repository.snapshot) as (root, flags):
        before = product.check(root, *flags, *repository.entries)
        kernels = [each for each in census.definitions(root, repository.entries) if each.declares_shared]
        deleted = {each: line for each in kernels if (line := _delete_barrier(root, each, chooser))}
        after = product.check(root, *flags, *repository.entries)
    gained = {(kernel, place.path) for kernel, places in _races(after) - _races(before) for place in places}
    proved = {each.place for each in after.kernels if each.is_proved}
    for kernel, line in deleted.items():
        mutant = Mutant((kernel.name, kernel.place.path) in gained, kernel.place in proved)
        if not (mutant.is_caught or mutant.is_proved):
            selection.detail(f"no alarm in {name} without the barrier at {kernel.place.path}:{line}, in {kernel.name}")
        yield mutant


def _delete_barrier(root: Path, kernel: census.Definition, chooser: random.Random) -> int | None:
    """Blanks one of the kernel's barriers, if it has any, and gives its line."""
    path = root / kernel.place.path
    text = path.read_bytes().decode("latin-1")  # which gives every byte back
    lines, code = text.split("\n"), census.code_only(text).split("\n")
    found = [(at, each) for at in range(kernel.place.line - 1, kernel.end_line) for each in _BARRIER.finditer(code[at])]
    if not found:
        return None
    at, barrier = chooser.choice(found)
    lines[at] = lines[at][: barrier.start()] + " " * len(barrier[0]) + lines[at][barrier.end() :]
    path.write_bytes("\n".join(lines).encode("latin-1"))
    return at + 1


def _races(report: Report) -> set[tuple[str, frozenset[Place]]]:
    return {(each.kernel, frozenset(each.places)) for each in report.alarms if each.rule in _RACES}
