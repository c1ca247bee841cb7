"""What it means for a HIP kernel that it is checked as CUDA: on 32 lanes, and against NVIDIA's limits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cuda_lint_analyzer.rules import not_analyzed
from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.findings import Finding, Proof, Severity, Status
from cuda_lint_ir.launch import WARP_SIZE, Launch
from cuda_lint_ir.operations import Effect, Op
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import replace

if TYPE_CHECKING:
    from .pipeline import KernelAnalysis

_WAVEFRONT = 64
_BETWEEN_LANES = (Effect.SHUFFLE, Effect.BALLOT, Effect.MATCH, Effect.ACTIVE_MASK, Effect.WARP_BARRIER)
_SPLITS_BY_64 = {(Op.DIV, 64), (Op.REM, 64), (Op.AND, 63), (Op.OR, 63), (Op.AND, 0xFFFFFFC0), (Op.SHR, 6)}
_ONLY_ON_NVIDIA = ("warp-race", "warp-mask", "shared-limit")  # AMD's lanes run in step, and its limit needs no opt-in
_INDEPENDENT_OF_LANES = ("block-limit", "grid-limit", "shared-limit", "not-analyzed")
_NVIDIA = "it is built for an NVIDIA GPU"
_MOST_INSTANCES = 4  # of a kernel that are searched for 64-lane code; each may have to be lowered first


def qualified(analysis: KernelAnalysis) -> KernelAnalysis:
    """The analysis of a HIP kernel, with what may not hold on an AMD GPU marked so."""
    kernels = dict.fromkeys(filter(None, [analysis.kernel, *(each.kernel for each in analysis.launches)]))
    statements = [each for kernel in list(kernels)[:_MOST_INSTANCES] for each in walk.reachable_statements(kernel)]
    races = (each.finding for each in analysis.suspicions if each.finding.rule == "shared-race")
    at = _use_of_64_lanes(statements) or next(
        (each.location for each in races if _relies_on_64(each, statements)), None
    )
    launches = [each.launch for each in analysis.launches]

    def judged(finding: Finding) -> Finding:
        if at and finding.rule not in _INDEPENDENT_OF_LANES:
            return replace(finding.assuming(f"a wavefront has {WARP_SIZE} lanes"), severity=Severity.INFO)
        return finding.assuming(_NVIDIA) if _is_only_on_nvidia(finding.rule, launches) else finding

    report, findings = analysis.report, list(map(judged, analysis.findings))
    if at and report.status is Status.CHECKED:
        reason = f"it depends on a wavefront of {_WAVEFRONT} lanes, and {WARP_SIZE} are modelled (line {at.line})"
        report = replace(report, status=Status.PARTIAL, reason=reason, proof=Proof(False, reason=reason))
        findings.append(not_analyzed.finding(report.name, report.location, reason, at))
    suspicions = [replace(each, finding=judged(each.finding)) for each in analysis.suspicions]
    return replace(analysis, report=report, findings=findings, suspicions=suspicions)


def _is_only_on_nvidia(rule: str, launches: Iterable[Launch]) -> bool:
    """AMD allows as many threads along z as along x, and as many blocks along y and z."""
    if rule == "block-limit":
        return any(each.block.z > 64 and each.block.volume <= 1024 for each in launches)
    return any(max(each.grid[1:]) > 0xFFFF for each in launches) if rule == "grid-limit" else rule in _ONLY_ON_NVIDIA


def _use_of_64_lanes(statements: Sequence[ir.Statement]) -> Location | None:
    """Where code that works across lanes splits threads into groups of 64, or shuffles over a distance of 32."""
    across = [each for each in statements if _is_between_lanes(each)]
    holding_32: set[ir.Variable] = set()
    for each in statements if across else ():
        if isinstance(each, ir.Set) and _is_32(each.value, holding_32):
            holding_32.add(each.variable)
    for each in statements if across else ():
        operations = [node for node in walk.expressions(walk.operands(each)) if isinstance(node, ir.Apply)]
        pairs = {(node.op, last.value) for node in operations if isinstance(last := node.operands[-1], ir.Const)}
        # The models of the shuffles take a distance modulo 32, which leaves 0 of a constant 32.
        is_far = any(node.op is Op.AND and _is_32(node.operands[0], holding_32) for node in operations)
        is_far |= not pairs.isdisjoint({(Op.XOR, 0), (Op.ADD, 0), (Op.SUB, 0)})
        if pairs & _SPLITS_BY_64 or (is_far and each in across):
            spans = (getattr(one, "span", None) for one in (each, *across, *statements))
            return next((span.location for span in spans if span and not span.source.is_library), None)
    return None


def _is_between_lanes(statement: ir.Statement) -> bool:
    if isinstance(statement, ir.Opaque):
        return statement.callee.startswith("__builtin_amdgcn_")
    return isinstance(statement, ir.Intrinsic) and statement.effect in _BETWEEN_LANES


def _is_32(value: ir.Expression, holding_32: set[ir.Variable]) -> bool:
    while isinstance(value, ir.Apply) and value.op is Op.CONVERT:
        value = value.operands[0]
    return (
        value.value == WARP_SIZE
        if isinstance(value, ir.Const)
        else isinstance(value, ir.Get) and value.variable in holding_32
    )


def _relies_on_64(race: Finding, statements: Sequence[ir.Statement]) -> bool:
    """Whether the race is between volatile accesses of threads that would run in step on 64 lanes."""
    if not race.witness:
        return False
    ranks = [race.witness.launch.block.rank(each.thread) for each in race.witness.threads]
    accesses = (*statements, *walk.expressions(operand for each in statements for operand in walk.operands(each)))
    volatile = (each.span for each in accesses if isinstance(each, ir.Load | ir.Store) and each.volatile)
    is_in_one_wavefront = len({each // _WAVEFRONT for each in ranks}) == 1
    return is_in_one_wavefront and any(each.location[:2] == race.location[:2] for each in volatile)
