"""Which paths git ignores, and patterns in the syntax of `.gitignore`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from . import textfile
from .paths import is_under, upward

_PART = re.compile(r"(?:^|(?<=/))\*\*+(?:/|$) | \*+ | \[[!^]?\]?(?:\[:\w+:\]|\\.|[^]])*\] | \\?.", re.VERBOSE)
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": r"\s"}
_GIT_SECONDS = 30  # a git that hangs must not hang the check


class Patterns:
    """Lines in the syntax of `.gitignore`, relative to a folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._folder = folder
        self._ignores: list[bool] = []
        choices = []
        for line in reversed(list(lines)):  # the last line that matches decides
            line = re.sub(r"(?<!\\) +$", "", line)
            if line.strip("!/") and not line.startswith("#") and (expression := _translated(line.removeprefix("!"))):
                choices.append(f"({expression})")
                self._ignores.append(not line.startswith("!"))
        self._any = re.compile("|".join(choices) or "(?!)", re.DOTALL)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether this very path is left out, whatever holds for the folders above. None where no line matches it."""
        relative = path[len(os.path.join(self._folder, "")) :].replace(os.sep, "/")
        found = self._any.fullmatch(relative + "/" * is_folder)
        return self._ignores[found.lastindex - 1] if found and found.lastindex else None

    def cover(self, path: str, is_folder: bool) -> bool:
        """Whether the path is left out, by itself or with the nearest folder above it that a line matches."""
        places = (each for each in upward(path, self._folder) if each != self._folder)
        verdicts = (self.verdict(each, is_folder or each != path) for each in places)
        return next((each for each in verdicts if each is not None), False)


def _translated(pattern: str) -> str | None:
    """A regular expression for a relative path, in which a folder ends with `/`. None for a pattern that is wrong."""
    body = pattern.removesuffix("/")
    start = "" if "/" in body else "(?:.*/)?"
    expression = start + _PART.sub(_translated_part, body.removeprefix("/")) + ("/" if body != pattern else "/?")
    try:
        return re.compile(expression).pattern
    except re.error:  # git passes over such a line too
        return None


def _translated_part(found: re.Match[str]) -> str:
    part = found[0]
    if part.startswith("**") and found.string[found.start() - 1 : found.start()] in ("", "/"):
        if part.endswith("/"):
            return "(?:.*/)?"
        if found.end() == len(found.string):
            return ".*[^/]"
    if part.startswith("*"):
        return "(?=[^/])[^/]*" if found.string[found.start() - 1 : found.start()] in ("", "/") else "[^/]*"
    if part.startswith("[") and len(part) > 1:
        members = re.sub(r"\[:(\w+):\]|\\?([^-])", _translated_member, re.sub(r"^[!^]", "", part[1:-1]))
        return f"(?!/)[{'^' * (part[1] in '!^')}{members}]"
    return "[^/]" if part == "?" else re.escape(part[-1])


def _translated_member(found: re.Match[str]) -> str:
    return _CLASSES.get(found[1], "") if found[1] else re.escape(found[2])


class Git:
    """Answers for the repositories at and under a project's root. Each `.gitignore` is read once."""

    def __init__(self, root: str) -> None:
        self._top = next(filter(_is_repository, upward(root)), root)
        self._patterns: dict[str, tuple[Patterns, ...]] = {}
        self._tracked = cache(_tracked)
        self.repository_of = cache(lambda folder: next(filter(_is_repository, upward(folder)), None))

    def ignores(self, path: str, is_folder: bool) -> bool:
        """Whether a pattern matches a path whose folder is not ignored. A tracked file may still count."""
        verdicts = (each.verdict(path, is_folder) for each in self._patterns_in(os.path.dirname(path)))
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def tracks(self, path: str) -> bool:
        """Whether it is a source file in git's index, or a folder that holds one. No pattern applies to those."""
        repository = self.repository_of(os.path.dirname(path))
        return repository is not None and path in self._tracked(repository)

    def _patterns_in(self, folder: str) -> tuple[Patterns, ...]:
        """The nearest first. A repository starts afresh, and so does an ignored folder, which the user has named."""
        if folder not in self._patterns:
            parent = os.path.dirname(folder)
            inherits = parent != folder and is_under(parent, self._top) and not _is_repository(folder)
            patterns = self._patterns_in(parent) if inherits and not self.ignores(folder, is_folder=True) else ()
            for name in [os.path.join(".git", "info", "exclude")] * (not inherits) + [".gitignore"]:
                with suppress(textfile.UnreadableFile):
                    patterns = (Patterns(folder, textfile.read(os.path.join(folder, name)).split("\n")), *patterns)
            self._patterns[folder] = patterns
        return self._patterns[folder]


def _is_repository(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def _tracked(repository: str) -> set[str]:
    """The files that were added although a pattern matches them, and their folders. Without git there are none."""
    import subprocess

    # A hook's GIT_DIR and GIT_INDEX_FILE are for one repository, and core.fsmonitor could name any program.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "-C", repository, "--git-dir=.git", "-c", "core.fsmonitor=false", "ls-files", "-z"]
    try:
        listed = subprocess.run(
            [*command, "--cached", "--ignored", "--exclude-standard"],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return set()
    paths = (os.path.normpath(os.path.join(repository, os.fsdecode(name))) for name in listed.split(b"\0") if name)
    return {each for path in paths for each in upward(path, repository)}
