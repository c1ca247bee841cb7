"""Runs one kernel on the CPU, and reports its races, barrier faults and bad accesses.

It needs only the file: it takes the launch that the code makes, makes up the
inputs, and says what it chose. The exit status is 0 for a clean run, 1 with
some fault, and 2 for a wrong call or a run that could not finish.
"""

from __future__ import annotations

import argparse
import os

from .._config import stated_launches
from .._errors import UsageError
from . import arguments
from .parser import one_of, read_by


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "cuda-lint simulate FILE [OPTION...]"
    parser.add_argument("file", metavar="FILE", help="CUDA C++, or a Python file or a notebook with kernels in it")

    group = parser.add_argument_group("inputs (default: made up)")
    group.add_argument("--finding", metavar="[FILE:]LINE", type=read_by(_place), help="replay the finding on this line")
    group.add_argument(
        "--arg",
        metavar="NAME=VALUE",
        type=read_by(_assignment),
        action="append",
        default=[],
        help="a number, a FILE.npy, or for a pointer 'zeros' or 'null'",
    )
    group.add_argument("--inputs", metavar="IN.npz", type=os.path.abspath, help="arrays and numbers, each by its name")
    size = read_by(stated_launches.parse_dim3)
    group.add_argument(
        "--cluster", metavar="X[,Y[,Z]]", type=size, help="blocks in a cluster, if the code does not say"
    )
    arguments.add_seed(group)
    group.add_argument("--max-steps", metavar="N", type=read_by(_steps), help="stop after so many warp instructions")

    group = parser.add_argument_group("output")
    group.add_argument("--outputs", metavar="OUT.npz", type=os.path.abspath, help="save the buffers after the run")
    group.add_argument("--report", metavar="OUT.html", type=os.path.abspath, help="draw what happened on one page")
    group.add_argument("--format", type=one_of(("full", "json")), default="full", help="full or json (default: full)")
    arguments.add_colour(group)

    arguments.add_build(parser)
    arguments.add_launch(parser)


def run(args: argparse.Namespace) -> int:
    from .._simulate.command import run  # it loads NumPy, which --help can do without

    return run(args, arguments.overrides(args))


def _place(text: str) -> tuple[str, int]:
    path, _, line = text.rpartition(":")
    try:
        return path, stated_launches.parse_count(line)
    except UsageError:
        raise UsageError(f"'{text}' is not a place: write LINE or FILE:LINE") from None


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise UsageError(f"'{text}' is not an argument: write NAME=VALUE or NAME=FILE.npy")
    return name, value


def _steps(text: str) -> int:
    try:
        steps = int(float(text))
    except (ValueError, OverflowError):
        steps = 0
    if not 0 < steps < 1 << 62:
        raise UsageError(f"'{text}' is not a number of steps: write one such as 500000 or 1e10")
    return steps
