"""What a memory rule is given: one launch's trace, samples of it at several sizes, and a way to report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Finding, Related, Severity
from cuda_lint_ir.launch import Pointee, Witness
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct, replace

from .. import wording
from ..launches.coverings import Covering, coverings
from ..launches.limits import Targets
from ..launches.sites import LaunchSite, relevant
from ..search import concrete
from ..suspicion import Suspicion
from ..symbolic.memory import Region, Space, targets
from ..terms.assignment import Assignment
from ..terms.term import Symbol, Value, symbols_of
from ..trace.events import Access, Trace, is_of_host
from . import beliefs, sizes
from .samples import Sample, Samples, Where, edges

_MOST_BLOCKS = 65535  # on an axis of a made-up grid that no test bounds
_MOST_OTHERS = 10  # places with the same fault that a finding lists


class Hit(Struct, frozen=True):
    """One thread's faulty access."""

    access: Access
    sample: Sample
    where: Where


class TracedLaunch:
    def __init__(
        self, trace: Trace, targets: Targets, trace_of: Callable[[LaunchSite], Trace | None], wants_hints: bool
    ) -> None:
        self.wants_hints = wants_hints  # a kernel needs only one, and they take many sizes
        self.trace, self.site, self.targets = trace, trace.site, targets
        self.trace_of = trace_of  # for the launches before this one
        self._samples: dict[object, Samples | None] = {}

    @cached_property
    def accesses(self) -> list[Access]:
        """Without those that only repeat an earlier one."""
        found: dict[object, Access] = {}
        for each in self.trace.accesses:
            found.setdefault((each.region, each.offset, each.size, each.conditions, each.mode), each)
        return list(found.values())

    @cached_property
    def beliefs(self) -> list[beliefs.Belief]:
        return beliefs.beliefs_of(self.trace)

    @cached_property
    def coverings(self) -> list[Covering]:
        return list(coverings(self.site))

    def at(self, size: int, chosen: Mapping[Symbol, int] = {}, is_sparse: bool = False) -> Samples | None:
        """With open sizes near `size`. None if the host would not make such a launch, or it would not start."""
        has_choice = any(map(sizes.is_open, self.site.symbols)) or chosen
        key = size if has_choice else 0, tuple(chosen.items()), is_sparse
        if key not in self._samples:
            device = self.targets.devices[0]
            values = self._with_grid(concrete.likely_values(self.site, device, size, chosen))
            refused = values.violated([*self.site.relevant_conditions, *concrete.validity(self.site, device)])
            self._samples[key] = None if refused else Samples(self.trace, values, is_sparse)
        return self._samples[key]

    def _with_grid(self, values: Assignment) -> Assignment:
        """A made-up grid just covers what the kernel's tests let through."""
        grid = {}
        for axis, blocks in enumerate(self.site.grid if self.site.is_made_up else ()):
            if isinstance(blocks, Symbol):
                last = max(edges(self.trace, values, axis), default=min(values.size, _MOST_BLOCKS) - 1)
                grid[blocks] = max(1, min(last + 1, self.targets.devices[0].max_grid[axis]))
        return values.changed(grid) if grid else values

    def deciding(self, access: Access) -> list[Value]:
        """The values that decide whether the access happens and where it goes."""
        own = [access.offset, *access.conditions]
        return [*own, *(each.limit for each in symbols_of(own) if each.limit is not None and not is_of_host(each))]

    def pointers_into(self, region: Region, values: Assignment) -> dict[str, int]:
        """The arguments that lead into the region, each with how far."""
        pointers = ((name, value) for name, (scalar, value) in self.site.arguments.items() if scalar is Scalar.PTR)
        found = ((name, target) for name, pointer in pointers for target in targets(pointer))
        return {
            name: int(values(each.offset)) for name, each in found if each.region is region and values(each.condition)
        }

    def suspect(
        self,
        finding: Finding,
        kind: FaultKind,
        hit: Hit,
        used: Sequence[Value | None] = (),
        pointee: Pointee | None = None,
        others: Iterable[Site] = (),
    ) -> Suspicion:
        """Adds the witness and the assumptions. `used` is what the fault rests on, besides the access itself."""
        site, values = self.site, hit.sample.samples.values
        deciding = [*self.deciding(hit.access), *used]
        tests = relevant(site.conditions, frozenset(filter(is_of_host, symbols_of(deciding))))
        supposed = [each for each in sizes.assumptions(values, [*deciding, *tests]) if not each.startswith("gridDim")]
        assumptions = [*supposed, *finding.assumptions, *site.assumptions, *self.trace.facts.guesses]
        if hit.where.needs_contents:
            assumptions.append("the data lets it get there")
        if site.undecided and not supposed:
            assumptions.append(f"{site.undecided} lets this launch happen")
        if site.has_unseen_changes:
            assumptions.append("no code out of sight changes the launch's sizes")
        severity = Severity.WARNING if assumptions and finding.severity is Severity.ERROR else finding.severity
        # A constant index may itself be the guess, and made-up template sizes owe nothing to alignment.
        is_made_up = bool(self.trace.facts.guesses) and isinstance(hit.access.offset, int)
        is_made_up |= site.is_guessed or (site.kernel.is_guessed and kind is FaultKind.MISALIGNED)
        places = dict.fromkeys(wording.place(each) for each in others)
        lines = {(each.path, each.line): each for each in places if each[:2] != finding.location[:2]}
        also = [Related(each, "also here") for each in list(lines.values())[:_MOST_OTHERS]]
        finding = replace(
            finding,
            severity=Severity.INFO if is_made_up else severity,
            related=(*finding.related, *also, *wording.calls(hit.access.site)),
            assumptions=tuple(dict.fromkeys(assumptions)),
            witness=self._witness(hit, pointee),
            launched_at=None if site.is_made_up else site.span.location,
        )
        is_rough = hit.where.is_selective and finding.witness is not None
        return Suspicion(finding, site.kernel, Claim(kind, (hit.access.site,)), is_rough, False)

    def _witness(self, hit: Hit, pointee: Pointee | None) -> Witness | None:
        """None where the fault rests on something that a witness cannot hold, such as a pointer inside a buffer."""
        values, region = hit.sample.samples.values, hit.access.region
        candidate = concrete.candidate(self.site, self.targets.devices[0], values)
        is_named = region is None or region in self.trace.names or region.target or region.space is Space.LOCAL
        if candidate is None or not is_named or not all(map(is_of_host, values.chosen)):
            return None
        starts = self.pointers_into(region, values) if region else {}
        pointees = {name: replace(pointee, offset=start) for name, start in starts.items() if pointee}
        aliases = {name: Pointee(each.buffer, offset=each.offset) for name, each in candidate.pointees.items()}
        thread = hit.sample.thread
        return replace(candidate.witness, blocks=(thread.block,), threads=(thread,), pointees=aliases | pointees)

    def finding(self, rule: str, severity: Severity, site: Site, message: str) -> Finding:
        assert self.site.kernel.kernel
        return Finding(rule, severity, wording.place(site), self.site.kernel.kernel.definition.name, message)
