"""Reads and writes the files that users keep, whatever their encoding and line ends."""

from __future__ import annotations

import codecs
import errno
import os
import stat
from contextlib import suppress

from cuda_lint_ir.structs import Struct

MOST_BYTES = 16 << 20  # a larger source file is generated data, and would take minutes to lex

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


class UnreadableFile(Exception):
    """A file could not be read. The message names the cause."""


def read_bytes(path: str, most: int = MOST_BYTES) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe could wait for ever
            raise UnreadableFile("it is not a regular file")
        if status.st_size > most:
            raise UnreadableFile(f"it is over the limit of {most >> 20} MiB")
        with open(path, "rb") as file:
            return file.read()
    except (OSError, ValueError) as error:
        raise UnreadableFile(cause(error)) from None


def read(path: str, most: int = MOST_BYTES) -> str:
    return decode(read_bytes(path, most))


def cause(error: Exception) -> str:
    reason = (error.strerror if isinstance(error, OSError) else None) or str(error)
    return reason[:1].lower() + reason[1:]


class Decoded(Struct, frozen=True):
    """A file's text, with all that it takes to give the same bytes back."""

    text: str  # with its own line ends
    encoding: str
    mark: bytes

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def decode_exactly(data: bytes) -> Decoded:
    """Decodes a file. What is not Unicode is read as Latin-1, which keeps every byte, and garbles only comments."""
    mark, encoding = next((each for each in _MARKS if data.startswith(each[0])), (b"", "utf-8"))
    data = data[len(mark) :]
    try:
        return Decoded(data.decode(encoding), encoding, mark)
    except UnicodeDecodeError:
        return Decoded(data.decode("latin-1"), "latin-1", mark)


def decode(data: bytes) -> str:
    return with_plain_newlines(decode_exactly(data).text)


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_read_only(path: str) -> bool:
    """Whether the file may not be written. Root may write anything, so the permission bits count as well."""
    return not (os.access(path, os.W_OK) and os.stat(path).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))


def write_atomically(path: str, data: bytes) -> None:
    """Writes a file of our own, so that readers see the old contents or the new ones. Raises OSError."""
    _replace(os.path.realpath(path), data, like=None)


def save(path: str, data: bytes) -> None:
    """Writes a file of the user's, keeping its links, owner, permissions and extended attributes. Raises OSError.

    It is replaced atomically where a new file can have all of those. Otherwise it is overwritten in place.
    """
    path = os.path.realpath(path)
    if not os.path.exists(path):
        return write_atomically(path, data)
    if not os.path.isfile(path):
        raise OSError("it is not a regular file")
    if is_read_only(path):
        raise OSError("it is read-only")
    if (status := os.stat(path)).st_nlink == 1:
        try:
            return _replace(path, data, like=status)
        except OSError as error:  # as where the folder is read-only, or the file is someone else's or a mount point
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
    return _overwrite(path, data)


def _replace(path: str, data: bytes, like: os.stat_result | None) -> None:
    draft = os.path.join(os.path.dirname(path), f".cuda-lint-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            if like:
                import shutil

                if hasattr(os, "chown"):
                    os.chown(draft, like.st_uid, like.st_gid)
                shutil.copystat(path, draft)
            file.write(data)
        if like:
            os.utime(draft)  # copystat gave it the old time, at which make would not rebuild
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _overwrite(path: str, data: bytes) -> None:
    """Writes over a file, and puts the old bytes back if that fails. They fit, as the file only shrinks at the end."""

    def put(contents: bytes) -> None:
        with open(path, "r+b") as file:
            file.write(contents)
            file.truncate()

    with open(path, "rb") as file:
        old = file.read()
    try:
        put(data)
    except BaseException:
        put(old)
        raise
