"""Carries a changed text over to the file on disk, in the file's own encoding and line ends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher, unified_diff

from .._project import textfile
from .._project.textfile import UnreadableFile

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DIFF_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Rewrite:
    """A file's new contents. Raises `UnreadableFile`, also where the file no longer holds the old text."""

    def __init__(self, path: str, old: str, new: str) -> None:
        self.path = path
        self._data = textfile.read_bytes(path)
        self._decoded = textfile.decode_exactly(self._data)
        if textfile.with_plain_newlines(self._decoded.text) != old:
            raise UnreadableFile("it changed during the check")
        self._text = "".join(_restyled(_LINE.findall(self._decoded.text), _LINE.findall(old), _LINE.findall(new)))

    def write(self) -> None:
        """Saves the file. Raises OSError."""
        textfile.save(self.path, self._decoded.encode(self._text))

    def diff(self, name: str) -> bytes:
        """A patch that `git apply` takes, unless the file is UTF-16."""
        is_wide = self._decoded.encoding.startswith("utf-16")
        old, new = (
            (each.encode() if is_wide else self._decoded.encode(each)).decode(errors="surrogateescape")
            for each in (self._decoded.text, self._text)
        )
        lines = unified_diff(_DIFF_LINE.findall(old), _DIFF_LINE.findall(new), f"a/{name}", f"b/{name}")
        ended = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
        return "".join(ended).encode(errors="surrogateescape")


def _restyled(saved: list[str], old: list[str], new: list[str]) -> Iterator[str]:
    """The new lines with their ends. Those that stay keep theirs, and a new one ends like the line before it."""
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            yield from saved[start:end]
        else:
            model = saved[start if tag == "replace" and old[start].endswith("\n") else max(start - 1, 0)]
            ending = model[len(model.rstrip("\r\n")) :] or "\n"
            yield from (line.replace("\n", ending) for line in new[new_start:new_end])
