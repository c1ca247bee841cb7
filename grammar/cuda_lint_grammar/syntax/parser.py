"""Parses runs of tokens with Lark's LALR parser. Each run is parsed once, whatever the number of instantiations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lark import UnexpectedInput
from lark.parsers.lalr_parser_state import ParserState

from ..errors import Unparsed
from . import tables, tree
from .classifier import Classifier
from .lookahead import Oracle
from .stream import Run
from .terminals import Terminal

_NO_TEXT: Any = None


def _parse(kind: str, start: str, run: Run, oracle: Oracle, classify: Callable[[Classifier], object]) -> Any:
    key = (kind, run.start, run.end)
    if key not in run.stream.parsed:
        try:
            classifier = Classifier(run, oracle)
            classify(classifier)
            run.stream.parsed[key] = _feed(start, classifier.terminals, run)
        except Unparsed as error:
            run.stream.parsed[key] = error
    result = run.stream.parsed[key]
    if isinstance(result, Unparsed):
        raise type(result)(result.what, result.span)
    return result


def _feed(start: str, terminals: list[Terminal], run: Run) -> Any:
    feed: Callable[..., Any] = ParserState(tables.configuration(start), _NO_TEXT).feed_token
    last = Terminal("$END", run.stream.tokens[run.end - 1])
    terminal = last
    try:
        for terminal in terminals:
            feed(terminal)
        terminal = last
        return feed(last, True)
    except UnexpectedInput:
        where = "after" if terminal is last else "at"
        raise Unparsed(f"a syntax error {where} '{terminal.token.text[:40]}'", terminal.token.span) from None


def statement(run: Run, oracle: Oracle) -> tree.Statement:
    parsed: tree.Statement = _parse("statement", "statement", run, oracle, lambda c: c.statement(run.start, run.end))
    return parsed


def declaration(run: Run, oracle: Oracle) -> tree.Declaration:
    """Parses a declaration. One that stands in a namespace or a class, without its `;`."""
    parsed: tree.Declaration = _parse("members", "members", run, oracle, lambda c: c.declaration(run.start, run.end))
    return parsed


def parameter(run: Run, oracle: Oracle) -> tree.Parameter:
    def classify(classifier: Classifier) -> None:
        classifier.expression(classifier.type(run.start, run.end, has_declarator=True), run.end)

    parsed: tree.Parameter = _parse("parameter", "parameter", run, oracle, classify)
    return parsed


def type_id(run: Run, oracle: Oracle) -> tree.TypeId:
    def classify(classifier: Classifier) -> None:
        classifier.expression(classifier.type(run.start, run.end), run.end)

    parsed: tree.Parameter = _parse("type", "parameter", run, oracle, classify)
    return parsed.type


def arguments(run: Run, oracle: Oracle) -> tuple[tree.Expression, ...]:
    """A comma-separated list of expressions and types."""
    return tuple(_parse("arguments", "arguments", run, oracle, lambda c: c.arguments(run.start, run.end)))


def expression(run: Run, oracle: Oracle) -> tree.Expression:
    parsed = arguments(run, oracle)
    if len(parsed) != 1:
        raise Unparsed("a syntax error where one expression should be", run.span)
    return parsed[0]
