"""Cleans up after inlining: small temporary objects become registers, copies are forwarded, and dead code goes.

Only variables with no name are touched, unless the function is itself one to be inlined. Every access to other
memory stays as it is, so no rule can tell the difference.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, Part, parts

from . import folding
from .rewriting import Rewriter

_MOST_PASSES = 8  # each sees through one more level of references held in objects
_LARGEST_OBJECT = 256  # in bytes


def simplify(body: ir.Body, is_glue: bool) -> None:
    for _ in range(_MOST_PASSES):
        uses = _Uses(body, is_glue)
        simplifier = _Simplifier(body, uses)
        if not simplifier.has_work:
            break
        body.statements[:] = simplifier.statements(body.statements)
    else:
        uses = _Uses(body, is_glue)
    body.variables[:] = [each for each in body.variables if each in uses.mentioned or each in body.parameters]
    for number, variable in enumerate(body.variables):
        variable.number = number


def _place(address: ir.Expression) -> tuple[ir.Variable, int] | None:
    """The variable and the offset in it, where both are known."""
    base, offset = folding.root(address)
    if offset is not None and type(base) is ir.AddressOf and type(base.target) is ir.Variable:
        return base.target, offset
    return None


def _copied_parts(node: ir.Copy) -> list[Part] | None:
    """The scalars of a copy that may as well be made one by one: it is no vector access, or stays in the thread."""
    if node.volatile or node.unaligned or node.shape.size > _LARGEST_OBJECT:
        return None
    found = list(parts(node.shape))
    is_wide = node.shape.align > max((each.leaf.size for each in found), default=node.shape.align)
    is_settled = all(
        folding.root(each)[1] is not None and folding.is_harmless(each) for each in (node.target, node.source)
    )
    return found if is_settled and (not is_wide or (_place(node.target) and _place(node.source))) else None


class _Uses:
    """How a body uses each of its variables."""

    def __init__(self, body: ir.Body, is_glue: bool) -> None:
        self.reads: Counter[ir.Variable] = Counter()
        self.writes: Counter[ir.Variable] = Counter(body.parameters)
        self.cells: defaultdict[ir.Variable, set[tuple[int, Scalar]]] = defaultdict(set)  # of those in memory
        self.escaped: set[ir.Variable] = set()  # its address is used for more than an access at a known offset
        self.assignments: list[ir.Set] = []
        has_loop = False
        for statement in walk.statements(body.statements):
            has_loop |= type(statement) is ir.Loop
            self._note(statement)
        self.may_touch_named = is_glue and not has_loop
        self.mentioned = self.reads.keys() | self.writes.keys() | self.cells.keys() | self.escaped

    def _note(self, node: ir.Statement) -> None:
        if variable := walk.assigned(node):
            self.writes[variable] += 1
            if variable.in_memory and isinstance(variable.shape, Leaf):
                self.cells[variable].add((0, variable.shape.scalar))
        if type(node) is ir.Set:
            self.assignments.append(node)
        if type(node) is ir.Store and not node.volatile:
            self._access(node.address, [(0, node.value.type)])
            self._scan([node.value])
        elif type(node) is ir.Copy and (copied := _copied_parts(node)) is not None:
            for address in (node.target, node.source):
                self._access(address, [(each.offset, each.leaf.scalar) for each in copied])
        else:
            self._scan(walk.operands(node))

    def _access(self, address: ir.Expression, cells: Iterable[tuple[int, Scalar]]) -> None:
        if place := _place(address):
            self.cells[place[0]].update((place[1] + offset, scalar) for offset, scalar in cells)
        else:
            self._scan([address])

    def _scan(self, roots: Iterable[ir.Expression]) -> None:
        pending = list(roots)
        while pending:
            node = pending.pop()
            if type(node) is ir.Get:
                self.reads[node.variable] += 1
                if node.variable.in_memory:
                    self.cells[node.variable].add((0, node.type))
            elif type(node) is ir.Apply:
                pending += node.operands
            elif type(node) is ir.Index:
                pending += (node.base, node.index)
            elif type(node) is ir.Load and not node.volatile:
                self._access(node.address, [(0, node.type)])
            elif type(node) is ir.AddressOf and type(node.target) is ir.Variable:
                self.escaped.add(node.target)
            elif type(node) is ir.Load:
                pending.append(node.address)
            elif type(node) is ir.Unknown:
                pending.append(node.key)

    def is_free(self, variable: ir.Variable) -> bool:
        return self.may_touch_named or not variable.name

    def is_fixed(self, variable: ir.Variable) -> bool:
        """Whether it holds one value wherever it is read."""
        return self.writes[variable] == 1 and not variable.in_memory

    def can_split(self, variable: ir.Variable) -> bool:
        if variable in self.escaped or not (self.is_free(variable) or isinstance(variable.shape, Leaf)):
            return False
        end = 0
        for offset, scalar in sorted(self.cells[variable], key=lambda cell: cell[0]):
            if offset < end or (isinstance(variable.shape, Leaf) and scalar is not variable.shape.scalar):
                return False
            end = offset + scalar.size
        return end <= variable.shape.size


class _Simplifier(Rewriter):
    def __init__(self, body: ir.Body, uses: _Uses) -> None:
        self.uses = uses
        self.registers: dict[tuple[ir.Variable, int], ir.Variable] = {}
        self.values: dict[ir.Variable, ir.Expression] = {}
        self.dropped = {each.variable for each in uses.assignments if self._is_needless(each)}
        for variable in [each for each in uses.cells if uses.can_split(each)]:
            for offset, scalar in uses.cells[variable]:
                self.registers[variable, offset] = register = variable
                if not isinstance(variable.shape, Leaf):
                    self.registers[variable, offset] = register = ir.Variable("", Leaf(scalar), len(body.variables))
                    body.variables.append(register)
                register.in_memory = False
        self.has_work = bool(self.dropped or self.registers)

    def _is_needless(self, node: ir.Set) -> bool:
        """Whether a register's only value is never read, or can stand wherever the register does."""
        uses, variable = self.uses, node.variable
        if not (uses.is_fixed(variable) and uses.is_free(variable)):
            return False
        inner = list(walk.expressions([node.value]))
        if not uses.reads[variable]:
            return not any(
                type(each) is ir.Unknown or (type(each) is ir.Load and not _place(each.address)) for each in inner
            )
        base, offset = folding.root(node.value)
        is_cheap = offset is not None and type(base) is not ir.Apply
        is_stable = all(
            uses.is_fixed(each.variable) if type(each) is ir.Get else type(each) not in (ir.Load, ir.Unknown)
            for each in inner
        )
        return is_stable and (is_cheap or uses.reads[variable] == 1)

    def _register(self, address: ir.Expression, offset: int = 0) -> ir.Variable | None:
        place = _place(address)
        return self.registers.get((place[0], place[1] + offset)) if place else None

    def get(self, node: ir.Get) -> ir.Expression:
        return self.values.get(node.variable, node)

    def load(self, node: ir.Load) -> ir.Expression:
        register = self._register(node.address)
        return ir.Get(node.type, register) if register else super().load(node)

    def assignment(self, node: ir.Set) -> list[ir.Statement]:
        if node.variable not in self.dropped:
            return super().assignment(node)
        self.values[node.variable] = self.expression(node.value)
        return []

    def statement(self, node: ir.Statement) -> list[ir.Statement]:
        if type(node) is ir.Store and (register := self._register(node.address)):
            return [ir.Set(register, self.expression(node.value), node.span)]
        if type(node) is ir.Copy and (_place(node.target) or _place(node.source)):
            copied = _copied_parts(node) or ()
            if any(self._register(side, each.offset) for each in copied for side in (node.target, node.source)):
                return [statement for each in copied for statement in self.statement(_part_of(node, each))]
        return super().statement(node)


def _part_of(node: ir.Copy, part: Part) -> ir.Store:
    value = ir.Load(part.leaf.scalar, folding.offset(node.source, part.offset), node.source_span)
    return ir.Store(folding.offset(node.target, part.offset), value, node.span)
