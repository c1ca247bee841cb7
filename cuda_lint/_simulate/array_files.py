"""Reads and writes NumPy's files. Pickles are never loaded, since loading one runs code."""

from __future__ import annotations

import io
import os
import stat
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO

import numpy as np

from .._errors import UsageError
from .._project import textfile
from .._project.paths import shown_path
from .buffers import Array


def read_npy(path: str) -> Array:
    with _opened(path, ".npy") as file:
        return _read(file)


def read_npz(path: str) -> dict[str, Array]:
    with _opened(path, ".npz") as file, zipfile.ZipFile(file) as archive:
        arrays = {}
        for name in archive.namelist():
            with archive.open(name) as entry:
                arrays[name.removesuffix(".npy")] = _read(entry)
        return arrays


def as_npz(arrays: Mapping[str, Array]) -> bytes:
    """The bytes of an .npz file. `np.savez` takes names as keywords, so it cannot save an array named `file`."""
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)
    return whole.getvalue()


def _read(file: IO[bytes]) -> Array:
    array = np.lib.format.read_array(file, allow_pickle=False)
    return np.require(array, array.dtype.newbyteorder("="), ["C_CONTIGUOUS", "WRITEABLE"])


@contextmanager
def _opened(path: str, kind: str) -> Iterator[IO[bytes]]:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe could wait for ever
            raise OSError("it is not a regular file")
        file = open(path, "rb")  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise UsageError(f"{shown_path(path)}: {textfile.cause(error)}") from None
    try:
        with file:
            yield file
    except Exception as error:  # zipfile, zlib and NumPy's header parser each fail in many ways
        if "allow_pickle" in str(error):
            problem = "it holds Python objects, which are never loaded; save arrays of numbers"
        else:
            problem = f"it is damaged, or not a {kind} file ({textfile.cause(error)[:120]})"
        raise UsageError(f"{shown_path(path)}: {problem}") from None
