"""Records the launches and the opt-ins that a host run gets to, with what led there."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import reduce
from itertools import islice
from operator import or_

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_ir.meanings import meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, parts
from cuda_lint_ir.source import Site

from ..facts.structure import Structure
from .conditions import HostConditions
from .memory import Unknowns
from .opt_ins import Reactions
from .sites import LaunchSite, OptIn, Sized
from .state import Memory, Value

MOST_PARTS = 256
SUCCESS: Value = np.int32(0), 0
_INVALID_CONFIGURATION = np.int32(9)
_CHECK = re.compile(r"[A-Z_\d]*(CHECK|ASSERT|REQUIRE|ENFORCE|SKIP|FAIL|FATAL|RETURN|THROW|ERROR|ABORT)[A-Z_\d]*")
_RUNTIME_CALL = re.compile(r"\b(cu|hip|nccl)[a-z]*[A-Z]\w*\s*\(")  # a check of its status guards no size
_COMPARISON = re.compile(r"[=!<>]=|%| [<>] ")


class LaunchRecorder(HostConditions):
    def __init__(
        self,
        root: ir.Function,
        device: Device,
        shapes: Structure,
        unknowns: Unknowns,
        reactions: Reactions,
        size: int,
        sizes: Mapping[int, int],
    ) -> None:
        super().__init__(unknowns, size, sizes, trusts_globals=root.name == "main")
        self.root = root
        self.device = device
        self.structure = shapes
        self.launches: list[LaunchSite] = []
        self.opt_ins: list[OptIn] = []
        self._reactions = reactions
        self._last_status = SUCCESS  # of the latest opt-in or launch, until it is asked for
        self._failures: dict[int, tuple[Site, Launch]] = {}  # by the unknown that stands for its status
        self._survived = 0  # the unknowns that the host has tested, and gone on
        self._vetted = 0  # the unknowns that code out of sight may have checked
        self._choices: dict[ir.Function, dict[ir.Function, None]] = {}  # the same lists, by each kernel in them
        self._distinct: set[object] = set()
        self._enclosing: list[int] = []  # the deciders of each open construct around the innermost
        self._checks: dict[int, str] = {}  # by open frame, a macro out of sight that may have left it
        self._loops = 0  # that are open
        self._stack: list[ir.Function] = []
        self._chain: Site = ()

    def _note_guard(self, node: ir.Opaque) -> None:
        """Code out of sight may keep bad sizes out, as `CHECK_LE(n, 8)`, `require(n < 8, why)` or `fits(n)` would."""
        text = node.span.text
        if _RUNTIME_CALL.search(text):
            return
        if check := _CHECK.match(text):
            self._checks[self.frame] = check[0]
        named = self.structure.named_in(node.span, self._stack[-1]) if node.is_call else []
        sizes = {each: each.shape.scalar for each in named if isinstance(each.shape, Leaf)}
        sizes = {each: scalar for each, scalar in sizes.items() if scalar is not Scalar.PTR}
        if len(sizes) == len(named) or _COMPARISON.search(text):
            for variable, scalar in sizes.items():
                self._vetted |= self.get(variable, scalar)[1]

    def _note_keeping(self, pointer: Value, unknowns: int) -> None:
        """An opt-in's result may be kept for later, in a global variable or in the caller's object."""
        target = self.objects[self.locate(pointer)[0]]
        if isinstance(target, ir.Global):
            self._reactions.keep(self.unknowns.bit(target.name), unknowns)
        if not isinstance(target, tuple):
            self._reactions.heeded |= unknowns

    def _opt_in(self, node: ir.HostCall, kernel: ir.Function | None, size: Sized) -> None:
        """Its status is left open, so that both its own launch and any way around it are seen."""
        status = 0 if size.unknowns else self.unknowns.bit(f"the status of the opt-in to {size.value} bytes")
        self._last_status = np.int32(0), status
        opt_in = OptIn(kernel, size, (*self._chain, node.span), status)
        self.opt_ins.append(opt_in)
        self.state.slots["opt in", kernel] = opt_in
        self.set(node.result, self._last_status)

    def _launch(self, node: ir.LaunchKernel) -> None:
        """A kernel that a branch picked stands for those of the other arms, if the branch left the block alone."""
        pointer, self._last_status = self.evaluate(node.kernel), SUCCESS
        self._reactions.heeded |= self._undecided()
        if (function := self.function_at(pointer)) is None:
            return
        is_open = pointer[1] and not any(
            self.evaluate(each)[1] & pointer[1] for each in (*node.block, node.shared_bytes)
        )
        for each in {function: None} | (self._choices.get(function, {}) if is_open else {}):
            self._launch_one(node, each)

    def _launch_one(self, node: ir.LaunchKernel, function: ir.Function) -> None:
        if function.kernel is None:
            return
        grid, block = ([self.evaluate(each) for each in sizes] for sizes in (node.grid, node.block))
        shared, shared_unknowns = self.evaluate(node.shared_bytes)
        values = self._arguments(node, function.kernel)
        arguments, unknowns, cleared = {}, {}, set()
        for name, (scalar, (data, own)) in values.items():
            if scalar is not Scalar.PTR:
                arguments[name] = (meaning(Op.CONVERT, scalar, Scalar.F64)(data) if scalar.is_float else data).item()
                unknowns[name] = own
            elif not data and not own:
                arguments[name] = 0
            elif self.contents(number := self.locate((data, own))[0]).is_cleared:
                cleared.add(name)
                self.state.slots[number] = Memory({})
            else:
                self.overwrite((data, own), f"what {function.name} writes")
        self.distrust_buffers(f"what {function.name} writes")
        launch = Launch(
            Dim3(*(int(each[0]) for each in grid)),
            Dim3(*(int(each[0]) for each in block)),
            int(shared),
            node.cooperative,
        )
        site = LaunchSite(
            function,
            self.root,
            (*self._chain, node.span),
            launch,
            tuple(each[1] for each in grid),
            tuple(each[1] for each in block),
            shared_unknowns,
            arguments,
            unknowns,
            frozenset(cleared),
            self.state.slots.get(("opt in", function)),
            self.size,
            self.state.against,
            self.state.beyond,
            self.has_asked_device,
            tuple(each for caller in self._stack for each in caller.assumptions),
            function.is_guessed or any(caller.is_guessed for caller in self._stack),
            self.unknowns.names,
            self._hedge(),
            self.state.suggested,
            self.unknowns.pointers | self.unknowns.loops,
            self._vetted,
            self.stand_ins,
        )
        if self._loops and not any(site.block_unknowns) and launch.block.volume > self.device.max_threads:
            status = self.unknowns.bit(f"the status of the launch of {launch.block.volume} threads")
            self._last_status, self._failures[status] = (_INVALID_CONFIGURATION, status), (site.site, launch)
        key = (
            function,
            node.span,
            launch,
            tuple(arguments.values()),
            bool(site.unknowns),
            bool(site.refused),
            site.is_consistent,
        )
        if key not in self._distinct:
            self._distinct.add(key)
            self.launches.append(site)

    def _note_going_on(self) -> None:
        self._survived |= self.tested & ~self.state.against

    def _hedge_probes(self) -> None:
        """A loop may try blocks of several sizes, and learn from the status which of them are too large."""
        probes = {failure for status, failure in self._failures.items() if status & self._survived}
        fitting = {each.site for each in self.launches if each.launch.block.volume <= self.device.max_threads}
        for at, each in enumerate(self.launches if probes else ()):
            if (each.site, each.launch) in probes and each.site in fitting:
                self.launches[at] = each._replace(hedge="the loop does not expect this launch to fail")

    def _undecided(self) -> int:
        """The unknowns that decide whether the run gets here."""
        return reduce(or_, self._enclosing, self.deciders)

    def _hedge(self) -> str:
        """Where a caller or a loop supplies the sizes, what we could not decide may be there to keep bad ones out."""
        if not self._chain and not self._loops:
            return ""
        undecided = self._undecided() & ~reduce(or_, (each.status for each in self.opt_ins), sum(self._failures))
        name = self.unknowns.names.get(1 << undecided.bit_length() >> 1)
        guard = next(reversed(self._checks.values()), name and f"the test of {name}")
        return f"{guard} lets this launch happen" if guard else ""

    def _arguments(self, node: ir.LaunchKernel, kernel: ir.Kernel) -> dict[str, tuple[Scalar, Value]]:
        given = [self.evaluate(each) for each in node.arguments]
        if node.packed:
            given = [
                self.load((given[0][0] + np.uint64(8 * at), 0), Scalar.PTR) for at in range(len(kernel.parameters))
            ]
        found = {}
        for parameter, value in zip(kernel.parameters, given, strict=False):
            if isinstance(parameter.shape, Leaf) and not node.packed:
                found[parameter.name] = parameter.shape.scalar, value
                continue
            for path, at, leaf in islice(parts(parameter.shape), MOST_PARTS):
                name = parameter.name + path
                found[name] = leaf.scalar, self.load((value[0].astype(np.uint64) + np.uint64(at), 0), leaf.scalar, name)
        return found
