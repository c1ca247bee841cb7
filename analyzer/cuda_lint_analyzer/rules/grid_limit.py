from collections.abc import Iterator
from functools import partial

from cuda_lint_ir.devices import Device, occupancy
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.launch import LARGEST_CLUSTER

from ..launches.limits import LARGEST_SIZE, over
from ..terms import algebra
from .rule import Configuration, Rule

_PORTABLE_CLUSTER = 8  # blocks


def find(configuration: Configuration) -> Iterator[Finding]:
    site = configuration.site
    for axis, (name, size) in enumerate(zip("xyz", site.grid, strict=True)):
        if size == 0 and (breach := configuration.breach(1)):
            help = "round the division up, or skip the launch when there is no work"
            yield configuration.finding(RULE.name, f"the grid's {name} is 0, so the launch fails", help, breach)
        most = min(each.max_grid[axis] for each in configuration.targets.devices)
        if breach := configuration.breach(over(size, most), LARGEST_SIZE if axis else 0):
            for message, is_certain in configuration.refusals(partial(_too_long, axis, breach.values(size))):
                help = "put the large dimension in x, or loop over it in the kernel"
                yield configuration.finding(RULE.name, message, help, breach, is_certain)
    yield from _cooperative(configuration)
    yield from _clusters(configuration)


def _too_long(axis: int, size: int, device: Device) -> str | None:
    most = device.max_grid[axis]
    return f"the grid's {'xyz'[axis]} is {size}, over the limit of {most}" if size > most else None


def _cooperative(configuration: Configuration) -> Iterator[Finding]:
    site = configuration.site
    blocks, threads = algebra.multiply_all(site.grid), site.threads
    if not (site.is_cooperative and isinstance(blocks, int) and isinstance(threads, int) and 0 < threads <= 1024):
        return
    shared = configuration.static_shared + (site.shared_bytes if isinstance(site.shared_bytes, int) else 0)

    def objection(device: Device) -> str | None:
        room = occupancy(device, threads, 0, shared).blocks_per_sm * device.sm_count
        return (
            f"this cooperative launch has {blocks} blocks, but at most {room} fit at once"
            if 0 < room < blocks
            else None
        )

    for message, is_certain in configuration.refusals(objection):
        if breach := configuration.breach(1):
            help = "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop over the work"
            yield configuration.finding(RULE.name, message, help, breach, is_certain)


def _clusters(configuration: Configuration) -> Iterator[Finding]:
    site = configuration.site
    assert site.kernel.kernel
    cluster = site.cluster or site.kernel.kernel.cluster or ()
    for name, blocks, size in zip("xyz", site.grid, cluster, strict=False):
        is_ragged = (
            algebra.negation(algebra.equal(algebra.modulo(blocks, size), 0))
            if isinstance(size, int) and size > 1
            else 0
        )
        if breach := configuration.breach(is_ragged):
            message = f"the grid's {name} is {breach.values(blocks)}, which is no multiple of the cluster's {size}"
            yield configuration.finding(RULE.name, message, "round the grid up to whole clusters", breach)
    blocks = algebra.multiply_all(cluster)
    if breach := configuration.breach(over(blocks, LARGEST_CLUSTER), largest=0):
        message = f"a cluster has {breach.values(blocks)} blocks, over the limit of {LARGEST_CLUSTER}"
        yield configuration.finding(
            RULE.name, message, f"use at most {_PORTABLE_CLUSTER}, which any device allows", breach
        )


RULE = Rule(
    name="grid-limit",
    summary="A grid is empty, or larger than the device allows.",
    explanation="""
        A grid has at most 2147483647 blocks in x, but only 65535 in y and in z. A launch past these limits, or with a
        dimension of 0, does not run at all, and says so only to code that calls `cudaGetLastError()`.

        The blocks of a cooperative launch must all fit on the device at once. A grid of clusters must be a whole number
        of them, and a cluster has at most 16 blocks.

        Where a size that is only known at run time breaks a limit, the finding is info, and says from which size on.
    """,
    bad="""
        __global__ void clear(float* rows) { rows[blockIdx.y * 32 + threadIdx.x] = 0; }
        void run(float* rows) { clear<<<dim3(1, 100000), 32>>>(rows); }
    """,
    good="""
        __global__ void clear(float* rows) { rows[blockIdx.x * 32 + threadIdx.x] = 0; }
        void run(float* rows) { clear<<<100000, 32>>>(rows); }
    """,
    at_launch=find,
)
