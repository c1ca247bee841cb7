"""Drives the machine in slices, un-jitted at first and compiled if that takes long. Both give the same run."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from enum import Enum
from typing import TypeVar

import numpy as np

from cuda_lint_ir.launch import Thread
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct

from .. import native
from ..bytecode.translate import translate
from ..engine import codes
from ..engine.scheduler import advance
from ..engine.state import Machine, Report
from ..results import Ending, Progress
from .setup import Plan, build_machine

T = TypeVar("T")

SHORTEST_SLICE = 1_000  # steps
LONGEST_SLICE = 4_000_000
SLICE_SECONDS = 0.05
# CPU seconds spent un-jitted before starting over: about what loading the cache costs, and a share of a compile.
PATIENCE_IF_CACHED = 0.08
PATIENCE = 3.0
LONG_LAUNCH = 100_000  # instructions, were each thread to run each just once


class Mode(Enum):
    AUTO = "auto"
    CACHED = "cached"  # like AUTO, but it never waits for the compiler
    INTERPRETED = "interpreted"
    COMPILED = "compiled"


class Hooks(Struct, frozen=True):
    cancel: Callable[[], bool] | None = None
    progress: Callable[[Progress], None] | None = None
    on_compile: Callable[[], None] | None = None


class _StartOver(Exception):
    pass


class Execution:
    """One attempt at a plan."""

    def __init__(self, plan: Plan, hooks: Hooks) -> None:
        self.plan = plan
        self.bytecode = plan.bytecode() if plan.bytecode else translate(plan.kernel, plan.inputs, plan.checks)
        self.vm = build_machine(plan, self.bytecode)
        self.ending: Ending | None = None  # set when `reports` runs out
        self.on_print: Callable[[], None] | None = None
        self._hooks = hooks
        self._advance: Callable[[], None] = lambda: advance(self.vm)
        self._slice = SHORTEST_SLICE
        self._slice_start = time.perf_counter()
        self._between_slices: Callable[[], None] = lambda: None

    def use_compiled(self, machine: Machine, advance: Callable[[], None]) -> None:
        self.vm, self._advance, self._slice = machine, advance, 16 * SHORTEST_SLICE

    def limit_patience(self, may_compile: bool) -> None:
        """Has the run start over, compiled, once that is likely to be quicker."""
        start, has_looked = time.thread_time(), False

        def check() -> None:
            nonlocal has_looked
            spent = time.thread_time() - start
            if spent > PATIENCE_IF_CACHED and not has_looked:
                has_looked = True
                native.load_cached()
            if may_compile and spent > PATIENCE and not native.is_unavailable():
                native.load(self._hooks.on_compile)
            if native.loaded():
                raise _StartOver

        self._between_slices = check

    def reports(self) -> Iterator[Report]:
        """Runs the machine, which stands still at each fault until the next is asked for."""
        vm, hooks = self.vm, self._hooks
        while True:
            if vm.steps >= vm.pause_at:
                if vm.steps >= self.plan.max_steps or (hooks.cancel and hooks.cancel()):
                    self.ending = Ending.OUT_OF_STEPS if vm.steps >= self.plan.max_steps else Ending.CANCELLED
                    return
                self._between_slices()
                if hooks.progress:
                    hooks.progress(Progress(vm.finished, vm.block_count, vm.steps))
                vm.pause_at = min(vm.steps + self._next_slice(), self.plan.max_steps)
            try:
                self._advance()
            except MemoryError:
                self.ending = Ending.OUT_OF_MEMORY
                return
            if vm.stop == codes.PRINTING and self.on_print:
                self.on_print()
            yield from self._take_reports()
            if vm.stop == codes.FINISHED or vm.now >= codes.IN_FLIGHT // 2:
                self.ending = Ending.FINISHED if vm.stop == codes.FINISHED else Ending.OUT_OF_STEPS
                return

    def _next_slice(self) -> int:
        """A step may cost a hundred times another, and a cancel must not wait. Pauses never change a run."""
        start, self._slice_start = self._slice_start, time.perf_counter()
        wanted = 2 * self._slice if self._slice_start - start < SLICE_SECONDS else self._slice // 2
        self._slice = max(SHORTEST_SLICE, min(wanted, LONGEST_SLICE))
        return self._slice

    def _take_reports(self) -> list[Report]:
        taken, report = [], self.vm.reports
        while report:
            taken.append(report)
            report = report.next
        self.vm.reports = None
        return taken[::-1]

    def site(self, number: int) -> Site:
        sites = self.bytecode.sites
        if number < len(sites):
            return sites[number] if number >= 0 else ()
        frame = self.vm.frames
        while frame and number < frame.sites + self.bytecode.code[frame.return_pc - 1].routine.first_site:
            frame = frame.previous
        assert frame
        site = sites[number - frame.sites]
        while frame.depth:
            site = sites[self.bytecode.code[frame.return_pc - 1].site] + site
            frame = frame.caller
        return site

    def thread(self, block_rank: int, rank: int) -> Thread:
        launch = self.plan.inputs.launch
        return Thread(launch.grid.position(block_rank), launch.block.position(rank))


def execute(plan: Plan, follow: Callable[[Execution], T], mode: Mode, hooks: Hooks) -> T:
    """Calls `follow`, which goes through the execution's reports. It is called afresh if the run starts over."""
    with np.errstate(all="ignore"):
        execution = Execution(plan, hooks)
        if mode is Mode.INTERPRETED:
            return follow(execution)
        vm = execution.vm
        is_long = not plan.inputs.is_witness and vm.block_count * vm.warp_count * len(vm.code) > LONG_LAUNCH
        if mode is not Mode.COMPILED and not native.loaded() and not (is_long and native.load_cached()):
            originals = [(each, each.copy()) for each in execution.bytecode.space.outside_arrays()]
            execution.limit_patience(may_compile=mode is Mode.AUTO)
            try:
                return follow(execution)
            except _StartOver:
                for array, original in originals:
                    np.copyto(array, original)
                execution = Execution(plan, hooks)
        library = native.load(hooks.on_compile)
        if not library:
            return follow(execution)
        with library.running(execution.vm, execution.bytecode.pinned) as (machine, step):
            execution.use_compiled(machine, step)
            return follow(execution)
