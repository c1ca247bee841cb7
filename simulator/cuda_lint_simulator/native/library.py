"""Loads the engine's object code into this process, and runs machines on it."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from ..engine.state import Machine
from .heap import Pinned, PinnedCode

ADVANCE = "cuda_lint_advance"
RELEASE = "cuda_lint_release"
MEMORY_LIMIT = 2 << 30  # bytes that one run may allocate, unless its plan says otherwise

_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int64)


@cache
def _processor() -> tuple[str, str]:
    """Its name and its features. Numba's own settings override them, as for a cache that other machines will use."""
    if llvm.llvm_version_info < (20,):
        llvm.initialize()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if features is None and not name:
        with suppress(RuntimeError):
            features = llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), features or ""


def check_executable_memory() -> None:
    """Raises `OSError` where the system denies it, as calling the loaded code would then crash the process."""
    llvm.check_jit_execution()


def target_name() -> str:
    return " ".join([*_processor(), llvm.get_process_triple(), llvmlite.__version__])


def target_machine() -> Any:
    name, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(name, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True)


class Library:
    def __init__(self, code: bytes) -> None:
        machine, context = target_machine(), llvm.create_context()
        empty = llvm.parse_assembly("", context)
        empty.triple = llvm.get_process_triple()
        engine = llvm.create_mcjit_compiler(empty, machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._advance = _Entry(engine.get_function_address(ADVANCE))
        self._release = _Entry(engine.get_function_address(RELEASE))
        # The code stays until the process ends: a thread may still be in it when Python collects these.
        engine.detach()
        context.detach()

    @contextmanager
    def running(self, vm: Machine, code: PinnedCode) -> Iterator[tuple[Machine, Callable[[], None]]]:
        """A copy of the machine in native memory, and the function that advances it without holding the GIL."""
        vm.heap_left = vm.heap_left or MEMORY_LIMIT
        pinned = Pinned(vm, code)

        def advance() -> None:
            if self._advance(pinned.address):
                raise MemoryError

        try:
            yield pinned.view, advance
        finally:
            self._release(pinned.address)
