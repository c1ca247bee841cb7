"""Builds as nvcc does, and makes programs that run on the simulator with no GPU.

It takes nvcc's flags, so 'make NVCC="cuda-lint nvcc"' builds a project. It needs
g++ or clang++. Such a program reports its faults as 'cuda-lint run' does, and
takes that command's options from the variable CUDA_LINT_RUN_FLAGS.
"""

from __future__ import annotations

import argparse

from .parser import Parser


def add_arguments(parser: Parser) -> None:
    parser.usage = "cuda-lint nvcc NVCC-ARGUMENT..."
    parser.passes_words_on = True
    parser.add_argument(
        "--cuda-home", action="store_true", help="print the folder to use as CUDA_HOME, with include, lib64 and bin"
    )


def run(args: argparse.Namespace) -> int:
    from .._run import building

    if args.cuda_home:
        print(building.prepared_toolkit().folder)
        return 0
    return building.nvcc([*args.passed_on, *args.after_dashes])
