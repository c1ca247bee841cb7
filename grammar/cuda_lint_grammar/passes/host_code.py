"""Chooses the host functions that have to run for a kernel's launches to be seen. It goes by names alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set

from cuda_lint_ir.structs import Struct

from ..semantics.call_graph import called_as
from .instances import Defined


class HostCode(Struct, frozen=True):
    spelled_roots: list[Defined]  # no templates, or instantiated explicitly
    template_roots: list[Defined]  # their arguments have to be found or guessed
    functions: list[Defined]  # the roots, and those between them and the kernel


def choose(
    launching: Sequence[Defined], uncalled: Set[Defined], targets: Set[str], is_spelled: Callable[[Defined], bool]
) -> HostCode:
    """`launching` are the functions that lead to one of the `targets`, and `uncalled` those that no other one calls.

    A template that nothing instantiates spells out no launch, and whatever calls it only adds guesses. So such
    templates are followed only within the files that name a target, where the sizes of its launches are chosen.
    """
    by_name: defaultdict[str, list[Defined]] = defaultdict(list)
    for each in launching:
        by_name[called_as(*each)].append(each)

    def callees(caller: Defined) -> Iterable[Defined]:
        names = (by_name.keys() & caller[1].words) - {called_as(*caller)}
        return (each for name in names for each in by_name[name])

    def below(roots: Iterable[Defined]) -> set[Defined]:
        found = list(roots)
        seen = set(found)
        for caller in found:
            own_name = by_name[called_as(*caller)] if called_as(*caller) in caller[1].words else ()
            fresh = {*callees(caller), *own_name} - seen
            seen |= fresh
            found += fresh
        return seen

    spelled = [each for each in launching if each in uncalled and is_spelled(each)]
    reached = below(spelled)
    files = {each[1].span.source for each in launching if not targets.isdisjoint(each[1].words)}
    nearby = [each for each in launching if each not in reached and each[1].span.source in files]
    called = {callee for each in nearby for callee in callees(each)}
    tops = {each for each in nearby if each in uncalled or each not in called}
    taken = (uncalled & reached) - set(spelled)  # code takes their address, and calls them through it
    templates = [each for each in launching if each in tops or each in taken]
    return HostCode(spelled, templates, [each for each in launching if each in reached or each in nearby])
