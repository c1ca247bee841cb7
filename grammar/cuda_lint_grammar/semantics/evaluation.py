"""All that `semantics/` needs of `lowering/`, and the only module that may import it from here.

C++ makes the two depend on each other: a type can hold a constant expression or a `decltype`, and a function's result
type can depend on its body. Everything else goes one way, from `lowering/` to `semantics/`, so the
imports here wait until they are called.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir

from ..lowering.operands import FunctionSet, InitList, Operand, stand_in
from ..syntax import tree
from .entities import Constant, Entity, FunctionValue
from .types import Type

if TYPE_CHECKING:
    from ..lowering.inlining import Plan
    from .functions import Instance
    from .scopes import Scope

__all__ = ["FunctionSet", "InitList", "Operand", "Plan", "stand_in"]


def constant(written: tree.Expression, scope: Scope) -> Constant | FunctionValue | None:
    """The value of a constant expression, or None if it cannot be worked out."""
    from ..lowering import constants

    return constants.evaluate(written, scope)


def declared_type(written: tree.Expression, scope: Scope, as_expression: bool = False) -> Type:
    """`decltype`. It raises `Unsupported` for an expression that is ill formed."""
    from ..lowering import constants

    return constants.declared_type(written, scope, as_expression)


def variable(scope: Scope, type: Type, declared: tree.Declared, specifiers: frozenset[str]) -> Entity:
    """What the name of a variable outside any function stands for: a constant, or its storage."""
    from ..lowering import statics

    return statics.variable(scope, type, declared, specifiers)


def body(instance: Instance) -> ir.Body:
    """Lowers a function, which also settles a result type of `auto`."""
    from ..lowering import bodies

    return bodies.lower(instance)


def parameters_in_result(instance: Instance) -> dict[str, Entity]:
    """The parameters as a trailing result type sees them."""
    from ..lowering import bodies

    return bodies.stand_in_parameters(instance)


def failed_assertions(instance: Instance) -> int:
    """How many of the `static_assert`s at the top level of a function's body are false."""
    from ..lowering import statements

    return statements.failed_assertions(instance)
