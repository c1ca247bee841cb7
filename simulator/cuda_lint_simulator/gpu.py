"""Runs launch after launch on one device's memory, as a running program makes them.

A kernel is translated once for each block size. The grid and the arguments are put in registers at each launch.
"""

from __future__ import annotations

import struct
import time
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import WARP_SIZE, BufferState, Dim3, Fill, Launch, Pointee
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Part, Shape, parts
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct, replace

from . import native
from .bytecode.address_space import Argument, Inputs, aligned
from .bytecode.program import GRID, Bytecode, Checks
from .bytecode.translate import translate
from .bytecode.values import decoded
from .engine import codes
from .engine.operations import SCALARS
from .memory import Allocation, Footprint, Memory
from .results import Fault, Place, Run
from .run import follow, without_harmless
from .runtime.execution import LONG_LAUNCH, PATIENCE, Execution, Hooks, Mode, execute
from .runtime.footprints import footprints
from .runtime.setup import Plan, with_cluster

__all__ = ["Gpu", "Hooks", "LaunchResult", "Prepared", "static_shared_bytes"]

TRANSLATIONS_KEPT = 256  # a program that tunes its block size may make any number
_NO_STEP_LIMIT = 1 << 62  # a program may run for as long as its user will wait
_HOST_REACH = 1 << 30

Naming = tuple[str, Shape | None]
"""What messages call an allocation, and the shape of its elements or of its variable."""


class Prepared(Struct):
    """A launch that is ready to run."""

    kernel: ir.Function
    launch: Launch
    arguments: Sequence[bytes]
    device: Device
    bytecode: Bytecode
    allocations: dict[Allocation, Naming]  # all that it can reach

    def namer(self, allocation: Allocation) -> Callable[[int], str]:
        """A function that names the element at an offset."""
        name, shape = self.allocations[allocation]
        whole = shape if allocation.variable or not shape else ArrayShape(shape, 0)
        size = min(next(parts(shape)).leaf.size, shape.size) if shape and shape.size else 1
        return lambda offset: Place(name, offset, size, shape=whole).element


class LaunchResult(Struct, frozen=True):
    run: Run
    footprints: Sequence[Footprint]
    has_fences: bool
    grid_barrier: Site  # the first in the code that a thread came to, if any


class _Translation(NamedTuple):
    bytecode: Bytecode
    finds_pointers: bool  # it may use one that is not among its arguments


class Gpu:
    def __init__(self, memory: Memory, hooks: Hooks) -> None:
        self.translations = 0
        self._memory = memory
        self._hooks = hooks
        self._seconds_uncompiled = 0.0
        self._translation = lru_cache(TRANSLATIONS_KEPT)(self._translate)

    def _translate(self, kernel: ir.Function, launch: Launch, is_traced: bool, known_functions: int) -> _Translation:
        """A call through a pointer must know every function that has an address, so their number is in the key."""
        self.translations += 1
        bytecode = translate(kernel, self._inputs(launch), Checks(is_tracing=is_traced))
        return _Translation(bytecode, _loads_pointers(bytecode) or _makes_pointers(kernel))

    def _inputs(self, launch: Launch) -> Inputs:
        return Inputs(launch, {}, Fill(), {}, 0, False, memory=self._memory)

    def prepare(
        self, kernel: ir.Function, launch: Launch, arguments: Sequence[bytes], device: Device, is_traced: bool = False
    ) -> Prepared:
        """For a launch within the device's limits, with the bytes of each parameter."""
        launch, memory = with_cluster(kernel, launch), self._memory
        translated = self._translate if is_traced else self._translation  # a trace counts in the code itself
        bytecode, finds_pointers = translated(kernel, launch._replace(grid=Dim3()), is_traced, len(memory.functions))
        words = (word for each in arguments for (word,) in struct.iter_unpack("Q", each[: len(each) & -8]))
        reached = [*bytecode.space.variables, *filter(None, map(memory.near, filter(None, words)))]
        reached += [*memory.live, *memory.lately_freed] if finds_pointers else []
        allocations = {each: _naming(each) for each in reached}
        for place, part in reversed(_pointer_parts(kernel)):
            address = int.from_bytes(arguments[place][part.offset :][:8], "little")
            found = memory.near(address) or next((each for each in allocations if each.address == address), None)
            if not found and memory.is_host_address(address):
                found = Allocation(address, np.zeros(0, np.uint8), _HOST_REACH, state=BufferState.HOST)
            if found and not found.variable:
                inner = f"the allocation that {part.path} points into", None
                allocations[found] = (part.path, part.leaf.pointee) if address == found.address else inner
        return Prepared(kernel, launch, arguments, device, bytecode, allocations)

    def launch(
        self, prepared: Prepared, seed: int, is_watched: Callable[[Allocation], bool], memory_limit: int = 0
    ) -> LaunchResult:
        """Runs it, with every check on. The result has the footprints in the allocations that are watched.

        `memory_limit` is the most bytes that the checks may take, if not the usual.
        """

        def run_and_read(execution: Execution) -> tuple[LaunchResult, list[Fault]]:
            run, silent = follow(execution)
            watched = (each for each in prepared.allocations if each.data.size and is_watched(each))
            touched = [footprint for each in watched for footprint in footprints(execution, each)]
            return LaunchResult(run, touched, execution.vm.has_fences, _grid_barrier(execution)), silent

        kernel, launch, checks = prepared.kernel, prepared.launch, prepared.bytecode.checks
        plan = Plan(kernel, self._inputs(launch), prepared.device, seed, _NO_STEP_LIMIT, None, checks)
        mode, start = self._mode(prepared), time.thread_time()
        own = replace(plan, bytecode=partial(_bound, prepared), memory_limit=memory_limit)
        result, silent = execute(own, run_and_read, mode, self._hooks)
        self._seconds_uncompiled += time.thread_time() - start
        if silent:
            plan = replace(plan, inputs=self._as_witness(prepared))
            return replace(result, run=without_harmless(result.run, silent, plan, mode, self._hooks))
        return result

    def _mode(self, prepared: Prepared) -> Mode:
        """Until the engine has been compiled once, a short program is over sooner without."""
        launch = prepared.launch
        length = launch.grid.volume * -(-launch.block.volume // WARP_SIZE) * len(prepared.bytecode.code)
        is_long = length > LONG_LAUNCH or self._seconds_uncompiled > PATIENCE
        return Mode.COMPILED if native.load_cached() or is_long else Mode.AUTO

    def _as_witness(self, prepared: Prepared) -> Inputs:
        """The same numbers, and buffers of the same sizes, to be filled with other data."""
        numbers: dict[str, Argument] = {}
        pointees = {}
        for parameter, contents in zip(prepared.kernel.as_kernel.parameters, prepared.arguments, strict=True):
            for path, offset, leaf in parts(parameter.shape, parameter.name):
                value = decoded(leaf.scalar, contents, offset).value
                if leaf.scalar is not Scalar.PTR or not value:
                    numbers[path] = value
                elif found := self._memory.near(int(value)):
                    pointees[path] = Pointee(hex(found.address), found.size, int(value) - found.address)
        return Inputs(prepared.launch, numbers, Fill(), {}, 0, True, pointees)


def _bound(prepared: Prepared) -> Bytecode:
    """The bytecode, with this launch's values and allocations in it."""
    bytecode, arguments = prepared.bytecode, prepared.arguments
    grid = struct.pack("3I", *prepared.launch.grid)
    for (parameter, offset, scalar), register in bytecode.launch_registers.items():
        contents = grid if parameter == GRID else arguments[parameter]
        bytecode.assembler.template[register.number] = decoded(scalar, contents, offset).value
    in_memory = (arguments[each] for each in bytecode.parameters_in_memory)
    bytecode.local_template = b"".join(each.ljust(aligned(len(each)), b"\0") for each in in_memory)
    bytecode.space.map(prepared.allocations)
    return bytecode


def _grid_barrier(execution: Execution) -> Site:
    sites = (each.site for each in execution.bytecode.code if each.op == codes.GRID_BARRIER)
    return next((execution.bytecode.sites[each] for each in sites if execution.vm.reached[each]), ())


def _naming(allocation: Allocation) -> Naming:
    return (allocation.variable.name, allocation.variable.shape) if allocation.variable else ("an allocation", None)


@cache
def _pointer_parts(kernel: ir.Function) -> list[tuple[int, Part]]:
    """The pointers among its arguments, each after its parameter's place. Users know no names in a library's kernel."""
    parameters = () if kernel.span.source.is_library else enumerate(kernel.as_kernel.parameters)
    every = ((place, part) for place, each in parameters for part in parts(each.shape, each.name))
    return [each for each in every if each[1].leaf.scalar is Scalar.PTR]


def _loads_pointers(bytecode: Bytecode) -> bool:
    reads = (note.instruction for note in bytecode.accesses if note.instruction.op != codes.STORE)
    return any(SCALARS[each.access.scalar] in (Scalar.PTR, Scalar.U64, Scalar.I64) for each in reads)


def _makes_pointers(kernel: ir.Function) -> bool:
    """Whether it turns a number into a pointer."""
    operands = (each for statement in walk.reachable_statements(kernel) for each in walk.operands(statement))
    return any(
        type(each) is ir.Apply and each.type is Scalar.PTR and each.operands[-1].type is not Scalar.PTR
        for each in walk.expressions(operands)
    )


@cache
def static_shared_bytes(kernel: ir.Function) -> int:
    return walk.static_shared_bytes(walk.reachable(kernel).variables)
