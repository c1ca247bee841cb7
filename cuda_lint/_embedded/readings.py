"""The ways to read a file as CUDA, for the commands that work on one kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .._analysis.units import Units
from .._errors import UsageError
from .._project.notebooks import file_of
from .._project.paths import is_container, shown_path
from .._project.project import UnreadableFile

if TYPE_CHECKING:
    from .sources import EmbeddedSource


class Reading(NamedTuple):
    """A text for the front end: a C++ file as it is, or a source that was taken out of a file."""

    units: Units
    path: str  # under which `units` knows it
    source: EmbeddedSource | None = None


def readings(units: Units, path: str) -> list[Reading]:
    """Those of a file or of a notebook's cell, at least one. A C++ file itself comes first. Raises `UsageError`."""
    file = file_of(path)
    found = [] if is_container(file) else [Reading(units, path)]
    if units.project.has_embedded_cuda(file):
        from . import extraction
        from .overlay import Overlay, options_for
        from .sources import kernel_keywords

        try:
            sources = extraction.sources_of(units.project, file)
        except UnreadableFile as error:
            raise UsageError(f"{shown_path(file)}: {error}") from None
        for each in sorted(sources, key=lambda each: not each.is_used):
            homes = (span.source.path for text in each.texts.values() for span in kernel_keywords(text))
            if path == file or path in homes:
                overlay = Overlay(units.project, each, is_mapped=True)
                found.append(Reading(Units(overlay, options_for(each, units.options)), each.path, each))
    if not found:
        raise UsageError(f"{shown_path(path)} defines no kernel: no CUDA source with `__global__` was found in it")
    return found
