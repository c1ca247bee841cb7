"""Where statements end. Each is then parsed alone, so a syntax error costs only the one that it is in."""

from __future__ import annotations

from cuda_lint_ir.source import Span

from ..guesses.names import Spelling, is_macro
from ..preprocess.tokens import is_word
from . import keywords
from .stream import Run, Stream

_HEADED = frozenset({"if", "for", "while", "switch"})
_STARTERS = keywords.STATEMENTS - {"default", "namespace"}
_LOOPS = frozenset({"for", "while"})
_BEFORE_STATEMENT = frozenset({";", "{", "}", ")", ":", "else", "do"})
_OPENING_SIGNS = frozenset({"{", "*", "++", "--"})  # of a statement


def statements(block: Run) -> list[Run]:
    """Cuts a block into statements. A label, such as `case 1:`, counts as a statement of its own."""
    stream, at = block.stream, block.start
    key = ("statements", at, block.end)
    if key not in stream.parsed:
        stream.parsed[key] = runs = []
        while (at := skip_hints(stream, at, block.end)) < block.end:
            end = at + 1 if is_bare_macro(stream, at) else label_end(stream, at, block.end)
            end = min(end or statement_end(stream, at, block.end), block.end)
            if stream.texts[at] != ";":
                runs.append(Run(stream, at, end))
            at = end
    found: list[Run] = stream.parsed[key]
    return found


def returns_nothing(body: Run) -> bool:
    """Whether a body surely returns void.

    Each `return` in it, lambdas included, is bare or is that of a lambda's call, as in `return [&] { ... }();`.
    """
    stream, texts = body.stream, body.stream.texts
    key = ("returns nothing", body.start, body.end)
    if key not in stream.parsed:
        operands = (at + 1 for at in range(body.start, body.end) if texts[at] == "return")
        stream.parsed[key] = all(texts[at] == ";" or _is_called_lambda(stream, at) for at in operands)
    found: bool = stream.parsed[key]
    return found


def only_returns(body: Run, name: str) -> bool:
    """Whether the body has a `return`, and each one gives back that variable."""
    texts = body.stream.texts
    operands = [texts[at + 1 : at + 3] for at in range(body.start, body.end) if texts[at] == "return"]
    return bool(operands) and all(each == [name, ";"] for each in operands)


def _is_called_lambda(stream: Stream, start: int) -> bool:
    """One with no result type, that is called on the spot and ends the statement."""
    texts = stream.texts
    at = start + (texts[start] == "(")
    if texts[at] != "[":
        return False
    at = stream.skip(at)
    at = stream.skip(at) if texts[at] == "(" else at
    after = stream.skip(at) + (texts[start] == "(")
    return texts[at] == "{" and texts[after] == "(" and texts[stream.skip(after)] == ";"


def has_nested_case(runs: list[Run]) -> bool:
    """Whether one of a switch's own labels stands inside another of its statements, as in Duff's device."""
    for stream, at, end in runs:
        at += stream.texts[at] != "switch"  # a label of the top level is a statement by itself
        while at < end:
            if stream.texts[at] == "case" or stream.texts[at : at + 2] == ["default", ":"]:
                return True
            at = statement_end(stream, at, end) if stream.texts[at] == "switch" else at + 1
    return False


def label_end(stream: Stream, at: int, end: int) -> int | None:
    texts = stream.texts
    if texts[at] == "case":
        return min(stream.find(":", at, end) + 1, end)
    return at + 2 if texts[at + 1] == ":" and (texts[at] == "default" or stream.is_name(at)) else None


def statement_end(stream: Stream, at: int, end: int) -> int:
    texts = stream.texts
    unfinished: list[str] = []  # each `if` and `do` whose first body is being passed
    while True:
        at = skip_hints(stream, at, end)
        word = texts[at] if at < end else ""
        if word in _HEADED or word == "do":
            unfinished.append(word)
            at = at + 1 if word == "do" else stream.skip(at + 1 + is_word(texts[at + 1]))
            continue
        if word and texts[at + 1] in _LOOPS and is_bare_macro(stream, at) and _indent_after(stream, at) == 0:
            at += 1  # it may be a hint for the loop, so a body without braces holds both
            continue
        while word and (after := label_end(stream, at, end)) and after < end:
            at = after
        at = _simple_end(stream, at, end)
        while unfinished:
            word = unfinished.pop()
            if word == "if" and texts[at] == "else" and at < end:
                at += 1
                break
            if word == "do":
                at = min(stream.find(";", at, end) + 1, end)
        else:
            return min(at, end)


