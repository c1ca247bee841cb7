"""Reads the arguments that a user types as NAME=VALUE, after `--arg` or in an editor."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from cuda_lint_ir.structs import replace
from cuda_lint_simulator.run import Argument

from .._errors import UsageError
from . import array_files
from .records import ZEROS, Request

_WORDS = {"true": 1, "false": 0, "null": 0, "nullptr": 0}


def added(request: Request, assignments: Iterable[tuple[str, str]], folder: str) -> Request:
    """The request with these arguments over its own. A file's path is taken from `folder`. Raises `UsageError`."""
    arguments, fills = dict(request.arguments), dict(request.fills)
    for name, text in assignments:
        arguments.pop(name, None)
        if text == "zeros":
            fills[name] = ZEROS
        else:
            arguments[name] = _value(name, text, folder)
    return replace(request, arguments=arguments, fills=fills)


def _value(name: str, text: str, folder: str) -> Argument:
    if text.lower().endswith(".npy"):
        return array_files.read_npy(os.path.normpath(os.path.join(folder, text)))
    if text in _WORDS:
        return _WORDS[text]
    with suppress(ValueError):
        return int(text.rstrip("uUlL"), 0)
    with suppress(ValueError):
        return float(re.sub(r"(?<=[\d.])[fF]$", "", text))
    raise UsageError(f"{name}: '{text}' is not a number, a .npy file, 'zeros' or 'null'")
