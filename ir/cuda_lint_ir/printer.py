"""The IR as text, for `cuda-lint ir` and for golden tests."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from . import nodes as ir
from .operations import Scope
from .shapes import ArrayShape, Leaf, Shape
from .tensors import Arrangement, Product
from .walk import reachable


def format_kernel(kernel: ir.Function) -> str:
    """A kernel, after the globals that it uses and before the functions that it calls."""
    functions, variables = reachable(kernel)
    sections = ["\n".join(map(_format_global, variables))] if variables else []
    sections += ["\n".join(_FunctionPrinter(function).lines()) for function in functions]
    return "\n\n".join(sections) + "\n"


def format_shape(shape: Shape) -> str:
    if isinstance(shape, Leaf):
        return shape.scalar.label
    if isinstance(shape, ArrayShape):
        return f"[{shape.length or ''}]{format_shape(shape.element)}"
    return f"{shape.name}:{shape.size}"


def _format_scope(scope: Scope) -> str:
    return "" if scope is Scope.DEVICE else f".{scope.name.lower()}"


def _format_form(form: Product | Arrangement | None) -> str:
    if form is None:
        return ""
    elements = (form.d, form.a, form.b) if isinstance(form, Product) else (form.element,)
    return f".m{form.m}n{form.n}k{form.k}.{'.'.join(each.label for each in elements)}"


def _format_global(variable: ir.Global) -> str:
    return f"{'dynamic ' * variable.is_dynamic}{variable.space.value} @{variable.name}: {format_shape(variable.shape)}"


class _FunctionPrinter:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.labels: dict[ir.Label, str] = {}
        self.names: dict[ir.Variable, str] = {}
        uses: Counter[str] = Counter()
        for variable in function.body.variables:
            uses[variable.name] += 1
            is_first = variable.name and uses[variable.name] == 1
            self.names[variable] = variable.name if is_first else f"{variable.name}%{uses[variable.name]}"

    def lines(self) -> Iterator[str]:
        body = self.function.body
        parameters = ", ".join(f"{self.names[each]}: {format_shape(each.shape)}" for each in body.parameters)
        yield f"{'kernel' if self.function.kernel else 'function'} {self.function.name}({parameters}):"
        for variable in body.variables:
            if variable.in_memory:
                yield f"  local {self.names[variable]}: {format_shape(variable.shape)}"
        yield from self.block(body.statements)

    def block(self, statements: Iterable[ir.Statement]) -> Iterator[str]:
        return (f"  {line}" for statement in statements for line in self.statement(statement))

    def label(self, label: ir.Label) -> str:
        return self.labels.setdefault(label, f"L{len(self.labels) + 1}")

    def statement(self, node: ir.Statement) -> Iterator[str]:
        match node:
            case ir.If():
                yield f"if {self.expression(node.condition)}:"
                yield from self.block(node.then)
                if node.otherwise:
                    yield "else:"
                    yield from self.block(node.otherwise)
            case ir.Block():
                yield f"block {self.label(node.label)}:"
                yield from self.block(node.body)
            case ir.Loop():
                yield f"loop {self.label(node.label)}:"
                yield from self.block(node.head)
                yield f"  while {self.expression(node.condition)}"
                yield from self.block(node.body + node.step)
            case _:
                yield self.simple(node)

    def simple(self, node: ir.Statement) -> str:
        match node:
            case ir.Set():
                return f"{self.names[node.variable]} = {self.expression(node.value)}"
            case ir.Store():
                return self.call(f"{'volatile ' * node.volatile}store", (node.address, node.value))
            case ir.Copy():
                return self.call(f"copy.{format_shape(node.shape)}", (node.target, node.source))
            case ir.Atomic():
                name = f"atomic_{node.op.value}.{node.type.label}{_format_scope(node.scope)}"
                return self.call(name, (node.address, *node.operands), node.result)
            case ir.Intrinsic():
                return self.call(
                    node.effect.value + _format_scope(node.scope) + _format_form(node.form), node.arguments, node.result
                )
            case ir.HostCall():
                return self.call(f"host_{node.op.value}", node.arguments, node.result)
            case ir.Call():
                return self.call(f"call {self.expression(node.callee)}", node.arguments, node.result)
            case ir.Print():
                return self.call("print", (node.format, *node.arguments))
            case ir.Opaque():
                return self.call("opaque", (node.what, *node.pointers))
            case ir.Break():
                return f"break {self.label(node.label)}"
            case ir.Return():
                return f"return {self.expression(node.value)}" if node.value else "return"
            case ir.LaunchKernel():
                sizes = self.call(
                    f"launch {self.expression(node.kernel)}", (*node.grid, *node.block, node.shared_bytes)
                )
                return self.call(sizes, node.arguments)
        raise TypeError(node)

    def call(self, name: str, arguments: Iterable[ir.Expression | str], result: ir.Variable | None = None) -> str:
        listed = ", ".join(json.dumps(each) if isinstance(each, str) else self.expression(each) for each in arguments)
        return f"{self.names[result]} = {name}({listed})" if result else f"{name}({listed})"

    def expression(self, node: ir.Expression) -> str:
        match node:
            case ir.Const():
                return f"{node.value + 0}{'' if node.type.label == 'i32' else ':' + node.type.label}"
            case ir.Get():
                return self.names[node.variable]
            case ir.AddressOf():
                return f"@{node.target.name}" if isinstance(node.target, ir.Global) else f"&{self.names[node.target]}"
            case ir.FunctionAddress():
                return node.function.name
            case ir.Where():
                return node.coordinate.value.upper()
            case ir.Apply():
                return self.call(f"{node.op.value}.{node.type.label}", node.operands)
            case ir.Index():
                scale = f" * {node.scale}" if node.scale != 1 else ""
                return f"{self.expression(node.base)} + {self.expression(node.index)}{scale}"
            case ir.Load():
                return self.call(f"{'volatile ' * node.volatile}load.{node.type.label}", (node.address,))
            case ir.Unknown():
                return self.call(f"unknown.{node.type.label}", (node.what, node.key))
