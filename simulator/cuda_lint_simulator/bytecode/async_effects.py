"""Translates the intrinsics of barriers with phases, asynchronous copies, clusters and tensor cores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.operations import REDUCTIONS, AtomicOp, Coordinate, Effect, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.tensors import MAP_ELEMENTS, Arrangement, Family, Product, Role

from ..engine import async_state, codes
from ..engine.operations import SCALARS
from ..engine.state import Access, Instruction
from . import fragments, rewrites, shared_addresses
from .emitting import ATOMICS, Emitter, equals
from .expressions import Evaluator
from .program import AccessNote
from .values import Constant, Register, Value, constant

FIRST_WARPGROUP_BARRIER = 1 << 12  # past the numbers of the barriers that a kernel or a tile of warps can have
WARPGROUP_THREADS = 128

_U32, _I64 = Scalar.U32, Scalar.I64
_ON_MBARRIERS = {
    Effect.SPLIT_INIT: codes.SPLIT_INIT,
    Effect.SPLIT_INVALIDATE: codes.SPLIT_INVALIDATE,
    Effect.SPLIT_ARRIVE: codes.SPLIT_ARRIVE,
    Effect.SPLIT_DROP: codes.SPLIT_DROP,
    Effect.SPLIT_EXPECT: codes.SPLIT_EXPECT,
    Effect.SPLIT_WAIT: codes.SPLIT_WAIT,
    Effect.SPLIT_TEST: codes.SPLIT_TEST,
    Effect.ASYNC_BIND: codes.ASYNC_BIND,
}
_COMMITS = {
    Effect.ASYNC_COMMIT: codes.COPIES,
    Effect.BULK_COMMIT: codes.BULK_READS,
    Effect.PRODUCT_COMMIT: codes.PRODUCTS,
}
_WAITS = {Effect.ASYNC_WAIT: codes.COPIES, Effect.BULK_WAIT: codes.BULK_READS, Effect.PRODUCT_WAIT: codes.PRODUCTS}
_ADDRESSING = (Effect.TO_SHARED, Effect.FROM_SHARED, Effect.MAP_SHARED, Effect.SHARED_RANK)
_fragment = lru_cache(maxsize=256)(fragments.fragment)


class AsyncEffects(Emitter):
    def __init__(self, evaluator: Evaluator, translate: Callable[[list[ir.Statement]], None]) -> None:
        super().__init__(evaluator)
        self._translate = translate
        self._open_groups: dict[int, Register] = {}  # by queue, how many groups the thread has committed
        self.handlers: dict[Effect, Callable[[ir.Intrinsic], object]] = {
            **dict.fromkeys((Effect.NAMED_BARRIER, Effect.NAMED_ARRIVE), self._named_barrier),
            **dict.fromkeys(_ON_MBARRIERS, self._mbarrier),
            **dict.fromkeys((Effect.GROUP_ARRIVE, Effect.GROUP_WAIT), self._group_barrier),
            **dict.fromkeys(_COMMITS, self._commit),
            **dict.fromkeys(_WAITS, self._wait),
            **dict.fromkeys((Effect.BULK_COPY, Effect.ASYNC_STORE, Effect.TENSOR_COPY), self._bulk_copy),
            **dict.fromkeys((Effect.MATRIX_PRODUCT, Effect.ASYNC_PRODUCT), self._product),
            **dict.fromkeys(_ADDRESSING, self._address),
            Effect.ASYNC_COPY: self._thread_copy,
            Effect.MATRIX_ARRANGE: self._arrange,
            Effect.PROXY_FENCE: lambda node: self.emit(codes.PROXY_FENCE, node),
            Effect.PRODUCT_FENCE: lambda node: self.emit(codes.PRODUCT_FENCE, node),
            Effect.CLUSTER_SIZE: self._cluster_size,
        }

    # Barriers

    def _named_barrier(self, node: ir.Intrinsic) -> None:
        number, threads = self.arguments(node)
        waits = node.effect is Effect.NAMED_BARRIER
        whole = self.bytecode.space.inputs.launch.block.volume
        if waits and equals(number, 0) and (equals(threads, 0) or (equals(threads, whole) and not whole % 32)):
            # This is the barrier of __syncthreads, without the need to come to it at one place.
            self.emit(codes.BARRIER, node, number).number = 1
        else:
            self._arrive_at_named(node, number, threads, waits)

    def _arrive_at_named(self, node: ir.Intrinsic, number: Value, threads: Value, waits: bool) -> None:
        self.bytecode.syncs_in_part = True
        number, threads = self.evaluator.lasting(number), self.evaluator.lasting(threads)
        self._converge(node)
        parity = self.assembler.temporary(_U32)
        self.emit(codes.NAMED_ARRIVE, node, number, threads).result = parity.number
        if waits:
            self.emit(codes.NAMED_WAIT, node, number, parity)

    def _converge(self, node: ir.Intrinsic) -> None:
        self.emit(codes.TILE_BARRIER, node, constant(_U32, codes.ALL_LANES)).number = 1

    def _mbarrier(self, node: ir.Intrinsic) -> None:
        pointer, number = (*self.arguments(node), constant(_U32, 0))[:2]
        instruction = self.emit(
            _ON_MBARRIERS[node.effect], node, pointer, self.evaluator.apply(Op.CONVERT, _U32, number)
        )
        if node.effect in (Effect.SPLIT_ARRIVE, Effect.SPLIT_TEST):
            self.give(node, instruction, _U32 if node.effect is Effect.SPLIT_ARRIVE else Scalar.BOOL)

    def _group_barrier(self, node: ir.Intrinsic) -> None:
        op = codes.GROUP_ARRIVE if node.effect is Effect.GROUP_ARRIVE else codes.GROUP_WAIT
        self.emit(op, node, *self.arguments(node)).number = int(node.scope)
        self.bytecode.group_barriers |= 1 << node.scope

    # Groups of asynchronous operations

    def _open_group(self, queue: int) -> Register:
        if queue not in self._open_groups:
            self._open_groups[queue] = self.assembler.register(_U32)
        return self._open_groups[queue]

    def _commit(self, node: ir.Intrinsic) -> None:
        evaluator, group = self.evaluator, self._open_group(_COMMITS[node.effect])
        evaluator.move(group, evaluator.apply(Op.ADD, _U32, group, constant(_U32, 1)))
        if node.effect is Effect.PRODUCT_COMMIT:
            # A product is the work of four warps, so the wait of any of them is for all four to have started it.
            size = constant(_U32, WARPGROUP_THREADS)
            warpgroup = evaluator.apply(Op.DIV, _U32, evaluator.coordinate(Coordinate.RANK), size)
            number = evaluator.apply(Op.ADD, _U32, warpgroup, constant(_U32, FIRST_WARPGROUP_BARRIER))
            self._arrive_at_named(node, number, size, waits=True)

    def _wait(self, node: ir.Intrinsic) -> None:
        evaluator, queue = self.evaluator, _WAITS[node.effect]
        newest, *reads_only = self.arguments(node)
        terms = [evaluator.apply(Op.CONVERT, _I64, each) for each in (self._open_group(queue), newest)]
        is_whole = queue == codes.BULK_READS and equals(reads_only[0], 0)
        self.emit(codes.ASYNC_WAIT, node, evaluator.apply(Op.SUB, _I64, *terms)).number = (
            queue | codes.BULK_WRITES * is_whole
        )

    def _thread_copy(self, node: ir.Intrinsic) -> None:
        evaluator = self.evaluator
        size = evaluator.evaluate(node.arguments[2])
        evaluator.async_group = self._open_group(codes.COPIES)
        self._translate(rewrites.async_copy(node, int(size.value) if isinstance(size, Constant) else None))
        evaluator.async_group = None

    def _bulk_copy(self, node: ir.Intrinsic) -> None:
        values = self.arguments(node)
        is_tensor = node.effect is Effect.TENSOR_COPY
        tile, barrier, ranks, reduction = (values[place] for place in ((0, 1, 2, 3) if is_tensor else (0, 3, 4, 5)))
        if not isinstance(reduction, Constant) or not (is_tensor or isinstance(values[6], Constant)):
            self.evaluator.refuse("a bulk reduction whose operation is not a constant", node.span)
            return
        op = REDUCTIONS[int(reduction.value)]
        rest = values[4:]
        if not is_tensor:
            element = values[6]
            assert isinstance(element, Constant)
            scalar = SCALARS.index(MAP_ELEMENTS[int(element.value)]) if op else -1
            rest = [values[1], values[2], constant(_I64, scalar)]
        operands = self._wide([barrier, ranks, constant(_I64, ATOMICS[op] if op else -1), tile, *rest])
        instruction = self.emit(
            codes.TENSOR_COPY if is_tensor else codes.BULK_COPY, node, self._open_group(codes.BULK_READS)
        )
        instruction.operands = operands
        instruction.number = codes.BY_ASYNC_STORE if node.effect is Effect.ASYNC_STORE else codes.BY_BULK_COPY
        instruction.source = self._global_access(instruction, codes.LOAD, None)
        instruction.access = self._global_access(instruction, codes.ATOMIC if op else codes.STORE, op)

    def _global_access(self, copying: Instruction, op: int, reduction: AtomicOp | None) -> Access:
        """The copy's side in global memory gets its manner as if it were an instruction of its own."""
        access = Access(scope=codes.DEVICE_SCOPE)
        stand_in = Instruction(op=op, site=copying.site, access=access)
        self.bytecode.accesses.append(AccessNote(stand_in, False, reduction is not None, False))
        return access

    def _wide(self, values: Sequence[Value]) -> list[int]:
        wide = [each if each.type.size == 8 else self.evaluator.apply(Op.CONVERT, _I64, each) for each in values]
        return [self.evaluator.operand(each) for each in wide]

    # Clusters

    def _cluster_size(self, node: ir.Intrinsic) -> None:
        (axis,) = self.arguments(node)
        assert isinstance(axis, Constant)
        self.set_result(node, constant(_U32, (self.bytecode.space.inputs.launch.cluster or Dim3())[int(axis.value)]))

    def _address(self, node: ir.Intrinsic) -> None:
        space, (first, *rest) = self.bytecode.space, [self.evaluator.named(each) for each in self.arguments(node)]
        if node.effect is Effect.TO_SHARED:
            result = shared_addresses.to_shared(space, first)
        elif node.effect is Effect.FROM_SHARED:
            result = shared_addresses.from_shared(space, first)
        else:
            result = (shared_addresses.mapped if node.effect is Effect.MAP_SHARED else shared_addresses.rank_of)(
                first, *rest
            )
        self.set_result(node, self.evaluator.evaluate(result))

    # Tensor cores

    def _product(self, node: ir.Intrinsic) -> None:
        form = node.form
        assert isinstance(form, Product)
        is_async = form.family is Family.WGMMA
        if is_async:
            self._converge(node)
        else:  # the lanes meet, as at a vote, and that orders no memory
            meeting = self.emit(codes.BALLOT, node, constant(_U32, codes.ALL_LANES), constant(Scalar.BOOL, 1))
            meeting.result, meeting.size = self.evaluator.scope.register(_U32).number, 4
        values = self.arguments(node)
        adds = values.pop(0) if is_async else constant(Scalar.BOOL, 1)

        def take(role: Role, slot: int, is_described: bool = False, is_in_memory: bool = False) -> async_state.Fragment:
            made = copy(_fragment(form, role, (form.a, form.b, form.c, form.d)[slot], slot, is_described))
            count = 1 if is_described or (is_in_memory and not is_async) else made.words
            made.operands = [self.evaluator.operand(values.pop(0)) for _ in range(count)]
            made.operand_count, made.is_in_memory = count, is_in_memory
            return made

        is_wmma = form.family is Family.WMMA
        product = async_state.Product(m=form.m, n=form.n, k=form.k, saturates=form.saturates, negates=form.negates)
        product.bias = form.k // 2 * form.counts_differences
        product.a = take(Role.A, 0, form.describes_a, is_wmma)
        product.b = take(Role.B, 1, is_async, is_wmma)
        product.c = take(Role.SUMS, 2, False, is_wmma or is_async)
        product.d = product.c if is_async else take(Role.SUMS, 3, False, True)
        op = codes.ASYNC_PRODUCT if is_async else codes.MATRIX_PRODUCT
        self.emit(op, node, self._open_group(codes.PRODUCTS), adds).product = product

    def _arrange(self, node: ir.Intrinsic) -> None:
        form = node.form
        assert isinstance(form, Arrangement)
        if moves := fragments.arrangement(form):
            pointer = self.evaluator.operand(*self.arguments(node))
            source, target = (fragments.moved(places, form, slot) for slot, places in enumerate(moves))
            for side in source, target:
                side.operands, side.operand_count, side.is_in_memory = [pointer], 1, True
            self.emit(codes.MATRIX_ARRANGE, node).product = async_state.Product(n=len(moves[0]), c=source, d=target)
