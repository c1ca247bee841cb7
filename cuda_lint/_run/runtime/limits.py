"""Holds a launch against the device's limits, and answers the program's questions about them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cuda_lint_ir.devices import DEFAULT_DEVICE, Device, device_named, occupancy
from cuda_lint_ir.launch import LARGEST_CLUSTER, Dim3, Launch
from cuda_lint_simulator.gpu import static_shared_bytes

from .calls import CallFailed, ErrorCode, answers, give, signed
from .connection import ApiCall, Program
from .heap import Heap
from .reporter import Reporter
from .units import DeviceUnits, LoadedKernel


class _Objection(NamedTuple):
    rule: str
    message: str
    help: str
    code: ErrorCode = ErrorCode.INVALID_VALUE


class Limits:
    def __init__(
        self, program: Program, heap: Heap, units: DeviceUnits, reporter: Reporter, chosen: Device | None
    ) -> None:
        self._program = program
        self._heap = heap
        self._units = units
        self._reporter = reporter
        self._chosen = chosen

    def device_for(self, kernel: LoadedKernel) -> Device:
        return self._chosen or kernel.device

    def check(self, call: ApiCall, kernel: LoadedKernel, launch: Launch) -> None:
        """Reports a launch that the device refuses, and fails as the device does."""
        for rule, message, help, code in _objections(kernel, launch, self.device_for(kernel)):
            name = kernel.function.as_kernel.definition.name
            self._reporter.report_call(call.stack, rule, f"{message}, so the launch of {name} fails", help, kernel=name)
            raise CallFailed(code)

    @answers("__clLimits")
    def of_device(self, call: ApiCall, result: int) -> None:
        targets = (device_named(self._units.description(each).target) for each in self._units.addresses)
        device = self._chosen or next(targets, DEFAULT_DEVICE)
        numbers = [device.major, device.minor, device.sm_count, device.blocks_per_sm, device.threads_per_sm]
        numbers += [device.registers_per_sm, device.registers_per_block]
        numbers += [device.shared_per_block, device.shared_opt_in, device.shared_per_sm, self._heap.capacity]
        give(self._program, result, f"64s{len(numbers)}Q", f"Simulated {device.name}".encode(), *numbers)

    @answers("__clKernelLimits")
    def of_kernel(self, call: ApiCall, result: int, address: int) -> None:
        kernel = self._units.kernel(address)
        device = self.device_for(kernel)
        sizes = (
            static_shared_bytes(kernel.function),
            _dynamic_shared_limit(kernel, device),
            _most_threads(kernel, device),
        )
        give(self._program, result, "4Q", *sizes, device.architecture.capability)

    @answers("__clOptIn")
    def opt_in(self, call: ApiCall, address: int, size: int) -> None:
        kernel = self._units.kernel(address)
        if static_shared_bytes(kernel.function) + size > self.device_for(kernel).shared_opt_in:
            raise CallFailed(ErrorCode.INVALID_VALUE)
        kernel.dynamic_shared_limit = size

    @answers("__clOccupancy")
    def blocks_per_sm(self, call: ApiCall, result: int, address: int, threads: int, shared_bytes: int) -> None:
        kernel = self._units.kernel(address)
        if signed(threads) <= 0:
            raise CallFailed(ErrorCode.INVALID_VALUE)
        give(self._program, result, "i", _blocks_per_sm(kernel, self.device_for(kernel), threads, shared_bytes))


def _most_threads(kernel: LoadedKernel, device: Device) -> int:
    return min(kernel.function.as_kernel.max_threads or device.max_threads, device.max_threads)


def _dynamic_shared_limit(kernel: LoadedKernel, device: Device) -> int:
    if kernel.dynamic_shared_limit is not None:
        return kernel.dynamic_shared_limit
    return max(device.shared_per_block - static_shared_bytes(kernel.function), 0)


def _blocks_per_sm(kernel: LoadedKernel, device: Device, threads: int, shared_bytes: int) -> int:
    if shared_bytes > _dynamic_shared_limit(kernel, device):
        return 0
    return occupancy(device, threads, 0, static_shared_bytes(kernel.function) + shared_bytes).blocks_per_sm


def _objections(kernel: LoadedKernel, launch: Launch, device: Device) -> Iterator[_Objection]:
    """The first is what the device would refuse it for."""
    for part, sizes, limits, advice in (
        ("block", launch.block, device.max_block, "use a smaller block and a larger grid"),
        ("grid", launch.grid, device.max_grid, "put the large dimension in x, or loop over it in the kernel"),
    ):
        for axis, size, most in zip("xyz", sizes, limits, strict=True):
            if not size:
                help = "round the division up, or skip the launch when there is no work"
                yield _Objection(f"{part}-limit", f"the {part}'s {axis} is 0", help)
            if size > most:
                yield _Objection(f"{part}-limit", f"the {part}'s {axis} is {size}, over the limit of {most}", advice)
    threads, most = launch.block.volume, _most_threads(kernel, device)
    if threads > most:
        limit = f"{'the limit' if threads > device.max_threads else 'its __launch_bounds__'} of {most}"
        yield _Objection("block-limit", f"the block has {threads} threads, over {limit}", "use a smaller block")
    static, dynamic = static_shared_bytes(kernel.function), launch.shared_bytes or 0
    if static > device.static_shared_limit:
        message = (
            f"the kernel has {static:,} bytes of static shared memory, over the limit of {device.static_shared_limit:,}"
        )
        yield _Objection("shared-limit", message, "use smaller tiles, or dynamic shared memory with an opt-in")
    if dynamic > (most := _dynamic_shared_limit(kernel, device)):
        message = f"a block asks for {dynamic:,} bytes of dynamic shared memory, over the kernel's limit of {most:,}"
        help = f"cudaFuncSetAttribute can raise that to {device.shared_opt_in - static:,} on {device.name}"
        yield _Objection("shared-limit", message, help)
    cluster = kernel.function.as_kernel.cluster or launch.cluster or Dim3()
    if not 0 < cluster.volume <= LARGEST_CLUSTER or any(a % b for a, b in zip(launch.grid, cluster, strict=True)):
        message, help = f"the grid {launch.grid} cannot be cut into clusters of {cluster}", "make it a multiple of them"
        yield _Objection("grid-limit", message, help, ErrorCode.INVALID_CLUSTER_SIZE)
    room = device.sm_count * _blocks_per_sm(kernel, device, threads, dynamic)
    if launch.cooperative and launch.grid.volume > room:
        message = f"the cooperative grid has {launch.grid.volume:,} blocks, and {device.name} holds {room:,} at once"
        help = "size it from cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop in the kernel"
        yield _Objection("grid-limit", message, help, ErrorCode.COOPERATIVE_LAUNCH_TOO_LARGE)
