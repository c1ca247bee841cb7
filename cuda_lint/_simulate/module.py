"""The public Python API for running kernels. Add to it, and never change what is there."""

from __future__ import annotations

import operator
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NoReturn, SupportsIndex, TypeAlias

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_simulator.results import LineCounts
from cuda_lint_simulator.run import DEFAULT_STEPS, ArgumentError, LaunchError

from .. import _api
from .._analysis.homes import Home
from .._config.configuration import Overrides
from .._output.terminal import Painter
from .._project.project import Project
from . import summary, text_output
from .binding import templates
from .binding.arguments import Call
from .loaded_file import LoadedFile
from .records import SimulationResult
from .statistics import Statistics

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
    """Reads a CUDA file, so that `load("sum.cu").sum[grid, block](x, out)` runs its kernel on arrays or tensors.

    The keywords are `--arch`, `-I`, `-D`, `--seed` and `--max-steps`, and the project's settings apply. Raises
    ValueError for a wrong argument, and for a file that cannot be read or that has no kernel.
    """
    return _module(os.path.abspath(path), None, arch, include_dirs, defines, seed, max_steps)


def loads(
    source: str,
    *,
    arch: str | None = None,
    include_dirs: _api.PathLike | Iterable[_api.PathLike] = (),
    defines: Mapping[str, str | int] | None = None,
    seed: int = 0,
    max_steps: int = DEFAULT_STEPS,
) -> Module:
    """As `load`, for source in a string. It is read as a file named `<string>.cu` in the working directory."""
    if not isinstance(source, str):
        raise TypeError(f"loads takes CUDA source as a str, not a {type(source).__name__}; load takes a path")
    text = source.removeprefix("\N{BYTE ORDER MARK}")
    return _module(os.path.join(os.getcwd(), "<string>.cu"), text, arch, include_dirs, defines, seed, max_steps)


def _module(
    path: str,
    text: str | None,
    arch: str | None,
    include_dirs: _api.PathLike | Iterable[_api.PathLike],
    defines: Mapping[str, str | int] | None,
    seed: int,
    max_steps: int,
) -> Module:
    if not 0 <= operator.index(seed) < 1 << 62 or not 0 < operator.index(max_steps) < 1 << 62:
        raise ValueError("seed must be from 0, and max_steps from 1, up to 2**62")
    build = _api.build_from_keywords(arch or (), include_dirs, defines)
    return Module(LoadedFile(path, text, Overrides(build), int(seed), int(max_steps)))


class Module:
    """The kernels of one file: `module.sum`, or `module["ns::sum<float, 256>"]` for any name. `load` makes one."""

    def __init__(self, file: LoadedFile) -> None:
        self.__file = file

    def __getitem__(self, name: str) -> Kernel:
        return Kernel(self.__file, name, *self.__file.find(name))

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

    def __init__(self, file: LoadedFile, name: str, home: Home, function: ir.Function) -> None:
        self._file = file
        self._name = name
        self._home = home
        self._function = function

    def __getitem__(self, sizes: tuple[Size, Size] | tuple[Size, Size, SupportsIndex]) -> Callable[..., Statistics]:
        if not isinstance(sizes, tuple) or len(sizes) not in (2, 3):
            raise TypeError(_HOW_TO_LAUNCH)
        shared_bytes = operator.index(sizes[2]) if len(sizes) == 3 else 0
        return partial(self._launch, Launch(_dim3(sizes[0]), _dim3(sizes[1]), shared_bytes))

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(_HOW_TO_LAUNCH)

    def __repr__(self) -> str:
        return f"<CUDA kernel {self._name}>"

    def _launch(self, launch: Launch, /, *positional: object, **named: object) -> Statistics:
        __tracebackhide__ = True  # pytest then shows the test and the kernel, and none of our code
        try:
            call, kernel = Call(self._function, positional, named), self._function
            if "<" in kernel.name:
                kernel = self._file.deduced(self._home, self._name, templates.argument_types(call.values))
            outcome, run_traced = self._file.run(self._home, kernel, launch, call.arguments(kernel))
        except LaunchError as error:
            raise (TypeError if isinstance(error, ArgumentError) else ValueError)(str(error)) from None
        for assumption in outcome.choice.assumptions:
            warnings.warn(f"{kernel.name} ran assuming that {assumption}", RuntimeWarning, stacklevel=2)
        sys.stdout.write(outcome.run.printed)
        if not outcome.is_clean:
            raise _error(outcome, self._file.project)
        for name in _lost_writes(outcome):
            raise ValueError(f"{kernel.name} writes to '{name}', and that array is read-only")

        def count() -> Sequence[LineCounts]:
            trace = run_traced().trace
            assert trace
            return trace.lines

        return Statistics(outcome.run.steps, self._home.definition.span.source.path, count)


def _dim3(size: Size) -> Dim3:
    sizes = list(np.atleast_1d(np.asarray(size, object)))
    if not 1 <= len(sizes) <= 3 or not all(isinstance(each, SupportsIndex) for each in sizes):
        raise TypeError(f"{size!r} is not a size: give a whole number, or a tuple of up to three")
    return Dim3(*map(operator.index, sizes))


def _lost_writes(outcome: SimulationResult) -> Iterator[str]:
    """The read-only arrays that the kernel wrote to. It was given copies of them."""
    for name, given in outcome.choice.arguments.items():
        buffer = outcome.run.buffers.get(name)
        is_copied = isinstance(given, np.ndarray) and not given.flags.writeable
        if buffer and is_copied and buffer.contents().tobytes() != np.asarray(given).tobytes():
            yield name


def _error(outcome: SimulationResult, project: Project) -> SimulationError:
    lines = [summary.heading(outcome), "", *text_output.verdict(outcome, project, Painter(has_colour=False))]
    error = SimulationError("\n".join(lines))
    error.findings = tuple(map(_api.public_finding, outcome.findings))
    return error
