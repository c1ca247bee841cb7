"""Random divergent programs, with calls and locals, against a plain walk of the IR for one thread at a time."""

import random

import numpy as np
import pytest

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_ir.meanings import fold
from cuda_lint_ir.operations import Op
from cuda_lint_ir.shapes import ArrayShape, Leaf, Member, RecordShape
from cuda_lint_simulator.bytecode import statements
from cuda_lint_simulator.run import simulate
from tests.simulator.builder import I32, Array, Builder, Term, apply, pointer_to

THREADS = 12
QUAD = RecordShape("Quad", (Member("cells", 0, ArrayShape(Leaf(I32), 4)),), 16, 4)


class Generator:
    """A function `(quad, x, fuel)`. It may call any of `functions`, itself included, while it has fuel."""

    def __init__(self, chooser, functions, builder):
        self.random, self.functions, self.builder = chooser, functions, builder
        quad, x, self.fuel = builder.parameters
        self.quads, self.numbers, self.labels = [quad], [x], []
        own = builder.local(QUAD, I32)
        for index in range(4):
            own[index] = self.value()
        self.quads += [own, Array(builder, builder.let(own).node, I32)]
        self.fixed = [builder.let(self.value(0)), builder.let(chooser.randrange(9))]
        self.numbers += [builder.let(self.value()) for _ in range(2)]
        self.block(3)
        builder.leave(self.value() + own[0] + own[3])

    def value(self, depth=2):
        choice = self.random.randrange(8 if depth else 4)
        if choice == 0:
            return Term(ir.Const(I32, self.random.randrange(3)))
        if choice < 3:
            return self.random.choice(self.numbers + getattr(self, "fixed", []))
        if choice == 3:
            return self.random.choice(self.quads)[self.index()]
        if choice == 4:
            return apply(Op.SELECT, self.condition(), self.value(depth - 1), self.value(depth - 1))
        return apply(self.random.choice([Op.ADD, Op.SUB, Op.MUL, Op.XOR]), self.value(depth - 1), self.value(depth - 1))

    def index(self):
        return self.numbers[0] & 3 if self.random.random() < 0.05 else self.random.randrange(4)

    def condition(self):
        return (self.value(0) & 3) < (self.value(0) & 3)

    def block(self, depth):
        for _ in range(self.random.randint(1, 4)):
            self.random.choice(
                [self.assign, self.store, self.copy, self.call, self.call, self.leave]
                + [self.branch, self.loop, self.counted, self.labelled] * bool(depth)
            )(depth - 1)

    def assign(self, _):
        self.builder.set(self.random.choice(self.numbers), self.value())

    def store(self, _):
        self.random.choice(self.quads)[self.index()] = self.value()

    def copy(self, _):
        target, source = self.random.choices(self.quads, k=2)
        self.builder.add(ir.Copy, target.node, source.node, QUAD, self.builder.span())

    def call(self, _):
        builder = self.builder
        with builder.when(self.fuel > 0):
            arguments = self.random.choice(self.quads), self.value(self.random.randrange(2)), self.fuel - 1
            builder.call(self.random.choice(self.functions), *arguments)
            builder.statements[-1].result = self.random.choice(self.numbers).node.variable

    def leave(self, _):
        with self.builder.when(self.condition()):
            if self.labels:
                self.builder.add(ir.Break, self.random.choice(self.labels))
            else:
                self.builder.leave(self.value())

    def branch(self, depth):
        with self.builder.when(self.condition()):
            self.block(depth)
        with self.builder.otherwise():
            self.block(depth)

    def loop(self, depth):
        with self.builder.count(0, self.builder.let(self.value(0) & 3)):
            self.block(depth)

    def counted(self, _):
        """A loop that can be unrolled."""
        with self.builder.count(self.random.randrange(2), self.random.randrange(5)) as counter:
            self.fixed.append(counter)
            for _ in range(self.random.randint(1, 3)):
                self.random.choice([self.assign, self.store])(0)
            self.fixed.pop()
        self.builder.set(self.numbers[-1], self.numbers[-1] + counter)

    def labelled(self, depth):
        self.labels.append(ir.Label())
        with self.builder.inside(self.builder.add(ir.Block, self.labels[-1], []).body):
            self.block(depth)
        self.labels.pop()


