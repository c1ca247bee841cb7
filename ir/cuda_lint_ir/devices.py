"""The limits of each compute capability, some named cards, and occupancy. docs/devices.md gives the sources."""

from __future__ import annotations

import re
from typing import NamedTuple

from .launch import WARP_SIZE, Dim3
from .structs import Struct, replace

KIB = 1024


class Architecture(NamedTuple):
    """What device code is compiled for: nvcc's virtual architecture, such as `compute_90a`."""

    capability: int  # 90
    suffix: str = ""  # "a" allows the instructions of this one capability, and "f" those of its family

    def __str__(self) -> str:
        return f"{self.capability}{self.suffix}"

    @property
    def features(self) -> tuple[int, int]:
        """Orders architectures by how much they allow."""
        return self.capability, ["", "f", "a"].index(self.suffix)


class Device(Struct, frozen=True):
    """A target: the GPU that runs the code, and the architecture that the code was compiled for."""

    name: str  # `find_device` gives the same device for it
    capability: int  # 86 for sm_86
    blocks_per_sm: int
    warps_per_sm: int
    registers_per_sm: int
    registers_per_block: int
    registers_per_thread: int
    shared_per_sm: int
    shared_opt_in: int  # the most for one block
    sm_count: int  # of the card; for a bare capability, of its largest common card
    architecture: Architecture  # older than the capability after `-gencode arch=compute_75,code=sm_90`
    limits_from: str = ""  # for a capability newer than the table, the nearest one in it

    @property
    def suffix(self) -> str:
        return self.architecture.suffix

    @property
    def max_threads(self) -> int:
        return 1024

    @property
    def max_block(self) -> Dim3:
        return Dim3(1024, 1024, 64)

    @property
    def max_grid(self) -> Dim3:
        return Dim3(65535 if self.capability < 30 else 2**31 - 1, 65535, 65535)

    @property
    def threads_per_sm(self) -> int:
        return self.warps_per_sm * WARP_SIZE

    @property
    def shared_per_block(self) -> int:
        """The most that a block gets without opting in."""
        return 48 * KIB

    @property
    def static_shared_limit(self) -> int:
        """The most static shared memory that ptxas accepts. Past `shared_per_block` it needs no opt-in."""
        return self.shared_opt_in if self.suffix == "a" else self.shared_per_block

    @property
    def independent_scheduling(self) -> bool:
        """Code that was compiled for an older architecture keeps its warps in lockstep, on any GPU."""
        return self.architecture.capability >= 70

    @property
    def partitions(self) -> int:
        """Warp schedulers in an SM, each with its share of the registers."""
        return 2 if self.capability < 30 or self.capability == 60 else 4

    @property
    def major(self) -> int:
        return self.capability // 10

    @property
    def minor(self) -> int:
        return self.capability % 10


QUERIES = (
    "major",
    "minor",
    "sm_count",
    "max_threads",
    "threads_per_sm",
    "shared_per_block",
    "shared_opt_in",
    "shared_per_sm",
)
"""The attributes that host code can ask the runtime for."""

# capability: blocks and warps per SM; Ki registers per SM and block; registers per thread; KiB per SM and block; SMs
_TABLE = {
    20: (8, 48, 32, 32, 63, 48, 48, 16),
    21: (8, 48, 32, 32, 63, 48, 48, 8),
    30: (16, 64, 64, 64, 63, 48, 48, 8),
    32: (16, 64, 64, 32, 255, 48, 48, 1),
    35: (16, 64, 64, 64, 255, 48, 48, 15),
    37: (16, 64, 128, 64, 255, 112, 48, 13),
    50: (32, 64, 64, 64, 255, 64, 48, 5),
    52: (32, 64, 64, 64, 255, 96, 48, 24),
    53: (32, 64, 64, 32, 255, 64, 48, 2),
    60: (32, 64, 64, 64, 255, 64, 48, 56),
    61: (32, 64, 64, 64, 255, 96, 48, 30),
    62: (32, 64, 64, 32, 255, 64, 48, 2),
    70: (32, 64, 64, 64, 255, 96, 96, 80),
    72: (32, 64, 64, 64, 255, 96, 96, 8),
    75: (16, 32, 64, 64, 255, 64, 64, 72),
    80: (32, 64, 64, 64, 255, 164, 163, 108),
    86: (16, 48, 64, 64, 255, 100, 99, 84),
    87: (16, 48, 64, 64, 255, 164, 163, 16),
    88: (16, 48, 64, 64, 255, 100, 99, 84),
    89: (24, 48, 64, 64, 255, 100, 99, 142),
    90: (32, 64, 64, 64, 255, 228, 227, 132),
    100: (32, 64, 64, 64, 255, 228, 227, 148),
    101: (24, 48, 64, 64, 255, 228, 227, 20),
    103: (32, 64, 64, 64, 255, 228, 227, 160),
    110: (24, 48, 64, 64, 255, 228, 227, 20),
    120: (24, 48, 64, 64, 255, 100, 99, 188),
    121: (24, 48, 64, 64, 255, 100, 99, 48),
}
# card: capability, SMs
_CARDS = {
    "gtx570": (20, 15),
    "gtx980": (52, 16),
    "gtx1080": (61, 20),
    "v100": (70, 80),
    "t4": (75, 40),
    "a100": (80, 108),
    "rtx3090": (86, 82),
    "rtx4090": (89, 128),
    "h100": (90, 132),
    "rtx5090": (120, 170),
}


