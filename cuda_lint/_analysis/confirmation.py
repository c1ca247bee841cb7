"""Has the simulator replay what the checker suspects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from cuda_lint_analyzer.suspicion import Suspicion
from cuda_lint_ir.devices import Device
from cuda_lint_ir.faults import Verdict
from cuda_lint_ir.findings import Evidence, Severity
from cuda_lint_ir.structs import replace

from .._output.progress import announce_compile

WITNESS_STEPS = 10_000_000  # warp instructions for one witness
_ROUGH_STEPS = 2_000_000  # for one that most likely shows nothing, and so would use them all


def verdicts(
    suspicions: Sequence[Suspicion],
    device: Device,
    cancel: Callable[[], bool] | None = None,
    on_compile: Callable[[], None] | None = None,
) -> dict[Suspicion, Verdict]:
    """Replays the suspicions' witnesses. Suspicions with one witness share a run.

    Info is not replayed, unless it is rough, and so would be dropped without a replay.
    """
    found = _replayed([each for each in suspicions if not each.is_spare], device, cancel, on_compile)
    unseen = {each.claim for each, verdict in found.items() if verdict is Verdict.CLEAN}
    spares = [each for each in suspicions if each.is_spare and each.claim in unseen]
    return found | _replayed(spares, device, cancel, on_compile)


def _replayed(
    suspicions: Sequence[Suspicion],
    device: Device,
    cancel: Callable[[], bool] | None,
    on_compile: Callable[[], None] | None,
) -> dict[Suspicion, Verdict]:
    runs: defaultdict[object, list[Suspicion]] = defaultdict(list)
    for each in suspicions:
        witness = each.finding.witness
        is_open = each.finding.evidence is not Evidence.SIMULATED
        if witness and is_open and (each.is_rough or each.finding.severity is not Severity.INFO):
            runs[each.kernel, repr(replace(witness, threads=()))].append(each)
    if not runs:
        return {}
    from cuda_lint_simulator.replay import replay  # most files never need it

    found: dict[Suspicion, Verdict] = {}
    for group in runs.values():
        witness, claims = group[0].finding.witness, [each.claim for each in group]
        assert witness
        answers = replay(
            group[0].kernel,
            witness,
            device,
            claims,
            max_steps=_ROUGH_STEPS if all(each.is_rough for each in group) else WITNESS_STEPS,
            cancel=cancel,
            on_compile=on_compile or announce_compile,
        )
        found.update(zip(group, answers, strict=True))
    return found
