"""Changes a candidate so that it may turn a condition: by another argument, by other data, or else by force."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from cuda_lint_ir.launch import Dim3, Fill, Pattern

from ..lanes.coverage import MASKED, Turn, Wish
from ..taints import Cause, Kind
from .candidate import BLOCK, Candidate

_LARGE = Fill(Pattern.CONSTANT, 1 << 20)
_MASKED = Fill(Pattern.CONSTANT, MASKED)


def required(candidate: Candidate, wishes: Sequence[Wish]) -> Candidate:
    """Grants what failed assertions ask for. An argument that can have only one value is then no guess."""
    changed = granted(candidate, wishes)
    exact = {
        cause.key for wish in wishes for cause in wish.causes if wish.is_exact and _is_direct(candidate, wish, cause)
    }
    settled = {
        name for name in candidate.arguments if name in exact and changed.arguments[name] != candidate.arguments[name]
    }
    return changed._replace(guessed={part: mask for part, mask in changed.guessed.items() if part not in settled})


def granted(candidate: Candidate, wishes: Iterable[Wish], pattern: Pattern = Pattern.SPRINKLED) -> Candidate:
    """With as many of the wishes as can be had. Data comes first, then a guess itself, then its effects."""
    touched: set[object] = set()
    ranked = sorted(
        ((wish, cause) for wish in wishes for cause in wish.causes),
        key=lambda each: (each[1].kind is not Kind.DATA, not _is_direct(candidate, *each)),
    )
    satisfied: set[object] = set()
    for wish, cause in ranked:
        name = str(cause.key)
        if name in touched or wish.test in satisfied:
            continue
        changed = None
        if cause.kind is Kind.DATA:
            changed = candidate._replace(fills={**candidate.fills, name: Fill(pattern, wish.value)})
        elif name == BLOCK and candidate.is_blind and wish.seen == candidate.launch.block.x:
            block = Dim3(wish.value, *candidate.launch.block[1:])
            changed = (
                candidate._replace(launch=candidate.launch._replace(block=block)) if 0 < block.volume <= 1024 else None
            )
        elif name in candidate.arguments:
            changed = _with_argument(candidate, name, wish)
        if changed:
            candidate = changed
            touched.add(name)
            satisfied.add(wish.test)
    return candidate


def _is_direct(candidate: Candidate, wish: Wish, cause: Cause) -> bool:
    return candidate.arguments.get(str(cause.key)) == wish.seen


def _with_argument(candidate: Candidate, name: str, wish: Wish) -> Candidate | None:
    old = candidate.arguments[name]
    if candidate.is_tied(name):
        return None
    new = wish.value
    if old != wish.seen and wish.seen > 0 and old > 0 and wish.value > wish.seen:
        new = -(-int(old) * wish.value // wish.seen)
    return candidate.with_argument(name, new)


def attempts(turn: Turn, may_force: bool) -> Iterator[Candidate]:
    base = turn.candidate
    tried = [base]
    if turn.dwarfed:
        yield base._replace(fills={**base.fills, turn.dwarfed[-1]: _LARGE})
    of_sizes = [wish for wish in turn.wishes if all(cause.kind is Kind.GUESS for cause in wish.causes)]
    for wishes, pattern in (turn.wishes, Pattern.SPRINKLED), (turn.wishes, Pattern.CONSTANT), (of_sizes, Pattern.HASH):
        candidate = granted(base, wishes, pattern)
        if candidate not in tried:
            tried.append(candidate)
            yield candidate
    masked = {str(cause.key): _MASKED for wish in turn.wishes for cause in wish.causes if cause.kind is Kind.DATA}
    if len(masked) == 1 and not may_force:
        yield base._replace(fills={**base.fills, **masked})
    # A parameter that the condition depends on in a roundabout way may be a shift or a divisor.
    names = dict.fromkeys(
        str(cause.key) for wish in turn.wishes for cause in wish.causes if not _is_direct(base, wish, cause)
    )
    for name in [each for each in names if each in base.arguments][:2] if may_force else ():
        smaller = _with_argument(base, name, Wish(turn.node.condition, (), 0, 1))
        if smaller and smaller not in tried:
            yield smaller
    if may_force:
        yield base._replace(forced={**base.forced, turn.node: turn.wanted})
