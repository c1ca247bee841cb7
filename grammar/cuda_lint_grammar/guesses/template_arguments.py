"""Workable arguments for a template that nothing in sight instantiates. Each guess is named as an assumption.

The first guess goes by the parameter's name. Numbers are then changed until the function's `static_assert`s hold, and
types until its code can be read: a float that is used as an index becomes an int, and one that is called a functor.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from functools import cached_property
from itertools import chain, product
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.structs import replace

from ..errors import OverLimit, Unsupported
from ..semantics import evaluation, resolve, types
from ..semantics.entities import Constant, Entity
from ..semantics.types import Enumeration, Pointer, Type, UnknownType
from . import class_arguments
from .misfits import Misfit, Need
from .names import Spelling, template_values
from .similar_classes import SURE_MEMBERS

if TYPE_CHECKING:
    from ..semantics.functions import Instance, Overload
    from ..semantics.scopes import Scope
    from ..semantics.templates import TemplateParameter

VARIANTS = 3
_OTHER_NUMBERS = (32, 64, 128, 256, 16, 8, 4, 2, 1, 512, 1024, 0)
_MOST_NUMBER_TRIALS = 120  # each reads only the assertions
_MOST_TYPE_TRIALS = 12  # each lowers the function and its callees
_TOKENS_ON_THE_DEVICE = 15_000  # lowered in one trial
_TOKENS_ON_THE_HOST = 1_000  # fewer, since a dispatch leads to thousands of instances, and types matter less there
_FULL_TRIALS = 3  # of that many tokens; shorter code gets more trials
_MOST_ON_THE_WAY = 16  # host functions that are lowered to find a launcher's first kernel
_STAND_INS = {"__cl_sum": "a function that adds its arguments", "__cl_comparison": "a function that compares with <"}

Arguments = dict[str, Entity]


def complete(overload: Overload, known: Arguments, variant: int = 0) -> Instance:
    """The instance for the known arguments, with a guess for each that is missing or unknown. It lowers nothing."""
    missing = [each for each in overload.template_parameters if _is_missing(each, known.get(each.name))]
    if not missing:
        return overload.instance(known)
    key = (*known.items(), variant)
    if key not in overload.guessed:
        guesser = _Guesser(overload, missing)
        overload.guessed[key] = guesser.instance(guesser.fit_declaration(guesser.first_guess(known, variant)))
    return overload.guessed[key]


def mended(instance: Instance) -> Instance:
    """The instance with better guesses for those of its types that it, or the code that names it, has only guessed."""
    overload, chosen = instance.overload, dict(instance.scope.names)
    is_caller_guessed = any(each.rests_on_guess for each in overload.scope.unit.being_lowered[-1:])
    if not (instance.made_up or is_caller_guessed):
        return instance
    guessed = [each for each in overload.template_parameters if each.name in instance.made_up]
    doubted = [
        each for each in overload.template_parameters if is_caller_guessed and _is_plain_guess(chosen[each.name])
    ]
    guesser = _Guesser(overload, list(dict.fromkeys([*guessed, *doubted])))
    given_types = tuple((name, chosen[name]) for name in guesser.open_types)
    if given_types and given_types not in overload.mended:  # the other numbers of a dispatch need no trials
        overload.mended[given_types] = {}
        better = guesser.fit_types(chosen)
        overload.mended[given_types] = {name: better[name] for name, type in given_types if better[name] != type}
    with suppress(Unsupported):
        if changes := overload.mended.get(given_types):
            return guesser.instance(chosen | changes)
    return instance


def _with_sound_values(root: Instance) -> Instance:
    """The kernel or launcher with other flags and numbers, if an assertion on its way refuses the guessed ones."""
    overload, chosen = root.overload, dict(root.scope.names)
    guesser = _Guesser(overload, [each for each in overload.template_parameters if each.name in root.made_up])
    flags = [each.name for each in guesser.missing if chosen[each.name] == Constant(types.BOOL, True)]
    has_doubtful_flags = flags and not root.is_kernel and guesser.usage.has_assertions
    if not (root.is_guessed or has_doubtful_flags) or not (refusals := _refusals(root)):
        return root
    trials: list[Arguments] = [dict.fromkeys(flags, Constant(types.BOOL, False))] if has_doubtful_flags else []
    trials += guesser.other_numbers(chosen) if root.is_guessed and refusals < math.inf else ()
    unit, own = overload.scope.unit, guesser.failures(chosen)
    start = unit.tokens_lowered
    for trial in trials:
        if not refusals or unit.tokens_lowered - start > _FULL_TRIALS * _TOKENS_ON_THE_DEVICE:
            break
        other = chosen | trial
        if guesser.failures(other) <= own and (count := _refusals(guesser.instance(other))) < refusals:
            chosen, refusals = other, count
    return guesser.instance(chosen)


def _refusals(launcher: Instance) -> float:
    """Counts the false assertions in the first kernel that a function is or leads to. With no kernel it is infinite."""
    unit, pending, seen = launcher.scope.unit, [launcher.own_function], set[ir.Function]()
    while pending and len(seen) < _MOST_ON_THE_WAY:
        function = pending.pop()
        if function.kernel:
            bodies = (each.body.statements for each in walk.reachable(function).functions)
            return sum(map(_is_refuted_assertion, chain.from_iterable(map(walk.statements, bodies))))
        if function not in seen and unit.instances.get(function) not in unit.being_lowered:
            seen.add(function)
            pending += (each for each in _callees(function) if each.kernel or each.may_launch)
    return math.inf


def _is_refuted_assertion(statement: ir.Statement) -> bool:
    if not (isinstance(statement, ir.Intrinsic) and statement.effect is Effect.ASSERT):
        return False
    written = statement.span.spelling or statement.span  # projects have their own macros for it
    return isinstance(statement.arguments[0], ir.Const) and written.text.startswith("static_assert")


def _is_plain_guess(given: Entity | None) -> bool:
    return (given.to if isinstance(given, Pointer) else given) in (types.FLOAT, types.INT)


def _is_missing(parameter: TemplateParameter, given: Entity | None) -> bool:
    return isinstance(given, UnknownType) or (given is None and not parameter.default and not parameter.is_pack)


def variants(overload: Overload, count: int, guessed_classes: Sequence[Entity]) -> list[Instance]:
    """Up to `count` instances. A guess that the declaration itself refuses is passed over.

    `guessed_classes` are those around a method whose own arguments were guessed.
    """
    found: list[Instance] = []
    refusal = None
    for variant in range(VARIANTS if overload.template_parameters else 1):
        try:
            if len(found) < count:
                found.append(_with_sound_values(mended(complete(overload, {}, variant))))
        except Unsupported as error:
            refusal = error
    if refusal and not found:
        raise refusal
    for instance, owner in product(found, guessed_classes):
        instance.rest_on(f"the class is {owner}")
        instance.own_function.is_guessed |= _holds_number(owner)
    return found


def not_given(name: str) -> UnknownType:
    return UnknownType(name, f"the template argument {name}, which no code in sight supplies", is_unsupplied=True)


def by_name(parameter: TemplateParameter, scope: Scope, variant: int = 0) -> Entity:
    """A guess from the parameter's name and type alone."""
    name = parameter.name
    if parameter.is_template:
        return class_arguments.template_for(parameter, scope) or not_given(name)
    if parameter.value_type is None:
        if namesake := _namesake(name, scope):
            return namesake
        if Spelling.FUNCTION_TYPE.matches(name):
            return _function_object(name, scope)
        return Pointer(_number_type(name)) if Spelling.POINTER_TYPE.matches(name) else _number_type(name)
    type = resolve.type_id(parameter.value_type, scope).plain
    if type == types.BOOL:
        return Constant(type, variant != 1)
    if isinstance(type, Enumeration):
        names = list(type.info.declaration.enumerators)
        return (type.info.enumerator(names[variant % len(names)]) if names else None) or not_given(name)
    if isinstance(type, UnknownType) or type == resolve.AUTO:
        type = types.INT
    return Constant(type, template_values(name)[variant]) if isinstance(type, types.Arithmetic) else not_given(name)


