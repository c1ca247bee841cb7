"""Takes one barrier, or the bounds test, out of each real kernel, and counts those that gain an alarm.

Some barriers in real code are redundant. So a deletion is settled if it is caught, or if the kernel is still proved.
A bounds test is redundant too where the project's sizes are constants that fill the grid.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from . import census, corpus, product
from .common import Selection, share
from .product import Place, Report
from .sources import checkout

_BARRIER = re.compile(r"__syncthreads\s*\(\s*\)(?=\s*;)|cg::sync\(cta\)(?=;)|\b(?:block|cta)\.sync\(\)(?=;)")
_IF = re.compile(r"\bif\s*\((?P<test>(?:[^(){};]|\([^(){};]*\))*)\)\s*(?P<exit>(?:\{\s*)?return\s*;)?")
_BOUND = re.compile(r"[\s(]*(?P<index>[\w.]+)\s*(?P<operator>>=|<)\s*[A-Za-z_(]")
_RACES = {"shared-race", "warp-race", "global-race", "async-race"}

Edit = tuple[int, int, str]
"""A range of a kernel's code, and what replaces it."""


class Mutation(NamedTuple):
    what: str
    edits: Callable[[census.Definition, str], list[Edit]]  # of which one is made
    rules: set[str]


class Mutant(NamedTuple):
    is_caught: bool
    is_proved: bool


def _barriers(kernel: census.Definition, code: str) -> list[Edit]:
    return [(*each.span(), "") for each in _BARRIER.finditer(code) if kernel.declares_shared]


def _bounds_test(kernel: census.Definition, code: str) -> list[Edit]:
    """The first `if (i < n)` or `if (i >= n) return` on a thread's place in the grid."""
    for found in _IF.finditer(code):
        bound = _BOUND.match(found["test"])
        if bound and (bound["operator"] == ">=") == bool(found["exit"]):
            definition = rf"\b{re.escape(bound['index'])}\s*=(?=[^;]*blockIdx)[^;]*threadIdx"
            if re.search(definition, code[: found.start()]):
                return [(*found.span("test"), "0" if found["exit"] else "1")]
    return []


_NO_BARRIER = Mutation("barrier", _barriers, _RACES)
_NO_BOUNDS_TEST = Mutation("bounds test", _bounds_test, {"global-out-of-bounds", "shared-out-of-bounds", *_RACES})


def measure(selection: Selection) -> Iterator[str]:
    for table, mutants in _by_table(_NO_BARRIER, selection):
        caught, settled = (each.is_caught for each in mutants), (each.is_caught or each.is_proved for each in mutants)
        yield f"{table}, seed {selection.seed}: deleted barriers caught {share(caught)}, settled {share(settled)}"


def measure_bounds(selection: Selection) -> Iterator[str]:
    for table, mutants in _by_table(_NO_BOUNDS_TEST, selection):
        yield f"{table}: deleted bounds tests caught {share(each.is_caught for each in mutants)}"


def _by_table(mutation: Mutation, selection: Selection) -> Iterator[tuple[str, list[Mutant]]]:
    for table in corpus.TABLES:
        repositories = corpus.repositories(table, selection)
        if mutants := [each for repo in repositories for each in _mutants(repo, mutation, selection)]:
            yield table, mutants


def _mutants(repository: corpus.Repository, mutation: Mutation, selection: Selection) -> Iterator[Mutant]:
    """All of a repository's kernels are changed at once, so that two checks serve for them all."""
    name = repository.snapshot.repo
    chooser = random.Random(f"{selection.seed} {name}")
    with checkout(repository.snapshot) as (root, flags):
        before = product.check(root, *flags, *repository.entries)
        kernels = list(census.definitions(root, repository.entries))
        changed = {each: line for each in kernels if (line := _change(root, each, mutation, chooser))}
        after = product.check(root, *flags, *repository.entries) if changed else before
    new = _alarms(after, mutation) - _alarms(before, mutation)
    gained = {(kernel, place.path) for kernel, places in new for place in places}
    proved = {each.place for each in after.kernels if each.is_proved and mutation is _NO_BARRIER}
    for kernel, line in changed.items():
        mutant = Mutant((kernel.name, kernel.place.path) in gained, kernel.place in proved)
        if not (mutant.is_caught or mutant.is_proved):
            at = f"{kernel.place.path}:{line}"
            selection.detail(f"no alarm in {name} without the {mutation.what} at {at}, in {kernel.name}")
        yield mutant


def _change(root: Path, kernel: census.Definition, mutation: Mutation, chooser: random.Random) -> int | None:
    """Makes one edit, if there is any to make, and gives its line. The rest of the text stays where it is."""
    path = root / kernel.place.path
    text = path.read_bytes().decode("latin-1")  # which gives every byte back
    lines = census.code_only(text).split("\n")
    first = sum(len(each) + 1 for each in lines[: kernel.place.line - 1])
    if not (edits := mutation.edits(kernel, "\n".join(lines[kernel.place.line - 1 : kernel.end_line]))):
        return None
    start, end, new = chooser.choice(edits)
    start, end = first + start, first + end
    blanked = re.sub(".", " ", text[start:end]).replace(" ", new or " ", 1)
    path.write_bytes((text[:start] + blanked + text[end:]).encode("latin-1"))
    return text.count("\n", 0, start) + 1


def _alarms(report: Report, mutation: Mutation) -> set[tuple[str, frozenset[Place]]]:
    return {(each.kernel, frozenset(each.places)) for each in report.alarms if each.rule in mutation.rules}
