"""What the editor needs to know of Python files and notebooks."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from cuda_lint_ir.source import Source

from .._project import notebooks
from .._project.paths import is_container


class OpenCell(NamedTuple):
    text: str
    is_code: bool
    version: int


def notebook_text(cells: Sequence[OpenCell]) -> str:
    """An open notebook as it would be saved, less its outputs."""
    return json.dumps(
        {"cells": [{"cell_type": "code" if each.is_code else "markdown", "source": each.text} for each in cells]}
    )


def comment_marker(source: Source, line: int) -> str:
    """What starts a comment that is put above a line: `#` in Python's own code, and else `//`."""
    if not is_container(notebooks.file_of(source.path)):
        return "//"
    from .._embedded.cells import is_cuda_cell
    from .._embedded.python.parsing import Script

    at = source.line_starts[min(line, len(source.line_starts)) - 1]
    is_cell = notebooks.split(source.path)[1] is not None
    return "//" if (is_cell and is_cuda_cell(source)) or Script(source).is_in_string(at) else "#"
