"""Runs statements on terms. Where a condition is no constant, both arms run and their states are merged."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Site, Span
from cuda_lint_ir.structs import Struct

from ..facts.structure import Structure
from ..terms import algebra
from ..terms.operations import Machine, exact_result, limits
from ..terms.term import ADDRESS, Term, Value, bounds, start_work, work
from . import loops
from .memory import Contents, Region, Space, Symbols, merged
from .overflows import CARRIERS, Narrow, Overflows

if TYPE_CHECKING:
    from .world import World

Guard = tuple[Term, ...]
"""A path condition: all of these hold."""

Slots = dict[Hashable, Any]
"""A run's state: a value for each variable and for each key that the world adds, and `Contents` for each region."""

END = ir.Label()
"""Where a path goes that ends the thread or the program."""

_RESULT = "result"
_DEEPEST_TERM = 40
_WORK_PER_STEP = 25  # on average; a few statements can build very large terms


class OutOfSteps(Exception):
    pass


class Jump(Struct, frozen=True):
    """A path that is on its way to the end of a block or a loop, or with no label out of its function."""

    label: ir.Label | None
    guard: Guard
    slots: Slots


class Executor:
    def __init__(self, world: World, symbols: Symbols, structure: Structure, most_steps: int) -> None:
        start_work()
        self.world = world
        self.symbols = symbols
        self.structure = structure
        self.machine = Machine()
        self.overflows = Overflows()
        self.slots: Slots = {}
        self.guard: Guard = ()
        self.jumps: list[Jump] = []
        self.is_alive = True
        self.chain: Site = ()  # the calls that are open
        self.stack: list[ir.Function] = []
        self.steps = 0
        self.roundings = 0  # how often the world has rounded a count of its own
        self.open_loops: list[ir.Loop] = []
        self.precedents: dict[Span, loops.Precedent] = {}  # by loop
        self.frame = 0  # numbers the calls
        self.is_peeking = False  # an expression is evaluated only to look ahead, so its loads do not count
        self._frames = 0
        self._most_steps = most_steps
        self._most_work = _WORK_PER_STEP * most_steps
        self._objects: dict[ir.Variable, Region] = {}  # of the open calls; no function is open twice
        self._span: Span | None = None
        self._too_deep: dict[Term, Value] = {}

    @property
    def span(self) -> Span:
        """Of the statement that is running."""
        return self._span or self.stack[-1].span

    def evaluate(self, node: ir.Expression) -> Value:
        if type(node) is ir.Get:
            return self.get(node.variable, node.type)
        if type(node) is ir.Const:
            return node.value + 0
        if type(node) is ir.Apply:
            return self._apply(node)
        if type(node) is ir.Index:
            base, index = self.evaluate(node.base), self.evaluate(node.index)
            address = algebra.add(base, self.machine.observed(index, node.index.type), node.scale)
            return self.overflows.carry(address, (base, index)) if isinstance(address, Term) else address
        if type(node) is ir.Load:
            return self.world.load(self.evaluate(node.address), node.type, node.span, node.volatile, node.unaligned)
        if type(node) is ir.AddressOf and type(node.target) is ir.Variable:
            return self.object_of(node.target)
        return self.world.leaf(node)

    def _apply(self, node: ir.Apply) -> Value:
        values = tuple([self.evaluate(each) for each in node.operands])
        operand = node.operands[-1].type
        if operand.is_float or node.type.is_float:
            return self.world.float_operation(node, values)
        result = self.machine.apply(node.op, operand, node.type, values)
        if isinstance(result, Term) and result.depth > _DEEPEST_TERM and not result.origins & ADDRESS:
            return self._cut_short(result, node.type)
        if node.op not in CARRIERS or node.type.size < 4:
            return result
        return self.overflows.carry(result, values, self._narrow(node, values, result) if node.type.size == 4 else None)

    def _cut_short(self, term: Term, scalar: Scalar) -> Value:
        """A symbol in the place of a term that has grown too deep to be of use, as a hash or a long recurrence does."""
        if term not in self._too_deep:
            self._too_deep[term] = self.world.forgotten("a computed value", scalar, None, self.world.spread(term))
        return self._too_deep[term]

    def _narrow(self, node: ir.Apply, values: tuple[Value, ...], result: Value) -> Narrow | None:
        is_narrowing = node.op is Op.CONVERT and node.operands[0].type.size == 8 and isinstance(result, Term)
        span = node.written.span if node.written else self._span if is_narrowing else None
        if span is None or span.source.is_library:
            return None
        is_constant = not (isinstance(values[0], Term) or isinstance(values[-1], Term))
        exact = exact_result(node.op, node.type, values) if is_constant else result
        if bounds(exact)[1] <= limits(node.type)[1]:
            return None
        return Narrow(exact, node.type, (*self.chain, span), node.written, self.guard)

    @contextmanager
    def peeking(self) -> Iterator[None]:
        outer, self.is_peeking = self.is_peeking, True
        try:
            yield
        finally:
            self.is_peeking = outer

    def object_of(self, variable: ir.Variable) -> Region:
        region = self._objects.get(variable)
        if region is None:
            shape = variable.shape
            region = self._objects[variable] = self.symbols.region(variable.name, Space.LOCAL, shape.size, shape.align)
            region.shape, region.target = shape, variable
        return region

    def get(self, variable: ir.Variable, scalar: Scalar) -> Value:
        if variable.in_memory:
            return self.world.load(self.object_of(variable), scalar, self.span, False)
        value: Value | None = self.slots.get(variable)
        if value is None:
            value = self.slots[variable] = self.world.undefined(variable.name, scalar)
        return value

    def set(self, variable: ir.Variable | None, value: Value) -> None:
        if variable and variable.in_memory:
            assert isinstance(variable.shape, Leaf)
            self.world.store(self.object_of(variable), variable.shape.scalar, value, self.span)
        elif variable:
            self.slots[variable] = value

    def condition(self, node: ir.Expression, span: Span | None = None) -> Value:
        """Its value, or a constant where the path so far has settled it."""
        self._span = span or self._span
        holds = self.evaluate(node)
        if isinstance(holds, Term):
            holds = self.world.refined(holds)
        if not isinstance(holds, Term):
            return holds
        if all(each in self.guard for each in algebra.conjuncts(holds)):
            return 1
        return 0 if algebra.negation(holds) in self.guard else holds

    def run(self, statements: Sequence[ir.Statement]) -> None:
        self.steps += len(statements)
        if self.steps > self._most_steps or work() > self._most_work:
            raise OutOfSteps
        for node in statements:
            if not self.is_alive:
                return
            self._span = node.span
            if type(node) is ir.Set:
                self.set(node.variable, self.world.assigned(node, self.evaluate(node.value)))
            elif type(node) is ir.Store:
                self.world.store(
                    self.evaluate(node.address), node.value.type, self.evaluate(node.value), node.span, node.unaligned
                )
            elif type(node) is ir.If:
                self._branch(node)
            elif type(node) is ir.Block:
                entry, mark = self.guard, len(self.jumps)
                self.run(node.body)
                self.arrive(node.label, entry, mark)
            elif type(node) is ir.Loop:
                loops.run(self, node)
            elif type(node) is ir.Break:
                self.jump(node.label)
            elif type(node) is ir.Return:
                if node.value:
                    self.slots[_RESULT] = self.evaluate(node.value)
                self.jump(None if node.value or len(self.stack) > 1 else END)
            else:
                self.world.execute(node)

    def jump(self, label: ir.Label | None) -> None:
        self.jumps.append(Jump(label, self.guard, self.slots))
        self.is_alive = False

    @property
    def ended(self) -> Value:
        """The condition under which a path has ended before this point."""
        return algebra.either(algebra.both(each.guard) for each in self.jumps if each.label is END)

    def jump_unless(self, condition: Value, label: ir.Label) -> None:
        """Goes on where the condition holds, and sends the other paths to the label."""
        if isinstance(condition, Term):
            leaving = self.guard + algebra.conjuncts(algebra.negation(condition))
            self.jumps.append(Jump(label, leaving, {} if label is END else self.slots.copy()))
            self.guard += tuple(each for each in algebra.conjuncts(condition) if each not in self.guard)
        elif not condition:
            self.jump(label)

    def _branch(self, node: ir.If) -> None:
        holds = self.condition(node.condition)
        if not isinstance(holds, Term):
            self.run(node.then if holds else node.otherwise)
            return
        entry, slots, mark, ends = self.guard, self.slots, len(self.jumps), []
        for condition, arm in (holds, node.then), (algebra.negation(holds), node.otherwise):
            self.slots = slots.copy() if arm is node.then else slots
            self.guard, self.is_alive = entry + algebra.conjuncts(condition), True
            self.run(arm)
            if self.is_alive:
                ends.append(Jump(None, self.guard, self.slots))
        self.is_alive = bool(ends)
        if len(ends) == 2:
            self.slots = self.merged(holds, ends[0].slots, ends[1].slots)
        elif ends:
            self.slots = ends[0].slots
        self.guard = ends[0].guard if len(ends) == 1 and len(self.jumps) > mark else self._remaining(entry, mark)

    def arrive(self, label: ir.Label | None, entry: Guard, mark: int) -> None:
        """Joins the paths that have jumped to the label since `mark` with the one that is running."""
        paths = [each for each in self.jumps[mark:] if each.label is label]
        if not paths:
            return
        self.jumps[mark:] = [each for each in self.jumps[mark:] if each.label is not label]
        last = Jump(label, self.guard, self.slots) if self.is_alive else paths.pop()
        self.slots, self.is_alive = last.slots, True
        for path in reversed(paths):
            own = (each for each in path.guard[len(entry) :] if each not in last.guard)
            self.slots = self.merged(algebra.both(own), path.slots, self.slots)
        self.guard = last.guard if not paths and len(self.jumps) > mark else self._remaining(entry, mark)

    def _remaining(self, entry: Guard, mark: int) -> Guard:
        """The path condition after a construct: as before it, less the paths that have jumped out of it."""
        guard, paths = dict.fromkeys(entry), self.jumps[mark:]
        del self.jumps[mark:]
        for path in paths:
            own = [each for each in path.guard[len(entry) :] if each not in guard]
            if path.label is not END or self.world.remembers_exit(own):
                self.jumps.append(path)
                guard |= dict.fromkeys(algebra.conjuncts(algebra.negation(algebra.both(own))))
        return (*entry, *list(guard)[len(set(entry)) :])

    def merged(self, condition: Value, one: Slots, other: Slots) -> Slots:
        """The state that is `one` where the condition holds. It reuses `other`."""
        for key, mine in one.items():
            theirs = other.get(key)
            if mine is theirs:
                continue
            if type(key) is Region:
                other[key] = self._merged_contents(condition, key, mine, theirs or self.world.initial(key))
            elif theirs is None:
                other[key] = mine
            else:
                other[key] = chosen = self.world.choice(condition, mine, theirs)
                if isinstance(chosen, Term) and chosen is not mine and chosen is not theirs:
                    self.overflows.carry(chosen, (mine, theirs))
        for key in [each for each in other.keys() - one.keys() if type(each) is Region]:
            assert isinstance(key, Region)
            other[key] = self._merged_contents(condition, key, self.world.initial(key), other[key])
        return other

    def _merged_contents(self, condition: Value, region: Region, one: Contents, other: Contents) -> Contents:
        return merged(condition, one, other, self.world.choice, lambda *place: self.world.unlisted(region, *place))

    def call(self, function: ir.Function, arguments: Sequence[Value], span: Span | None) -> Value | None:
        """Runs a function that is not open already, and gives its result. A root has no span of a call."""
        body, outer = function.body, (self.chain, self.frame, self._span)
        entry, mark = self.guard, len(self.jumps)
        self._frames += 1
        self.chain, self.frame = (*self.chain, span) if span else self.chain, self._frames
        self.stack.append(function)
        for parameter, argument in zip(body.parameters, arguments, strict=False):
            self.set(parameter, argument)
        self.run(body.statements)
        for slots in [self.slots, *(each.slots for each in self.jumps[mark:] if each.label is None)]:
            for variable in body.variables:
                slots.pop(self._objects.get(variable) if variable.in_memory else variable, None)
        for variable in body.variables:
            self._objects.pop(variable, None)
        self.arrive(None, entry, mark)
        self.stack.pop()
        self.chain, self.frame, self._span = outer
        result: Value | None = self.slots.pop(_RESULT, None)
        return result
