"""Gathers the launches of a translation unit. A root runs again with another size only where that could matter."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from copy import copy

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.program import Program
from cuda_lint_ir.source import Site

from ..facts.structure import Structure
from .interpreter import HostRun
from .memory import Unknowns
from .opt_ins import Reactions
from .sites import LaunchSite, OptIn

FIRST_SIZE = 256
_MOST_ROOT_INSTANCES = 4
_CHEAP_STEPS = 2000  # a root that takes no more is run whole for each size, and its kernels share that run

_StandIns = tuple[tuple[int, int], ...]  # the bit of an unknown, and its value


class Launches:
    def __init__(self, program: Program, device: Device, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._check_cancelled = check_cancelled
        self._device = device
        self._structure = Structure()
        self._unknowns = Unknowns()
        self._reactions = Reactions()
        self._runs: dict[tuple[ir.Function, int, Site | None, _StandIns], HostRun] = {}
        self._made: dict[HostRun, dict[ir.KernelDefinition, list[LaunchSite]]] = {}
        self._roots: defaultdict[ir.KernelDefinition, list[ir.Function]] = defaultdict(list)
        self.opt_ins: list[OptIn] = []
        instances = defaultdict(list)
        for root in program.host_roots():
            instances[root.span].append(root)
        for roots in instances.values():
            for root in roots[:: -(-len(roots) // _MOST_ROOT_INSTANCES)]:
                self._add(root)
        entered = {each.span for run in self._runs.values() for each in run.entered}
        for launcher in program.host_launchers():
            if launcher.span not in entered:
                self._add(launcher)
        self._first_reactions = copy(self._reactions)  # later runs depend on which kernels are checked
        self.opt_ins = [self._first_reactions.judged(each) for each in self.opt_ins]

    def _add(self, root: ir.Function) -> None:
        run = self._run(root, FIRST_SIZE)
        self.opt_ins += run.opt_ins
        for definition in self._made[run]:
            self._roots[definition].append(root)

    @property
    def kernels(self) -> Collection[ir.KernelDefinition]:
        """Those that are launched, whether they are defined here or only declared."""
        return self._roots.keys()

    def of(
        self, definition: ir.KernelDefinition, size: int = FIRST_SIZE, like: LaunchSite | None = None
    ) -> Iterator[LaunchSite]:
        """Given a launch, only the code that leads to it needs to run.

        Given one of the same size, its unknowns get the stand-ins that it suggests.
        """
        own = tuple(like.suggested.items()) if like and like.size == size else ()
        for root in self._roots.get(definition, ()):
            if like is None or like.root is root:
                is_costly = like and (own or size != FIRST_SIZE) and self._run(root, FIRST_SIZE).steps > _CHEAP_STEPS
                yield from self._by_kernel(
                    self._run(root, size, like.site[:-1] if like and is_costly else None, own), definition
                )

    def _by_kernel(self, run: HostRun, definition: ir.KernelDefinition) -> Iterator[LaunchSite]:
        for site in self._made[run].get(definition, ()):
            yield site._replace(opt_in=self._first_reactions.judged(site.opt_in)) if site.opt_in else site

    def _run(self, root: ir.Function, size: int, route: Site | None = None, own: _StandIns = ()) -> HostRun:
        key = root, size, route, own
        if key not in self._runs:
            sizes: dict[int, int] = {}
            for _ in range(2):
                run = HostRun(
                    root, self._device, self._structure, self._unknowns, self._reactions, size, sizes | dict(own)
                )
                run.run(route, self._check_cancelled)
                sizes = {
                    bit: value
                    for bit, value in run.wanted.items()
                    if any(bit & (each.refused | each.emptying) for each in run.launches)
                }
                if not sizes:
                    break
            self._made[run] = {}
            for site in run.launches:
                if site.kernel.kernel:
                    self._made[run].setdefault(site.kernel.kernel.definition, []).append(site)
            self._runs[key] = run
        return self._runs[key]


def relinked(site: LaunchSite, kernel: ir.Function) -> LaunchSite:
    """The launch of a kernel that its own file only declares, given the definition from another."""
    assert site.kernel.kernel and kernel.kernel
    names = {
        old.name: new.name for old, new in zip(site.kernel.kernel.parameters, kernel.kernel.parameters, strict=False)
    }

    def renamed(path: str) -> str:
        return re.sub(r"^[^.[]+", lambda head: names.get(head[0], head[0]), path)

    return site._replace(
        kernel=kernel,
        arguments={renamed(path): value for path, value in site.arguments.items()},
        argument_unknowns={renamed(path): value for path, value in site.argument_unknowns.items()},
        cleared=frozenset(map(renamed, site.cleared)),
    )
