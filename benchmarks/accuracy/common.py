"""What all measurements share: the tables, the choice of rows, and the wording of a figure."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

TABLES = Path(__file__).with_name("tables")


class BenchmarkError(Exception):
    """A figure cannot be measured. The message says why."""


class Selection(NamedTuple):
    """What the command line asks for."""

    only: str = ""
    lists_details: bool = False
    seed: int = 0

    def wants(self, *names: str) -> bool:
        return any(self.only in each for each in names)

    def detail(self, line: str) -> None:
        if self.lists_details:
            print(f"  {line}", flush=True)


def read_table(name: str) -> list[dict[str, str]]:
    with (TABLES / f"{name}.tsv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def share(outcomes: Iterable[bool]) -> str:
    """How many are true, as in `3/4 (75%)`."""
    listed = list(outcomes)
    return f"{sum(listed)}/{len(listed)} ({sum(listed) / len(listed):.0%})" if listed else "0/0"
