"""Keeps each file's report, with the questions that its analysis asked of the project and a hash of the answers.

The cache is in the user's own folder, so a repository cannot bring one along, and it holds only JSON.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from .. import __version__
from .._analysis.results import FileReport
from .._config.options import Options
from .._project import textfile
from .._project.project import Project, Question
from .serialization import from_plain, to_plain

FOLDER_VARIABLE = "CUDA_LINT_CACHE_DIR"
BUILD = "build"  # the kind of the question that the options answer: how is this file compiled?
_PACKAGES = ("cuda_lint", "cuda_lint_ir", "cuda_lint_grammar", "cuda_lint_analyzer", "cuda_lint_simulator")
_DAY = 24 * 60 * 60
_DAYS_KEPT = 30  # since an entry was written, so that those of deleted projects go
_ENTRY_NAME = re.compile(r"[0-9a-f]{64}\.result")


def default_folder() -> str:
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return os.path.abspath(chosen)
    from platformdirs import user_cache_dir

    return user_cache_dir("cuda-lint", appauthor=False)


class ResultCache:
    """Stores and finds the reports of one project's files. Whatever goes wrong with it counts as a miss."""

    def __init__(self, folder: str, project: Project, options: Options) -> None:
        self._folder = folder
        self._project = project
        self._options = options
        self._context = repr((project.root, options.key))
        self._hashes: dict[Question, str] = {}

    def get(self, path: str) -> FileReport | None:
        with suppress(textfile.UnreadableFile, AttributeError, LookupError, TypeError, ValueError, RecursionError):
            seal, _, body = textfile.read(self._entry(path)).partition("\n")
            if seal == _seal(body):
                questions, answers, report = from_plain(json.loads(body))
                if isinstance(report, FileReport) and answers == self._hash_of_answers(questions):
                    return report
        return None

    def put(self, report: FileReport, questions: Collection[Question]) -> None:
        with suppress(OSError):
            body = json.dumps(to_plain((tuple(questions), self._hash_of_answers(questions), report)))
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            textfile.write_atomically(self._entry(report.path), f"{_seal(body)}\n{body}".encode())

    def prune(self) -> None:
        """Removes old entries, at most once a day."""
        marker = os.path.join(self._folder, "pruned")
        with suppress(OSError):
            if os.path.exists(marker) and os.path.getmtime(marker) > time.time() - _DAY:
                return
            textfile.write_atomically(marker, b"")
            with os.scandir(self._folder) as entries:
                for entry in entries:
                    if _ENTRY_NAME.fullmatch(entry.name) and entry.stat().st_mtime < time.time() - _DAYS_KEPT * _DAY:
                        os.unlink(entry.path)

    def _entry(self, path: str) -> str:
        return os.path.join(self._folder, f"{_hash(self._context + path)}.result")

    def _hash_of_answers(self, questions: Collection[Question]) -> str:
        for question in questions:
            if question not in self._hashes:
                is_build = question[0] == BUILD
                answer = self._options.build_of(question[1]) if is_build else self._project.answer(question)
                self._hashes[question] = _hash(f"text {answer}" if isinstance(answer, str) else repr(answer))
        return _hash("".join(map(self._hashes.__getitem__, questions)))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _seal(body: str) -> str:
    return _hash(_installation() + body)


@cache
def _installation() -> str:
    """The version alone would not tell two commits apart."""
    specs = filter(None, map(find_spec, _PACKAGES))
    folders = [folder for spec in specs for folder in spec.submodule_search_locations or ()]
    return _hash(repr((__version__, sorted(stamp for folder in folders for stamp in _stamps(folder)))))


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _stamps(entry.path)
