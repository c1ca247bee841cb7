import importlib
import pkgutil

from cuda_lint_grammar.semantics.entities import Constant
from cuda_lint_grammar.semantics.types import INT, UnknownType
from cuda_lint_ir.structs import Struct


def descendants(base):
    return [each for child in base.__subclasses__() for each in (child, *descendants(child))]


def test_a_struct_with_its_own_equality_has_the_inequality_to_match():
    for name in ("cuda_lint", "cuda_lint_ir", "cuda_lint_grammar", "cuda_lint_analyzer"):
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
    own = [each for each in descendants(Struct) if each.__module__.startswith("cuda_lint") and "__eq__" in vars(each)]
    assert Constant in own
    assert [each for each in own if "__ne__" not in vars(each)] == []


def test_what_a_comparison_leaves_out_makes_no_difference_either_way():
    for one, other in (Constant(INT, 1), Constant(INT, 1, True)), (UnknownType("T"), UnknownType("T", "a reason")):
        assert (one == other, one != other, len({one, other})) == (True, False, 1)