def _device(capability: int) -> Device:
    blocks, warps, sm_registers, block_registers, thread_registers, sm_shared, block_shared, sms = _TABLE[capability]
    return Device(
        f"sm_{capability}",
        capability,
        blocks,
        warps,
        sm_registers * KIB,
        block_registers * KIB,
        thread_registers,
        sm_shared * KIB,
        block_shared * KIB,
        sms,
        Architecture(capability),
    )


DEVICES = {f"sm_{capability}": _device(capability) for capability in _TABLE} | {
    name: replace(_device(capability), name=name, sm_count=sms) for name, (capability, sms) in _CARDS.items()
}
DEFAULT_DEVICE = DEVICES["sm_80"]
CURRENT_DEVICES = tuple(DEVICES[f"sm_{capability}"] for capability in _TABLE if capability >= 75)
"""With no target, a limit is an error only if all of these refuse the launch."""


_FIRST_WITH_SUFFIX = {"": 0, "a": 90, "f": 100}
_FIRST_OPEN_GENERATION = 100  # from here on, NVIDIA still adds capabilities between those of the table


def find_device(name: str) -> Device | None:
    """Finds a target by name: `sm_90a`, `compute_90`, `9.0`, `GeForce RTX 4090`, or the pair `compute_75/sm_90`."""
    virtual, is_pair, real = name.partition("/")
    if is_pair:
        architecture, device = _architecture(virtual), find_device(real)
        return _compiled_for(device, architecture) if architecture and device else None
    if not (architecture := _architecture(name)):
        return DEVICES.get(_plain(name))
    capability = architecture.capability
    if capability not in _TABLE and capability < _FIRST_OPEN_GENERATION:
        return None
    nearest = DEVICES[f"sm_{max(each for each in _TABLE if each <= capability)}"]
    if nearest.architecture == architecture:
        return nearest
    limits_from = "" if capability in _TABLE else nearest.name
    return replace(
        nearest, name=f"sm_{architecture}", capability=capability, architecture=architecture, limits_from=limits_from
    )


def device_named(name: str) -> Device:
    """As `find_device`, for a name that it has accepted before. Raises KeyError for any other."""
    if device := find_device(name):
        return device
    raise KeyError(name)


def _plain(name: str) -> str:
    return re.sub(r"[\s._-]|nvidia|geforce|tesla|real$|virtual$", "", name.lower())


def _architecture(name: str) -> Architecture | None:
    found = re.fullmatch(r"(?:sm|compute|lto)?([0-9]{2,3})([af]?)", _plain(name))
    return Architecture(int(found[1]), found[2]) if found and int(found[1]) >= _FIRST_WITH_SUFFIX[found[2]] else None


def _compiled_for(device: Device, architecture: Architecture) -> Device | None:
    """None where the GPU is too old to run such code."""
    if architecture.capability >= device.capability:
        return find_device(f"sm_{architecture}") if architecture.capability == device.capability else None
    return replace(device, name=f"compute_{architecture}/{device.name}", architecture=architecture)


class Occupancy(NamedTuple):
    blocks_per_sm: int
    warps_per_sm: int
    limited_by: str  # "blocks", "warps", "registers" or "shared memory"


def occupancy(device: Device, threads: int, registers: int = 0, shared_bytes: int = 0) -> Occupancy:
    """How many blocks an SM holds. `registers` is per thread, and 0 where it is not known."""
    warps = -(-threads // WARP_SIZE)
    limits = {"warps": device.warps_per_sm // warps if threads <= device.max_threads else 0}
    limits["blocks"] = device.blocks_per_sm
    if registers:
        per_warp = _round_up(registers * WARP_SIZE, 64 if device.capability < 30 else 256)
        fits = registers <= device.registers_per_thread
        # A launch is held to whole rounds of the schedulers. sm_60 has two, but refuses all that sm_61 would.
        fits &= per_warp * _round_up(warps, 2 if device.capability < 30 else 4) <= device.registers_per_block
        per_partition = device.registers_per_sm // device.partitions // per_warp
        limits["registers"] = per_partition * device.partitions // warps if fits else 0
    reserved = KIB if device.capability >= 80 else 0
    if need := _round_up(shared_bytes + reserved, 256 if 30 <= device.capability < 80 else 128):
        limits["shared memory"] = device.shared_per_sm // need if shared_bytes <= device.shared_opt_in else 0
    resource = min(limits, key=limits.__getitem__)
    return Occupancy(limits[resource], limits[resource] * warps, resource)


def _round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit
