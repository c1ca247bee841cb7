"""Replaces a statement that cannot be lowered by what can be said of it from its tokens alone."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf
from cuda_lint_ir.source import Span

from ..errors import Unparsed, Unsupported
from ..guesses import misfits, synchronization
from ..preprocess.operators import ASSIGNMENTS
from ..semantics import deduction, resolve, types
from ..semantics.entities import Field, Local, Static
from ..syntax import keywords, parser, tree
from ..syntax.stream import Run
from . import expressions, folding, places, unknowns

if TYPE_CHECKING:
    from .builder import Builder

_JUMPS = frozenset({"return", "break", "continue", "goto", "asm"})
_NOT_AUTOMATIC = frozenset({"typedef", "extern", "__shared__"})
_AFTER_NAME = frozenset({"=", "[", ";", "(", "{"})
_CHANGES = ASSIGNMENTS | {"++", "--"}


class Recovering:
    """If the code within it gives up, what it has emitted is replaced by a stand-in for the run."""

    __slots__ = ("_builder", "_mark", "_run", "_statements", "_temporaries")

    def __init__(self, b: Builder, run: Run) -> None:
        self._builder, self._run = b, run
        self._statements, self._mark, self._temporaries = b.statements, len(b.statements), len(b.temporaries)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, Unsupported):
            return False
        del self._statements[self._mark :], self._builder.temporaries[self._temporaries :]
        _stand_in(self._builder, self._run, error)
        return True


def tested(b: Builder, header: Run, lower: Callable[[], ir.Expression]) -> ir.Expression:
    """Lowers a condition.

    A condition that cannot be lowered is unknown, and does not take the statements under it along.
    """
    what = ""
    with Recovering(b, header):
        try:
            return lower()
        except Unsupported as error:
            what = error.what
            raise
    return unknowns.value(what, header.span, scalar=Scalar.BOOL)


def _stand_in(b: Builder, run: Run, error: Unsupported) -> None:
    span = _place_of(error, run)
    texts = ["", *run.texts, ""]
    misfits.note(b.scope, types.VOID, misfits.Need.OTHER)
    if "__shared__" in texts and _declare_lost_shared(b, run, error):
        return
    _declare_lost(b, run, error)
    pointers: list[ir.Expression] = []
    for name in dict.fromkeys(text for text in texts if text.isidentifier()):
        with suppress(Unsupported):
            pointers += _touched(b, name, texts, error.what, run)
    # A lone `return` loses only a value. Other jumps change which threads run what follows.
    only_returns = texts[1] == "return" and b.instance is not None and not b.instance.is_kernel
    jumps = not _JUMPS.isdisjoint(texts[1 + only_returns :])
    is_blind = (
        isinstance(error, Unparsed) or jumps or (not b.is_host and synchronization.is_possible(texts, b.scope.unit))
    )
    if only_returns and b.result_address:
        pointers.append(ir.Get(Scalar.PTR, b.result_address))
    called = (word for word, after in pairwise(texts) if after == "(")
    is_named_so = not (is_blind or b.is_host) and any(map(synchronization.is_named_like_barrier, called))
    b.emit(ir.Opaque(error.what, tuple(pointers), span, is_blind, is_named_so, named_like_barrier=is_named_so))
    if only_returns:
        return_unknown(b, error.what, span)


def return_unknown(b: Builder, what: str, span: Span) -> None:
    assert b.instance
    if b.instance.deduced_result is None and deduction.is_dependent(b.instance.declared_result):
        b.instance.deduced_result = types.UnknownType("unknown", what)
    scalar = types.scalar_of(b.instance.deduced_result or b.instance.declared_result)
    b.emit(ir.Return(unknowns.value(what, span, scalar=scalar) if scalar else None, span))


def _declare_lost_shared(b: Builder, run: Run, error: Unsupported) -> bool:
    """A shared variable of a type that cannot be worked out costs only its own uses. False for any other statement."""
    try:
        node = parser.statement(run, b.scope.kind)
    except Unsupported:
        return False
    if not (isinstance(node, tree.Declaration) and node.declared):
        return False
    for name in (each.declarator.name for each in node.declared if each.declarator.name not in b.scope.names):
        storage = ir.Global(name, ir.Space.SHARED, ArrayShape(Leaf(Scalar.U8), 0), run.span, is_unsized=True)
        b.scope.names[name] = Static(types.UnknownType(name, error.what), storage)
        b.emit(ir.Opaque(error.what, (ir.AddressOf(storage),), _place_of(error, run)))
    return True


def _place_of(error: Unsupported, run: Run) -> Span:
    return error.span if error.span and not error.span.source.is_library else run.span


def _declare_lost(b: Builder, run: Run, error: Unsupported) -> None:
    """Declares the names of a declaration that failed, so that their uses have the real cause to blame."""
    try:
        node = parser.statement(run, b.scope.kind)
    except Unsupported:
        if (name := _declared_name(run)) and name not in b.scope.names:
            b.scope.names[name] = types.UnknownType(name, error.what)
        return
    if not isinstance(node, tree.Declaration):
        return
    is_automatic = _NOT_AUTOMATIC.isdisjoint(node.specifiers.words)
    for declarator in (each.declarator for each in node.declared if each.declarator.name not in b.scope.names):
        for name in declarator.bindings or [declarator.name]:
            b.scope.names[name] = types.UnknownType(name, error.what)
        with suppress(Unsupported):
            type = resolve.derive(resolve.specified(node.specifiers, b.scope), declarator, b.scope)
            if (
                is_automatic
                and not declarator.bindings
                and (local := _unknown_local(b, declarator.name, type, error, run))
            ):
                b.scope.names[declarator.name] = local


def _unknown_local(b: Builder, name: str, type: types.Type, error: Unsupported, run: Run) -> Local | None:
    if deduction.is_dependent(type) or isinstance(type, (types.Reference, types.Void, types.Signature)):
        return None
    variable = b.variable(types.shape_of(type), name)
    if not isinstance(variable.shape, Leaf):
        b.emit(ir.Opaque(error.what, (ir.AddressOf(variable),), run.span))
        return Local(type, address=ir.AddressOf(variable))
    b.emit(ir.Set(variable, unknowns.value(error.what, run.span, scalar=variable.shape.scalar), run.span))
    return Local(type, variable)


def _declared_name(run: Run) -> str | None:
    """The `x` of `T x = ...`, in text that could not be parsed."""
    stream = run.stream
    at = next((at for at in range(run.start, run.end) if stream.texts[at] in _AFTER_NAME), run.start) - 1
    is_typed = at > run.start and (stream.texts[at - 1].isidentifier() or stream.texts[at - 1] in ("*", "&", ">"))
    starts_plainly = stream.texts[run.start].isidentifier() and stream.texts[run.start] not in keywords.STATEMENTS
    return stream.texts[at] if is_typed and starts_plainly and stream.is_name(at) else None


def _touched(b: Builder, name: str, texts: list[str], what: str, run: Run) -> list[ir.Expression]:
    """The memory that the statement may reach through a name. A register that it may set becomes unknown."""
    entity = b.scope.find(name)
    if not isinstance(entity, (Local, Static, Field)):
        return []
    operand = expressions.of_entity(b, entity, run.span)
    found = [b.saved(places.load(b, operand), run.span)] if isinstance(operand.type, types.Pointer) else []
    if operand.address and not (b.is_host and operand.type.cv & types.CONST):
        return [*found, operand.address] if operand.address is not folding.NULL else []
    uses = [at for at, text in enumerate(texts) if text == name]
    is_changed = any(texts[at + 1] in _CHANGES or texts[at - 1] in ("++", "--", "&") for at in uses)
    if operand.variable and (is_changed or b.is_host) and not operand.type.cv & types.CONST:
        old = places.load(b, operand)
        if is_changed:
            places.store(b, operand, unknowns.value(what, run.span, scalar=old.type))
        else:
            found.append(places.address_of(b, operand))
    return found
