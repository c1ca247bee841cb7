from collections.abc import Iterator

from cuda_lint_ir.findings import Finding

from ..launches.limits import over
from ..terms.term import Value
from .rule import Configuration, Rule

_HELP = "use a smaller block and a larger grid"


def find(configuration: Configuration) -> Iterator[Finding]:
    site, device = configuration.site, configuration.targets.devices[0]
    assert site.kernel.kernel
    bound = site.kernel.kernel.max_threads or device.max_threads
    faults: list[tuple[Value, Value, str, str]] = []  # the condition, the size to show, the message and the help
    for axis, size, most in zip("xyz", site.block, device.max_block, strict=True):
        faults += [
            (
                int(size == 0),
                size,
                f"the block's {axis} is {{}}, so the launch fails",
                "make every dimension at least 1",
            )
        ]
        faults += [(over(size, most), size, f"the block's {axis} is {{}}, over the limit of {most}", _HELP)]
    many = "the block has {} threads, "
    faults += [
        (over(site.threads, device.max_threads), site.threads, many + f"over the limit of {device.max_threads}", _HELP)
    ]
    bounded = many + f"but the kernel's __launch_bounds__ allows {bound}"
    faults += [(over(site.threads, bound), site.threads, bounded, "use a smaller block, or raise the bound")]
    for fault, size, message, help in sorted(faults, key=lambda each: each[0] != 1):
        if breach := configuration.breach(fault):
            yield configuration.finding(RULE.name, message.format(breach.values(size)), help, breach)
            return


RULE = Rule(
    name="block-limit",
    summary="A block is empty, or larger than the device or the kernel allows.",
    explanation="""
        A block has at most 1024 threads, at most 1024 in x and in y, and at most 64 in z. `__launch_bounds__` lowers
        that for one kernel. A launch past these limits does not run at all, and says so only to code that calls
        `cudaGetLastError()`.

        Where a size that is only known at run time reaches the block with no clamp, the finding is info, and says
        from which size the launch fails. It is info too where the host tries a smaller block after a failure.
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
