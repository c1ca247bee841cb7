"""Copies IR while folding what becomes constant. A subclass says what changes on the way."""

from __future__ import annotations

from copy import copy
from typing import Any

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.source import Span

from . import folding


class Rewriter:
    def span(self, original: Span) -> Span:
        return original

    def variable(self, original: ir.Variable) -> ir.Variable:
        return original

    def get(self, node: ir.Get) -> ir.Expression:
        return node

    def load(self, node: ir.Load) -> ir.Expression:
        return folding.load(
            node.type, self.expression(node.address), self.span(node.span), node.volatile, node.unaligned
        )

    def unknown(self, node: ir.Unknown) -> ir.Unknown:
        found = copy(node)
        found.key, found.span = self.expression(node.key), self.span(node.span)
        return found

    def assignment(self, node: ir.Set) -> list[ir.Statement]:
        return [ir.Set(self.variable(node.variable), self.expression(node.value), self.span(node.span))]

    def expression(self, node: ir.Expression) -> ir.Expression:
        if type(node) is ir.Get:
            return self.get(node)
        if type(node) is ir.Apply:
            return folding.apply(node.op, *map(self.expression, node.operands), result=node.type, written=node.written)
        if type(node) is ir.Index:
            return folding.index(self.expression(node.base), self.expression(node.index), node.scale)
        if type(node) is ir.Load:
            return self.load(node)
        if type(node) is ir.AddressOf and isinstance(node.target, ir.Variable):
            variable = self.variable(node.target)
            return node if variable is node.target else ir.AddressOf(variable)
        return self.unknown(node) if type(node) is ir.Unknown else node

    def statements(self, nodes: list[ir.Statement]) -> list[ir.Statement]:
        return [each for node in nodes for each in self.statement(node)]

    def statement(self, node: ir.Statement) -> list[ir.Statement]:
        if type(node) is ir.Set:
            return self.assignment(node)
        if type(node) is ir.If:
            condition = self.expression(node.condition)
            if isinstance(condition, ir.Const):
                return self.statements(node.then if condition.value else node.otherwise)
            return [ir.If(condition, self.statements(node.then), self.statements(node.otherwise), self.span(node.span))]
        clone = copy(node)
        for name in node.__struct_fields__:
            setattr(clone, name, self._field(getattr(node, name)))
        return [clone]

    def _field(self, value: Any) -> Any:
        if isinstance(value, Span):
            return self.span(value)
        if type(value) is ir.Variable:
            return self.variable(value)
        if type(value) is tuple:
            return tuple(map(self._field, value))
        if type(value) is list:
            return self.statements(value)
        return self.expression(value) if isinstance(value, ir.Expression) else value
