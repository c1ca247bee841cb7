"""Prints the kernels of a file in the intermediate form that the checker and the simulator work on."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator

from .._config.configuration import configure
from .._errors import UsageError
from .._output.terminal import harmless
from .._project.notebooks import file_of
from .._project.paths import is_container
from .._project.project import Project, UnreadableFile
from .._stack import with_deep_stack
from . import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--kernel", metavar="NAME", help="only this kernel, such as sum or 'sum<float, 256>'")
    arguments.add_build(parser)


def run(args: argparse.Namespace) -> int:
    try:
        listings = with_deep_stack(lambda: list(_listings(args)))
    except (UnreadableFile, UsageError) as error:
        raise UsageError(f"{args.file}: {error}") from None
    print(*map(harmless, "\n".join(listings).split("\n")), sep="\n", end="")
    return 0


def _listings(args: argparse.Namespace) -> Iterator[str]:
    """Each kernel as it is launched, or else with plausible template arguments."""
    from cuda_lint_ir.printer import format_kernel

    from .._analysis.pipeline import FileAnalysis
    from .._analysis.units import Units

    path = os.path.abspath(args.file)
    if is_container(file_of(path)):
        raise UsageError("it is not CUDA C++: put the kernel in a .cu file")
    configuration = configure(path, arguments.overrides(args))
    units = Units(Project(configuration.root), configuration.options)
    homes = [each.homes for each in FileAnalysis(units, path).subjects if each.homes]
    if args.kernel and ("<" in args.kernel or not homes):
        try:
            kernel = (homes[0][0].unit if homes else units.of(path)).program.find_kernel(args.kernel)
        except LookupError as error:
            raise UsageError(str(error)) from None
        yield format_kernel(kernel)
        return
    if not homes:
        raise UsageError("it defines no kernel")
    for each in homes:
        launched = (site.kernel for unit, definition in each for site in unit.launches.of(definition))
        unit, definition = each[0]
        yield format_kernel(next(launched, None) or unit.program.instances(definition)[0])
