"""Keeps the standard streams for our messages alone."""

from __future__ import annotations

import os
from typing import BinaryIO

_IN, _OUT, _ERROR = range(3)


def take_over() -> tuple[BinaryIO, BinaryIO]:
    """Gives private copies of standard input and output, and redirects the originals.

    A stray `print` then goes to the log, and on Windows a DLL that looks at the input as it loads cannot hang.
    """
    incoming, outgoing = os.fdopen(os.dup(_IN), "rb"), os.fdopen(os.dup(_OUT), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), _IN)
    os.dup2(_ERROR, _OUT)
    return incoming, outgoing
