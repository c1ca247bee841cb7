"""Workable arguments for a template that nothing in sight instantiates. Each guess is named as an assumption.

The first guess goes by the parameter's name. Numbers are then changed until the function's `static_assert`s hold, and
types until its code can be read: a float that is used as an index becomes an int, and one that is called a functor.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk

from ..errors import OverLimit, Unsupported
from ..semantics import evaluation, resolve, templates, types
from ..semantics.entities import Constant, Entity, Template
from ..semantics.types import Enumeration, Pointer, Type, UnknownType
from . import similar_classes
from .misfits import Misfit, Need
from .names import Spelling, template_values

if TYPE_CHECKING:
    from ..semantics.functions import Instance, Overload
    from ..semantics.scopes import Scope
    from ..semantics.templates import TemplateParameter

VARIANTS = 3
_OTHER_NUMBERS = (32, 64, 128, 256, 16, 8, 4, 2, 1, 512, 1024, 0)
_MOST_NUMBER_TRIALS = 120  # each reads only the assertions
_MOST_TYPE_TRIALS = 12  # each lowers the function and its callees
_TOKENS_IN_A_TRIAL = 30_000  # since a host function may lead to thousands of instances
_TOKENS_IN_ALL_TRIALS = 90_000
_STAND_INS = {"__cl_sum": "a function that adds its arguments", "__cl_comparison": "a function that compares with <"}

Arguments = dict[str, Entity]


def complete(overload: Overload, known: Arguments, variant: int = 0) -> Instance:
    """The instance for the known arguments, with a guess for each that is missing or unknown."""
    missing = [each for each in overload.template_parameters if _is_missing(each, known.get(each.name))]
    if not missing:
        return overload.instance(known)
    key = (*known.items(), variant)
    if key not in overload.guessed:
        guesser = _Guesser(overload, missing)
        first = overload.guessed.get((*known.items(), 0))
        kept = {each.name: first.scope.names[each.name] for each in missing if first and each.value_type is None}
        chosen = guesser.fit_numbers(guesser.first_guess(known | kept, variant, kept))
        with suppress(Unsupported):
            overload.guessed[key] = guesser.instance(chosen)  # what a call of itself gets, during the trials
        overload.guessed[key] = guesser.instance(chosen if first else guesser.fit_types(chosen))
    return overload.guessed[key]


def _is_missing(parameter: TemplateParameter, given: Entity | None) -> bool:
    return isinstance(given, UnknownType) or (given is None and not parameter.default and not parameter.is_pack)


def variants(overload: Overload, count: int) -> list[Instance]:
    """Up to `count` instances. A guess that the declaration itself refuses is passed over."""
    found: list[Instance] = []
    refusal = None
    for variant in range(VARIANTS if overload.template_parameters else 1):
        try:
            found += [complete(overload, {}, variant)] if len(found) < count else []
        except Unsupported as error:
            refusal = error
    if refusal and not found:
        raise refusal
    return found


def class_instance(template: Template) -> Entity:
    """For a launch in a method of a class template."""
    declared = [each for each in templates.primary_parameters(template) if not each.default and not each.is_pack]
    return templates.instantiate(template, tuple(_not_given(each.name) for each in declared))


def _not_given(name: str) -> UnknownType:
    return UnknownType(name, f"the template argument {name}, which no code in sight supplies")


def by_name(parameter: TemplateParameter, scope: Scope, variant: int = 0) -> Entity:
    """A guess from the parameter's name and type alone."""
    name = parameter.name
    if parameter.is_template:
        return _not_given(name)
    if parameter.value_type is None:
        if name[0].islower() and isinstance(namesake := scope.unit.prelude.find_here(name), Type):
            return namesake  # as in `template <class half, class curandState>`
        if Spelling.FUNCTION_TYPE.matches(name):
            return _function_object(name, scope)
        return Pointer(_number_type(name)) if Spelling.POINTER_TYPE.matches(name) else _number_type(name)
    type = resolve.type_id(parameter.value_type, scope).plain
    if type == types.BOOL:
        return Constant(type, variant != 1)
    if isinstance(type, Enumeration):
        names = list(type.info.declaration.enumerators)
        return (type.info.enumerator(names[variant % len(names)]) if names else None) or _not_given(name)
    if isinstance(type, UnknownType) or type == resolve.AUTO:
        type = types.INT
    return Constant(type, template_values(name)[variant]) if isinstance(type, types.Arithmetic) else _not_given(name)


