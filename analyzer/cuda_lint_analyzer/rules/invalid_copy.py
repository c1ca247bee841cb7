from collections.abc import Iterator

from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.host_operations import Direction

from ..launches.sites import Extent, Use
from ..memory import sizes, words
from ..memory.host import HostUse
from ..symbolic.memory import Space
from ..terms import algebra
from .rule import Rule

_ON_DEVICE = {  # whether the target and the source are said to be
    Direction.HOST_TO_HOST: (False, False),
    Direction.HOST_TO_DEVICE: (True, False),
    Direction.DEVICE_TO_HOST: (False, True),
    Direction.DEVICE_TO_DEVICE: (True, True),
}


def find(use: HostUse) -> Iterator[Finding]:
    access = use.access
    if access.use not in (Use.COPY, Use.FILL):
        return
    sides = {"target": access.target, "source": access.source}
    said = dict(zip(sides, _ON_DEVICE.get(access.direction, ()), strict=False))
    for role, side in sides.items():
        if side:
            yield from _overrun(use, role, side)
            yield from _misplaced(use, role, side, said[role]) if said else ()


def _overrun(use: HostUse, role: str, side: Extent) -> Iterator[Finding]:
    region, offset, length, size = side.region, side.offset, side.length, side.buffer.size
    if size is None:
        return
    fault, used = algebra.less(size, algebra.add(offset, length)), [offset, length, size]
    tried = [use.values(used, chosen) for chosen in ({}, *sizes.excuses(used[:2], size))] if fault else [None]
    if (values := tried[0]) and all(each and each(fault) for each in tried):
        start, count, room = (int(values(each)) for each in (offset, length, size))
        verb = "sets" if use.access.use is Use.FILL else "writes" if role == "target" else "reads"
        line = words.line(region.allocated_at, use.access.site)
        message = (
            f"this {verb} {count:,} bytes{f' from byte {start:,} on' * bool(start)}; its {role} has {room:,}{line}"
        )
        is_scaled = not start and room and count % room == 0
        help = f"the length is {count // max(room, 1)} times the size: look for a wrong or doubled sizeof"
        yield use.finding(
            RULE.name,
            message,
            help if is_scaled else "make the offset and the length fit the allocation",
            words.allocation(region, f"the {role}"),
            sizes.assumptions(values, used),
        )


def _misplaced(use: HostUse, role: str, side: Extent, is_said_on_device: bool) -> Iterator[Finding]:
    """The runtime refuses host memory for device memory. The other way round it mostly finds out by itself."""
    is_on_host = side.buffer.is_host_only and not side.buffer.was_handed_out
    if is_on_host if is_said_on_device else side.region.space is Space.DEVICE:
        said, real = ("device", "host") if is_said_on_device else ("host", "device")
        yield use.finding(
            RULE.name,
            f"the direction says that the {role} is {said} memory, but it is {real} memory",
            "swap the direction or the pointers, or pass cudaMemcpyDefault",
            words.allocation(side.region, f"the {role}"),
            severity=Severity.ERROR if is_said_on_device else Severity.WARNING,
        )


RULE = Rule(
    name="invalid-copy",
    summary="A copy or a memset runs past a buffer, or has the wrong direction.",
    explanation="""
        A copy that is longer than a device allocation fails with `cudaErrorInvalidValue` and copies nothing, which only
        code that checks the status notices. One that is longer than a host buffer overwrites the host's memory. A
        direction that calls plain host memory device memory fails too.
    """,
    bad="""
        __global__ void mark(bool* flags) { flags[threadIdx.x] = true; }
        void run() {
          bool* flags;
          cudaMalloc(&flags, 600 * sizeof(bool));
          cudaMemset(flags, 0, 600 * sizeof(int));
          mark<<<1, 32>>>(flags);
        }
    """,
    good="""
        __global__ void mark(bool* flags) { flags[threadIdx.x] = true; }
        void run() {
          bool* flags;
          cudaMalloc(&flags, 600 * sizeof(bool));
          cudaMemset(flags, 0, 600 * sizeof(bool));
          mark<<<1, 32>>>(flags);
        }
    """,
    on_host=find,
)
