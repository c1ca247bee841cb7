"""Lays out everything that a pointer can point at, and fills it with the launch's inputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.contents import MAX_POINTER_DEPTH, buffer_seed
from cuda_lint_ir.launch import BufferState, Fill, Launch, Pattern, Pointee, Witness
from cuda_lint_ir.meanings import meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, Shape, parts
from cuda_lint_ir.structs import Struct

from ..engine import codes
from ..engine.operations import SCALARS
from ..engine.state import Filling, Region
from ..engine.storage import Bytes
from ..memory import ADDRESS_LIMIT, Allocation, Memory, reaches
from .values import Constant, constant

Argument = int | float | np.generic | NDArray[Any]

ALIGNMENT = 16  # the widest access
MADE_UP_PAGE_SHIFT = 12
REAL_PAGE_SHIFT = 18
HUGE_BYTES = 1 << 30  # a launch can only touch such a buffer here and there, so its shadow comes in small pages
HUGE_PAGE_SHIFT = 8
MAX_NAMED_LOCALS = 3000  # a 32-bit shared address has room for only 4,096 region numbers
OPEN_SHARED_BYTES = 256 * 1024  # more than any device has
WINDOW_BYTES = 1 << 18  # that a descriptor can reach
WINDOW_ALIGNMENT = 1024  # of the widest swizzle; the same gap between variables keeps an overrun out of the next one


class Inputs(Struct, frozen=True):
    launch: Launch
    arguments: Mapping[str, Argument]
    fill: Fill
    fills: Mapping[str, Fill]
    seed: int
    is_witness: bool
    pointees: Mapping[str, Pointee] = {}
    memory: Memory | None = None  # of a running program, which then holds every buffer and variable

    @staticmethod
    def of(witness: Witness) -> Inputs:
        launch, arguments, fill, fills = witness.launch, witness.arguments, witness.fill, witness.fills
        return Inputs(launch, arguments, fill, fills, witness.seed, True, witness.pointees)


class Area(Struct, frozen=True):
    """A region, with what the host needs in order to talk about it."""

    region: Region
    name: str
    shape: Shape | None = None  # of a variable, or of one element of a buffer
    variable: ir.Global | None = None
    array: NDArray[Any] | None = None  # the caller's
    state: BufferState = BufferState.WRITTEN


class AddressSpace:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.first_region = (ADDRESS_LIMIT >> codes.REGION_SHIFT) + 1 if inputs.memory else 1
        self.areas = [Area(Region(), "")] * self.first_region
        self.reaches: list[int] = []  # as in `Machine`
        self.variables: list[Allocation] = []  # those of a running program that the code names
        self.shared_size = 0
        self.local_size = 0
        self.static_shared: list[Area] = []
        self.dynamic_shared: Area | None = None
        self._pointers: dict[ir.Global | str | None, int] = {}  # None for the dynamic shared memory
        self._other_locals = 0
        self._functions: dict[ir.Function, int] = {}
        self._arrays: dict[tuple[int, int], int] = {}
        self._allocations: dict[str, int] = {}
        self.windows: list[int] = []  # the shared regions' numbers in order, if they have addresses as on a GPU

    def open_windows(self, variables: Iterable[ir.Global]) -> None:
        """Gives the shared variables 32-bit addresses that fit in a wgmma's descriptor, and leave room for a rank."""
        shared = sorted((each for each in variables if each.space is ir.Space.SHARED), key=lambda each: each.is_dynamic)
        self.windows = list(dict.fromkeys(self.variable(each) >> codes.REGION_SHIFT for each in shared))
        regions = [self.areas[number].region for number in self.windows]
        needed = sum(region.end for region in regions if not region.is_open)
        gap = WINDOW_ALIGNMENT if needed + 2 * WINDOW_ALIGNMENT * len(regions) < WINDOW_BYTES else 0
        start = WINDOW_ALIGNMENT
        for region in regions:
            region.window = start
            start += gap + -(-region.end // WINDOW_ALIGNMENT) * WINDOW_ALIGNMENT

    def function(self, function: ir.Function) -> int:
        if self.inputs.memory:
            return self.inputs.memory.function(function)
        return self._functions.setdefault(function, ALIGNMENT * (len(self._functions) + 1))

    def variable(self, variable: ir.Global) -> int:
        key = None if variable.is_dynamic else variable
        if key not in self._pointers:
            is_shared = variable.space is ir.Space.SHARED
            self._pointers[key] = self._shared(variable) if is_shared else self._device(variable)
        return self._pointers[key]

    def buffer(self, name: str, element: Shape | None = None) -> int:
        if name not in self._pointers:
            given = self.inputs.arguments.get(name)
            if isinstance(given, np.ndarray):
                self._pointers[name] = self._given(name, given, element)
            elif pointee := self.inputs.pointees.get(name):
                self._pointers[name] = self._allocation(pointee, element, name) + pointee.offset
            else:
                self._pointers[name] = self._allocation(Pointee(name), element, name)
        return self._pointers[name]

    def local(self, name: str, shape: Shape | None, size: int) -> int:
        base, self.local_size = self.local_size, self.local_size + aligned(size)
        if len(self.areas) < MAX_NAMED_LOCALS or shape is None:
            return self._add(Area(Region(space=codes.LOCAL, end=size, base=base), name, shape))
        if not self._other_locals:
            self._other_locals = self._add(Area(Region(space=codes.LOCAL), "local memory", Leaf(Scalar.U8)))
        self.areas[self._other_locals >> codes.REGION_SHIFT].region.end = base + size
        return self._other_locals + base

    def argument(self, name: str, leaf: Leaf) -> Constant:
        given = self.inputs.arguments.get(name)
        scalar = leaf.scalar
        if scalar is Scalar.PTR:
            is_null = given is not None and not isinstance(given, np.ndarray) and given == 0
            return constant(scalar, 0 if is_null else self.buffer(name, leaf.pointee))
        if isinstance(given, np.ndarray | np.generic):
            if given.dtype == scalar.dtype:
                return Constant(scalar, given.reshape(1)[0])
            given = given.item()
        if scalar in (Scalar.F16, Scalar.BF16):
            return Constant(scalar, meaning(Op.CONVERT, Scalar.F64, scalar)(np.float64(given or 0)))
        return constant(scalar, given or 0)

    def record_argument(self, parameter: ir.Parameter) -> bytes:
        """The bytes of a struct that is passed by value. It may be given whole, part by part, or both."""
        whole = self.inputs.arguments.get(parameter.name)
        contents = bytearray(whole.tobytes() if isinstance(whole, np.ndarray | np.generic) else parameter.shape.size)
        for path, offset, leaf in parts(parameter.shape, parameter.name):
            if path in self.inputs.arguments or leaf.scalar is Scalar.PTR:
                contents[offset : offset + leaf.size] = self.argument(path, leaf).value.tobytes()
        return bytes(contents)

    def filling(self, name: str, fill: Fill) -> Filling:
        pattern = list(Pattern).index(fill.pattern)
        return Filling(pattern=pattern, value=Scalar.I64.wrap(fill.value), seed=buffer_seed(name, self.inputs.seed))

    def finish(self) -> None:
        """Writes the initialisers, whose pointers may add areas as it goes, and places the dynamic shared memory."""
        for area in self.areas:
            if area.variable and area.region.data and area.name not in self.inputs.arguments:
                raw = area.region.data.raw
                for offset, literal in (area.variable.initial or {}).items():
                    if offset + literal.type.size <= raw.size:
                        value = self.literal(literal).value
                        raw[offset : offset + literal.type.size] = np.frombuffer(value.tobytes(), np.uint8)
        if self.dynamic_shared:
            self.dynamic_shared.region.base = self.shared_size
            self.shared_size += aligned(self.dynamic_shared.region.end)

    def map(self, allocations: Mapping[Allocation, tuple[str, Shape | None]]) -> None:
        """Makes these a running program's only allocations, each with its name and its shape."""
        del self.areas[len(self.areas) - len(self.reaches) // 2 :]
        ordered = sorted(allocations, key=lambda each: each.address)
        for each in ordered:
            region = _real_region(each.data)
            region.origin = each.address
            if each.marks is not None:
                region.marks = Bytes(each.marks)
            self.areas.append(Area(region, *allocations[each], each.variable, state=each.state))
        self.reaches = reaches(ordered)

    def outside_arrays(self) -> Iterator[NDArray[Any]]:
        """What a run may change, beside its own state."""
        yield from (area.array for area in self.areas if area.array is not None)
        for area in self.areas[len(self.areas) - len(self.reaches) // 2 :]:
            yield from (each.raw for each in (area.region.data, area.region.marks) if each)

    def literal(self, literal: ir.Literal) -> Constant:
        if isinstance(literal, ir.Const):
            return constant(literal.type, literal.value)
        if isinstance(literal, ir.FunctionAddress):
            return constant(Scalar.PTR, self.function(literal.function))
        return constant(Scalar.PTR, self.variable(literal.target) if isinstance(literal.target, ir.Global) else 0)

    def _add(self, area: Area) -> int:
        area.region.origin = len(self.areas) << codes.REGION_SHIFT
        self.areas.append(area)
        return area.region.origin

    def _shared(self, variable: ir.Global) -> int:
        area = Area(Region(space=codes.SHARED), variable.name, variable.shape, variable)
        if variable.is_dynamic:
            size = self.inputs.launch.shared_bytes
            area.region.is_open = size is None
            area.region.end = OPEN_SHARED_BYTES if size is None else size
            self.dynamic_shared = area
        else:
            area.region.is_open = variable.is_unsized
            area.region.end = OPEN_SHARED_BYTES if variable.is_unsized else variable.shape.size
            area.region.base = self.shared_size
            self.shared_size += aligned(area.region.end)
            self.static_shared.append(area)
        return self._add(area)

    def _device(self, variable: ir.Global) -> int:
        name, size, inputs = variable.name, variable.shape.size, self.inputs
        if inputs.memory:
            self.variables.append(inputs.memory.variable(variable))
            return self.variables[-1].address
        given = inputs.arguments.get(name)
        is_pointer = isinstance(variable.shape, Leaf) and variable.shape.scalar is Scalar.PTR
        if isinstance(given, np.ndarray) and given.nbytes >= size and not is_pointer:
            return self._given(name, given, variable.shape, variable)
        if given is not None:
            contents = np.zeros(size, np.uint8)
            if isinstance(variable.shape, Leaf):
                given = self.argument(name, variable.shape).value
            prefix = np.frombuffer(np.asarray(given).tobytes(), np.uint8)
            contents[: prefix.size] = prefix
            return self._add(Area(_real_region(contents), name, variable.shape, variable))
        # Outside a witness, a __device__ variable starts as zeros, as it does on a GPU: counters rely on that.
        is_set_by_host = inputs.is_witness or name in inputs.fills or variable.space is not ir.Space.DEVICE
        if variable.initial is None and not variable.is_const and (is_set_by_host or not size):
            return self._made_up(Area(Region(), name, variable.shape, variable), size or None, name)
        return self._add(Area(_real_region(np.zeros(size, np.uint8)), name, variable.shape, variable))

    def _given(self, name: str, array: NDArray[Any], shape: Shape | None, variable: ir.Global | None = None) -> int:
        """One array given for two pointers is one region, so that races between them show."""
        key = array.__array_interface__["data"][0], array.nbytes
        if key in self._arrays:
            self._add(Area(Region(), name, shape, variable, array))
        else:
            region = _real_region(array.reshape(-1).view(np.uint8))
            self._arrays[key] = self._add(Area(region, name, shape, variable, array))
        return self._arrays[key]

    def _allocation(self, pointee: Pointee, element: Shape | None, argument: str) -> int:
        """The start of the allocation, which is laid out for the first argument that points into it."""
        if pointee.buffer not in self._allocations:
            area = Area(Region(), pointee.buffer, element, state=pointee.state)
            is_usable = pointee.state in (BufferState.WRITTEN, BufferState.UNWRITTEN)
            start = self._made_up(area, pointee.size, argument) if is_usable else self._add(area)
            self._allocations[pointee.buffer] = start
        return self._allocations[pointee.buffer]

    def _made_up(self, area: Area, size: int | None, argument: str) -> int:
        """Fills in the area's region. It takes memory only for the pages that are touched."""
        name, shape, region, fills = area.name, area.shape, area.region, self.inputs.fills
        region.space = codes.GLOBAL
        region.start = -codes.REGION_REACH if size is None else 0
        region.end = codes.REGION_REACH if size is None else min(size, codes.REGION_REACH)
        region.filling = self.filling(name, fills.get(name) or fills.get(argument) or self.inputs.fill)
        region.starts_unwritten = area.state is BufferState.UNWRITTEN
        first = next(parts(shape), None) if shape else None
        is_number = first and first.leaf.scalar is not Scalar.PTR
        region.scalar = SCALARS.index(first.leaf.scalar if first and is_number else Scalar.U32)
        region.page_shift = MADE_UP_PAGE_SHIFT
        region.touched_start, region.touched_end = codes.REGION_REACH, -codes.REGION_REACH
        pointer = self._add(area)
        if len(name) - len(name.lstrip("*")) < MAX_POINTER_DEPTH:
            region.filling.pointee = self.buffer(f"*{name}", shape.pointee if isinstance(shape, Leaf) else None)
        return pointer


def aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


def _real_region(raw: NDArray[np.uint8]) -> Region:
    shift = REAL_PAGE_SHIFT if raw.size <= HUGE_BYTES else HUGE_PAGE_SHIFT
    return Region(space=codes.GLOBAL, end=raw.size, data=Bytes(raw), page_shift=shift)
