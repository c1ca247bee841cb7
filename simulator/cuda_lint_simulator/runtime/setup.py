"""Builds the machine's first state from a translated kernel and a launch."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device, occupancy
from cuda_lint_ir.launch import LARGEST_CLUSTER, WARP_SIZE, Dim3, Launch
from cuda_lint_ir.operations import SIMULATED_EFFECTS, Effect
from cuda_lint_ir.shapes import RecordShape, innermost, padding
from cuda_lint_ir.structs import Struct

from ..bytecode.address_space import AddressSpace, Inputs
from ..bytecode.program import Bytecode, Checks
from ..engine import codes
from ..engine.primitives import mix
from ..engine.state import Machine
from ..engine.storage import Bytes, Registers

# Steps for a warp's turn and for a block's. A witness gets short ones, since its fault usually needs only the first
# trip of two warps or blocks; a whole launch gets long ones, which keep few blocks in memory.
WITNESS_QUANTA = 128, 1024
LAUNCH_QUANTA = 1 << 16, 1 << 25
SITES_IN_CALLS = 1 << 16
MAX_SCENES = 16  # faults whose blocks keep their history for the report, which costs memory


class LaunchError(ValueError):
    """A launch or an argument that cannot be run. The message is for users."""


class Plan(Struct, frozen=True):
    kernel: ir.Function
    inputs: Inputs
    device: Device
    order_seed: int
    max_steps: int
    blocks: Sequence[Dim3] | None = (
        None  # to run, with their clusters and all resident together; None for the whole grid
    )
    checks: Checks = Checks()
    bytecode: Callable[[], Bytecode] | None = None  # gives it ready for this launch, in place of a translation
    memory_limit: int = 0  # bytes for the compiled engine's state; 0 for the usual


def with_cluster(kernel: ir.Function, launch: Launch) -> Launch:
    """The launch, with the cluster size that the kernel fixes."""
    return launch._replace(cluster=(kernel.kernel and kernel.kernel.cluster) or launch.cluster)


def check_launch(launch: Launch, device: Device, blocks: Sequence[Dim3] | None) -> None:
    cluster = launch.cluster or Dim3()
    if not 0 < cluster.volume <= LARGEST_CLUSTER or min(cluster) < 1:
        raise LaunchError(f"the cluster has {cluster.volume} blocks, and no device allows more than {LARGEST_CLUSTER}")
    if any(size % part for size, part in zip(launch.grid, cluster, strict=True)):
        raise LaunchError(f"the grid {launch.grid} is not a multiple of the cluster {cluster}")
    for what, sizes, limits in (("block", launch.block, device.max_block), ("grid", launch.grid, device.max_grid)):
        for axis, size, limit in zip("xyz", sizes, limits, strict=True):
            if not 1 <= size <= limit:
                raise LaunchError(f"{what}.{axis} is {size}, and {device.name} needs it to be from 1 to {limit}")
    if launch.block.volume > device.max_threads:
        raise LaunchError(f"the block has {launch.block.volume} threads, and the most is {device.max_threads}")
    if not 0 <= (launch.shared_bytes or 0) < 1 << 24:
        raise LaunchError(f"no device has {launch.shared_bytes} bytes of dynamic shared memory")
    for block in blocks or ():
        if not all(0 <= index < size for index, size in zip(block, launch.grid, strict=True)):
            raise LaunchError(f"block {tuple(block)} is outside the grid {launch.grid}")


def build_machine(plan: Plan, bytecode: Bytecode) -> Machine:
    launch, space = plan.inputs.launch, bytecode.space
    vm = Machine(heap_left=plan.memory_limit)
    vm.code = bytecode.code
    vm.template = Registers(bytecode.assembler.template)
    vm.register_count = len(vm.template)
    vm.regions = [area.region for area in space.areas]
    vm.first_region, vm.reaches, vm.allocation_count = space.first_region, space.reaches, len(space.reaches) // 2
    vm.region_count = len(vm.regions) - vm.allocation_count
    vm.shared_size = space.shared_size
    vm.shared_marks = _shared_marks(space)
    # An odd multiple of the alignment spreads the lanes over the cache.
    vm.local_stride = space.local_size and space.local_size | 16
    vm.local_template = Bytes(np.frombuffer(bytecode.local_template, np.uint8))
    vm.local_template_size = len(bytecode.local_template)
    vm.site_count = len(bytecode.sites)
    has_calls = vm.site_count > bytecode.kernel_site_count
    vm.site_capacity = min(vm.site_count + SITES_IN_CALLS * has_calls, codes.SITE_MASK)
    _note_features(vm, plan, bytecode)
    vm.tracks_poison = any(note.instruction.access.poisons & codes.SHARED for note in bytecode.accesses)
    vm.print_arguments = [0] * (WARP_SIZE * max((len(kinds) for _, kinds in bytecode.prints), default=0))

    vm.grid_x, vm.grid_y = launch.grid.x, launch.grid.y
    vm.thread_count = launch.block.volume
    vm.warp_count = -(-vm.thread_count // WARP_SIZE)
    vm.is_lockstep = not plan.device.independent_scheduling
    vm.warp_quantum, vm.block_quantum = WITNESS_QUANTA if plan.inputs.is_witness else LAUNCH_QUANTA
    vm.measures_extents = plan.checks.claims is None
    _place_blocks(vm, plan, bytecode)
    _shuffle_order(vm, plan.order_seed)
    if plan.checks.is_tracing:
        vm.is_tracing = True
        vm.tallies = list(bytecode.tallies.values())
        vm.stays = [0] * (codes.STAY_FIELDS * min(vm.block_count, codes.MAX_STAYS))
        vm.histories_left = MAX_SCENES
    return vm


def _note_features(vm: Machine, plan: Plan, bytecode: Bytecode) -> None:
    """The engine pays only for the kinds of synchronisation that the kernel has."""
    effects = bytecode.effects
    vm.keeps_facts = not effects.isdisjoint(SIMULATED_EFFECTS | {Effect.SPLIT_INIT, Effect.PROXY_FENCE})
    vm.syncs_in_part = bytecode.syncs_in_part or vm.keeps_facts
    vm.chain_samples = 255 if plan.checks.claims and vm.syncs_in_part else 2
    vm.has_fences = Effect.FENCE in effects
    vm.scopes = bytecode.scopes * vm.has_fences
    vm.group_barriers = bytecode.group_barriers
    vm.maps_shared = Effect.MAP_SHARED in effects
    vm.keeps_reads = vm.maps_shared or bytecode.has_transfers
    vm.transfer_shift = 4 if effects.isdisjoint({Effect.ASYNC_BIND, Effect.ASYNC_STORE}) else 2
    vm.shared_regions, vm.shared_region_count = bytecode.space.windows, len(bytecode.space.windows)
    vm.makes_maps_up = plan.inputs.is_witness
    vm.is_strict = plan.checks.is_strict


def _shared_marks(space: AddressSpace) -> Bytes:
    """Nothing ever writes a struct's padding, so a copy word by word may read it."""
    marks = np.zeros(space.shared_size, np.uint8)
    for area in filter(None, [*space.static_shared, space.dynamic_shared]):
        element = innermost(area.shape) if area.shape else None
        if isinstance(element, RecordShape) and element.size:
            unused = np.frombuffer(padding(element), np.uint8) * np.uint8(codes.WRITTEN)
            marks[area.region.base :][: area.region.end] = np.resize(unused, area.region.end)
    return Bytes(marks)


