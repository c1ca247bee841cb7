"""What a path's name tells. Nothing here touches a file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import takewhile

from cuda_lint_ir.source import Location

CUDA_UNIT_SUFFIXES = (".cu", ".hip")
CUDA_SUFFIXES = (*CUDA_UNIT_SUFFIXES, ".cuh")
UNIT_SUFFIXES = (*CUDA_UNIT_SUFFIXES, ".cpp", ".cc", ".cxx", ".c")
HEADER_SUFFIXES = (".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".tpp", ".ipp", ".tcc")
CONTAINER_SUFFIXES = (".py", ".ipynb")


def is_source(path: str) -> bool:
    return path.lower().endswith(UNIT_SUFFIXES + HEADER_SUFFIXES)


def is_unit(path: str) -> bool:
    """Whether a compiler is given such a file, and not just an `#include`."""
    return path.lower().endswith(UNIT_SUFFIXES)


def is_container(path: str) -> bool:
    """Whether it is a Python file or a notebook, which may contain CUDA but is no C++ itself."""
    return path.lower().endswith(CONTAINER_SUFFIXES)


def is_under(path: str, folder: str) -> bool:
    """A folder is under itself."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def upward(folder: str, top: str | None = None) -> Iterator[str]:
    """The folder and those above it, as far as `top`. Just the folder, where it is not under `top`."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder and (top is None or is_under(parent, top)):
        yield (folder := parent)


def joined(folder: str, path: str) -> str:
    """A path from a build file or a setting, which may have been written on Windows, made absolute."""
    return os.path.normpath(os.path.join(folder, path.replace("\\", "/")))


def closeness(path: str, other: str) -> int:
    """How many folders the two paths start with in common."""
    pairs = zip(path.split(os.sep)[:-1], other.split(os.sep)[:-1], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def portable(path: str, folder: str) -> str:
    """Relative to the folder where it can be, with forward slashes."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # it is on another drive
        return path.replace(os.sep, "/")


def shown_line(at: Location) -> str:
    """Such as `src/sum.cu:12`."""
    return f"{shown_path(at.path)}:{at.line}"


def shown_path(path: str) -> str:
    """Relative to the working directory where it is under it."""
    folder = os.path.join(os.getcwd(), "")
    return path[len(folder) :] or "." if is_under(path, folder) else path
