"""Runs the language server. An editor starts it, and talks to it on standard input and output."""

from __future__ import annotations

import argparse

from .._errors import UsageError
from .._process import prepare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default; many editors pass it")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)  # VS Code's client library may add it


def run(args: argparse.Namespace) -> int:
    # The server imports this package, so an entry point keeps the imports going one way.
    from importlib.metadata import entry_points

    prepare(is_batch=False)
    for entry_point in entry_points(group="cuda_lint.server", name="main"):
        return entry_point.load()() or 0
    raise UsageError("the language server is not installed; install cuda-lint again")
