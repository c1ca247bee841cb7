"""Gathers the launches of a translation unit, with one run of the host code from each root."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.program import Program
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, replace

from ..facts.structure import Structure
from ..terms.substitution import Substitution
from .host import HostRun
from .opt_ins import Reactions, judged
from .reach import Reach
from .sites import HostAccess, LaunchSite, OptIn, substituted

_MOST_ROOT_INSTANCES = 16  # of one function template; dispatch tables can name hundreds


class _RootRun(Struct, frozen=True):
    """What is kept of one run."""

    root: ir.Function
    launches: dict[ir.KernelDefinition, list[LaunchSite]]
    opt_ins: list[OptIn]
    accesses: list[HostAccess]
    reactions: Reactions
    entered: set[Span]
    passed_over: dict[Span, ir.Function]  # functions that a limit kept it from, by where they are written
    is_complete: bool  # no limit on steps or depth cut it short


class _Runs(Struct, frozen=True):
    """The runs that may launch one kernel."""

    runs: list[_RootRun]
    passed_over: dict[Span, ir.Function]
    unfinished: list[ir.Function]  # launchers whose end no run got to


class Launches:
    """A root runs when a kernel that it may lead to is first asked for. No run depends on another."""

    def __init__(self, program: Program, device: Device, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._program = program
        self._device = device
        self._check_cancelled = check_cancelled
        self._structure = Structure()
        self._reach = Reach()
        self._runs: dict[ir.Function, _RootRun] = {}
        self._runs_for: dict[str, _Runs] = {}
        self._sites: dict[ir.KernelDefinition, list[LaunchSite]] = {}

    def of(self, definition: ir.KernelDefinition) -> Sequence[LaunchSite]:
        if definition not in self._sites:
            runs = self._leading_to(definition.name).runs
            sites = (site for run in runs for site in run.launches.get(definition, ()))
            reactions = [each.reactions for each in runs]
            self._sites[definition] = [
                replace(each, opt_in=judged(each.opt_in, reactions)) if each.opt_in else each for each in sites
            ]
        return self._sites[definition]

    def opt_ins(self, definition: ir.KernelDefinition) -> list[OptIn]:
        """Those that may be for the kernel, wherever they are made."""
        runs = self._leading_to(definition.name).runs
        return [judged(each, [run.reactions for run in runs]) for run in runs for each in run.opt_ins]

    def accesses(self, path: str, kernels: Sequence[ir.KernelDefinition]) -> list[HostAccess]:
        """The host's own uses of buffers, on the runs that start in one file and may launch these kernels."""
        runs = {run.root: run for each in kernels for run in self._leading_to(each.name).runs}
        return [each for root, run in runs.items() if root.span.source.path == path for each in run.accesses]

    def unfollowed(self, definition: ir.KernelDefinition) -> ir.Function | None:
        """A function that launches the kernel, and of which a limit left some calls or instances unread."""
        passed_over = self._leading_to(definition.name).passed_over
        callers = (caller for site in self.of(definition) for caller in site.callers)
        return next((passed_over[each] for each in callers if each in passed_over), None)

    def unfinished(self, definition: ir.KernelDefinition) -> ir.Function | None:
        """A function that may launch the kernel past the point at which its run was cut short."""
        return next(iter(self._leading_to(definition.name).unfinished), None)

    def _leading_to(self, kernel: str) -> _Runs:
        """After a run that was cut short, each launcher also runs by itself, which stands for the calls not seen."""
        if kernel not in self._runs_for:
            roots, left_out = _sample(self._program.host_roots(kernel))
            runs = [self._run(each) for each in roots]
            entered = {each for run in runs for each in run.entered}
            is_cut = not all(each.is_complete for each in runs)
            launchers = self._program.host_launchers(kernel)
            alone = _sample([each for each in launchers if is_cut or each.span not in entered])
            runs += [self._run(each) for each in alone[0] if each not in roots]
            passed_over = {each.span: each for each in (*left_out, *alone[1])}
            passed_over |= dict(each for run in runs for each in run.passed_over.items())
            unfinished = [run.root for run in runs if not run.is_complete and run.root in launchers]
            self._runs_for[kernel] = _Runs(runs, passed_over, unfinished)
        return self._runs_for[kernel]

    def _run(self, root: ir.Function) -> _RootRun:
        if root not in self._runs:
            run = HostRun(root, self._structure, self._device)
            is_complete = not self._reach.leads_to_kernel(root) or run.run(self._check_cancelled)
            launches: defaultdict[ir.KernelDefinition, list[LaunchSite]] = defaultdict(list)
            for site in chain.from_iterable(map(_with_plain_run, run.recorder.launches)):
                assert site.kernel.kernel
                launches[site.kernel.kernel.definition].append(site)
            passed_over = {each.span: each for each in run.calls.passed_over}
            entered = {each.span for each in run.calls.entered}
            recorded = run.recorder.opt_ins, run.recorder.accesses
            self._runs[root] = _RootRun(root, launches, *recorded, run.reactions, entered, passed_over, is_complete)
        return self._runs[root]


def _with_plain_run(site: LaunchSite) -> list[LaunchSite]:
    """Before a launch that depends on the program's arguments comes the one that it makes with none."""
    counts = [each for each in site.symbols if each.is_argument_count]
    plain = substituted(site, Substitution(dict.fromkeys(counts, 1))) if counts else None
    return [plain, site] if plain else [site]


def _sample(roots: Sequence[ir.Function]) -> tuple[list[ir.Function], list[ir.Function]]:
    """The roots to run, and the instances that are left out."""
    instances = defaultdict(list)
    for root in roots:
        instances[root.span].append(root)
    chosen = [root for each in instances.values() for root in each[:: -(-len(each) // _MOST_ROOT_INSTANCES)]]
    return chosen, [each for each in roots if each not in chosen]


def relinked(site: LaunchSite, kernel: ir.Function) -> LaunchSite:
    """The same launch of the kernel as it is after an edit, which may have renamed its parameters."""
    assert site.kernel.kernel and kernel.kernel
    names = {
        old.name: new.name for old, new in zip(site.kernel.kernel.parameters, kernel.kernel.parameters, strict=False)
    }

    def renamed(path: str) -> str:
        return re.sub(r"^[^.[]+", lambda head: names.get(head[0], head[0]), path)

    return replace(site, kernel=kernel, arguments={renamed(path): value for path, value in site.arguments.items()})
