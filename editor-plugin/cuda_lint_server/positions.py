"""Converts between our places, which count code points from 1, and the editor's, which count code units from 0."""

from __future__ import annotations

import os
from collections.abc import Mapping

from lsprotocol import types
from pygls import uris

from cuda_lint._ide import Location, Source, file_of

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_NO_FOLDER = os.path.abspath(os.path.join(os.sep, "cuda-lint-untitled"))  # never made, so there is nothing to index


def path_of(uri: str) -> str | None:
    """The path of a file's URI. None for anything else, such as an old revision in a diff."""
    path = uris.to_fs_path(uri)
    if not path:
        return None
    drive, rest = os.path.splitdrive(os.path.normpath(path))
    return (drive.upper() if drive.endswith(":") else drive) + rest  # as Windows and build tools write it


def untitled_path(uri: str, language: str, folder: str | None) -> str | None:
    """The path under which a new document that has never been saved is checked. None for any other URI.

    It lies in the editor's folder, so that the project's headers and settings apply to it.
    """
    scheme, _, name, *_ = uris.urlparse(uri)
    if scheme != "untitled":
        return None
    if name.startswith("/"):  # the editor knows where it will be saved
        return path_of(uri.replace(scheme, "file", 1))
    suffix = ".cu" if "cuda" in language else {"python": ".py", "notebook": ".ipynb"}.get(language, ".cpp")
    return os.path.join(folder or _NO_FOLDER, f"{os.path.basename(name)} (unsaved){suffix}")


def uri_of(path: str) -> str:
    return uris.from_fs_path(path) or path


def contains(at: Location, line: int, column: int) -> bool:
    return (at.line, at.column) <= (line, column) <= (at.end_line, at.end_column)


def overlaps(at: Location, first_line: int, last_line: int) -> bool:
    return at.line <= last_line and first_line <= at.end_line


class Positions:
    """Converts positions in some texts. pygls has its own converter, but that ends a line at a form feed."""

    def __init__(self, encoding: str, sources: Mapping[str, Source], known_uris: Mapping[str, str]) -> None:
        self._codec, self._unit_bytes = _CODECS[encoding]
        self._sources = sources
        self._known_uris = known_uris

    def uri(self, path: str) -> str:
        """The file's URI, spelt as the editor spells it if the file is open."""
        return self._known_uris.get(path) or uri_of(file_of(path))

    def line_text(self, path: str, line: int) -> str:
        source = self._sources.get(path)
        if source is None or line > len(source.line_starts):
            return ""
        end = source.line_starts[line] - 1 if line < len(source.line_starts) else len(source.text)
        return source.text[source.line_starts[line - 1] : end]

    def position(self, path: str, line: int, column: int) -> types.Position:
        return types.Position(line - 1, self._units(self.line_text(path, line)[: column - 1]))

    def range(self, at: Location) -> types.Range:
        return types.Range(
            self.position(at.path, at.line, at.column), self.position(at.path, at.end_line, at.end_column)
        )

    def location(self, at: Location) -> types.Location:
        return types.Location(self.uri(at.path), self.range(at))

    def place(self, path: str, position: types.Position) -> tuple[int, int]:
        """Our line and column for a position of the editor's."""
        text, units = self.line_text(path, position.line + 1), 0
        for column, character in enumerate(text, 1):
            units += self._units(character)
            if units > position.character:
                return position.line + 1, column
        return position.line + 1, len(text) + 1

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit_bytes
