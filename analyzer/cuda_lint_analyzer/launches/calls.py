"""Decides which calls a run of host code follows. Lowering a function is most of the cost, so not all are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.source import Span

from ..symbolic.memory import Region, Space, targets
from ..terms.term import Term, Value

_DEEPEST_CALL = 40
_SHORT_FUNCTION = 350  # tokens; a longer one that launches nothing is not worth lowering
_TINY_FUNCTION = 80  # one that gives nothing back may still check a size, and throw or exit
_MOST_INSTANCES = 48  # of one template that are followed
_MANY_TOKENS = 30_000  # past so many, dispatch code is followed into just two instances of each template
_MOST_VISITS = 64  # of one function
_MOST_FRUITLESS = 4  # visits in a row to one function that make no new launch


class CallPolicy:
    def __init__(self) -> None:
        self.entered: Counter[ir.Function] = Counter()
        self.passed_over: dict[ir.Function, None] = {}  # for a limit's sake, though they may make new launches
        self.is_too_deep = False  # a call that may launch was nested too deeply to be followed
        self._instances: Counter[Span] = Counter()
        self._fruitless: Counter[ir.Function] = Counter()
        self._constants: set[tuple[object, ...]] = set()  # each function with the constants that it was given
        self._tokens = 0

    def follows(
        self, callee: ir.Function, arguments: Sequence[Value], has_result: bool, stack: Sequence[ir.Function]
    ) -> bool:
        if callee in stack or callee.kernel:
            return False
        if callee.span.source.is_library:
            return True
        regions = [each.region for argument in arguments for each in targets(argument) if each.region]
        most_instances = _MOST_INSTANCES if self._tokens < _MANY_TOKENS else 2
        has_room = len(stack) < _DEEPEST_CALL and (
            callee in self.entered or self._instances[callee.span] < most_instances
        )
        if callee.may_launch or any(each.space is Space.CODE for each in regions):
            is_new = _constants(callee, arguments) not in self._constants
            has_room &= self.entered[callee] < _MOST_VISITS and (is_new or self._fruitless[callee] < _MOST_FRUITLESS)
            self.is_too_deep |= len(stack) >= _DEEPEST_CALL
            if is_new and not has_room:
                self.passed_over[callee] = None
            return has_room
        has_effect = has_result or any(map(_is_followed, regions))
        return has_room and callee.length <= (_SHORT_FUNCTION if has_effect else _TINY_FUNCTION)

    def enter(self, callee: ir.Function, arguments: Sequence[Value]) -> None:
        if callee not in self.entered:
            self._instances[callee.span] += 1
            self._tokens += callee.length
        self.entered[callee] += 1
        self._constants.add(_constants(callee, arguments))

    def leave(self, callee: ir.Function, has_launched: bool) -> None:
        self._fruitless[callee] = 0 if has_launched else self._fruitless[callee] + 1


def _constants(callee: ir.Function, arguments: Sequence[Value]) -> tuple[object, ...]:
    is_open = [isinstance(each, Term) and getattr(each, "space", None) is not Space.CODE for each in arguments]
    return callee, *(None if skipped else each for each, skipped in zip(arguments, is_open, strict=True))


def _is_followed(region: Region) -> bool:
    return region.space in (Space.LOCAL, Space.DEVICE)
