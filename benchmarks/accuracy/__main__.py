"""Gives the figures under "What it finds" in docs/benchmarks.md. With no measurement named, it gives them all."""

from __future__ import annotations

import argparse
import sys

from . import cases, corpus, fixes, mutants, suites
from .common import BenchmarkError, Selection

MEASUREMENTS = {
    "cases": cases.measure,
    "corpus": corpus.measure,
    "mutants": mutants.measure,
    "bounds": mutants.measure_bounds,
    "fixes": fixes.measure,
    "suites": suites.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("measurement", nargs="?", choices=MEASUREMENTS)
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose set, table, repository or id has this")
    parser.add_argument("--list", action="store_true", help="also print each miss, alarm and unchecked kernel")
    parser.add_argument("--seed", type=int, default=0, help="chooses what `mutants` and `bounds` delete")
    args = parser.parse_args()
    selection, has_figures = Selection(args.only, args.list, args.seed), False
    try:
        for name in [args.measurement] if args.measurement else MEASUREMENTS:
            for line in MEASUREMENTS[name](selection):
                print(f"{name}: {line}", flush=True)
                has_figures = True
        if not has_figures:
            raise BenchmarkError(f"no row matches '{args.only}'")
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
