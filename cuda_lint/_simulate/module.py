"""The public Python API for running kernels. Add to it, and never change what is there."""

from __future__ import annotations

import operator
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NoReturn, SupportsIndex, TypeAlias

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import parts
from cuda_lint_simulator.run import DEFAULT_STEPS, Argument, ArgumentError, LaunchError

from .. import _api
from .._analysis.units import Units
from .._config import values
from .._config.configuration import Overrides, configure
from .._config.options import Build
from .._errors import UsageError
from .._output.terminal import Painter
from .._project.project import Project
from .._stack import with_deep_stack
from . import kernels, summary, text_output
from .files import require_readable, suppressor
from .records import BLOCK, GRID, SHARED_BYTES, ZEROS, Choice, Origin, Outcome, Watcher
from .running import Runner
from .watching import COMPILING

Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_HOW_TO_LAUNCH = "launch a kernel as kernel[grid, block](...) or kernel[grid, block, shared_bytes](...)"


class SimulationError(RuntimeError):
    """A kernel has a fault, or could not be run to its end. The message shows the source."""

    findings: tuple[_api.Finding, ...] = ()


def load(
    path: _api.PathLike,
    *,
    arch: str | None = None,
    include_dirs: _api.PathLike | Iterable[_api.PathLike] = (),
    defines: Mapping[str, str | int] | None = None,
    seed: int = 0,
    max_steps: int = DEFAULT_STEPS,
) -> Module:
    """Reads a CUDA file, so that `load("sum.cu").sum[grid, block](x, out)` runs its kernel on NumPy arrays.

    The keywords are `--arch`, `-I`, `-D`, `--seed` and `--max-steps`, and the project's settings apply. Raises
    ValueError for a wrong argument, and for a file that cannot be read or that has no kernel.
    """
    if not 0 <= operator.index(seed) < 1 << 62 or not 0 < operator.index(max_steps) < 1 << 62:
        raise ValueError("seed must be from 0, and max_steps from 1, up to 2**62")
    macros = tuple(values.define(f"{name}={value}") for name, value in (defines or {}).items())
    build = Build(_api._absolute(include_dirs), macros, values.targets(arch) if arch else ())
    return Module(_File(os.path.abspath(path), Overrides(build), int(seed), int(max_steps)))


class Module:
    """The kernels of one file: `module.sum`, or `module["ns::sum<float, 256>"]` for any name. `load` makes one."""

    def __init__(self, file: _File) -> None:
        self.__file = file

    def __getitem__(self, name: str) -> Kernel:
        return Kernel(self.__file, *self.__file.find(name))

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith(("__", "_Module__")):  # copy and pickle probe for these
            raise AttributeError(name)
        try:
            return self[name]
        except LookupError as error:
            raise AttributeError(str(error)) from None

    def __dir__(self) -> list[str]:
        return sorted(self.__file.names)

    def __repr__(self) -> str:
        return f"<CUDA module {self.__file.path}>"


class Kernel:
    """`kernel[grid, block]` or `kernel[grid, block, shared_bytes]` gives a function that launches it."""

    def __init__(self, file: _File, home: kernels.Home, function: ir.Function) -> None:
        self._file = file
        self._home = home
        self._function = function

    def __getitem__(self, sizes: tuple[Size, Size] | tuple[Size, Size, SupportsIndex]) -> Callable[..., None]:
        if not isinstance(sizes, tuple) or len(sizes) not in (2, 3):
            raise TypeError(_HOW_TO_LAUNCH)
        shared_bytes = operator.index(sizes[2]) if len(sizes) == 3 else 0
        return partial(self._launch, Launch(_dim3(sizes[0]), _dim3(sizes[1]), shared_bytes))

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(_HOW_TO_LAUNCH)

    def __repr__(self) -> str:
        return f"<CUDA kernel {self._function.name}>"

    def _launch(self, launch: Launch, /, *positional: object, **named: object) -> None:
        __tracebackhide__ = True  # pytest then shows the test and the kernel, and none of our code
        try:
            outcome = self._file.run(self._home, self._function, launch, _bound(self._function, positional, named))
        except LaunchError as error:
            raise (TypeError if isinstance(error, ArgumentError) else ValueError)(str(error)) from None
        for assumption in outcome.choice.assumptions:
            warnings.warn(f"{self._function.name} ran assuming that {assumption}", RuntimeWarning, stacklevel=2)
        sys.stdout.write(outcome.run.printed)
        if not outcome.is_clean:
            raise _error(outcome, self._file.project)
        for name in _lost_writes(outcome):
            raise ValueError(f"{self._function.name} writes to '{name}', and that array is read-only")


