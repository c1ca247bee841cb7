"""The public Python API for checking. Add to it, and never change what is there."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cuda_lint_ir import findings

from ._analysis.results import KernelReport
from ._batch.check import Check
from ._batch.runner import RunnerOptions
from ._config import values
from ._config.configuration import Overrides
from ._config.options import Build
from ._project import notebooks
from ._review.proofs import proof_of

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Place:
    """Another place that takes part in a finding, or leads to it."""

    path: Path
    line: int
    column: int
    message: str
    cell: int | None = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Lines and columns start at 1. Columns count code points, and `end_column` is the one after the last.

    In a notebook, `cell` is the number of the cell, from 1, and lines count within it.
    """

    rule: str
    severity: Literal["error", "warning", "info"]
    evidence: Literal["simulated", "computed", "static"]
    path: Path
    line: int
    column: int
    end_line: int
    end_column: int
    kernel: str  # empty for a finding about a comment
    message: str
    related: tuple[Place, ...]
    assumptions: tuple[str, ...]
    cell: int | None = None


@dataclass(frozen=True, kw_only=True)
class Proof:
    """What a kernel's proof assumes, or else the reason that the kernel has none."""

    assumptions: tuple[str, ...] = ()
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class KernelStatus:
    """How far one `__global__` function was checked. `reason` says why its status is not "checked".

    `proved` says that it has no shared race, divergent block barrier or shared overrun under any launch of the project.
    """

    path: Path
    line: int
    name: str
    status: Literal["checked", "partial", "skipped", "inactive"]
    reason: str | None
    proved: bool = False
    proof: Proof = Proof()
    cell: int | None = None


@dataclass(frozen=True, kw_only=True)
class Report:
    """`problems` gives each file or folder that could not be checked, and why. All paths are absolute."""

    findings: tuple[Finding, ...]
    kernels: tuple[KernelStatus, ...]
    problems: Mapping[Path, str]


def check(
    paths: PathLike | Iterable[PathLike],
    *,
    arch: str | Iterable[str] = (),
    include_dirs: PathLike | Iterable[PathLike] = (),
    defines: Mapping[str, str | int] | None = None,
    cache: bool = True,
) -> Report:
    """Checks files and folders as the command does, with the project's settings, in this process.

    The keywords are `--arch`, `-I`, `-D` and the opposite of `--no-cache`. Raises ValueError for a wrong argument, and
    for settings, a baseline or a `compile_commands.json` that cannot be read.
    """
    build = build_from_keywords(arch, include_dirs, defines)
    outcome = Check(_absolute(paths), Overrides(build), RunnerOptions(use_cache=cache)).run()
    return Report(
        findings=tuple(map(public_finding, outcome.findings)),
        kernels=tuple(map(_kernel, outcome.kernels)),
        problems={Path(each.path): each.message for each in outcome.problems},
    )


def build_from_keywords(
    arch: str | Iterable[str], include_dirs: PathLike | Iterable[PathLike], defines: Mapping[str, str | int] | None
) -> Build:
    """Reads the keywords that `check` and `load` share. Raises ValueError."""
    return Build(
        _absolute(include_dirs),
        tuple(values.define(f"{name}={value}") for name, value in (defines or {}).items()),
        tuple(name for each in ([arch] if isinstance(arch, str) else arch) for name in values.targets(each)),
    )


def _absolute(paths: PathLike | Iterable[PathLike]) -> tuple[str, ...]:
    return tuple(os.path.abspath(each) for each in ([paths] if isinstance(paths, str | os.PathLike) else paths))


def public_finding(each: findings.Finding) -> Finding:
    at = each.location
    file, cell = notebooks.split(at.path)
    return Finding(
        rule=each.rule,
        severity=each.severity.value,
        evidence=each.evidence.value,
        path=Path(file),
        cell=cell,
        line=at.line,
        column=at.column,
        end_line=at.end_line,
        end_column=at.end_column,
        kernel=each.kernel,
        message=each.message,
        related=tuple(map(_place, each.related)),
        assumptions=each.assumptions,
    )


def _place(each: findings.Related) -> Place:
    at = each.location
    file, cell = notebooks.split(at.path)
    return Place(path=Path(file), cell=cell, line=at.line, column=at.column, message=each.message)


def _kernel(each: KernelReport) -> KernelStatus:
    at, proof = each.location, proof_of(each)
    file, cell = notebooks.split(at.path)
    return KernelStatus(
        path=Path(file),
        cell=cell,
        line=at.line,
        name=each.name,
        status=each.status.value,
        reason=each.reason,
        proved=proof.is_proved,
        proof=Proof(assumptions=proof.assumptions, reason=proof.reason or None),
    )
