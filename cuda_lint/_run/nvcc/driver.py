"""Compiles and links, as nvcc does."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuda_lint_ir.devices import DEFAULT_DEVICE

from ..._config.options import Build
from ..._process import processors
from . import headers, tools
from .arguments import Invocation, Language
from .toolkit import Toolkit
from .tools import BuildError

VERSION = 13, 0  # the release of CUDA whose behaviour we follow
_VERSION_MACROS = {"__CUDACC_VER_MAJOR__": str(VERSION[0]), "__CUDACC_VER_MINOR__": str(VERSION[1])}
_HEADER_VERSIONS = dict.fromkeys(("CUDA_VERSION", "CUDART_VERSION"), str(1000 * VERSION[0] + 10 * VERSION[1]))
# A finding names the host's line, which needs a table of lines and every caller's frame.
_FOR_LINES = ("-g1", "-fno-optimize-sibling-calls", "-fasynchronous-unwind-tables")
# What only the device's code used is unused once that is taken out.
_AFTER_SPLIT = [
    f"-Wno-{each}" for each in ("unused", "unused-parameter", "unknown-pragmas", "psabi", "overlength-strings")
]


class Driver:
    """Takes the steps of one nvcc command with the host's compiler. Its methods raise `UsageError`.

    `scratch` is a folder for files that nothing needs after the build.
    """

    def __init__(self, invocation: Invocation, build: Build, toolkit: Toolkit, scratch: str) -> None:
        self.files_read: set[str] = set()  # by the device's passes
        self._invocation = invocation
        self._build = build
        self._toolkit = toolkit
        self._scratch = scratch
        self._target = (build.devices or [DEFAULT_DEVICE])[0]

    def compile(
        self,
        objects: Sequence[str],
        dependency_flags: Callable[[str], list[str]],
        meanwhile: Callable[[], None],
        program: str | None,
    ) -> None:
        """Compiles each source to the object in the same place, and links them if there is a `program` to make.

        `meanwhile` runs on this thread while the compiler is busy.
        """
        jobs = list(enumerate(zip(self._invocation.sources, objects, strict=True)))
        with ThreadPoolExecutor(processors()) as pool:
            firsts = [pool.submit(self._begin, at, *job, dependency_flags(job[1])) for at, job in jobs]
            seconds = []
            for (at, (source, target)), first in zip(jobs, firsts, strict=True):
                if self._invocation.language_of(source) is Language.CUDA:
                    self._split(source, self._preprocessed(at), first.result)
                    seconds.append(pool.submit(self._compile_host_half, source, self._preprocessed(at), target))

            def finish() -> None:
                for each in (*firsts, *seconds):
                    each.result()
                if program:
                    self._link(objects, program)

            last = pool.submit(finish)
            meanwhile()
            last.result()

    def _preprocessed(self, number: int) -> str:
        return os.path.join(self._scratch, f"{number}.ii")

    def _begin(self, number: int, source: str, target: str, dependency_flags: list[str]) -> None:
        is_cuda = self._invocation.language_of(source) is Language.CUDA
        last = ["-E", "-o", self._preprocessed(number)] if is_cuda else ["-c", "-o", target]
        self._run([*self._command(source), *dependency_flags, *last], f"{source} could not be compiled")

    def _split(self, source: str, preprocessed: str, wait: Callable[[], None]) -> None:
        from ..split.description import UnitDescription  # the front end loads while the preprocessor runs
        from ..split.host_source import host_source

        build, text = self._build, Path(preprocessed)
        path = os.path.abspath(source)
        defines = _VERSION_MACROS | _HEADER_VERSIONS | dict(build.defines)
        description = UnitDescription(path, self._target.name, build.include_folders, defines, build.forced_includes)
        description.read_sources()
        self.files_read.update(description.texts)
        wait()
        text.write_bytes(os.fsencode(host_source(os.fsdecode(text.read_bytes()), description)))

    def _compile_host_half(self, source: str, preprocessed: str, target: str) -> None:
        flags = [self._standard, *_FOR_LINES, *self._invocation.compiler_flags, *_AFTER_SPLIT]
        flags += ["-Wno-unused-command-line-argument"] * ("clang" in os.path.realpath(self._toolkit.compiler))
        self._run([*flags, "-c", preprocessed, "-o", target], f"{source} could not be compiled")

    def preprocess(self, source: str, output: str | None) -> None:
        """For `-E` and `-M`."""
        flags = [*self._invocation.dependency_flags, "-E", *(["-o", output] if output else [])]
        self._run([*self._command(source), *flags], f"{source} could not be preprocessed")

    def compile_nothing(self, target: str) -> None:
        """Makes the object of a device link. It is empty, since the simulator links device code as it runs."""
        self._run(["-x", "c++", "-fPIC", "-c", os.devnull, "-o", target], f"{target} could not be made")

    def _link(self, objects: Sequence[str], output: str) -> None:
        """A shared library gets no runtime, and uses that of the program that loads it."""
        invocation = self._invocation
        if invocation.is_shared:
            last = ["-shared", *["-undefined", "dynamic_lookup"] * (sys.platform == "darwin")]
        else:
            last = [self._toolkit.runtime, "-rdynamic", "-pthread"]
        flags = [*invocation.compiler_flags, *self.linked(objects), *invocation.linker_flags, *last]
        self._run([*flags, "-o", output], "the program could not be linked")

    def linked(self, objects: Sequence[str]) -> list[str]:
        """The inputs in their order, with each source's object in its place."""
        remaining = iter(objects)
        return [next(remaining) if self._invocation.language_of(each) else each for each in self._invocation.inputs]

    @property
    def _standard(self) -> str:
        return f"-std={self._invocation.standard.replace('c++', 'gnu++')}"

    def _command(self, source: str) -> list[str]:
        invocation, build = self._invocation, self._build
        language = invocation.language_of(source)
        macros = {"__NVCC__": "1", "__CUDACC_VER_BUILD__": "0"} | _VERSION_MACROS
        flags = ["-x", "c"] if language is Language.C else ["-x", "c++", self._standard]
        if language is Language.CUDA:
            macros |= {"__CUDACC__": "1", "__CUDA_ARCH_LIST__": str(10 * self._target.architecture.capability)}
            flags += ["-include", os.path.join(self._toolkit.include, "cuda_runtime.h")]
        macros |= {name: value for name, value in build.defines if name != "__cplusplus"}
        flags += [f"-D{name}={value}" for name, value in macros.items()]
        flags += ["-isystem", self._toolkit.include, *invocation.preprocessor_flags]
        flags += [f"-I{each}" for each in build.include_folders]
        return [*flags, *_FOR_LINES, *invocation.compiler_flags, source]

    def _run(self, flags: Sequence[str], failure: str) -> None:
        try:
            sys.stderr.write(tools.run([self._toolkit.compiler, *flags], failure, self._invocation.is_verbose))
        except BuildError as error:
            if missing := headers.missing_from(error.diagnostics):
                error.args = (f"{failure}: cuda-lint does not support {', '.join(missing)}",)
            raise