def _namesake(name: str, scope: Scope) -> Type | None:
    """As in `template <class half, class curandState>`."""
    found = scope.unit.prelude.find_here(name) if name[0].islower() else None
    return found if isinstance(found, Type) else None


def _function_object(name: str, scope: Scope) -> Entity:
    return stand_in("__cl_comparison" if Spelling.COMPARISON.matches(name) else "__cl_sum", scope)


def stand_in(name: str, scope: Scope) -> Entity:
    found = scope.unit.prelude.find_here(name)
    assert found
    return found


def _number_type(name: str) -> Type:
    return types.INT if Spelling.INTEGER_TYPE.matches(name) else types.FLOAT


class _Guesser:
    def __init__(self, overload: Overload, missing: list[TemplateParameter]) -> None:
        self.overload = overload
        self.missing = missing
        self.open_types = [each.name for each in missing if not (each.value_type or each.is_template)]
        self.tokens_in_a_trial = _TOKENS_ON_THE_DEVICE if overload.declaration.runs_on_device else _TOKENS_ON_THE_HOST
        self.usage = overload.scope.unit.usage(overload.declaration.extent)
        self.tokens_left = _FULL_TRIALS * self.tokens_in_a_trial

    @cached_property
    def texts(self) -> list[str]:
        return self.overload.declaration.extent.texts

    def instance(self, chosen: Arguments) -> Instance:
        count = len(self.overload.instances)
        instance = self.overload.instance(chosen)
        if len(self.overload.instances) > count:
            guesses = {each.name: instance.scope.names[each.name] for each in self.missing}
            named = ((name, str(each)) for name, each in guesses.items() if not isinstance(each, UnknownType))
            instance.guesses = [f"the template argument {name} is {_STAND_INS.get(text, text)}" for name, text in named]
            instance.is_guessed = any(map(_holds_number, guesses.values()))
            instance.made_up = frozenset(guesses)
        return instance

    def first_guess(self, known: Arguments, variant: int) -> Arguments:
        chosen = dict(known)
        scope = self.overload.scope.child(chosen)
        for each in self.missing:
            chosen[each.name] = self._from_own_text(each) or by_name(each, scope, variant)
        floats = [name for name in self.open_types if chosen[name] == types.FLOAT]
        if any(map(self.usage.is_two_bytes, floats)):
            chosen |= dict.fromkeys(floats, types.HALF)
        for name in self.open_types:
            if len(members := self.usage.members(name)) >= SURE_MEMBERS and not _namesake(name, scope):
                chosen[name] = next(self._classes(name, members, chosen), chosen[name])
        return chosen

    def _classes(self, name: str, members: Set[str], chosen: Arguments) -> Iterator[Entity]:
        on_device = self.overload.declaration.runs_on_device
        return class_arguments.having(self.overload.scope, members, name, chosen, self.usage, on_device)

    def _from_own_text(self, parameter: TemplateParameter) -> Entity | None:
        """A type that an assertion asks for, or an unknown one where the function uses it as a class."""
        name, texts = parameter.name, self.texts
        uses = [at for at, text in enumerate(texts[:-4]) if text == name] if parameter.value_type is None else []
        for at in uses:
            is_asserted = "static_assert" in texts[max(at - 7, 0) : at] and texts[at - 2] in ("is_same", "is_same_v")
            if is_asserted and texts[at + 1] == "," and texts[at + 3] == ">":
                return resolve.one_word_type(texts[at + 2], self.overload.scope)
        if not (uses and self.usage.own_members(name)):
            return None
        return _namesake(name, self.overload.scope) or not_given(name)

    def fit_declaration(self, chosen: Arguments) -> Arguments:
        """Changes the guesses until the declaration and its assertions accept them, if they can."""
        changes: list[Arguments] = [{}]
        for name in self.open_types:
            changes += [{name: types.INT}, {name: not_given(name)}]
        changes.append({name: not_given(name) for name in self.open_types})
        return self._fit_numbers(next((chosen | each for each in changes if self._is_accepted(chosen | each)), chosen))

    def _is_accepted(self, chosen: Arguments) -> bool:
        """Whether the declaration takes the arguments, and its parameters can be laid out with them."""
        try:
            for each in self.instance(chosen).parameter_types:
                types.shape_of(each)
        except OverLimit:
            raise
        except Unsupported:
            return False
        return True

    def _fit_numbers(self, chosen: Arguments) -> Arguments:
        """Changes one number at a time for as long as that makes more of the function's assertions hold."""
        if "static_assert" not in self.texts and self._is_accepted(chosen):
            return chosen
        failures, trials = self.failures(chosen), 0
        for trial in self.other_numbers(chosen) if failures else ():
            if (trials := trials + 1) > _MOST_NUMBER_TRIALS:
                break
            if (count := self.failures(chosen | trial)) < failures:
                chosen, failures = chosen | trial, count
                if not failures:
                    break
        return chosen

    def other_numbers(self, chosen: Arguments) -> Iterator[Arguments]:
        """Those that an assertion names come first."""
        body = " ".join(self.texts)
        asserted = {word for part in body.split("static_assert")[1:] for word in part.partition(";")[0].split()}
        written = [int(word) for word in sorted(asserted) if word.isdecimal()]
        for parameter in sorted(self.missing, key=lambda each: each.name not in asserted):
            if isinstance(guess := chosen[parameter.name], Constant) and isinstance(guess.type, types.Arithmetic):
                values = (not guess.value,) if guess.type == types.BOOL else dict.fromkeys((*_OTHER_NUMBERS, *written))
                for value in values:
                    yield {parameter.name: Constant(guess.type, value)}

    def failures(self, chosen: Arguments) -> int:
        """A declaration that refuses the guess is worse than any number of assertions."""
        return evaluation.failed_assertions(self.instance(chosen)) if self._is_accepted(chosen) else len(self.texts)

    def fit_types(self, chosen: Arguments) -> Arguments:
        """Changes one type at a time for as long as the code then has fewer misfits."""
        found, tried = self._misfits(chosen), set[tuple[str, Entity]]()
        for _ in range(_MOST_TYPE_TRIALS):
            change = next((each for each in self._other_types(chosen, found) if each not in tried), None)
            if change is None or self.tokens_left <= 0:
                break
            tried.add(change)
            name, type = change
            if not self._is_accepted(chosen | {name: type}):
                continue
            after = self._misfits(chosen | {name: type})
            is_set_aside = isinstance(type, UnknownType) and any(each.found == type for each in after)
            if _is_progress(found, after, is_set_aside):
                tried = {each for each in tried if each[0] == name} | {(name, chosen[name])}
                chosen, found = chosen | {name: type}, after
        return chosen

    def _other_types(self, chosen: Arguments, found: list[Misfit]) -> Iterator[tuple[str, Entity]]:
        open_names = self.open_types
        for name in sorted(open_names, key=lambda each: not isinstance(chosen[each], UnknownType)):
            if isinstance(unknown := chosen[name], UnknownType):
                members = {each.member for each in found if each.found == unknown and each.member}
                yield from (
                    (name, each) for each in self._classes(name, members | self.usage.own_members(name), chosen)
                )
        pointers = [name for name in open_names if isinstance(chosen[name], Pointer) and _is_plain_guess(chosen[name])]
        if any(each.member in ("first", "second") and _is_plain_guess(each.found) for each in found):
            yield from ((name, stand_in("__cl_pairs", self.overload.scope)) for name in pointers)
        for misfit in dict.fromkeys(replace(each, member="") for each in found if each.need is not Need.OTHER):
            for name in sorted(open_names, key=lambda each: not self._is_used_as(each, misfit.need)):
                if other := self._mended(name, chosen[name], misfit):
                    yield name, other
        if not any(each.need is Need.OTHER for each in found):
            return
        if any("pair" in each for each in self.texts):
            yield from ((name, stand_in("__cl_pairs", self.overload.scope)) for name in pointers)
        if self.overload.declaration.runs_on_device:  # a class may have the right members and still be the wrong one
            classes = (name for name in open_names if isinstance(chosen[name], types.Class))
            yield from ((name, not_given(name)) for name in classes if len(self.usage.members(name)) >= SURE_MEMBERS)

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
        if misfit.need is Need.CLASS and guess == Pointer(misfit.found) and not types.is_unknown(misfit.found):
            return not_given(name)
        if guess != misfit.found:
            return None
        if misfit.need is Need.CALLABLE:
            return _function_object(name, self.overload.scope)
        if misfit.need is Need.CLASS:
            return None if isinstance(guess, UnknownType) else not_given(name)
        return Pointer(_number_type(name)) if misfit.need is Need.POINTER else types.INT

    def _misfits(self, chosen: Arguments) -> list[Misfit]:
        """Lowers the instance and its callees, and gives what they note. A kernel mends its own types."""
        functions = [self.instance(chosen).own_function]
        unit, found = self.overload.scope.unit, list[Misfit]()
        start = unit.tokens_lowered
        for function in functions:
            instance = unit.instances.get(function)
            if unit.tokens_lowered - start > self.tokens_in_a_trial:
                break
            if instance and instance.rests_on_guess and instance not in unit.being_lowered:
                functions += (each for each in _callees(function) if not each.kernel and each not in functions)
                found += instance.misfits
        self.tokens_left -= unit.tokens_lowered - start
        return found


def _is_progress(before: list[Misfit], after: list[Misfit], is_set_aside: bool) -> bool:
    """To mend one misfit may only uncover the next, and to leave a type unknown shows every member that it needs."""
    lost_before, lost_after = (sum(each.need is Need.OTHER for each in side) for side in (before, after))
    if lost_after != lost_before:
        return lost_after < lost_before
    return is_set_aside or (len(after) <= len(before) and after != before)


def _callees(function: ir.Function) -> dict[ir.Function, None]:
    operands = (each for statement in walk.statements(function.body.statements) for each in walk.operands(statement))
    return {each.function: None for each in walk.expressions(operands) if isinstance(each, ir.FunctionAddress)}


def _holds_number(guess: Entity) -> bool:
    if isinstance(guess, types.Class):
        return any(map(_holds_number, guess.record.arguments))
    return isinstance(guess, Constant) and guess.type != types.BOOL
