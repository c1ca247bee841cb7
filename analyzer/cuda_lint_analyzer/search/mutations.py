"""Changes a candidate so that it may turn a condition: by another argument, by other data, or else by force."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from cuda_lint_ir.launch import Dim3, Fill, Pattern

from ..lanes.coverage import MASKED, Flip, UntakenBranch
from ..taints import Cause, Kind
from .candidate import BLOCK, Candidate

_LARGE = Fill(Pattern.CONSTANT, 1 << 20)
_MASKED = Fill(Pattern.CONSTANT, MASKED)


def required(candidate: Candidate, flips: Sequence[Flip]) -> Candidate:
    """Grants what failed assertions ask for. An argument that can have only one value is then no guess."""
    changed = granted(candidate, flips)
    exact = {
        cause.key for flip in flips for cause in flip.causes if flip.is_exact and _is_direct(candidate, flip, cause)
    }
    settled = {
        name for name in candidate.arguments if name in exact and changed.arguments[name] != candidate.arguments[name]
    }
    return changed._replace(guessed={part: mask for part, mask in changed.guessed.items() if part not in settled})


def with_plain_data(candidate: Candidate, buffers: Sequence[str]) -> Iterator[Candidate]:
    """Contents that pass most checks of an index, whether it counts from 1 or from 0."""
    for fill in (Fill(Pattern.POSITIVE), Fill(Pattern.CONSTANT, 1), Fill(Pattern.CONSTANT, 0)):
        yield candidate._replace(fills={**candidate.fills, **dict.fromkeys(buffers, fill)})


def granted(candidate: Candidate, flips: Iterable[Flip], pattern: Pattern = Pattern.SPRINKLED) -> Candidate:
    """With as many of the flips as can be had. Data comes first, then a guess itself, then its effects."""
    touched: set[object] = set()
    ranked = sorted(
        ((flip, cause) for flip in flips for cause in flip.causes),
        key=lambda each: (each[1].kind is not Kind.DATA, not _is_direct(candidate, *each)),
    )
    satisfied: set[object] = set()
    for flip, cause in ranked:
        name = str(cause.key)
        if name in touched or flip.test in satisfied:
            continue
        changed = None
        if cause.kind is Kind.DATA:
            changed = candidate._replace(fills={**candidate.fills, name: Fill(pattern, flip.value)})
        elif name == BLOCK and candidate.is_blind and flip.seen == candidate.launch.block.x:
            block = Dim3(flip.value, *candidate.launch.block[1:])
            changed = (
                candidate._replace(launch=candidate.launch._replace(block=block)) if 0 < block.volume <= 1024 else None
            )
        elif name in candidate.arguments:
            changed = _with_argument(candidate, name, flip)
        if changed:
            candidate = changed
            touched.add(name)
            satisfied.add(flip.test)
    return candidate


def _is_direct(candidate: Candidate, flip: Flip, cause: Cause) -> bool:
    return candidate.arguments.get(str(cause.key)) == flip.seen


def _with_argument(candidate: Candidate, name: str, flip: Flip) -> Candidate | None:
    old = candidate.arguments[name]
    if candidate.is_tied(name):
        return None
    new = flip.value
    if old != flip.seen and flip.seen > 0 and old > 0 and flip.value > flip.seen:
        new = -(-int(old) * flip.value // flip.seen)
    return candidate.with_argument(name, new)


def attempts(branch: UntakenBranch, may_force: bool) -> Iterator[Candidate]:
    base = branch.candidate
    tried = [base]
    if branch.small_buffers:
        yield base._replace(fills={**base.fills, branch.small_buffers[-1]: _LARGE})
    of_sizes = [flip for flip in branch.flips if all(cause.kind is Kind.GUESS for cause in flip.causes)]
    for flips, pattern in (branch.flips, Pattern.SPRINKLED), (branch.flips, Pattern.CONSTANT), (of_sizes, Pattern.HASH):
        candidate = granted(base, flips, pattern)
        if candidate not in tried:
            tried.append(candidate)
            yield candidate
    masked = {str(cause.key): _MASKED for flip in branch.flips for cause in flip.causes if cause.kind is Kind.DATA}
    if len(masked) == 1 and not may_force:
        yield base._replace(fills={**base.fills, **masked})
    # A parameter that the condition depends on in a roundabout way may be a shift or a divisor.
    names = dict.fromkeys(
        str(cause.key) for flip in branch.flips for cause in flip.causes if not _is_direct(base, flip, cause)
    )
    for name in [each for each in names if each in base.arguments][:2] if may_force else ():
        smaller = _with_argument(base, name, Flip(branch.node.condition, (), 0, 1))
        if smaller and smaller not in tried:
            yield smaller
    if may_force:
        yield base._replace(forced={**base.forced, branch.node: branch.wanted})
