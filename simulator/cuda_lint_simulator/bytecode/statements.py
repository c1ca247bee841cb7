"""Translates control flow and calls. Code keeps its source order, so lanes that wait at the highest pc reconverge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span
from cuda_lint_ir.walk import expressions, operands, reachable, statements

from ..engine import codes
from ..engine.state import Routine
from .address_space import aligned
from .assembler import Section, Target
from .effects import Effects
from .expressions import Evaluator
from .hoisting import Invariants
from .program import Bytecode
from .rewrites import plain_assignments
from .scopes import Scope, Unit, count_assignments
from .unrolling import Counting, counting
from .values import Constant, LocalAddress, Register, Value, constant

MAX_INLINED_STATEMENTS = 20_000  # beyond this calls stay calls, as inlining may grow the code without bound
MAX_INLINING_DEPTH = 40  # nested calls; the translator recurses for each
STACK_BYTES = 16 * 1024  # for each thread, beyond one frame of each function
_U32 = Scalar.U32


class Callee:
    """A function that is not inlined. Its registers are its own, and it saves them on the stack when it calls."""

    def __init__(self, function: ir.Function, unit: Unit) -> None:
        self.function = function
        self.unit = unit
        self.routine = Routine()
        self.entry = Target()
        self.parameters = [unit.take(_type_of(parameter), 0) for parameter in function.body.parameters]
        self.trips = unit.take(_U32, 0)


class OpenLoop:
    def __init__(self, scope: Scope, before: Section) -> None:
        self.scope = scope
        self.before = before
        self.trips: Register | None = None


class Translator:
    def __init__(self, bytecode: Bytecode, kernel: ir.Function, in_memory: set[ir.Variable]) -> None:
        self._bytecode = bytecode
        self._assembler = bytecode.assembler
        self._kernel = kernel
        self._assignments: dict[ir.Function, Counter[ir.Variable]] = {}
        scope = self._open(kernel, Unit(self._assembler, is_kernel=True))
        self._evaluator = Evaluator(bytecode, scope, in_memory)
        self._effects = Effects(self._evaluator, self._rewritten, self._trips)
        self._loops: list[OpenLoop] = []
        self._callers_trips: Value = constant(_U32, 0)
        self._callees: dict[ir.Function, Callee] = {}
        self._results: dict[Scalar, Register] = {}
        self._statement_count = 0
        self._is_unrolling = False

    def translate(self) -> None:
        evaluator, bytecode = self._evaluator, self._bytecode
        self._bind_arguments()
        self._block(self._kernel.body.statements)
        self._assembler.leave(codes.EXIT, number=1, site=evaluator.site(self._kernel.span))
        bytecode.kernel_site_count = len(bytecode.sites)
        done = 0
        while done < len(self._callees):
            self._routine(list(self._callees.values())[done])
            done += 1
        if stack_size := sum(callee.unit.stack_size for callee in self._callees.values()):
            stack = bytecode.space.local("the stack", None, STACK_BYTES + stack_size)
            self._assembler.template[evaluator.stack_pointer.number] = constant(Scalar.PTR, stack).value

    def _open(self, function: ir.Function, unit: Unit, caller: Scope | None = None) -> Scope:
        if function not in self._assignments:
            self._assignments[function] = count_assignments(function.body.statements)
        return Scope(function, unit, self._assignments[function], caller)

    def _bind(self, parameter: ir.Variable, value: Value) -> None:
        self._evaluator.assign(parameter, value, not self._evaluator.scope.assignments[parameter])

    def _bind_arguments(self) -> None:
        evaluator, space = self._evaluator, self._bytecode.space
        assert self._kernel.kernel
        values: list[Value] = []
        pairs = zip(self._kernel.body.parameters, self._kernel.kernel.parameters, strict=True)
        varies = space.inputs.memory is not None
        for place, (variable, parameter) in enumerate(pairs):
            if isinstance(leaf := parameter.shape, Leaf):
                values.append(
                    evaluator.launch_value(place, 0, leaf.scalar) if varies else space.argument(parameter.name, leaf)
                )
                continue
            contents = bytes(parameter.shape.size) if varies else space.record_argument(parameter)
            local = evaluator.new_local(variable, parameter.shape)
            if local.home:
                self._bytecode.local_template += contents.ljust(aligned(len(contents)), b"\0")
                self._bytecode.parameters_in_memory.append(place)
            else:
                local.contents, local.parameter = contents, place if varies else None
            values.append(LocalAddress(local, 0))
        for variable, value in zip(self._kernel.body.parameters, values, strict=True):
            self._bind(variable, value)

    # Statements

    def _block(self, body: Sequence[ir.Statement]) -> None:
        for previous, node in zip((None, *body), body, strict=False):
            if not self._assembler.is_reachable:
                return
            self._statement_count += 1
            if not isinstance(node, ir.Block | ir.Loop):
                self._count_lanes(node.span)
            self._statement(node, previous)
            self._assembler.end_statement()

    def _nested(self, body: Sequence[ir.Statement]) -> None:
        self._evaluator.scope.nesting += 1
        self._block(body)
        self._evaluator.scope.nesting -= 1

    def _rewritten(self, body: list[ir.Statement]) -> None:
        counts = self._evaluator.scope.assignments
        counts.update({variable: count for variable, count in count_assignments(body).items() if variable.number < 0})
        self._block(body)

    def _count_lanes(self, span: Span, size: int = 0, **test: int) -> None:
        """With a size, only the lanes that pass the test, which is given as for a branch."""
        if self._evaluator.is_tracing and not span.source.is_library:
            self._assembler.emit(codes.TALLY, None, tally=self._evaluator.tally(span), size=size, **test)

    def _statement(self, node: ir.Statement, previous: ir.Statement | None) -> None:
        evaluator = self._evaluator
        scope = evaluator.scope
        match node:
            case ir.Set():
                is_only_value = scope.assignments[node.variable] == 1 and not self._is_unrolling
                evaluator.assign(node.variable, evaluator.evaluate(node.value), is_only_value)
            case ir.Store():
                self._effects.store(node)
            case ir.If():
                self._if(node)
            case ir.Loop():
                self._loop(node, previous)
            case ir.Block():
                end = scope.exits[node.label] = Target()
                self._nested(node.body)
                self._assembler.place(end)
            case ir.Break():
                self._assembler.leave(codes.JUMP, scope.exits[node.label])
            case ir.Call():
                self._call(node)
            case ir.Return():
                self._return(node)
            case ir.Intrinsic():
                self._effects.intrinsic(node)
            case ir.Copy():
                self._effects.copy(node)
            case ir.Atomic():
                self._effects.atomic(node)
            case ir.Print():
                self._effects.print(node)
            case ir.Opaque():
                self._effects.opaque(node)
            case ir.HostCall():
                self._evaluator.refuse("a call of the host's runtime", node.span)
            case ir.LaunchKernel():
                self._effects.opaque(ir.Opaque("a launch from device code", (), node.span))

    def _branch(self, condition: ir.Expression, when: bool, target: Target, span: Span) -> bool | None:
        """Jumps if the condition has that value. Where it is known, says whether it has, and emits nothing."""
        while type(condition) is ir.Apply and condition.op is Op.NOT:
            condition, when = condition.operands[0], not when
        value = self._evaluator.evaluate(condition)
        if isinstance(value, Constant):
            return bool(value.value) == when
        first, site = self._evaluator.operand(value), self._evaluator.site(span)
        self._assembler.emit(codes.BRANCH, target, first=first, number=0 if when else codes.ALL_LANES, site=site)
        self._assembler.end_statement()
        return None

    def _if(self, node: ir.If) -> None:
        assembler = self._assembler
        if len(node.then) == 1 and isinstance(node.then[0], ir.Break) and not node.otherwise:
            if self._branch(node.condition, True, self._evaluator.scope.exits[node.then[0].label], node.span):
                self._block(node.then)
            return
        sets = (
            [] if self._bytecode.checks.arithmetic else plain_assignments(node)
        )  # an arm that is not taken cannot overflow
        if sets and not any(self._is_bound(each.variable) for each in sets):
            self._select(node, sets)
            return
        otherwise, end = Target(), Target()
        is_skipped = self._branch(node.condition, False, otherwise, node.span)
        if is_skipped is not None:
            self._block(node.otherwise if is_skipped else node.then)
            return
        self._nested(node.then)
        if node.otherwise and assembler.is_reachable:
            assembler.leave(codes.JUMP, end)
        assembler.place(otherwise)
        self._nested(node.otherwise)
        assembler.place(end)

    def _is_bound(self, variable: ir.Variable) -> bool:
        return not isinstance(self._evaluator.scope.bindings.get(variable), Register | None)

    def _select(self, node: ir.If, sets: list[ir.Set]) -> None:
        """With no branch, the warp stays together, and a poisoned condition poisons only the variables."""
        evaluator = self._evaluator
        condition = evaluator.evaluate(node.condition)
        if isinstance(condition, Constant):
            self._block(node.then if condition.value else node.otherwise)
            return
        is_either_or = len(node.then) == len(node.otherwise) == 1 and sets[0].variable is sets[1].variable
        if len(sets) > 1 and not is_either_or:
            evaluator.move(kept := evaluator.scope.register(Scalar.BOOL), condition)
            condition = kept
        for arm, flip in (node.then, 0), (node.otherwise, codes.ALL_LANES):
            for each in arm:
                self._count_lanes(each.span, first=evaluator.operand(condition), number=flip, size=1)
        for at, each in enumerate(sets[:1] if is_either_or else sets):
            scalar, value = each.value.type, evaluator.evaluate(each.value)
            other = evaluator.evaluate(sets[1].value) if is_either_or else evaluator.get(each.variable, scalar)
            choices = (value, other) if at < len(node.then) else (other, value)
            evaluator.assign(each.variable, evaluator.apply(Op.SELECT, scalar, condition, *choices))

    def _loop(self, node: ir.Loop, previous: ir.Statement | None) -> None:
        evaluator, before = self._evaluator, self._assembler.gap()
        # A witness runs too few trips to gain, and a function that is not inlined has to save each register it takes.
        if self._bytecode.space.inputs.is_witness or not evaluator.scope.unit.is_kernel:
            self._repeat(node, before)
            return
        evaluator.loops.append(Invariants(node, evaluator.scope, before))
        if counted := counting(evaluator, previous, node):
            self._unroll(node, counted)
        else:
            self._repeat(node, before)
        evaluator.loops.pop()

    def _unroll(self, node: ir.Loop, counted: Counting) -> None:
        self._is_unrolling = True
        for value in counted.values[:-1]:
            self._count_lanes(node.span)
            with self._evaluator.scope.binding(counted.counter, value):
                self._nested(node.body)
            self._count_lanes(node.step[0].span)
        self._is_unrolling = False
        self._count_lanes(node.span)
        self._evaluator.assign(counted.counter, counted.values[-1])

    def _repeat(self, node: ir.Loop, before: Section) -> None:
        evaluator, assembler = self._evaluator, self._assembler
        loop, top, end = OpenLoop(evaluator.scope, before), Target(), Target()
        evaluator.scope.exits[node.label] = end
        self._loops.append(loop)
        assembler.place(top)
        self._nested(node.head)
        if assembler.is_reachable:
            self._count_lanes(node.span)
            if self._branch(node.condition, False, end, node.span):
                assembler.leave(codes.JUMP, end)
        self._nested(node.body)
        self._nested(node.step)
        if assembler.is_reachable:
            if loop.trips:
                evaluator.move(loop.trips, evaluator.apply(Op.ADD, _U32, loop.trips, constant(_U32, 1)))
            assembler.leave(codes.LOOP, top)
        self._loops.pop()
        assembler.place(end)

    def _trips(self) -> Value:
        """A hash of how often each enclosing loop has run, which tells one barrier in different trips apart."""
        evaluator, trips = self._evaluator, self._callers_trips
        for loop in self._loops:
            if not loop.trips:
                loop.trips = loop.scope.register(_U32)
                with self._assembler.filling(loop.before):
                    evaluator.move(loop.trips, evaluator.apply(Op.MUL, _U32, trips, constant(_U32, 0x9E3779B1)))
            trips = loop.trips
        return trips

    # Calls

    def _call(self, node: ir.Call) -> None:
        scope = self._evaluator.scope
        if not isinstance(node.callee, ir.FunctionAddress):
            self._call_through_pointer(node)
            return
        function = node.callee.function
        has_room = self._statement_count < MAX_INLINED_STATEMENTS and len(scope.calls) < MAX_INLINING_DEPTH
        if has_room and not scope.is_inside(function):
            self._inline(node, function)
        else:
            self._call_routine(node, function, [self._evaluator.evaluate(argument) for argument in node.arguments])

    def _inline(self, node: ir.Call, function: ir.Function) -> None:
        evaluator = self._evaluator
        caller = evaluator.scope
        scope = self._open(function, caller.unit, caller)
        scope.calls, scope.result = (*caller.calls, node.span), node.result
        for parameter, argument in zip(function.body.parameters, node.arguments, strict=False):
            value = evaluator.evaluate(argument)
            evaluator.scope = scope
            is_fixed = isinstance(argument, ir.Where) or (type(argument) is ir.Get and not argument.variable.in_memory)
            if is_fixed and not parameter.in_memory and not scope.assignments[parameter]:
                scope.bindings[parameter] = value
            else:
                self._bind(parameter, value)
            evaluator.scope = caller
        self._assembler.end_statement()
        evaluator.scope = scope
        self._block(function.body.statements)
        self._assembler.place(scope.end)
        scope.close()
        evaluator.scope = caller

    def _return(self, node: ir.Return) -> None:
        evaluator = self._evaluator
        scope = evaluator.scope
        value = evaluator.evaluate(node.value) if node.value else None
        if scope.caller:
            if value and scope.result:
                evaluator.scope = scope.caller
                is_only_value = not scope.nesting and scope.caller.assignments[scope.result] == 1
                evaluator.assign(scope.result, value, is_only_value)
                evaluator.scope = scope
            self._assembler.leave(codes.JUMP, scope.end)
            return
        if value and not scope.unit.is_kernel:
            evaluator.move(self._result(value.type), value)
        self._assembler.leave(codes.EXIT if scope.unit.is_kernel else codes.RETURN, site=evaluator.site(node.span))

    def _result(self, scalar: Scalar) -> Register:
        if scalar not in self._results:
            self._results[scalar] = self._assembler.register(scalar)
        return self._results[scalar]

    def _call_through_pointer(self, node: ir.Call) -> None:
        evaluator, assembler = self._evaluator, self._assembler
        kept = [evaluator.scope.register(each.type) for each in (node.callee, *node.arguments)]
        for register, expression in zip(kept, (node.callee, *node.arguments), strict=True):
            evaluator.move(register, evaluator.evaluate(expression))
        pointer, *arguments = kept
        site, end = evaluator.site(node.span), Target()
        for function in self._pointed_at:
            if [_type_of(each) for each in function.body.parameters] == [each.type for each in arguments]:
                other, address = Target(), constant(Scalar.PTR, self._bytecode.space.function(function))
                differs = evaluator.apply(Op.NE, Scalar.BOOL, pointer, address)
                assembler.emit(codes.BRANCH, other, first=evaluator.operand(differs), site=site)
                self._call_routine(node, function, arguments)
                assembler.leave(codes.JUMP, end)
                assembler.place(other)
                assembler.end_statement()
        assembler.emit(codes.FAIL, number=codes.BAD_CALL, site=site)
        assembler.place(end)

    @cached_property
    def _pointed_at(self) -> list[ir.Function]:
        functions, variables = reachable(self._kernel)
        roots: list[ir.Expression] = [literal for each in variables for literal in (each.initial or {}).values()]
        for function in functions:
            for node in statements(function.body.statements):
                is_direct = isinstance(node, ir.Call) and isinstance(node.callee, ir.FunctionAddress)
                roots += operands(node)[is_direct:]
        taken = {node.function for node in expressions(roots) if isinstance(node, ir.FunctionAddress)}
        earlier = memory.functions if (memory := self._bytecode.space.inputs.memory) else ()
        return list(dict.fromkeys([*(function for function in functions if function in taken), *earlier]))

    def _call_routine(self, node: ir.Call, function: ir.Function, arguments: Sequence[Value]) -> None:
        evaluator, assembler = self._evaluator, self._assembler
        if function not in self._callees:
            self._callees[function] = Callee(function, Unit(assembler, is_kernel=False))
        callee, unit = self._callees[function], evaluator.scope.unit
        # In a recursive call the arguments may be in the very registers that they go to.
        copies = [assembler.temporary(value.type) for value in (*arguments, callee.trips)]
        for copy, value in zip(copies, (*arguments, self._trips()), strict=True):
            evaluator.move(copy, value)
        saving = assembler.gap()
        for register, copy in zip((*callee.parameters, callee.trips), copies, strict=True):
            evaluator.move(register, copy)
        assembler.emit(codes.CALL, callee.entry, routine=callee.routine, site=evaluator.site(node.span))
        unit.calls.append((saving, assembler.gap()))
        if node.result:
            evaluator.assign(node.result, self._result(_type_of(node.result)))

    def _routine(self, callee: Callee) -> None:
        evaluator, assembler, function = self._evaluator, self._assembler, callee.function
        scope = evaluator.scope = self._open(function, callee.unit)
        self._callers_trips = callee.trips
        callee.routine.first_site = len(self._bytecode.sites)
        assembler.place(callee.entry)
        for parameter, register in zip(function.body.parameters, callee.parameters, strict=True):
            if parameter.in_memory:
                evaluator.assign(parameter, register)
            else:
                scope.bindings[parameter] = register
        self._block(function.body.statements)
        assembler.leave(codes.RETURN, site=evaluator.site(function.span))
        self._save_around_calls(callee)
        callee.routine.site_count = len(self._bytecode.sites) - callee.routine.first_site

    def _save_around_calls(self, callee: Callee) -> None:
        evaluator, unit, span = self._evaluator, callee.unit, callee.function.span
        if not unit.calls:
            return
        stack = evaluator.stack_pointer
        slots = [(register, unit.stack_size + 8 * place) for place, register in enumerate(unit.registers)]
        unit.stack_size += aligned(8 * len(slots))
        for saving, restoring in unit.calls:
            with self._assembler.filling(saving):
                for register, offset in slots:
                    evaluator.store((stack, offset), register, span)
                evaluator.move(stack, evaluator.pointer((stack, unit.stack_size)))
            with self._assembler.filling(restoring):
                evaluator.move(stack, evaluator.pointer((stack, -unit.stack_size)))
                for register, offset in slots:
                    evaluator.move(register, evaluator.load(register.type, (stack, offset), span))


def _type_of(variable: ir.Variable) -> Scalar:
    assert isinstance(variable.shape, Leaf)
    return variable.shape.scalar
