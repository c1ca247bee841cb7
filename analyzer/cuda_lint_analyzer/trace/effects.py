"""The intrinsics of a symbolic thread: barriers, warp operations, asynchronous copies and assertions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import user_spans

from ..lanes.records import Mode
from ..symbolic.executor import END
from ..symbolic.memory import only_target
from ..terms import algebra
from ..terms.term import Term, Value
from .events import Barrier, Copies, Pitch
from .spread import BY_THREAD, BY_WARP, UNIFORM

if TYPE_CHECKING:
    from .kernel import KernelRun

_ALL_LANES = 0xFFFFFFFF
# Slots that count a thread's groups of asynchronous copies: all that it has committed, those of them that it has not
# awaited, and those that it had not awaited at the latest barrier. The last tells of a copy that is in no group yet.
_COMMITTED, _PENDING, _UNPUBLISHED, _UNCOMMITTED = _COPY_SLOTS = "committed", "pending", "unpublished", "uncommitted"
_MOST_OPTIONAL = 8  # commits under one condition; a part of the count that varies more is a number of trips
_HARMLESS = frozenset(
    {Effect.SHUFFLE, Effect.BALLOT, Effect.MATCH, Effect.ACTIVE_MASK, Effect.FENCE, Effect.PROXY_FENCE}
    | {Effect.BULK_COMMIT, Effect.BULK_WAIT, Effect.PRODUCT_FENCE, Effect.PRODUCT_COMMIT, Effect.PRODUCT_WAIT}
)


def copies(run: KernelRun) -> Copies:
    slots = run.executor.slots
    if _COMMITTED not in slots:
        return Copies()
    committed = slots[_COMMITTED]
    return Copies(committed, *(algebra.subtract(committed, slots[each]) for each in (_PENDING, _UNPUBLISHED)))


def round_up_commits(run: KernelRun) -> bool:
    """With no copy in flight, empty groups change nothing. So each conditional commit may count, for a closed form."""
    slots = run.executor.slots
    if _COMMITTED in slots and all(slots[each] == 0 for each in (_PENDING, _UNPUBLISHED, _UNCOMMITTED)):
        constant, summands = algebra.parts(slots[_COMMITTED])
        optional = {term: n for term, n in summands.items() if n > 0 and term.high - term.low <= _MOST_OPTIONAL}
        rest = {term: n for term, n in summands.items() if term not in optional}
        slots[_COMMITTED] = algebra.total(constant + sum(term.high * n for term, n in optional.items()), rest)
        return bool(optional)
    return False


def start_copies(run: KernelRun) -> None:
    """The counts are slots, so that branches merge them and loops give them closed forms."""
    run.executor.slots |= dict.fromkeys(_COPY_SLOTS, 0)


def intrinsic(run: KernelRun, node: ir.Intrinsic) -> Value | None:
    """Runs it, and gives its result."""
    executor, effect = run.executor, node.effect
    if effect is Effect.ASSERT:
        run.take_as_given(executor.condition(node.arguments[0]))
        return None
    values = [executor.evaluate(each) for each in node.arguments]
    scalar = node.result.shape.scalar if node.result and isinstance(node.result.shape, Leaf) else Scalar.U32
    spread = BY_THREAD
    if effect in (Effect.SHUFFLE, Effect.BALLOT) and values[0] in run.active_masks:
        run.trace.opportunistic.setdefault(effect, (*executor.chain, node.span))
    match effect:
        case Effect.ACTIVE_MASK if "activemask" in user_spans((*executor.chain, node.span))[-1].text:
            mask = run.objects.unknown("the active mask", scalar, spread)
            run.active_masks.update([mask] * any(run.spread(each) == BY_THREAD for each in executor.guard))
            return mask
        case Effect.BARRIER | Effect.BARRIER_COUNT | Effect.GRID_BARRIER:
            _barrier(run, node, is_warp_wide=False)
            spread = UNIFORM
        case Effect.NAMED_BARRIER if values[1] in (0, run.trace.site.threads) and not isinstance(values[0], Term):
            _barrier(run, node, is_warp_wide=False)
        case Effect.WARP_BARRIER | Effect.TILE_BARRIER:
            if values[0] == _ALL_LANES:
                _barrier(run, node, is_warp_wide=True)
        case Effect.SHUFFLE if values[0] == _ALL_LANES:
            if run.spread(values[1]) < BY_THREAD and run.is_whole_warp:
                return values[1]
            spread = max(BY_WARP, run.spread(algebra.modulo(values[2], WARP_SIZE)))
        case Effect.BALLOT if values[0] == _ALL_LANES:
            spread = BY_WARP
        case Effect.TO_SHARED | Effect.FROM_SHARED:
            return values[0]
        case Effect.ASYNC_COPY | Effect.ASYNC_COMMIT | Effect.ASYNC_WAIT:
            _asynchronous(run, node, values)
        case Effect.REQUIRE_ALIGNED:
            run.record(values[0], 0, Mode.READ, node.span, alignment=int(values[1]))  # type: ignore[arg-type]
        case Effect.REQUIRE_PITCH:
            site, multiple = (*executor.chain, node.span), int(values[2])  # type: ignore[arg-type]
            run.trace.pitches.append(Pitch(site, only_target(values[0])[0], values[1], multiple, executor.guard))
        case Effect.TRAP:
            run.take_as_given(0)
        case Effect.EXIT:
            executor.jump(END)
        case Effect.MATRIX_PRODUCT | Effect.MATRIX_ARRANGE:
            run.scramble_locals(values[-1])
        case Effect.IS_COOPERATIVE:
            return int(run.trace.site.is_cooperative)
        case Effect.CLUSTER_SIZE:
            spread = UNIFORM
        case _ if effect in _HARMLESS:
            pass
        case _:
            run.gap(f"{_in_words(effect)}, which proofs do not cover", node.span)
            for value in values:
                run.objects.lose(value)
                run.scramble_locals(value)
    return run.objects.unknown("the result of an intrinsic", scalar, spread) if node.result else None


def _in_words(effect: Effect) -> str:
    if effect.value.startswith("split_"):
        return "an mbarrier or a cuda::barrier"
    return f"the operation {effect.value.replace('_', ' ')}"


def _barrier(run: KernelRun, node: ir.Intrinsic, is_warp_wide: bool) -> None:
    executor = run.executor
    site = (*executor.chain, node.span)
    run.trace.events.append(Barrier(site, executor.guard, run.facts, is_warp_wide, executor.ended))
    if not is_warp_wide and _PENDING in executor.slots:
        executor.slots[_UNPUBLISHED] = executor.slots[_PENDING]


def _asynchronous(run: KernelRun, node: ir.Intrinsic, values: list[Value]) -> None:
    slots = run.executor.slots
    if node.effect is Effect.ASYNC_COMMIT:
        slots |= {each: algebra.add(slots[each], 1) for each in (_COMMITTED, _PENDING, _UNPUBLISHED)}
        slots[_UNCOMMITTED] = 0
    elif node.effect is Effect.ASYNC_WAIT:
        slots[_PENDING] = values[0]
    else:
        target, source, size, read = values
        slots[_UNCOMMITTED] = 1
        assert isinstance(size, int)
        run.record(source, size, Mode.READ, node.span, size, condition=algebra.at_most(size, read))
        run.record(target, size, Mode.WRITE, node.span, size, is_async=True)
