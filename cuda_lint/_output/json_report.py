"""The JSON report. Its keys are public: add to them, and never change one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.launch import Fill, Witness

from .._analysis.results import KernelReport
from .._project import notebooks
from .._project.paths import shown_path
from .._review.proofs import proof_of

VERSION = 1
Json = dict[str, Any]


def report(kernels: Iterable[KernelReport], findings: Iterable[Finding]) -> Json:
    return {"version": VERSION, "kernels": list(map(kernel, kernels)), "findings": list(map(finding, findings))}


def kernel(each: KernelReport) -> Json:
    at, proof = each.location, proof_of(each)
    return {
        **file_keys(at.path),
        "line": at.line,
        "name": each.name,
        "status": each.status.value,
        "reason": each.reason,
        "proved": proof.is_proved,
        "proof": {"assumptions": list(proof.assumptions)} if proof.is_proved else {"reason": proof.reason},
    }


def finding(each: Finding) -> Json:
    return {
        "rule": each.rule,
        "severity": each.severity.value,
        "evidence": each.evidence.value,
        **each.location._asdict(),
        **file_keys(each.location.path),
        "kernel": each.kernel,
        "message": each.message,
        "related": [
            {**file_keys(at.path), "line": at.line, "column": at.column, "message": message}
            for at, message, _ in each.related
        ],
        "assumptions": list(each.assumptions),
        "help": each.help or None,
        "witness": witness(each.witness) if each.witness else None,
    }


def file_keys(path: str) -> Json:
    """In a notebook, lines count within a cell."""
    file, cell = notebooks.split(path)
    return {"path": shown_path(file), **({"cell": cell} if cell else {})}


def witness(each: Witness) -> Json:
    return {
        "kernel": each.kernel,
        "grid": list(each.launch.grid),
        "block": list(each.launch.block),
        "shared_bytes": each.launch.shared_bytes,
        "arguments": {
            name: value if value == value and abs(value) != float("inf") else str(value)
            for name, value in each.arguments.items()
        },
        "fill": _fill(each.fill),
        "fills": {name: _fill(fill) for name, fill in each.fills.items()},
        "seed": each.seed,
        "threads": [{"block": list(block), "thread": list(thread)} for block, thread in each.threads],
    }


def _fill(fill: Fill) -> str:
    return fill.pattern.value if fill == Fill() else f"{fill.pattern.value}:{fill.value}"
