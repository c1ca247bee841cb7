"""Records the launches, the opt-ins and the uses of buffers that a run of host code gets to, with what led there."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.host_operations import Direction
from cuda_lint_ir.launch import LARGEST_BLOCK
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import replace

from ..symbolic import layouts
from ..symbolic.memory import Space, targets
from ..symbolic.overflows import Narrow
from ..terms import algebra
from ..terms.operations import limits
from ..terms.substitution import Substitution
from ..terms.term import DEVICE, STATUS, Kind, Symbol, Term, Value, bounds, in_order, origins_of, symbols_of
from . import paths
from .sites import Argument, Extent, HostAccess, LaunchSite, OptIn, Use

if TYPE_CHECKING:
    from .host import HostRun

_INVALID_CONFIGURATION = 9
_OPT_IN = "opt-in"  # with a kernel, the key of the slot that holds the number of its latest opt-in


class Recorder:
    def __init__(self, host: HostRun) -> None:
        self.launches: list[LaunchSite] = []
        self.accesses: list[HostAccess] = []
        self.opt_ins: list[OptIn] = []
        self.last_status: Value = 0  # of the latest opt-in or launch, until it is asked for
        self._host = host
        self._executor = host.executor
        self._distinct: dict[Hashable, LaunchSite] = {}
        self._failures: dict[Symbol, LaunchSite] = {}  # launches of too large a block, by their status
        self._survived: set[Symbol] = set()  # the statuses that a loop has tested, and the program gone on

    def opt_in(self, kernel: Value, size: Value, site: Site) -> Value:
        """Its status is left open, so that both its own launch and any way around it are seen."""
        status = None
        if not isinstance(size, Term):
            status = self._host.unknowns.status(size, f"the status of the opt-in to {size} bytes", 0)
        for function in _functions(kernel) or [None]:
            self._executor.slots[_OPT_IN, function] = len(self.opt_ins)
            self.opt_ins.append(OptIn(function, size, site, status))
        self.last_status = status or 0
        return self.last_status

    def may_opt_in(self, kernel: Value, site: Site) -> None:
        """Code out of sight that is given a kernel may let it have more shared memory."""
        for function in _functions(kernel):
            if function and function.kernel:
                self._executor.slots[_OPT_IN, function] = len(self.opt_ins)
                self.opt_ins.append(OptIn(function, 0, site, is_probe=True))

    def access(self, use: Use, site: Site, target: Extent | None, source: Extent | None, direction: Direction) -> None:
        if (target or source) and (known := self._known(())):
            change, conditions = known
            target, source = (_changed_extent(each, change) if each else None for each in (target, source))
            restricted = frozenset(self._host.guards.restricted)
            self.accesses.append(
                HostAccess(use, site, conditions, target, source, direction, self._assumptions(), restricted)
            )

    def launch(self, node: ir.LaunchKernel) -> None:
        evaluate, self.last_status = self._executor.evaluate, 0
        self._host.reactions.heeded |= symbols_of(self._host.guards.undecided())
        for condition, region, _ in targets(evaluate(node.kernel)):
            if region and isinstance(function := region.target, ir.Function) and function.kernel:
                self._launch(node, function, algebra.conjuncts(condition))
            elif region is None or region.space is not Space.CODE:  # a kernel out of sight, such as a module's
                for argument in node.arguments:
                    self._host.buffers.expose(evaluate(argument))

    def _known(self, extra: Sequence[Term]) -> tuple[Callable[[Value], Value], tuple[Term, ...]] | None:
        """What this path makes of a value, and its conditions. None if they contradict each other."""
        guard = (*self._executor.guard, *extra)
        equal = Substitution(paths.equalities(guard))
        related = Substitution(dict(self._host.tensors.relations(equal)))
        settled = Substitution(paths.truths(guard))
        holds = algebra.both(equal(related(equal(each))) for each in guard)
        if not holds:
            return None
        return lambda value: equal(related(equal(settled(value)))), algebra.conjuncts(holds)

    def _assumptions(self) -> tuple[str, ...]:
        return tuple(each for caller in self._executor.stack for each in caller.assumptions)

    def _launch(self, node: ir.LaunchKernel, function: ir.Function, extra: Sequence[Term]) -> None:
        host, executor, kernel = self._host, self._executor, function.kernel
        assert kernel
        if not (known := self._known(extra)):
            return
        change, conditions = known
        computed: list[Value] = []

        def sizes(nodes: Sequence[ir.Expression]) -> tuple[Value, ...]:
            values = [executor.evaluate(each) for each in nodes]
            computed.extend(values)
            return tuple(executor.machine.observed(value, each.type) for value, each in zip(values, nodes, strict=True))

        grid, block, (shared_bytes,) = sizes(node.grid), sizes(node.block), sizes([node.shared_bytes])
        given = self._arguments(node, kernel)
        plain = [*grid, *block, shared_bytes, *(each.value for each in given.values())]
        arguments = {name: Argument(scalar, change(value)) for name, (scalar, value) in given.items()}
        buffers = host.buffers.reached_from([value for scalar, value in arguments.values() if scalar is Scalar.PTR])
        computed += (each.size for each in buffers if each.size is not None)
        computed += (value for scalar, value in given.values() if scalar is Scalar.PTR)
        wide = [value for scalar, value in given.values() if scalar in (Scalar.I64, Scalar.U64)]
        for address in wide:
            host.buffers.expose(address)
        # Constants that wrap on their way to a number may be meant to, as for a seed.
        suspect = [each for each in self._overflows(wide, change) if isinstance(each.exact, Term)]
        number = executor.slots.get((_OPT_IN, function))
        opt_in = self.opt_ins[number] if isinstance(number := number and change(number), int) else None
        cluster = tuple(map(change, sizes(node.cluster)))
        if kernel.grid_counts_clusters and kernel.cluster:
            grid = tuple(map(algebra.multiply, grid, kernel.cluster))
        launch = LaunchSite(
            kernel=function,
            site=(*executor.chain, node.span),
            grid=tuple(map(change, grid)),
            block=kernel.block or tuple(map(change, block)),
            shared_bytes=change(shared_bytes),
            arguments=arguments,
            conditions=conditions,
            buffers={region: buffer.changed(change) for region, buffer in buffers.items()},
            callers=tuple(each.span for each in executor.stack),
            is_cooperative=node.cooperative,
            cluster=cluster if cluster != (1, 1, 1) else (),
            opt_in=opt_in and replace(opt_in, size=change(opt_in.size)),
            sizes_span=node.sizes_span,
            assumptions=self._assumptions(),
            is_guessed=function.is_guessed or any(caller.is_guessed for caller in executor.stack),
            tests_device=host.has_tested_device or bool(origins_of(*conditions) & DEVICE),
            undecided=self._undecided(),
            restricted=frozenset(host.guards.restricted),
            rounded=host.guards.rounded,
            has_unseen_changes=not host.objects.kept.isdisjoint(plain[3:]),
            overflows=[*self._overflows(computed, change), *suspect],
        )
        self._note_failure(launch)
        host.reactions.note_launch(launch, executor.guard)
        states = tuple((each.is_freed, each.written, each.fill, bool(each.kernels)) for each in launch.buffers.values())
        key = function, node.span, launch.shape, tuple(arguments.values()), states, launch.relevant_conditions
        if self._distinct.setdefault(key, launch) is launch:
            self.launches.append(launch)
        host.buffers.after_launch(self._distinct[key])

    def _overflows(self, values: Sequence[Value], change: Callable[[Value], Value]) -> list[Narrow]:
        causes = dict.fromkeys(cause for each in values for cause in self._executor.overflows.of(each))
        changed = (replace(each, exact=change(each.exact)) for each in causes)
        return [each for each in changed if bounds(each.exact)[1] > limits(each.scalar)[1] and _is_of_note(each)]

    def _arguments(self, node: ir.LaunchKernel, kernel: ir.Kernel) -> dict[str, Argument]:
        executor, load = self._executor, self._host.objects.load
        given = [executor.evaluate(each) for each in node.arguments]
        if node.packed:
            given = [load(algebra.add(given[0], 8 * at), Scalar.PTR, "") for at in range(len(kernel.parameters))]
        found = {}
        for parameter, value in zip(kernel.parameters, given, strict=False):
            is_direct = isinstance(parameter.shape, Leaf) and not node.packed
            for path, at, (scalar, _) in layouts.followed(
                parameter.shape, () if is_direct else self._host.objects.stored(value)
            ):
                part = value if is_direct else load(algebra.add(value, at), scalar, parameter.name + path)
                found[parameter.name + path] = Argument(scalar, executor.machine.observed(part, scalar))
        return found

    def _undecided(self) -> str:
        """Where a caller or a loop supplies the sizes, what could not be decided may be there to keep bad ones out."""
        if not self._executor.chain and not self._host.is_in_loop:
            return ""
        tested = [each for each in in_order(symbols_of(self._host.guards.undecided())) if not each.origins & STATUS]
        return self._host.guards.macro or (f"the test of {tested[-1].name}" if tested else "")

    def _note_failure(self, launch: LaunchSite) -> None:
        if isinstance(threads := launch.threads, int) and threads > LARGEST_BLOCK:
            name = f"the status of the launch of {threads} threads"
            self.last_status = self._host.unknowns.status((launch.site, threads), name, _INVALID_CONFIGURATION)
            self._failures[self.last_status] = launch

    def note_going_on(self, tested: frozenset[Symbol]) -> None:
        """A loop has tested these, and a path on which a launch failed is still running."""
        succeeded = {each.operands[0] for each in self._executor.guard if each.origins & STATUS}
        self._survived |= (tested & self._failures.keys()) - succeeded

    def add_fact(self, mark: int, fact: Value) -> None:
        self.launches[mark:] = [
            replace(each, conditions=each.conditions + algebra.conjuncts(fact)) for each in self.launches[mark:]
        ]

    def discard(self, launches: int, accesses: int) -> None:
        dropped = set(self.launches[launches:])
        self._distinct = {key: each for key, each in self._distinct.items() if each not in dropped}
        del self.launches[launches:], self.accesses[accesses:]

    def mark_probes(self) -> None:
        """The host may try a block that is too large, and learn from the status that it needs a smaller one."""
        fitting = [each for each in self.launches if algebra.at_most(each.threads, LARGEST_BLOCK)]
        for status, failed in self._failures.items():
            is_retried = any(status in symbols_of(each.conditions) and each.kernel is failed.kernel for each in fitting)
            if is_retried or (status in self._survived and any(each.site == failed.site for each in fitting)):
                self.launches = [
                    replace(each, is_probe=True) if (each.site, each.block) == (failed.site, failed.block) else each
                    for each in self.launches
                ]


def _is_of_note(narrow: Narrow) -> bool:
    """Any run-time size can be so large that `n + 255` wraps. Only a product is worth a word, or a constant."""
    summands = algebra.parts(narrow.exact)[1].items()
    is_product = any(scale > 1 or term.kind is Kind.PRODUCT for term, scale in summands)
    return not summands or (is_product and bool(narrow.written))


def _functions(pointer: Value) -> list[ir.Function | None]:
    found = (each.region for each in targets(pointer) if each.region and each.region.space is Space.CODE)
    return [each.target for each in found if each and isinstance(each.target, ir.Function)]


def _changed_extent(extent: Extent, change: Callable[[Value], Value]) -> Extent:
    """A free under an open test stays open, since the tests may be of a count of references that was lost."""
    buffer = replace(extent.buffer.changed(change), is_freed=extent.buffer.is_freed)
    return Extent(extent.region, change(extent.offset), change(extent.length), buffer)
