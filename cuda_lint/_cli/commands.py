"""Picks the command and runs it.

To add one, list it here and give its module `add_arguments(parser)` and `run(args) -> int`. The module's docstring is
its help. It raises `UsageError` for a wrong call.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from .._errors import UsageError
from .._output.terminal import complain
from .._project import textfile
from .parser import Parser

WRONG_CALL = 2
DEFAULT = "check"
# name: module, and its line in the list of commands
COMMANDS = {
    "check": ("check", "check files and folders (the default)"),
    "simulate": ("simulate", "run one kernel on the CPU"),
    "run": ("run", "build a whole program, and run it with no GPU"),
    "nvcc": ("nvcc", "build as nvcc does, for the simulator"),
    "occupancy": ("occupancy", "say how many blocks fit on one SM"),
    "explain": ("explain", "describe a rule, or list them all"),
    "ir": ("ir", "print a kernel as the checker sees it"),
    "server": ("server", "run the language server"),
}


def run(words: Sequence[str]) -> int:
    try:
        return _dispatch(words)
    except UsageError as error:
        complain(f"error: {error}")
    except SystemExit as ending:  # after --help or --version
        return ending.code if isinstance(ending.code, int) else 0
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get("CUDA_LINT_DEBUG"):
            raise
        if isinstance(error, OSError):
            complain(f"error: {f'{error.filename}: ' if error.filename else ''}{textfile.cause(error)}")
        else:
            complain(f"internal error: {type(error).__name__}: {error}; set CUDA_LINT_DEBUG=1 to see where")
    return WRONG_CALL


def _dispatch(words: Sequence[str]) -> int:
    is_named = bool(words) and words[0] in COMMANDS
    name = words[0] if is_named else DEFAULT
    module = import_module(f".{COMMANDS[name][0]}", __package__)
    parser = Parser(f"cuda-lint {name}" if is_named else "cuda-lint", module.__doc__)
    module.add_arguments(parser)
    if name == DEFAULT:
        parser.add_argument("--version", action="version", version=f"cuda-lint {__version__}", help="show the version")
        listing = "".join(f"  {each:<11} {summary}\n" for each, (_, summary) in COMMANDS.items())
        parser.epilog = f"commands:\n{listing}\nRun 'cuda-lint COMMAND --help' for the options of a command."
    status: int = module.run(parser.parse(words[is_named:]))
    sys.stdout.flush()
    return status