def _function_object(name: str, scope: Scope) -> Entity:
    found = scope.unit.prelude.find_here("__cl_comparison" if Spelling.COMPARISON.matches(name) else "__cl_sum")
    assert found
    return found


def _number_type(name: str) -> Type:
    return types.INT if Spelling.INTEGER_TYPE.matches(name) else types.FLOAT


class _Guesser:
    def __init__(self, overload: Overload, missing: list[TemplateParameter]) -> None:
        self.overload = overload
        self.missing = missing
        self.texts = overload.declaration.extent.texts
        self.tokens_left = _TOKENS_IN_ALL_TRIALS

    def instance(self, chosen: Arguments) -> Instance:
        count = len(self.overload.instances)
        instance = self.overload.instance(chosen)
        if len(self.overload.instances) > count:
            guesses = {each.name: instance.scope.names[each.name] for each in self.missing}
            named = ((name, str(each)) for name, each in guesses.items() if not isinstance(each, UnknownType))
            instance.guesses = [f"the template argument {name} is {_STAND_INS.get(text, text)}" for name, text in named]
            instance.is_guessed = any(map(_holds_number, guesses.values()))
            instance.is_made_up = True
        return instance

    def first_guess(self, known: Arguments, variant: int, kept: Arguments) -> Arguments:
        chosen = dict(known)
        scope = self.overload.scope.child(chosen)
        for each in self.missing:
            if each.name not in kept:
                chosen[each.name] = self._from_own_text(each, chosen) or by_name(each, scope, variant)
        return chosen

    def _from_own_text(self, parameter: TemplateParameter, chosen: Arguments) -> Entity | None:
        """A type that an assertion asks for, or a class with the members that the function's head names."""
        name, texts = parameter.name, self.texts
        uses = [at for at, text in enumerate(texts[:-4]) if text == name] if parameter.value_type is None else []
        for at in uses:
            is_asserted = "static_assert" in texts[max(at - 7, 0) : at] and texts[at - 2] in ("is_same", "is_same_v")
            if is_asserted and texts[at + 1] == "," and texts[at + 3] == ">":
                return resolve.one_word_type(texts[at + 2], self.overload.scope)
        return _not_given(name) if any(texts[at + 1] == "::" for at in uses) else None

    def fit_numbers(self, chosen: Arguments) -> Arguments:
        """Changes one number at a time for as long as that makes more of the function's assertions hold."""
        if (
            "static_assert" not in self.texts
            and not self.overload.declaration.constraints
            and "enable_if" not in " ".join(self.texts[:200])
        ):
            return chosen
        failures, trials = self._failures(chosen), 0
        for trial in self._other_numbers(chosen) if failures else ():
            if (trials := trials + 1) > _MOST_NUMBER_TRIALS:
                break
            if (count := self._failures(chosen | trial)) < failures:
                chosen, failures = chosen | trial, count
                if not failures:
                    break
        return chosen

    def _other_numbers(self, chosen: Arguments) -> Iterator[Arguments]:
        """Those that an assertion names come first."""
        body = " ".join(self.texts)
        asserted = {word for part in body.split("static_assert")[1:] for word in part.partition(";")[0].split()}
        written = [int(word) for word in sorted(asserted) if word.isdecimal()]
        for parameter in sorted(self.missing, key=lambda each: each.name not in asserted):
            if isinstance(guess := chosen[parameter.name], Constant) and isinstance(guess.type, types.Arithmetic):
                values = (not guess.value,) if guess.type == types.BOOL else dict.fromkeys((*_OTHER_NUMBERS, *written))
                for value in values:
                    yield {parameter.name: Constant(guess.type, value)}

    def _failures(self, chosen: Arguments) -> int:
        try:
            return evaluation.failed_assertions(self.instance(chosen))
        except OverLimit:
            raise
        except Unsupported:
            return len(self.texts)  # worse than any number of assertions

    def fit_types(self, chosen: Arguments) -> Arguments:
        """Changes one type at a time for as long as the code then has fewer misfits."""
        if all(each.value_type or each.is_template for each in self.missing):
            return chosen
        found, tried = self._misfits(chosen), set[tuple[str, Entity]]()
        for _ in range(_MOST_TYPE_TRIALS):
            change = next((each for each in self._other_types(chosen, found) if each not in tried), None)
            if change is None or self.tokens_left <= 0:
                break
            tried.add(change)
            name, type = change
            after = self._misfits(chosen | {name: type})
            is_set_aside = isinstance(type, UnknownType) and any(each.found == type for each in after or ())
            # To mend one misfit may only uncover the next in the same statement.
            if after is not None and (found is None or is_set_aside or (len(after) <= len(found) and after != found)):
                tried = {each for each in tried if each[0] == name} | {(name, chosen[name])}
                chosen, found = chosen | {name: type}, after
        return chosen

    def _other_types(self, chosen: Arguments, found: list[Misfit] | None) -> Iterator[tuple[str, Entity]]:
        """With None for the misfits, the declaration itself refuses the guess."""
        open_names = [each.name for each in self.missing if each.value_type is None and not each.is_template]
        for name in open_names if found is None else ():
            yield from ((name, each) for each in (types.INT, _not_given(name)) if each != chosen[name])
        for name in sorted(open_names, key=lambda each: not isinstance(chosen[each], UnknownType)):
            if isinstance(unknown := chosen[name], UnknownType):
                members = {each.member for each in found or () if each.found == unknown and each.member}
                members |= {
                    self.texts[at + 2]
                    for at, text in enumerate(self.texts[:-2])
                    if text == name and self.texts[at + 1] == "::"
                } - {"template"}
                yield from ((name, each) for each in similar_classes.find(self.overload.scope, name, members, chosen))
        for misfit in dict.fromkeys(each._replace(member="") for each in found or () if each.need is not Need.OTHER):
            for name in sorted(open_names, key=lambda each: not self._is_used_as(each, misfit.need)):
                if other := self._mended(name, chosen[name], misfit):
                    yield name, other

    def _is_used_as(self, name: str, need: Need) -> bool:
        """Whether a variable of that type is followed by what the need suggests. Such a parameter is tried first."""
        texts = self.texts
        variables = {
            texts[at + 1 + (texts[at + 1] in ("&", "*"))] for at, text in enumerate(texts[:-2]) if text == name
        }
        sign = {Need.POINTER: "[", Need.CLASS: ".", Need.CALLABLE: "(", Need.INTEGER: "]"}[need]
        return any(text in variables and texts[at + 1] == sign for at, text in enumerate(texts[:-1]))

    def _mended(self, name: str, guess: Entity, misfit: Misfit) -> Entity | None:
        if misfit.need is Need.INTEGER and guess == Pointer(misfit.found):
            return Pointer(types.INT)
        if guess != misfit.found:
            return None
        if misfit.need is Need.CALLABLE:
            return _function_object(name, self.overload.scope)
        if misfit.need is Need.CLASS:
            return None if isinstance(guess, UnknownType) else _not_given(name)
        return Pointer(_number_type(name)) if misfit.need is Need.POINTER else types.INT

    def _misfits(self, chosen: Arguments) -> list[Misfit] | None:
        """Lowers the instance and its callees, nearest first, and gives what they note."""
        try:
            functions = [self.instance(chosen).function]
        except OverLimit:
            raise
        except Unsupported:
            return None
        unit, found, spent = self.overload.scope.unit, list[Misfit](), 0
        for function in functions:
            instance = unit.instances.get(function)
            if (
                instance
                and instance.rests_on_guess
                and instance not in unit.being_lowered
                and spent < _TOKENS_IN_A_TRIAL
            ):
                spent += function.length
                functions += (each for each in _callees(function) if each not in functions)
                found += instance.misfits
        self.tokens_left -= spent
        return found


def _callees(function: ir.Function) -> dict[ir.Function, None]:
    operands = (each for statement in walk.statements(function.body.statements) for each in walk.operands(statement))
    return {each.function: None for each in walk.expressions(operands) if isinstance(each, ir.FunctionAddress)}


def _holds_number(guess: Entity) -> bool:
    if isinstance(guess, types.Class):
        return any(map(_holds_number, guess.record.arguments))
    return isinstance(guess, Constant) and guess.type != types.BOOL
