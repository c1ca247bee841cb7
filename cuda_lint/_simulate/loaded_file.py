"""Holds a file that Python has loaded, finds its kernels and runs them, from any thread."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import TypeVar

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Launch
from cuda_lint_simulator.results import Run
from cuda_lint_simulator.run import Argument, ArgumentError

from .._analysis.homes import Home
from .._analysis.units import Units
from .._config.configuration import Overrides, configure
from .._errors import UsageError
from .._output.progress import announce_compile
from .._project.notebooks import file_of
from .._project.paths import is_container, shown_path
from .._project.project import Project
from .._stack import with_deep_stack
from . import kernels
from .binding import templates
from .files import require_readable, suppressor
from .records import BLOCK, GRID, SHARED_BYTES, ZEROS, Choice, Origin, SimulationResult, Watcher
from .running import LaunchRunner

T = TypeVar("T")


class LoadedFile:
    """One file. The front end works lazily and recursively, so each call runs under a lock, on a deep stack."""

    def __init__(self, path: str, text: str | None, overrides: Overrides, seed: int, max_steps: int) -> None:
        """With a `text`, the file need not exist. Raises `UsageError`."""
        if is_container(file_of(path)):
            raise UsageError(f"{shown_path(path)} is not CUDA C++: give the source of its kernels to cuda_lint.loads")
        self.path = path
        self._configuration = configure(path, overrides)
        self.project = Project(self._configuration.root, {} if text is None else {path: text})
        self._units = Units(self.project, self._configuration.options)
        self._seed = seed
        self._max_steps = max_steps
        self._lock = threading.Lock()
        self.deduced = cache(self._deduce)
        require_readable(self.project, path)
        self.names = {each.definition.name for each in self._alone(lambda: kernels.homes(self._units, path))}

    def _alone(self, work: Callable[[], T]) -> T:
        def locked() -> T:
            with self._lock:
                return work()

        return with_deep_stack(locked)

    def find(self, name: str) -> tuple[Home, ir.Function]:
        """The kernel of this name. Of a template, it is some instance. Raises LookupError."""

        def work() -> tuple[Home, ir.Function]:
            home, *others = kernels.homes(self._units, self.path, name)
            if others and "<" not in name:
                lines = ", ".join(str(each.definition.span.line) for each in (home, *others))
                raise UsageError(f"several kernels are named {name}, on lines {lines}: add a namespace, or rename one")
            return home, kernels.instance(home, name)

        try:
            return self._alone(work)
        except UsageError as error:
            raise LookupError(str(error)) from None

    def _deduce(self, home: Home, name: str, given: tuple[templates.ArgumentType, ...]) -> ir.Function:
        """The instance of a template that takes these arguments. Raises `ArgumentError`."""

        def work() -> ir.Function:
            if found := templates.deduce(name, given, cache(partial(_exact_instance, home))):
                return found
            example = kernels.instance(home, None)
            advice = f'name them, as in module["{example.name}"]'
            raise ArgumentError(example, f"the template arguments of {name} do not follow from the arrays: {advice}")

        return self._alone(work)

    def run(
        self, home: Home, kernel: ir.Function, launch: Launch, given: Mapping[str, Argument]
    ) -> tuple[SimulationResult, Callable[[], Run]]:
        """Runs a launch. The function that it also gives runs it again, with a trace, on copies of the inputs."""
        assumptions = self._alone(lambda: kernels.assumptions(home, kernel))
        origins = dict.fromkeys((GRID, BLOCK, SHARED_BYTES, *given), Origin.GIVEN)
        choice = Choice(kernel, home.unit.device, launch, given, origins, ZEROS, assumptions=assumptions)
        runner = LaunchRunner(choice, self._seed, self._max_steps)
        is_suppressed = suppressor(self._configuration, self.project, choice)
        outcome = self._interruptibly(lambda watcher: runner.outcome(watcher, is_suppressed))
        return outcome, partial(self._interruptibly, runner.traced_again)

    def _interruptibly(self, work: Callable[[Watcher], T]) -> T:
        """Does the work. After Ctrl-C it waits for the run to stop, which must not go on writing to the arrays."""
        interrupted, running, over = threading.Event(), threading.Event(), threading.Event()

        def on_compile() -> None:
            running.clear()
            announce_compile()

        def watched() -> T:
            try:
                return work(Watcher(interrupted.is_set, lambda *_: running.set(), on_compile))
            finally:
                over.set()

        try:
            return self._alone(watched)
        except BaseException:
            interrupted.set()
            if running.is_set():
                over.wait()
            raise


def _exact_instance(home: Home, name: str) -> ir.Function | None:
    with suppress(LookupError):
        return home.unit.program.find_kernel(name, may_guess=False)
    return None
