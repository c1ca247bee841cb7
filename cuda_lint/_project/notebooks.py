"""Reads the cells of a Jupyter notebook. Each cell has a path of its own, such as `lesson.ipynb:cell 3`."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import NamedTuple

from . import textfile

SUFFIX = ".ipynb"
_CELL_PATH = re.compile(r"(.*\.ipynb):cell (\d+)", re.IGNORECASE | re.DOTALL)


class Cell(NamedTuple):
    number: int  # from 1, over all cells
    text: str
    is_code: bool


def is_notebook(path: str) -> bool:
    return path.lower().endswith(SUFFIX)


def cell_path(notebook: str, number: int) -> str:
    return f"{notebook}:cell {number}"


def split(path: str) -> tuple[str, int | None]:
    """The file that a path is in, and the number of the cell if it names one."""
    found = _CELL_PATH.fullmatch(path) if ":cell " in path else None
    return (found[1], int(found[2])) if found else (path, None)


def file_of(path: str) -> str:
    return split(path)[0]


@lru_cache(maxsize=4)
def cells(notebook: str) -> tuple[Cell, ...]:
    """The cells in a notebook's text. Raises `UnreadableFile`."""
    try:
        return tuple(
            Cell(number, textfile.with_plain_newlines("".join(each.get("source", ""))), each["cell_type"] == "code")
            for number, each in enumerate(json.loads(notebook)["cells"], 1)
        )
    except (ValueError, RecursionError) as error:
        raise textfile.UnreadableFile(f"it is not a notebook, nor valid JSON: {textfile.cause(error)}") from None
    except (AttributeError, KeyError, TypeError):
        raise textfile.UnreadableFile("it is not a notebook in the format of Jupyter 4 or later") from None


def cell_text(notebook: str, number: int) -> str:
    """Raises `UnreadableFile`."""
    if not 0 < number <= len(found := cells(notebook)):
        raise textfile.UnreadableFile(f"it has no cell {number}")
    return found[number - 1].text


def with_cell(notebook: str, number: int, text: str) -> str:
    """A notebook's text with one cell's source replaced. Every other character stays, and so does the layout."""
    start, end = _member(
        notebook, _item(notebook, _member(notebook, notebook.index("{"), "cells")[0], number), "source"
    )
    old = notebook[start:end]
    if not (layout := re.fullmatch(r'\[(\s*)".*"(\s*)\]', old, re.DOTALL)):
        return notebook[:start] + json.dumps(text, ensure_ascii=old.isascii()) + notebook[end:]
    lines = (json.dumps(each, ensure_ascii=old.isascii()) for each in re.findall(r"[^\n]*\n|[^\n]+", text))
    separator = "," + (layout[1] or " " * ('", "' in old))
    return f"{notebook[:start]}[{layout[1]}{separator.join(lines)}{layout[2]}]{notebook[end:]}"


_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def _value(text: str, after: int) -> tuple[object, int, int]:
    """The next JSON value, with where it starts and ends."""
    gap = _BETWEEN_VALUES.match(text, after)
    assert gap
    value, end = json.JSONDecoder().raw_decode(text, gap.end())
    return value, gap.end(), end


def _member(text: str, start: int, name: str) -> tuple[int, int]:
    """The range of a member's value in the object at `start`."""
    end, key = start + 1, None
    while key != name:
        key, _, end = _value(text, end)
        _, start, end = _value(text, end)
    return start, end


def _item(text: str, start: int, number: int) -> int:
    """Where an item starts in the array at `start`."""
    end = start + 1
    for _ in range(number):
        _, start, end = _value(text, end)
    return start
