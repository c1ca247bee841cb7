from collections.abc import Iterator

from cuda_lint_ir.findings import Finding

from .rule import Configuration, Rule

_HELP = "use a smaller block and a larger grid"


def find(configuration: Configuration) -> Iterator[Finding]:
    site, device = configuration.site, configuration.targets.devices[0]
    block, unknowns = site.launch.block, site.block_unknowns
    for axis, size, most, own in zip("xyz", block, device.max_block, unknowns, strict=True):
        if size == 0 and not own:
            yield configuration.finding(
                RULE.name, f"the block's {axis} is 0, so the launch fails", "make every dimension at least 1", own
            )
            return
        if size > most and configuration.answers_for(own):
            yield configuration.finding(
                RULE.name, f"the block's {axis} is {size}, over the limit of {most}", _HELP, own
            )
            return
    assert site.kernel.kernel
    bound = site.kernel.kernel.max_threads
    whole = unknowns[0] | unknowns[1] | unknowns[2]
    if not configuration.answers_for(whole):
        return
    if block.volume > device.max_threads:
        yield configuration.finding(
            RULE.name, f"the block has {block.volume} threads, over the limit of {device.max_threads}", _HELP, whole
        )
    elif bound and block.volume > bound:
        message = f"the block has {block.volume} threads, but the kernel's __launch_bounds__ allows {bound}"
        yield configuration.finding(RULE.name, message, "use a smaller block, or raise the bound", whole)


RULE = Rule(
    name="block-limit",
    summary="A block is empty, or larger than the device or the kernel allows.",
    explanation="""
        A block has at most 1024 threads, at most 1024 in x and in y, and at most 64 in z. `__launch_bounds__` lowers
        that for one kernel. A launch past these limits does not run at all, and says so only to code that calls
        `cudaGetLastError()`.

        Where a size that is only known at run time reaches the block with no clamp, the finding is info. So it is
        in a loop that tries several sizes, and goes on when the status says that one is too large.
    """,
    bad="""
        __global__ void clear(float* image) { image[threadIdx.y * 64 + threadIdx.x] = 0; }
        void run(float* image) { clear<<<1, dim3(64, 64)>>>(image); }
    """,
    good="""
        __global__ void clear(float* image) { image[(blockIdx.x * 16 + threadIdx.y) * 64 + threadIdx.x] = 0; }
        void run(float* image) { clear<<<4, dim3(64, 16)>>>(image); }
    """,
    at_launch=find,
)
