"""Messages about a project's set-up: wrong settings, a launch for no kernel, and headers that were not found."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence

from cuda_lint_ir.source import Location, Source, Span

from .._analysis.pipeline import FileAnalysis
from .._config import settings
from .._config.configuration import Configuration
from .._errors import UsageError, closest
from .._project.project import Project
from .snapshot import Level, Notice


def wrong_configuration(error: UsageError, source: Source, keys: Sequence[str] = (), line: int | None = None) -> Notice:
    """Marks the key or the line in a configuration file, or else its first line."""
    at = _key_location(source, keys) if keys else _line_location(source, line or 1)
    return Notice(at, Level.ERROR, "invalid-settings", f"{error}. Until that is mended, no settings apply.", source)


def unmatched_launches(
    configuration: Configuration, project: Project, near: str, kernels: Collection[str]
) -> Iterator[Notice]:
    """Marks each name under `[launches]` that is neither among `kernels` nor defined anywhere in the project."""
    names = [name for name in configuration.settings.launches if name not in kernels]
    path = settings.file_in(configuration.root)
    if not (names and path) or project.tree.scope(os.path.dirname(near)).folder != project.root:
        return  # a huge project is searched only in part
    source = Source(path, project.text_or_nothing(path))
    for name in names:
        if project.definer(name, near) is None:
            hint = f"; did you mean '{close}'?" if (close := closest(name, kernels)) else ""
            message = f"no kernel named '{name}' was found, so this launch has no effect{hint}"
            yield Notice(_key_location(source, ["launches", name]), Level.WARNING, "unknown-kernel", message, source)


def missing_headers(analysis: FileAnalysis, has_gaps: bool) -> list[Notice]:
    """Marks each `#include` of a file that was not found.

    Many such headers have no bearing on any kernel. So unless the check `has_gaps`, only the file's own get a hint.
    """
    found = {each.span.location: each for unit in analysis.seen_in for each in unit.program.missing_headers}
    level = Level.INFORMATION if has_gaps else Level.HINT
    advice = "so what it declares is unknown; add its folder to include-dirs in cuda-lint.toml"
    return [
        Notice(at, level, "missing-header", f"{each.name} was not found, {advice}", each.span.source)
        for at, each in found.items()
        if has_gaps or at.path == analysis.path
    ]


def not_checked(source: Source, problem: str) -> Notice:
    """Marks the first line of an open file whose check failed as a whole."""
    name = os.path.basename(source.path)
    return Notice(_line_location(source, 1), Level.ERROR, "not-checked", f"{name} was not checked: {problem}", source)


def _line_location(source: Source, line: int) -> Location:
    start = source.line_starts[min(line, len(source.line_starts)) - 1]
    return Span(source, start, start + len(source.text[start:].partition("\n")[0])).location


def _key_location(source: Source, keys: Sequence[str]) -> Location:
    """Where the last key stands, each key being looked for after the one before. tomllib keeps no positions."""
    text, found = source.text, None
    start = max(text.find("tool.cuda-lint"), 0)
    for key in keys:
        word = re.compile(rf"(?<![\w-]){re.escape(key)}(?=[\"']?\s*[=.\]])")
        in_code = (
            each
            for each in word.finditer(text, start)
            if "#" not in text[text.rfind("\n", 0, each.start()) + 1 : each.start()]
        )
        if match := next(in_code, None):
            found, start = match, match.end()
    return Span(source, *found.span()).location if found else _line_location(source, 1)
