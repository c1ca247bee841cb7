"""Proposes to separate the read from the write, where a statement such as `s[t] += s[t + d]` races with itself."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_grammar.preprocess.tokens import is_word

from . import layout, variables
from .edits import Proposal
from .places import Place, Places
from .statements import Code, Statement, StatementKind


def propose(places: Places, place: Place, barrier: str) -> Iterator[Proposal]:
    """The statement split where it stands, and then split together with the `if` around it."""
    code, statement = place.code, place.statement
    sign = variables.assignment_sign(code, statement.extent) if statement.kind is StatementKind.SIMPLE else None
    if sign is None or statement.parent is None or code.words[statement.last] != ";":
        return
    target, value = range(statement.first, sign), range(sign + 1, statement.last)
    if not _reads_a_neighbour(code, target, value) or len(code.split(statement.extent, ",")) > 1:
        return
    name = places.new_name(place, "staged")
    title = f"split the read from the write around {barrier.removesuffix(';')}"
    # These slices keep the comments within the statement.
    written, read = code.text(range(statement.first, sign + 1)), code.between(sign, statement.last).strip(" ")
    if places.allows_declaration(place.function, statement.parent):
        texts = [f"const auto {name} = {read};", barrier, f"{written} {name};"]
        yield Proposal(title, frozenset(layout.replace(code, statement, texts)), frozenset({name}))

    guard = _lone_guard(statement)
    kind = variables.element_type(code, code.words[target.start], statement.first)
    if not (kind and guard and guard.parent and places.allows_declaration(place.function, guard.parent)):
        return
    element, operator = code.text(target), code.words[sign]
    left = written.removesuffix(operator)
    is_one_term = all(code.words[at] in ("[", "(") for at in code.outermost(value[1:]))
    if operator == "=":
        element, whole = left.rstrip(" "), read
    else:
        whole = f"{left}{operator[:-1]} {read if is_one_term else f'({read})'}"
    text, tokens = code.source.text, code.tokens
    opening = code.between(guard.head.stop, statement.first)
    closing = text[tokens[statement.last].end : tokens[guard.last].end]
    flag = places.new_name(place, "active")
    saved = variables.saved_condition(code, guard.head, flag)
    for setup, test in (([], code.text(range(guard.first, guard.head.stop + 1))), ([saved], f"if ({flag})")):
        first, second = f"{test}{opening}{name} = {whole};{closing}", f"{test} {element} = {name};"
        texts = [*setup, f"{kind} {name}{{}};", first, barrier, second]
        yield Proposal(title, frozenset(layout.replace(code, guard, texts)), frozenset({name}))


def _reads_a_neighbour(code: Code, target: range, value: range) -> bool:
    """Whether each thread writes an element that a variable picks, and reads another of the same array."""
    written, read = code.texts(target), code.texts(value)
    if len(written) < 2 or not is_word(written[0]) or written[1] != "[" or read[:1] == ["{"]:
        return False
    is_chosen = any(not name.isupper() for name in variables.names(code, target[1:]))
    reads = (read[at : at + len(written)] for at, word in enumerate(read) if word == written[0])
    return is_chosen and any(each != written for each in reads)


def _lone_guard(statement: Statement) -> Statement | None:
    """The `if` that holds this statement and nothing else."""
    block = statement.parent
    guard = block.parent if block and len(block.children) == 1 else None
    return guard if guard and guard.kind is StatementKind.IF and len(guard.children) == 1 else None
