"""The flags that several commands share."""

from __future__ import annotations

import argparse
import os

from cuda_lint_ir.launch import StatedLaunch

from .._config import stated_launches, values
from .._config.configuration import Overrides
from .._config.options import Build
from .._project.paths import shown_path
from .parser import one_of, read_by


def add_build(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how the code is built (default: from the settings and the build files)")
    group.add_argument(
        "--arch",
        metavar="TARGET",
        type=read_by(values.targets),
        action="extend",
        default=[],
        help="a capability or a card, such as sm_90 or gtx980; several may be given",
    )
    group.add_argument(
        "-I",
        dest="include_folders",
        metavar="DIR",
        type=os.path.abspath,
        action="append",
        default=[],
        help="look for headers here first",
    )
    group.add_argument(
        "-D",
        dest="defines",
        metavar="NAME[=VALUE]",
        type=read_by(values.define),
        action="append",
        default=[],
        help="define a macro",
    )
    group.add_argument(
        "--compile-commands", metavar="FILE", type=os.path.abspath, help="take each file's flags from this database"
    )


def add_launch(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a stated launch (each part replaces the one found in the code)")
    size = read_by(stated_launches.parse_dim3)
    group.add_argument("--block", metavar="X[,Y[,Z]]", type=size, help="threads in a block")
    group.add_argument("--grid", metavar="X[,Y[,Z]]", type=size, help="blocks in the grid")
    group.add_argument(
        "--shared-bytes", metavar="N", type=read_by(stated_launches.parse_count), help="dynamic shared memory"
    )
    group.add_argument("--kernel", metavar="NAME", help="only this kernel, such as sum or 'sum<float, 256>'")


def add_colour(group: argparse._ActionsContainer) -> None:
    choices = one_of(("auto", "always", "never"))
    group.add_argument("--color", metavar="WHEN", type=choices, default="auto", help="auto, always or never")


def add_seed(group: argparse._ActionsContainer) -> None:
    count = read_by(stated_launches.parse_count)
    group.add_argument("--seed", metavar="N", type=count, default=0, help="the order of blocks and warps (default: 0)")


def overrides(args: argparse.Namespace) -> Overrides:
    """From the flags of `add_build`, and those of `add_launch` where the command has them."""
    given = vars(args)
    return Overrides(
        Build(tuple(args.include_folders), tuple(args.defines), tuple(dict.fromkeys(args.arch))),
        args.compile_commands,
        StatedLaunch(given.get("grid"), given.get("block"), given.get("shared_bytes")),
        given.get("kernel"),
    )


def as_flags(given: Overrides) -> list[str]:
    """The words that give the same build and launch again."""
    launch = given.launch
    flags = {
        "--arch": ",".join(given.build.targets),
        "--compile-commands": given.compile_commands and shown_path(given.compile_commands),
        "--kernel": given.kernel,
        "--block": launch.block and ",".join(map(str, launch.block)).removesuffix(",1").removesuffix(",1"),
        "--grid": launch.grid and ",".join(map(str, launch.grid)).removesuffix(",1").removesuffix(",1"),
        "--shared-bytes": None if launch.shared_bytes is None else str(launch.shared_bytes),
    }
    return [
        *(word for flag, value in flags.items() if value for word in (flag, value)),
        *(f"-I{shown_path(each)}" for each in given.build.include_folders),
        *(f"-D{name}={value}" for name, value in given.build.defines),
    ]
