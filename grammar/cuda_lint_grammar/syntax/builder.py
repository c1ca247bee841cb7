"""Builds syntax trees as Lark reduces. Each method is named after a rule or an alias in `cuda.lark`."""

from __future__ import annotations

from typing import Any

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from ..preprocess import literals
from ..preprocess.operators import PRECEDENCE
from ..preprocess.tokens import Token, join
from . import tree
from .terminals import Terminal

Children = list[Any]
_PRECEDENCE = PRECEDENCE | dict.fromkeys((".*", "->*"), max(PRECEDENCE.values()) + 1)
_ABSTRACT = tree.Declarator()


def _compound(body: Terminal) -> tree.Compound:
    return tree.Compound(body.payload, body.token.span)


def _place(child: Terminal | tree.Name) -> Token | Span:
    return child.token if isinstance(child, Terminal) else child.span


def _derive(
    inner: tree.Declarator | None, derivation: tree.PointerTo | tree.ArrayOf | tree.FunctionOf
) -> tree.Declarator:
    inner = inner or _ABSTRACT
    return tree.Declarator(inner.name, inner.span, (derivation, *inner.derivations), inner.is_pack, inner.bindings)


class TreeBuilder:
    def compound(self, children: Children) -> tree.Compound:
        return _compound(children[0])

    def if_statement(self, children: Children) -> tree.If:
        return self.if_with_setup([*children[:3], None, *children[3:]])

    def if_with_setup(self, children: Children) -> tree.If:
        keyword, constexpr, opener, setup, condition, closer, then, otherwise = children
        arms = _compound(then), otherwise and _compound(otherwise)
        return tree.If(bool(constexpr), setup, condition, *arms, opener.payload, join(keyword.token, closer.token))

    def for_statement(self, children: Children) -> tree.Loop:
        keyword, opener, setup, condition, step, closer, body = children
        return tree.Loop(setup, condition, step, _compound(body), opener.payload, join(keyword.token, closer.token))

    def range_statement(self, children: Children) -> tree.RangeLoop:
        return self.range_with_setup([*children[:2], None, *children[2:]])

    def range_with_setup(self, children: Children) -> tree.RangeLoop:
        keyword, _, setup, (specifiers, span), declarator, items, closer, body = children
        variable = tree.TypeId(specifiers, declarator, span)
        return tree.RangeLoop(setup, variable, items, _compound(body), join(keyword.token, closer.token))

    def while_statement(self, children: Children) -> tree.Loop:
        keyword, opener, condition, closer, body = children
        return tree.Loop(None, condition, None, _compound(body), opener.payload, join(keyword.token, closer.token))

    def do_statement(self, children: Children) -> tree.Loop:
        keyword, body, _, opener, condition, _ = children
        return tree.Loop(None, condition, None, _compound(body), opener.payload, keyword.token.span, tests_first=False)

    def switch_statement(self, children: Children) -> tree.Switch:
        return self.switch_with_setup([*children[:2], None, *children[2:]])

    def switch_with_setup(self, children: Children) -> tree.Switch:
        keyword, _, setup, condition, closer, body = children
        return tree.Switch(setup, condition, _compound(body), join(keyword.token, closer.token))

    def jump(self, children: Children) -> tree.Jump:
        return tree.Jump(children[0].text, children[1], children[0].token.span)

    def asm(self, children: Children) -> tree.Asm:
        keyword, _, template, *sections, closer = children
        outputs, inputs = [*sections, (), ()][:2]
        return tree.Asm(template.value, outputs, inputs, join(keyword.token, closer.token))

    def asm_section(self, children: Children) -> tuple[tree.AsmOperand, ...]:
        return tuple(operand for operand in children if operand)

    def asm_operand(self, children: Children) -> tree.AsmOperand | None:
        name, _, constraint, _, value, _ = children
        label = name.text if isinstance(name, tree.Name) else ""
        return tree.AsmOperand(constraint.value, value, label) if value else None

    def declaration(self, children: Children) -> tree.Declaration:
        (specifiers, span), *declared = children
        return tree.Declaration(specifiers, tuple(declared), span)

    def bit_field(self, children: Children) -> tree.Declared:
        return tree.Declared(children[0] or _ABSTRACT, tuple(children[3:]) or None, bit_width=children[1])

    def uninitialized(self, children: Children) -> tree.Declared:
        return tree.Declared(children[0])

    def copy_initialized(self, children: Children) -> tree.Declared:
        return tree.Declared(children[0], (children[2],))

    def list_initialized(self, children: Children) -> tree.Declared:
        return tree.Declared(children[0], (children[1],))

    def direct_initialized(self, children: Children) -> tree.Declared:
        return tree.Declared(children[0], children[2], is_direct=True)

    def parameter(self, children: Children) -> tree.Parameter:
        return tree.Parameter(children[0], children[-1] if len(children) > 1 else None)

    def type(self, children: Children) -> tree.TypeId:
        (specifiers, span), declarator = children
        return tree.TypeId(specifiers, declarator or _ABSTRACT, span)

    def specifiers(self, children: Children) -> tuple[tree.Specifiers, Any]:
        words, named = [], None
        for child in children:
            if isinstance(child, Terminal) and child.type != "DEFINITION":
                words.append(child.text)
            else:
                named = child.payload if isinstance(child, Terminal) else child
        return tree.Specifiers(tuple(words), named), join(_place(children[0]), _place(children[-1]))

    def pointer_declarator(self, children: Children) -> tree.Declarator:
        symbol, *qualifiers, inner = children
        words = tuple(each.text for each in qualifiers)
        return _derive(inner, tree.PointerTo(symbol.token.text, words, symbol.payload))

    def pack_declarator(self, children: Children) -> tree.Declarator:
        inner: tree.Declarator = children[1] or _ABSTRACT
        return replace(inner, is_pack=True)

    def named_declarator(self, children: Children) -> tree.Declarator:
        return tree.Declarator(children[0].text, children[0].token.span)

    def binding_declarator(self, children: Children) -> tree.Declarator:
        return tree.Declarator("", children[0].token.span, bindings=children[0].payload)

    def nested_declarator(self, children: Children) -> Any:
        return children[0]

    def array_declarator(self, children: Children) -> tree.Declarator:
        return _derive(children[0], tree.ArrayOf(children[1]))

    def function_declarator(self, children: Children) -> tree.Declarator:
        return _derive(children[0], tree.FunctionOf(children[1].payload))

    def segmented_name(self, children: Children) -> tree.Name:
        is_rooted = isinstance(children[0], Terminal)
        segments = children[is_rooted::2]
        span = segments[0][1] if len(segments) == 1 else join(segments[0][1], segments[-1][1])
        return tree.Name(tuple(segment for segment, _ in segments), is_rooted, span)

    def plain_segment(self, children: Children) -> tuple[tree.Segment, Any]:
        return tree.Segment(children[0].text), children[0].token.span

    def template_segment(self, children: Children) -> tuple[tree.Segment, Any]:
        name, arguments, closer = children
        return tree.Segment(name.text, arguments), join(name.token, closer.token)

    def decltype_segment(self, children: Children) -> tuple[tree.Segment, Any]:
        keyword, _, operand, closer = children
        return tree.Segment("decltype", decltype=operand), join(keyword.token, closer.token)

    def arguments(self, children: Children) -> tuple[tree.Expression, ...]:
        return tuple(children)

    def expansion(self, children: Children) -> tree.Expansion:
        return tree.Expansion(children[0], children[0].span)

    def designated(self, children: Children) -> tree.Designated:
        return tree.Designated(children[1].text, children[3], children[3].span)

    def braces(self, children: Children) -> tree.Braces:
        return tree.Braces(children[1], join(children[0].token, children[2].token))

    def comma(self, children: Children) -> tree.Binary:
        left, right = children
        return tree.Binary(",", left, right, join(left.span, right.span))

    def assign(self, children: Children) -> tree.Binary:
        left, operator, right = children
        return tree.Binary(operator.text, left, right, join(left.span, right.span))

    def choice(self, children: Children) -> tree.Conditional:
        condition, chosen, other = children
        return tree.Conditional(condition, chosen, other, join(condition.span, other.span))

    def binary(self, children: Children) -> Any:
        if len(children) == 3:
            left, operator, right = children
            return tree.Binary(operator.text, left, right, join(left.span, right.span))
        operands, operators = [children[0]], list[str]()

        def reduce() -> None:
            right, left = operands.pop(), operands.pop()
            operands.append(tree.Binary(operators.pop(), left, right, join(left.span, right.span)))

        for at in range(1, len(children), 2):
            operator = children[at].text
            while operators and _PRECEDENCE[operators[-1]] >= _PRECEDENCE[operator]:
                reduce()
            operators.append(operator)
            operands.append(children[at + 1])
        while operators:
            reduce()
        return operands[0]

    def prefix(self, children: Children) -> tree.Unary:
        operator, operand = children
        return tree.Unary(operator.text, operand, join(operator.token, operand.span))

    def measured_type(self, children: Children) -> tree.Unary:
        operator, _, measured, closer = children
        return tree.Unary(operator.text, measured, join(operator.token, closer.token))

    def c_cast(self, children: Children) -> tree.Cast:
        opener, target, _, operand = children
        return tree.Cast("", target, operand, join(opener.token, operand.span))

    def named_cast(self, children: Children) -> tree.Cast:
        keyword, targets, _, _, operand, closer = children
        span = join(keyword.token, closer.token)
        return tree.Cast(keyword.text, targets[0] if targets else tree.Braces((), span), operand, span)

    def subscript(self, children: Children) -> tree.Subscript:
        base, position, closer = children
        return tree.Subscript(base, position, join(base.span, closer.token))

    def call(self, children: Children) -> tree.Call:
        callee, _, arguments, closer = children
        return tree.Call(callee, arguments, join(callee.span, closer.token))

    def launch(self, children: Children) -> tree.Call:
        callee, configuration, opener, arguments, _ = children
        return tree.Call(callee, arguments, join(callee.span, opener.token), configuration)

    def braced_call(self, children: Children) -> tree.Cast:
        target, braces = children
        return tree.Cast("", target, braces, join(target.span, braces.span))

    def member_access(self, children: Children) -> tree.Member:
        base, access, name = children
        return tree.Member(base, access.text == "->", name, join(base.span, name.span))

    def postfix_step(self, children: Children) -> tree.Postfix:
        operand, operator = children
        return tree.Postfix(operator.text, operand, join(operand.span, operator.token))

    def literal(self, children: Children) -> tree.Literal:
        return tree.Literal(children[0].text, children[0].token.span)

    def string(self, children: Children) -> tree.String:
        value = "".join(literals.characters(each.text) for each in children)
        return tree.String(value, join(children[0].token, children[-1].token), tuple(each.text for each in children))

    def builtin_type(self, children: Children) -> tree.TypeId:
        words = tuple(children[0].text.split())
        return tree.TypeId(tree.Specifiers(words, None), _ABSTRACT, children[0].token.span)

    def parenthesized(self, children: Children) -> Any:
        opener, inner, closer = children
        # A name keeps its own span, which reads better than one with the brackets.
        if not isinstance(inner, tree.Name):
            inner.span = join(opener.token, closer.token)
        if isinstance(inner, (tree.Name, tree.Member)):
            inner.is_parenthesized = True
        return inner

    def fold(self, children: Children) -> tree.Fold:
        opener, left, dots, right, closer = children
        return tree.Fold(dots.text, left, right, join(opener.token, closer.token))
