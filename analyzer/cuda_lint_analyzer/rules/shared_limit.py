from collections.abc import Iterator
from functools import partial

from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Finding

from .rule import Configuration, Rule

_OPT_IN = "cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)"


def find(configuration: Configuration) -> Iterator[Finding]:
    site = configuration.site
    dynamic, unknowns = site.launch.shared_bytes or 0, site.shared_unknowns
    static = configuration.static_shared
    opt_in = site.opt_in or max(configuration.opt_ins, key=lambda each: each.size.value, default=None)
    if opt_in is None:
        most = configuration.targets.devices[0].shared_per_block
        if static + dynamic > most:
            parts = f" ({static} static and {dynamic} dynamic)" if static and dynamic else ""
            message = f"the block needs {static + dynamic} bytes of shared memory{parts}, over the limit of {most}"
            help = (
                f"opt in to more with {_OPT_IN}" if static <= most else "use dynamic shared memory, and opt in to more"
            )
            yield configuration.finding(RULE.name, message, help, unknowns)
        return
    if opt_in.kernel is None or opt_in.is_probe:
        return
    allowed, allowed_unknowns = opt_in.size
    refusals = list(configuration.refusals(partial(_too_much, allowed, static)))
    for message, is_certain in refusals:
        finding = configuration.finding(
            RULE.name, message, "work on a smaller tile", allowed_unknowns, is_certain, opt_in.site
        )
        yield finding.assuming("the work is not done another way when this fails") if opt_in.is_heeded else finding
    if dynamic > allowed and not refusals and (site.opt_in or not allowed_unknowns):
        message = (
            f"the launch asks for {dynamic} bytes of dynamic shared memory, but the kernel opted in to only {allowed}"
        )
        yield configuration.finding(
            RULE.name, message, "opt in to as many bytes as the launch asks for", unknowns | allowed_unknowns
        )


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
        skips the launch, it is a warning.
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
