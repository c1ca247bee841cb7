"""Builds a CUDA program and runs it with no GPU, under every check at once.

Give the sources and flags as you would to nvcc, and the program's own arguments
after '--'. It needs g++ or clang++. Faults go to standard error. The exit status
is the program's own; it is 1 where that is 0 and there was a fault, and 2 where
the program could not be built or run to its end.
"""

from __future__ import annotations

import argparse
import os
import shlex

from .._config import values
from .._errors import UsageError
from . import arguments
from .parser import Parser, read_by

FLAGS_VARIABLE = "CUDA_LINT_RUN_FLAGS"  # for a program that is started by itself


def add_arguments(parser: Parser) -> None:
    parser.usage = "cuda-lint run [OPTION...] NVCC-ARGUMENT... [-- ARGUMENT...]"
    parser.passes_words_on = True
    parser.add_argument(
        "--arch",
        metavar="TARGET",
        type=read_by(values.targets),
        default=(),
        help="a capability or a card, such as sm_90 or t4; it overrules -arch",
    )
    arguments.add_seed(parser)
    parser.add_argument("--findings", metavar="OUT.json", type=os.path.abspath, help="save the findings as JSON")
    parser.add_argument("--report", metavar="OUT.html", type=os.path.abspath, help="draw the first faulty launch")
    arguments.add_colour(parser)
    parser.add_argument("--program", help=argparse.SUPPRESS)  # how a program that `cuda-lint nvcc` built starts us


def run(args: argparse.Namespace) -> int:
    from .._run import running

    flags = _from_environment() if args.program else args
    request = running.RunRequest(flags.arch, flags.seed, flags.findings, flags.report, flags.color)
    if args.program:
        return running.run_built(request, args.program, args.after_dashes)
    return running.run_sources(request, args.passed_on, args.after_dashes)


def _from_environment() -> argparse.Namespace:
    parser = Parser("cuda-lint run", None)
    add_arguments(parser)
    parser.passes_words_on = False
    try:
        return parser.parse(shlex.split(os.environ.get(FLAGS_VARIABLE, "")))
    except ValueError as error:
        raise UsageError(f"{FLAGS_VARIABLE}: {error}") from None