class Leave(Exception):
    pass


class Walker:
    """One thread. Memory is a dictionary of 32-bit words."""

    def __init__(self, rank):
        self.rank, self.memory, self.top = rank, {}, 1 << 20

    def call(self, function, arguments):
        variables = dict(zip(function.body.parameters, arguments, strict=True))
        for variable in function.body.variables:
            if variable.in_memory:
                variables[variable] = self.top = self.top + variable.shape.size
        try:
            self.run(function.body.statements, variables)
        except Leave as leave:
            return leave.args[0]

    def value(self, node, variables):
        match node:
            case ir.Const():
                return node.value
            case ir.Where():
                return self.rank
            case ir.Get(variable=variable) | ir.AddressOf(target=variable):
                return variables[variable]
            case ir.Index():
                return self.value(node.base, variables) + self.value(node.index, variables) * node.scale
            case ir.Load():
                return self.memory[self.value(node.address, variables)]
        operands = [self.value(operand, variables) for operand in node.operands]
        return fold(node.op, node.operands[-1].type, node.type, *operands)

    def run(self, body, variables):
        def value(node):
            return self.value(node, variables)

        for node in body:
            match node:
                case ir.Set():
                    variables[node.variable] = value(node.value)
                case ir.Store():
                    self.memory[value(node.address)] = value(node.value)
                case ir.Copy():
                    self.memory |= {
                        value(node.target) + at: self.memory[value(node.source) + at] for at in (0, 4, 8, 12)
                    }
                case ir.If():
                    self.run(node.then if value(node.condition) else node.otherwise, variables)
                case ir.Loop():
                    while value(node.condition):
                        self.run(node.body + node.step, variables)
                case ir.Call():
                    variables[node.result] = self.call(node.callee.function, list(map(value, node.arguments)))
                case ir.Break():
                    raise Leave(node.label)
                case ir.Return():
                    raise Leave(value(node.value))
                case ir.Block():
                    try:
                        self.run(node.body, variables)
                    except Leave as leave:
                        if leave.args[0] is not node.label:
                            raise


def random_kernel(seed):
    chooser = random.Random(seed)
    functions = [Builder(is_kernel=False, quad=pointer_to(I32), x=I32, fuel=I32) for _ in range(3)]
    for function in functions:
        Generator(chooser, functions, function)
    kernel = Builder(out=pointer_to(I32))
    quad = kernel.local(QUAD, I32)
    for index in range(4):
        quad[index] = kernel.rank * (index + 3) >> 1
    results = [kernel.call(functions[0], quad, kernel.rank, 2, gives=I32), *(quad[index] for index in range(4))]
    for place, result in enumerate(results):
        kernel.parameters[0][kernel.rank * 5 + place] = result
    return kernel.finish()


@pytest.mark.parametrize("limit", [600, 0], ids=["inlined", "called"])
def test_each_thread_computes_what_it_would_alone(limit, mode, monkeypatch):
    monkeypatch.setattr(statements, "MAX_INLINED_STATEMENTS", limit)
    for seed in range(25):
        kernel, out = random_kernel(seed), np.zeros((THREADS, 5), np.int32)
        assert simulate(kernel, Launch(Dim3(1), Dim3(THREADS)), {"out": out}, mode=mode).faults == ()
        for rank in range(THREADS):
            walker = Walker(rank)
            walker.call(kernel, [0])
            assert out[rank].tolist() == [walker.memory[20 * rank + 4 * place] for place in range(5)], (seed, rank)
