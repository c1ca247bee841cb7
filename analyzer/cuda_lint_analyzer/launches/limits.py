"""Holds one launch against a limit, and finds the size from which it breaks it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from cuda_lint_ir.devices import CURRENT_DEVICES, Device
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct

from .. import wording
from ..symbolic.memory import Region
from ..terms import algebra
from ..terms.assignment import Assignment, least
from ..terms.term import ADDRESS, DEVICE, DOUBT, INPUT, Kind, Symbol, Value, in_order, origins_of, subterms, symbols_of
from .coverings import coverings
from .sites import LaunchSite, OptIn, is_handed_in, relevant

LARGEST_SIZE = 1 << 20  # a run-time size that has to be larger to break a limit is not worth a hint, as a rule
_LARGE_SIZE = 1 << 31  # the same, where the user says that large sizes occur
_MOST_NAMED = 3


class Targets(Struct, frozen=True):
    devices: Sequence[Device]
    is_default: bool  # nobody named one
    has_large_sizes: bool = False  # the user says that arrays of over 2^31 elements occur on them


class Breach(Struct, frozen=True):
    """Values of the run-time sizes with which a launch breaks a limit."""

    values: Assignment
    guesses: tuple[str, ...] = ()  # those values in words; none where the numbers are all known
    rests_on_device: bool = False


class Configuration(Struct, frozen=True):
    """One launch, to be held against the devices' limits."""

    site: LaunchSite
    targets: Targets
    static_shared: int
    opt_ins: Sequence[OptIn]  # that may apply to the kernel

    def breach(self, fault: Value, largest: int = LARGEST_SIZE) -> Breach | None:
        """How the host gets to the launch with this condition true. With `largest=0`, no run-time size is tried."""
        if not fault or _counts_with_addresses(fault):
            return None
        symbols = [each for each in in_order(symbols_of([fault])) if not each.origins & (DEVICE | ADDRESS)]
        conditions = relevant(self.site.conditions, symbols_of([fault]))
        start, on_device = self.site.least_values, bool(origins_of(fault) & DEVICE)
        if start.violated(conditions):
            return None
        if start(fault) and all(each.default is not None for each in symbols):
            return Breach(start, tuple(_taken(each, start) for each in symbols[:_MOST_NAMED]), on_device)
        largest = _LARGE_SIZE if largest and self.targets.has_large_sizes else largest
        for symbol in filter(self._is_size_of_the_data, symbols) if largest else ():
            if (size := least(start, symbol, [fault, *conditions], largest)) is not None and size > 1:
                values = start.changed({symbol: size})
                others = (_taken(each, values) for each in symbols if each is not symbol and values(each) != 1)
                return Breach(values, (f"{symbol.name} is {size} or more", *others)[:_MOST_NAMED], on_device)
        return None

    def _is_size_of_the_data(self, symbol: Symbol) -> bool:
        """A caller that picks the launch's own shape answers for that."""
        site = self.site
        picked = [size for sizes in (site.grid, site.block) if is_handed_in(sizes) for size in sizes]
        picked += (each.per_block for each in coverings(site) if symbol not in each.items.symbols)
        is_open = symbol.origins & (INPUT | DOUBT) and (symbol.default is None or symbol.origins & DOUBT)
        return bool(is_open) and not symbol.is_float and symbol not in symbols_of(picked)

    def refusals(self, objection: Callable[[Device], str | None]) -> Iterator[tuple[str, bool]]:
        """Why a target refuses the launch, naming it unless all would; and whether that is certain."""
        devices = self.targets.devices[:1] if self.site.tests_device else self.targets.devices
        refused = next(((device, reason) for device in devices if (reason := objection(device))), None)
        if refused:
            is_everywhere = all(map(objection, CURRENT_DEVICES))
            is_alike = is_everywhere and len({objection(each) for each in CURRENT_DEVICES}) == 1
            yield (
                refused[1] + ("" if is_alike else f" on {refused[0].name}"),
                is_everywhere or not self.targets.is_default,
            )

    def finding(
        self, rule: str, message: str, help: str, breach: Breach, is_certain: bool = True, site: Site = ()
    ) -> Finding:
        """An error, unless the numbers come from values that are only known at run time."""
        launch, kernel, values = self.site, self.site.kernel.kernel, breach.values
        assert kernel
        assumptions = [*breach.guesses, *launch.assumptions]
        if launch.is_probe:
            assumptions.append("the host does not expect this launch to fail")
        elif launch.undecided and not breach.guesses:
            assumptions.append(f"{launch.undecided} lets this launch happen")
        if self.targets.is_default and (breach.rests_on_device or not is_certain):
            assumptions.append(f"the target is {self.targets.devices[0].name}")
        is_hint = breach.guesses or launch.is_guessed or launch.is_probe
        related: list[Related] = list(wording.calls(site or launch.site))
        launched_at = launch.span.location
        if site:
            related.insert(0, Related(launched_at, "launched here"))
        elif (
            launch.sizes_span and launch.sizes_span.line != launched_at.line and not launch.sizes_span.source.is_library
        ):
            related.insert(0, Related(launch.sizes_span.location, "the launch's sizes"))
        grid, block = (Dim3(*(int(values(each)) for each in sizes)) for sizes in (launch.grid, launch.block))
        return Finding(
            rule,
            Severity.INFO if is_hint else Severity.WARNING if assumptions else Severity.ERROR,
            wording.place(site) if site else launch.head.location,
            kernel.definition.name,
            message,
            Evidence.COMPUTED,
            label="" if site else f"{launch.kernel.name}{Launch(grid, block, int(values(launch.shared_bytes or 0)))}",
            related=tuple(related),
            assumptions=tuple(dict.fromkeys(assumptions)),
            help=help,
            launched_at=launched_at,
        )


def _counts_with_addresses(value: Value) -> bool:
    """As `end - begin` does, where the two were not seen to point into one array."""
    sums = (each for each in subterms([value]) if each.kind is Kind.SUM)
    return any(isinstance(operand, Region) for each in sums for operand in each.operands)


def over(value: Value, most: Value) -> Value:
    return algebra.less(most, value)


def _taken(symbol: Symbol, values: Assignment) -> str:
    if symbol.origins & DOUBT and symbol.default is not None and symbol not in values.chosen:
        return f"{symbol.name} keeps its value"
    return f"{symbol.name} is {values(symbol)}"