def _simple_end(stream: Stream, start: int, end: int) -> int:
    texts = stream.texts
    if texts[start] == "{":
        return stream.skip(start)
    if texts[start] == "try":
        at = stream.skip(start + 1)
        while texts[at] == "catch":
            at = stream.skip(stream.skip(at + 1))
        return at
    if is_bare_macro(stream, start):
        return start + 1
    if _is_long_macro(texts[start]) and texts[start + 1] == "(":
        # A macro from a missing header may bring its own `;`, or be the head of a loop.
        after = stream.skip(start + 1)
        if texts[after] == "{":
            return stream.skip(after)
        if is_word(texts[after]):
            return after
    at = start
    while at < end and texts[at] != ";":
        if at > start and texts[at] in _STARTERS:
            return at  # the statement is unfinished, and must not take the next one with it
        at = stream.skip(at)
    return at + 1


def skip_hints(stream: Stream, at: int, end: int) -> int:
    """Passes over `_Pragma("unroll")`, attributes like `[[likely]]`, and macros for them from missing headers."""
    texts = stream.texts
    while at < end:
        if texts[at] in ("_Pragma", "__pragma") and texts[at + 1] == "(":
            at = stream.skip(at + 1)
        elif texts[at] == "#" and texts[at + 1] == "pragma":  # nvcc takes one that a macro expands to
            at = next((each for each in range(at, end) if texts[each] in _STARTERS), at + 2)
        elif texts[at] == "[" == texts[at + 1]:
            at = stream.skip(at)
        elif texts[at + 1] in _HEADED and _is_long_macro(texts[at]) and not is_bare_macro(stream, at):
            at += 1
        elif texts[at + 1] == "(" and texts[stream.skip(at + 1)] in _HEADED and Spelling.HINT_MACRO.matches(texts[at]):
            at = stream.skip(at + 1)
        else:
            break
    return at


def is_bare_macro(stream: Stream, at: int) -> bool:
    """Whether the statement that starts here is only an undefined macro, which brings its own `;`.

    One that a block or deeper indentation follows may instead be the head of a loop or a condition.
    """
    word, following = stream.texts[at], stream.texts[at + 1]
    if not _is_long_macro(word) or following == ";" or not _ends_statement(stream, at):
        return False
    if not Spelling.BARRIER.matches(word):
        is_hint = following in _HEADED and (Spelling.HINT_MACRO.matches(word) or not _ends_line(stream, at))
        if (
            is_hint
            or following == "{"
            or (following != "}" and _ends_line(stream, at) and _indent_after(stream, at) > 0)
        ):
            return False
    key = (f"only statements of {word}", 0, 0)
    if key not in stream.parsed:  # any other use shows it to be a type, a qualifier or a value
        stream.parsed[key] = all(_stands_alone(stream, each) for each in stream.occurrences(word))
    return bool(stream.parsed[key])


def _stands_alone(stream: Stream, at: int) -> bool:
    before = stream.texts[at - 1]
    if before == "}" and stream.texts[at + 1] == ";":
        return _ends_line(stream, at - 1)  # or else it ends a `typedef struct`
    starts = before in _BEFORE_STATEMENT or (_is_long_macro(before) and _ends_line(stream, at - 1))
    return starts and _ends_statement(stream, at)


def _ends_statement(stream: Stream, at: int) -> bool:
    following = stream.texts[at + 1]
    if following in (";", "}") or following in _STARTERS:
        return True
    return (is_word(following) or following in _OPENING_SIGNS) and _ends_line(stream, at)


def _ends_line(stream: Stream, at: int) -> bool:
    own, following = _written(stream, at), _written(stream, at + 1)
    return own.source is not following.source or own.line != following.line


def _indent_after(stream: Stream, at: int) -> int:
    """How much further to the right the next token starts."""
    return stream.tokens[at + 1].span.location.column - stream.tokens[at].span.location.column


def _written(stream: Stream, at: int) -> Span:
    token = stream.tokens[at]
    return token.spelling or token.span


def _is_long_macro(word: str) -> bool:
    return is_macro(word) and len(word) > 2 and word.isidentifier()
