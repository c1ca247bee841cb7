"""Names a sampled access, and its buffer, as the source does."""

from __future__ import annotations

from cuda_lint_ir.findings import Related
from cuda_lint_ir.shapes import ArrayShape, element_name, innermost, parts
from cuda_lint_ir.source import Site, user_spans

from .. import wording
from ..symbolic.memory import Region
from .launch import Hit, TracedLaunch


def who(hit: Hit) -> str:
    """Such as "thread 232 of block 3 reads"."""
    (block, thread), launch = hit.sample.thread, hit.sample.samples.launch
    of_block = f" of block {wording.position(launch.grid, block)}" * (launch.grid.volume > 1)
    return f"thread {wording.position(launch.block, thread)}{of_block} {wording.VERBS[hit.access.mode]}"


class Array:
    """A region as the kernel sees it: from where its argument points, in elements of that argument's type."""

    def __init__(self, launch: TracedLaunch, hit: Hit) -> None:
        region = hit.access.region
        assert region
        at = hit.sample(hit.access.offset) if hit.sample.samples.knows(hit.access.offset) else 0
        starts = launch.pointers_into(region, hit.sample.samples.values)
        nearest = min(starts, key=lambda name: (starts[name] > at, abs(at - starts[name])), default="")
        self.name = nearest or region.name.removeprefix("*") or "a buffer"
        self.start = starts.get(nearest, 0)
        self._shape = None if starts else region.shape
        self._hit = hit
        declared = innermost(self._shape).size if self._shape else _pointee_size(launch, self.name)
        self.element = declared or hit.access.size or 1

    @property
    def accessed(self) -> str:
        """Such as "x[1000]"."""
        offset, size = self._hit.sample(self._hit.access.offset) - self.start, self._hit.access.size
        if isinstance(self._shape, ArrayShape) and size <= self.element:
            return element_name(self.name, self._shape, offset, size)
        if offset % self.element and size >= self.element:
            return f"{size} bytes at byte {offset} of {self.name}"
        first = f"{self.name}[{offset // self.element}]"
        return first if size <= self.element else f"{size} bytes from {first}"

    def extent(self, size: int) -> str:
        """Of an allocation of so many bytes, such as "1,000 elements"."""
        left = size - self.start
        count, unit = (left, "byte") if left % self.element else (left // self.element, "element")
        return f"{count:,} {unit}{'s' * (count != 1)}" + " left of its allocation" * bool(self.start)


def _pointee_size(launch: TracedLaunch, name: str) -> int:
    assert launch.site.kernel.kernel
    for parameter in launch.site.kernel.kernel.parameters:
        for path, _, leaf in parts(parameter.shape) if name.startswith(parameter.name) else ():
            if parameter.name + path == name:
                return leaf.pointee.size if leaf.pointee else 0
    return 0


def line(site: Site, beside: Site) -> str:
    """Such as " (line 11)", with the file's name if that is another than `beside`'s."""
    if not site:
        return ""
    return f" ({wording.line(user_spans(site)[-1], user_spans(beside)[-1])})"


def on_host(site: Site, message: str) -> list[Related]:
    """A place in host code, and the call that leads there from the outermost function."""
    spans = user_spans(site) if site else ()
    calls = [Related(each.location, "called here", is_context=True) for each in spans[-2:-1]]
    return [Related(each.location, message) for each in spans[-1:]] + calls


def allocation(region: Region, name: str) -> list[Related]:
    return on_host(region.allocated_at, f"{name} is {'declared' if region.target else 'allocated'} here")