def _place_blocks(vm: Machine, plan: Plan, bytecode: Bytecode) -> None:
    launch, device = plan.inputs.launch, plan.device
    vm.sm_count = device.sm_count
    cluster = launch.cluster or Dim3()
    (vm.cluster_x, vm.cluster_y, vm.cluster_z), vm.cluster_size = cluster, cluster.volume
    if plan.blocks is not None:
        firsts = (Dim3(*(at - at % size for at, size in zip(block, cluster, strict=True))) for block in plan.blocks)
        vm.listed_blocks = list(dict.fromkeys(map(launch.grid.rank, firsts)))
        vm.block_count = vm.blocks_per_sm = len(vm.listed_blocks) * cluster.volume
        return
    bound = plan.kernel.kernel.max_threads if plan.kernel.kernel else None
    if bound and vm.thread_count > bound:
        raise LaunchError(f"the block has {vm.thread_count} threads, and __launch_bounds__ allows {bound}")
    static_bytes = sum(area.region.end for area in bytecode.space.static_shared if not area.region.is_open)
    shared_bytes = static_bytes + (launch.shared_bytes or 0)
    vm.block_count = launch.grid.volume
    vm.blocks_per_sm = occupancy(device, vm.thread_count, 0, shared_bytes).blocks_per_sm
    if not vm.blocks_per_sm:
        most = device.shared_opt_in
        raise LaunchError(f"a block needs {shared_bytes} bytes of shared memory, and {device.name} allows {most}")
    if vm.blocks_per_sm * vm.sm_count < cluster.volume:
        raise LaunchError(f"{device.name} has no room for a cluster of {cluster.volume} blocks")


def _shuffle_order(vm: Machine, seed: int) -> None:
    """Seed 0 runs blocks and warps in ascending order, much as hardware does. Any other takes them in strides."""
    vm.rank_stride = 1
    clusters = vm.block_count // vm.cluster_size
    if seed and clusters:
        vm.random = mix(mix(0, seed), 0) | 1
        vm.next_rank = (vm.random >> 4) % clusters
        vm.rank_stride = (mix(vm.random, 1) >> 4) % clusters
        while math.gcd(vm.rank_stride, clusters) != 1:
            vm.rank_stride += 1
