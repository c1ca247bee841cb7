"""Runs cuda-lint as a user does, and reads its JSON. CUDA_LINT may name another command, such as an older release."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from .common import BenchmarkError

# -P keeps Python from importing modules out of the folder that is being checked.
_OWN_COMMAND = [sys.executable, "-P", "-m", "cuda_lint"]


class Place(NamedTuple):
    path: str  # from the folder that was checked, with forward slashes
    line: int
    cell: int | None = None  # of a notebook


class Finding(NamedTuple):
    rule: str
    severity: str
    evidence: str
    kernel: str
    message: str
    places: tuple[Place, ...]  # its own, and then the related ones

    @property
    def is_alarm(self) -> bool:
        """Whether a user sees it by default."""
        return self.severity != "info"

    def __str__(self) -> str:
        return f"{self.places[0].path}:{self.places[0].line}: {self.severity} {self.rule}: {self.message}"


class Kernel(NamedTuple):
    place: Place
    name: str
    status: str
    reason: str = ""
    is_proved: bool = False

    def __str__(self) -> str:
        return f"{self.place.path}:{self.place.line}: {self.name} is {self.status}: {self.reason}".removesuffix(": ")


class Report(NamedTuple):
    kernels: tuple[Kernel, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def alarms(self) -> list[Finding]:
        return [each for each in self.findings if each.is_alarm]

    @property
    def is_fully_checked(self) -> bool:
        return {each.status for each in self.kernels} - {"inactive"} == {"checked"}


def check(folder: Path, *words: str, seconds: int | None = None) -> Report:
    """Checks with no cache, from that folder. Raises `subprocess.TimeoutExpired` after so many seconds."""
    command = [
        *(shlex.split(os.environ.get("CUDA_LINT", "")) or _OWN_COMMAND),
        "--format",
        "json",
        "--no-cache",
        *words,
    ]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=seconds)
    except OSError as error:
        raise BenchmarkError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode not in (0, 1) or not done.stdout:
        raise BenchmarkError(f"{shlex.join(command)} ended with status {done.returncode}: {done.stderr.strip()}")
    report = json.loads(done.stdout)
    return Report(tuple(map(_kernel, report["kernels"])), tuple(map(_finding, report["findings"])))


def _place(item: dict[str, Any]) -> Place:
    return Place(PurePath(item["path"]).as_posix(), item["line"], item.get("cell"))


def _kernel(item: dict[str, Any]) -> Kernel:
    return Kernel(_place(item), item["name"], item["status"], item["reason"] or "", item.get("proved", False))


def _finding(item: dict[str, Any]) -> Finding:
    places = tuple(map(_place, [item, *item["related"]]))
    return Finding(item["rule"], item["severity"], item["evidence"], item["kernel"], item["message"], places)
