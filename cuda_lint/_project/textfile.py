"""Reads and writes the files that users keep, whatever their encoding and line ends."""

from __future__ import annotations

import codecs
import os
import stat
from contextlib import suppress
from typing import NamedTuple

MOST_BYTES = 16 << 20

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


class UnreadableFile(Exception):
    """The message names the cause."""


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


class Decoded(NamedTuple):
    """All that it takes to give the same bytes back."""

    text: str  # with its own line ends
    encoding: str
    mark: bytes

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def decode_exactly(data: bytes) -> Decoded:
    """What is not Unicode is read as Latin-1, which keeps every byte: code is ASCII, and only comments suffer."""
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


def write_atomically(path: str, data: bytes) -> None:
    """Readers see the old file or the new one. A link stays a link, and permissions stay. Raises OSError."""
    path = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(path), f".cuda-lint-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.unlink(draft)
