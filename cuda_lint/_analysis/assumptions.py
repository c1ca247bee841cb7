"""Puts into words the guesses about a project that a kernel's findings rest on.

A guess is named only where the kernel or its launches depend on it, so that it costs no other error its certainty.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator

from cuda_lint_grammar.passes.influences import Guesses
from cuda_lint_grammar.program import TranslationUnit
from cuda_lint_ir import nodes as ir

from .._project.paths import portable
from .._project.project import Project, UnreadableFile
from .._project.symbols import Symbol
from .includes import Includes

_MOST_MACROS_NAMED = 3  # in one assumption; a longer list is not read


def about(
    project: Project,
    program: TranslationUnit,
    includes: Includes,
    names: Collection[str],
    definition: ir.KernelDefinition | None = None,
) -> list[str]:
    """For the host code that leads to `names`, and for the kernel. Each completes "assuming that ..."."""
    influences = program.influences
    if not (includes.rivals or influences.has_defaults or influences.has_overridable_functions):
        return []
    guesses = influences.guesses(names, definition)
    return [*_chosen_headers(project, includes, guesses), *_defaults(guesses), *_overrides(project, program, guesses)]


def _chosen_headers(project: Project, includes: Includes, guesses: Guesses) -> Iterator[str]:
    for chosen, rivals in includes.rivals.items():
        different = (each for each in rivals if project.text_or_nothing(each) != project.text_or_nothing(chosen))
        relevant = (each for each in different if chosen in guesses.paths or _sets_any(project, each, guesses.words))
        if rival := next(relevant, None):
            name = os.path.basename(chosen)
            yield f"{name} is {portable(chosen, project.root)} and not {portable(rival, project.root)}"


def _sets_any(project: Project, header: str, macros: Collection[str]) -> bool:
    try:
        pieces = project.file(header).pieces
    except UnreadableFile:
        return False
    return any(each.directive == "define" and each.macro and each.macro.name in macros for each in pieces)


def _defaults(guesses: Guesses) -> Iterator[str]:
    for header in dict.fromkeys(each.name for each in guesses.defaults.values()):
        macros = [name for name, each in guesses.defaults.items() if each.name == header]
        named = [*macros[:_MOST_MACROS_NAMED], *["others"] * (len(macros) > _MOST_MACROS_NAMED)]
        yield f"the missing header {header} does not define {' or '.join(named)}"


def _overrides(project: Project, program: TranslationUnit, guesses: Guesses) -> Iterator[str]:
    for owner, method in dict.fromkeys(guesses.virtual_methods):
        overriders = project.overriders(Symbol(method, owner), next(iter(program.included)))
        if unseen := next((each for each in overriders if each not in program.included), None):
            yield f"the override of {owner}::{method}() in {portable(unseen, project.root)} is not called"
    for name in guesses.weak_functions:
        definers = project.definers(name, next(iter(program.included)))
        if unseen := next((each for each in definers if each not in program.included), None):
            yield f"the weak {name}() is not replaced by the one in {portable(unseen, project.root)}"
