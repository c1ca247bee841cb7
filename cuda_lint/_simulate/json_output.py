"""An outcome as JSON. Its keys are public: add to them, and never change one."""

from __future__ import annotations

import math

import numpy as np

from cuda_lint_ir.source import Location, user_spans

from .._output import json_report
from .._output.json_report import Json
from . import buffers
from .records import BLOCK, GRID, SHARED_BYTES, SimulationResult


def report(outcome: SimulationResult) -> Json:
    run, difference = outcome.run, outcome.difference
    return {
        "version": json_report.VERSION,
        "findings": list(map(json_report.finding, outcome.findings)),
        "launch": _launch(outcome),
        "assumptions": list(outcome.choice.assumptions),
        "ending": run.ending.value.replace(" ", "-"),
        "steps": run.steps,
        "refusal": _refusal(outcome),
        "printed": run.printed,
        "difference": difference and {key: getattr(difference, key) for key in ("element", "seeds", "values")},
    }


def _refusal(outcome: SimulationResult) -> Json | None:
    if outcome.refused_launch:
        return {"what": f"the launch, as {outcome.refused_launch}", **_place(outcome.findings[0].location)}
    refusal = outcome.run.refusal
    return {"what": refusal.what, **_place(user_spans(refusal.site)[-1].location)} if refusal else None


def _launch(outcome: SimulationResult) -> Json:
    choice, launch = outcome.choice, outcome.choice.launch
    used = {name: outcome.run.buffers[name] for name in buffers.shapes(choice.kernel) if name in outcome.run.buffers}
    numbers = {name: value for name, value in choice.arguments.items() if name not in used and np.size(value) == 1}
    parts = {GRID: "grid", BLOCK: "block", SHARED_BYTES: "shared_bytes"}
    return {
        "kernel": choice.kernel.name,
        "arch": choice.device.name,
        "grid": list(launch.grid),
        "block": list(launch.block),
        "shared_bytes": launch.shared_bytes,
        "arguments": {name: _number(np.asarray(value).item()) for name, value in numbers.items()},
        "buffers": {
            name: {"made_up": each.is_made_up, "start": each.extent.start, "end": each.extent.stop}
            for name, each in used.items()
        },
        "seed": outcome.seed,
        "launched_at": choice.launched_at and _place(choice.launched_at),
        "origins": {
            **{key: choice.origins[part].value for part, key in parts.items()},
            "arguments": {name: choice.origins[name].value for name in numbers},
        },
    }


def _number(value: object) -> object:
    return value if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)) else str(value)


def _place(at: Location) -> Json:
    return {**json_report.file_keys(at.path), "line": at.line}
