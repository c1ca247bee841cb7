from collections.abc import Iterator
from functools import partial

from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Finding

from ..launches.limits import over
from ..launches.sites import OptIn
from ..terms import algebra
from ..terms.term import Term, bounds
from .rule import Configuration, Rule

_OPT_IN = "cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)"
_LARGEST_SIZE = 1 << 16  # a run-time size that has to be larger to need an opt-in is not worth a hint


def find(configuration: Configuration) -> Iterator[Finding]:
    site = configuration.site
    opt_in = site.opt_in or max(configuration.opt_ins, key=lambda each: bounds(each.size)[1], default=None)
    if opt_in is None:
        yield from _with_no_opt_in(configuration)
    elif opt_in.kernel and not opt_in.is_probe:
        refusals = list(_refused_opt_in(configuration, opt_in))
        yield from refusals
        dynamic = site.shared_bytes or 0
        is_comparable = site.opt_in or not isinstance(opt_in.size, Term)
        largest = 0 if isinstance(opt_in.size, Term) else _LARGEST_SIZE
        if is_comparable and not refusals and (breach := configuration.breach(over(dynamic, opt_in.size), largest)):
            asked, allowed = breach.values(dynamic), breach.values(opt_in.size)
            message = (
                f"the launch asks for {asked} bytes of dynamic shared memory, but the kernel opted in to only {allowed}"
            )
            yield configuration.finding(RULE.name, message, "opt in to as many bytes as the launch asks for", breach)


def _with_no_opt_in(configuration: Configuration) -> Iterator[Finding]:
    site, static, device = configuration.site, configuration.static_shared, configuration.targets.devices[0]
    most = device.static_shared_limit if site.shared_bytes == 0 else device.shared_per_block
    fits = algebra.at_most(site.threads, device.max_threads)
    if breach := configuration.breach(
        algebra.both([over(algebra.add(static, site.shared_bytes or 0), most), fits]), _LARGEST_SIZE
    ):
        dynamic = breach.values(site.shared_bytes or 0)
        parts = f" ({static} static and {dynamic} dynamic)" if static and dynamic else ""
        message = f"the block needs {static + dynamic} bytes of shared memory{parts}, over the limit of {most}"
        help = f"opt in to more with {_OPT_IN}" if static <= most else "use dynamic shared memory, and opt in to more"
        yield configuration.finding(RULE.name, message, help, breach)


def _refused_opt_in(configuration: Configuration, opt_in: OptIn) -> Iterator[Finding]:
    static = configuration.static_shared
    least = min(each.shared_opt_in for each in configuration.targets.devices)
    if breach := configuration.breach(over(algebra.add(opt_in.size, static), least), largest=0):
        for message, is_certain in configuration.refusals(partial(_too_much, breach.values(opt_in.size), static)):
            finding = configuration.finding(
                RULE.name, message, "work on a smaller tile", breach, is_certain, opt_in.site
            )
            yield finding.assuming("the work is not done another way when this fails") if opt_in.is_heeded else finding


def _too_much(allowed: int, static: int, device: Device) -> str | None:
    if allowed + static <= device.shared_opt_in:
        return None
    beside = f", beside {static} static ones" if static else ""
    return f"this opts in to {allowed} bytes of shared memory{beside}, over the limit of {device.shared_opt_in}"


RULE = Rule(
    name="shared-limit",
    summary="A block asks for more shared memory than it may have.",
    explanation="""
        Static and dynamic shared memory together are limited to 48 KiB a block. From sm_70 on a kernel can opt in to
        more dynamic shared memory, up to a maximum that depends on the device. The opt-in then becomes the limit, even
        where it is lower than the default.

        With no target given, an opt-in is an error only if every device from sm_75 on refuses it. One that
        is only tried, with another launch or a result of `false` for when it fails, is no fault. Where a failure just
        skips the launch, it is a warning. Where a size that is only known at run time needs an opt-in that is not made,
        it is info, and says from which size on.
    """,
    bad="""
        __global__ void stage(float* data) {
          extern __shared__ float tile[];
          tile[threadIdx.x] = data[threadIdx.x];
        }
        void run(float* data) { stage<<<1, 256, 60 * 1024>>>(data); }
    """,
    good="""
        __global__ void stage(float* data) {
          extern __shared__ float tile[];
          tile[threadIdx.x] = data[threadIdx.x];
        }
        void run(float* data) {
          cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 * 1024);
          stage<<<1, 256, 60 * 1024>>>(data);
        }
    """,
    at_launch=find,
)