class _File:
    """The front end lowers lazily and recursively, so all its work is done on a deep stack, and one piece at a time."""

    def __init__(self, path: str, overrides: Overrides, seed: int, max_steps: int) -> None:
        self.path = path
        self._configuration = configure(path, overrides)
        self.project = Project(self._configuration.root)
        self._units = Units(self.project, self._configuration.options)
        self._seed = seed
        self._max_steps = max_steps
        self._lock = threading.Lock()
        require_readable(self.project, path)
        self.names = {each.definition.name for each in with_deep_stack(lambda: kernels.homes(self._units, path))}

    def find(self, name: str) -> tuple[kernels.Home, ir.Function]:
        def work() -> tuple[kernels.Home, ir.Function]:
            with self._lock:
                home, *others = kernels.homes(self._units, self.path, name)
                function = home.instance(name)
            if "<" in function.name and "<" not in name:
                raise UsageError(f'{name} is a template: name its arguments, as in module["{function.name}"]')
            if others and "<" not in name:
                lines = ", ".join(str(each.definition.span.line) for each in (home, *others))
                raise UsageError(f"several kernels are named {name}, on lines {lines}: add a namespace, or rename one")
            return home, function

        try:
            return with_deep_stack(work)
        except UsageError as error:
            raise LookupError(str(error)) from None

    def run(self, home: kernels.Home, kernel: ir.Function, launch: Launch, given: Mapping[str, Argument]) -> Outcome:
        interrupted, running, over = threading.Event(), threading.Event(), threading.Event()

        def on_compile() -> None:
            running.clear()
            print(COMPILING, file=sys.stderr)

        def work() -> Outcome:
            try:
                with self._lock:
                    assumptions = kernels.assumptions(home, kernel)
                    origins = dict.fromkeys((GRID, BLOCK, SHARED_BYTES, *given), Origin.GIVEN)
                    choice = Choice(kernel, home.unit.device, launch, given, origins, ZEROS, assumptions=assumptions)
                    watcher = Watcher(interrupted.is_set, lambda *_: running.set(), on_compile)
                    runner = Runner(choice, watcher, self._seed, self._max_steps)
                    return runner.outcome(suppressor(self._configuration, self.project, choice))
            finally:
                over.set()

        try:
            return with_deep_stack(work)
        except BaseException:
            # After Ctrl-C, the run must not go on writing to the caller's arrays.
            interrupted.set()
            if running.is_set():
                over.wait()
            raise


def _dim3(size: Size) -> Dim3:
    sizes = list(np.atleast_1d(np.asarray(size, object)))
    if not 1 <= len(sizes) <= 3 or not all(isinstance(each, SupportsIndex) for each in sizes):
        raise TypeError(f"{size!r} is not a size: give a whole number, or a tuple of up to three")
    return Dim3(*map(operator.index, sizes))


def _bound(kernel: ir.Function, positional: Sequence[object], named: Mapping[str, object]) -> dict[str, Argument]:
    """Nothing is made up for a caller, so all must be given. Other keywords set global variables."""
    parameters = kernels.parameters(kernel)
    if len(positional) > len(parameters):
        raise ArgumentError(kernel, f"{len(positional)} arguments were given, and it takes {len(parameters)}")
    given = dict(zip((each.name for each in parameters), positional, strict=False))
    for name in given.keys() & named.keys():
        raise ArgumentError(kernel, f"'{name}' is given twice")
    arguments = {
        path: value for name, each in {**given, **named}.items() for path, value in _flattened(kernel, name, each)
    }
    for parameter in parameters:
        is_whole = parameter.name in arguments
        for path, _, leaf in parts(parameter.shape, parameter.name):
            if path not in arguments and (not is_whole or leaf.scalar is Scalar.PTR):
                raise ArgumentError(kernel, f"'{path}' is missing")
    return arguments


def _lost_writes(outcome: Outcome) -> Iterator[str]:
    """The kernel gets a copy of an array that is read-only."""
    for name, given in outcome.choice.arguments.items():
        buffer = outcome.run.buffers.get(name)
        is_copied = isinstance(given, np.ndarray) and not given.flags.writeable
        if buffer and is_copied and buffer.contents().tobytes() != np.asarray(given).tobytes():
            yield name


def _flattened(kernel: ir.Function, name: str, value: object) -> Iterator[tuple[str, Argument]]:
    """A struct may be given as a dict, and an array in it as a list."""
    if isinstance(value, Mapping):
        yield from (part for key, each in value.items() for part in _flattened(kernel, f"{name}.{key}", each))
    elif isinstance(value, list | tuple) and "." in name:
        yield from (part for index, each in enumerate(value) for part in _flattened(kernel, f"{name}[{index}]", each))
    elif value is None or isinstance(value, int | float | np.generic | np.ndarray):
        yield name, 0 if value is None else value
    else:
        raise ArgumentError(kernel, f"'{name}' takes a number or a NumPy array, not a {type(value).__name__}")


def _error(outcome: Outcome, project: Project) -> SimulationError:
    lines = [summary.heading(outcome), "", *text_output.verdict(outcome, project, Painter(has_colour=False))]
    error = SimulationError("\n".join(lines))
    error.findings = tuple(map(_api._finding, outcome.findings))
    return error
