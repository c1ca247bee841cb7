"""Tells a class's own copy and move operations from those that the compiler writes for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import OverLimit, Unsupported
from ..syntax.declarations import CONSTRUCTOR, DESTRUCTOR
from . import ranking, types
from .evaluation import Operand
from .types import CONST, Class, Reference, Type

if TYPE_CHECKING:
    from .functions import Instance, Overload
    from .records import Record

ASSIGNMENT = "operator="


def declared(record: Record, name: str) -> dict[Overload, Type]:
    """The copy and move constructors, or assignments, that the class declares, each with its parameter's type."""
    found = {}
    overloads = record.methods(name) if _may_take_own_class(record, name) else None
    for overload in overloads.candidates if overloads else ():
        try:
            if overload.parameter_runs and not overload.template_parameters and overload.least_arguments <= 1:
                parameter = overload.instance({}).parameter_types[0]
                if types.dereferenced(parameter).plain == record.type:
                    found[overload] = parameter
        except OverLimit:
            raise
        except Unsupported:
            continue
    return found


def _may_take_own_class(record: Record, name: str) -> bool:
    """A quick test that spares most classes the reading of their constructors."""
    written = (getattr(each, "parameters", None) for each in record.scope.declarations(name))
    return any(each and (name == ASSIGNMENT or not {"&", "&&"}.isdisjoint(each.texts)) for each in written)


def has_code(record: Record, name: str) -> bool:
    """Whether a copy or move constructor, or assignment, of the class has a body of its own."""
    return any(not each.is_defaulted for each in declared(record, name))


def only_mover(record: Record) -> Instance | None:
    """The move constructor of a class that cannot be copied. Where a model of ours copies it, the library moves it."""
    own = declared(record, CONSTRUCTOR)
    movers = [each for each, parameter in own.items() if isinstance(parameter, Reference) and parameter.is_rvalue]
    return movers[0].instance({}) if movers and len(own) == 1 and not movers[0].is_defaulted else None


def prefers_implicit(chosen: Instance, source: Operand, type: Type) -> bool:
    """Whether a memberwise copy or move suits an object of the class better than the function that was chosen."""
    if not (isinstance(type, Class) and isinstance(source.type, Class) and type.record in source.type.record.lineage()):
        return False
    if chosen.overload.is_defaulted:
        return True
    if chosen.parameter_types[:1] == (type.plain,) and chosen.declaration.name == CONSTRUCTOR:
        return True  # a template never gives a constructor that takes its own class by value
    own = ranking.convert(source, chosen.parameter_types[0]) if chosen.parameter_types else None
    for parameter in _implicit(type.record, chosen.declaration.name):
        if theirs := ranking.convert(source, parameter, allow_user=False):
            verdict = ranking.compare(theirs, own) if own else -1
            if verdict < 0 or (verdict == 0 and chosen.overload.template_parameters):
                return True
    return False


def _implicit(record: Record, name: str) -> list[Type]:
    """The parameter types of the defaulted copy and move operations, written out or not."""
    own = declared(record, name)
    found = [parameter for overload, parameter in own.items() if overload.is_defaulted]
    if not own:
        found.append(Reference(record.type.qualified(CONST)))
        other = ASSIGNMENT if name == CONSTRUCTOR else CONSTRUCTOR
        if not (declared(record, other) or record.scope.declarations(DESTRUCTOR)):
            found.append(Reference(record.type, is_rvalue=True))
    return found
