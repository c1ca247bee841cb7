"""The files that a command is asked to write."""

from __future__ import annotations

import os
from collections.abc import Sequence

from .._errors import UsageError
from .._project import textfile
from .._project.paths import shown_path


def check(flag: str, path: str | None, suffixes: tuple[str, ...], others: Sequence[str]) -> None:
    """Refuses a bad output path. It is called before the run, so that a slip costs neither a file nor a long wait."""
    if path is None:
        return
    exists = os.path.exists(path)
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        problem = "is in a folder that does not exist"
    elif exists and not os.path.isfile(path):
        problem = "is not a regular file"
    elif any(path == each or (exists and os.path.exists(each) and os.path.samefile(path, each)) for each in others):
        problem = "is also given for something else, and would be lost"
    elif exists and os.path.getsize(path) and not os.path.realpath(path).lower().endswith(suffixes):
        problem = f"exists and is no {suffixes[0]} file, so it is left alone"
    else:
        return
    raise UsageError(f"{flag}: {shown_path(path)} {problem}")


def write(path: str, contents: bytes) -> None:
    try:
        textfile.save(path, contents)
    except OSError as error:
        raise UsageError(f"{shown_path(path)} was not written: {textfile.cause(error)}") from None
