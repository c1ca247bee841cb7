"""Carries `__device__` lambdas from the host to the device.

The host replaces each by a `__cl::Closure` that holds its captures in a known order. The device gets a class template
with the same fields and the lambda's body, and the closure's template arguments choose the instance.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from cuda_lint_grammar.preprocess.tokens import Token
from cuda_lint_grammar.syntax import declarations as syntax
from cuda_lint_grammar.syntax.stream import Run, Stream
from cuda_lint_ir.structs import Struct

from .declarations import EXECUTION_SPACES, Declarations, Function, members, spelled, written_at
from .scopes import LocalNames, Meaning

THIS = "__this"
_HOST_PART = re.compile(r"__cl::Host<(?:(?!__cl::Host<).)*?__cl::EndOfHost\s*>,", re.DOTALL)
_CLOSURE = re.compile(r"__cl::Closure<(\d+)\w*,")


class Lambda(Struct):
    """What the device's side has to know of one."""

    number: int  # unique in the program
    path: str
    ordinal: int  # among the file's
    types: list[str]
    constants: list[str]
    fields: list[str]
    usings: list[str]
    copies_this: bool  # else a field `THIS` is a pointer


class Written(NamedTuple):
    """A lambda's tokens."""

    captures: Run
    body: Run
    function: Function
    path: str
    ordinal: int

    @property
    def head(self) -> Run:
        return Run(self.body.stream, self.captures.end + 1, self.body.start - 1)


def find(declarations: Declarations, path_of: Callable[[Token], str]) -> Iterator[Written]:
    """The outermost lambdas with `__device__` in the host's functions."""
    counts: Counter[str] = Counter()
    for function in declarations.functions:
        body = function.declaration.body
        if not body or "__device__" not in function.declaration.words or not declarations.runs_on_host(function):
            continue
        stream, at, end = body
        while at < end:
            after = stream.skip(at) if stream.texts[at] == "[" else None
            if after and stream.texts[after] in EXECUTION_SPACES:
                opener, path = stream.find("{", after, end), path_of(stream.tokens[at])
                if opener < end and "__device__" in stream.texts[after:opener]:
                    yield Written(stream.inside(at), stream.inside(opener), function, path, counts[path])
                    counts[path] += 1
                    at = stream.partner[opener]
            at += 1


def for_host(written: Written, number: int, declarations: Declarations) -> tuple[Lambda, str, str]:
    """A lambda's description, and the code that goes before and after the host's own lambda to make its closure."""
    local, function = LocalNames(written.captures.start - 1), written.function.declaration
    assert function.body
    for header in (*(each.template for each in written.function.classes if each.template), *function.templates):
        local.add_template_parameters(header)
    local.add_parameters(function.parameters)
    local.add_statements(function.body)
    words = [*written.head.texts, *written.body.texts]
    mentioned = dict.fromkeys(word for before, word in pairwise(["", *words]) if before not in (".", "->", "::"))
    values = {
        item.texts[0]: f"::__cl::decayed({spelled(item._replace(start=item.start + 2))})"
        for item in written.captures.items()
        if item.texts[1:2] == ["="]
    }

    def named(meaning: Meaning) -> list[str]:
        return [each for each in mentioned if local.meanings.get(each) is meaning and each not in values]

    values |= {each: each for each in named(Meaning.VARIABLE)}
    copies_this = any(each.texts == ["*", "this"] for each in written.captures.items())
    owner = declarations.owner(written.function)
    outer = mentioned.keys() - local.meanings.keys() - values.keys()
    if owner and not outer.isdisjoint({"this", *_member_names(owner, declarations)}):
        is_static = "static" in declarations.specifiers(written.function)
        values[THIS] = f"({owner.name}*)0" if is_static else "*this" if copies_this else "this"
    types, constants = named(Meaning.TYPE), named(Meaning.CONSTANT)
    known = [str(number), *types, *(f"::__cl::Constant<decltype({each} + 0), {each}>" for each in constants)]
    described = Lambda(number, written.path, written.ordinal, types, constants, [*values], local.usings, copies_this)
    return (
        described,
        f"::__cl::Capture<{', '.join(known)}>::of(",
        "".join(f", {each}" for each in values.values()) + ")",
    )


def _member_names(record: syntax.RecordDeclaration, declarations: Declarations) -> set[str]:
    records = [record]
    for each in records:
        bases = (declarations.classes.get(word) for word in (each.bases.texts if each.bases else ()))
        records += [base for base in bases if base and base not in records]
    return {name for each in records for name in members(each)}


def with_classes(tokens: list[Token], lambdas: list[Lambda]) -> tuple[list[Token], dict[int, str]]:
    """The device's tokens with a class template for each lambda, and the full name of each by the lambda's number."""
    stream = Stream(tokens)
    wanted = {(each.path, each.ordinal): each for each in lambdas}
    tokens, names = list(stream.tokens), {}
    for written in reversed(list(find(Declarations(stream), lambda token: token.source.path))):
        if described := wanted.get((written.path, written.ordinal)):
            declaration, namespaces, classes = written.function
            outermost = classes[0].body if classes else None
            end = stream.find(";", outermost.end + 1, len(stream.tokens)) + 1 if outermost else declaration.extent.end
            tokens[end:end] = _class_of(written, described)
            names[described.number] = "::".join([*namespaces, f"__lambda_{described.number}"])
    return tokens, names


def _class_of(written: Written, described: Lambda) -> list[Token]:
    """With `this`, the body is a method of a class derived from the owner, so that it sees the owner's members."""
    stream, head, number = written.body.stream, written.head, described.number
    code = partial(written_at, stream.tokens[written.captures.start - 1])
    opener = stream.find("(", head.start, head.end)
    has_parameters = opener < head.end
    parameters = stream.tokens[opener + 1 : stream.partner[opener]] if has_parameters else []
    result = stream.tokens[stream.find("->", head.start, head.end) : head.end]
    inside = stream.tokens[written.body.start : written.body.end + 1]
    body = [*code(")"), *result, *code(f"{{ {' '.join(described.usings)}"), *inside]

    types = {name: f"__Field{at}" for at, name in enumerate(described.fields)}
    arguments = [*described.types, *(f"__Constant_{each}" for each in described.constants), *types.values()]
    header = "".join(f", class {each}" for each in arguments)
    constants = "".join(f"static constexpr auto {each} = __Constant_{each}::value;" for each in described.constants)
    closure = f"""
        template <size_t __bytes, size_t __size, size_t __alignment {header}>
        struct alignas(__alignment) __lambda_{number} {{
            {constants} {"".join(f"{kind} {name};" for name, kind in types.items())} char __rest[__size - __bytes];"""
    if THIS not in types:
        qualifier = code("" if "mutable" in head.texts else "const")
        return [
            *code(f"{closure} __device__ auto operator()("),
            *parameters,
            body[0],
            *qualifier,
            *body[1:],
            *code("};"),
        ]
    captured = {name: kind for name, kind in types.items() if name != THIS}
    passed = ", ".join([*(f"const {kind}& {name}" for name, kind in captured.items()), *[""] * bool(parameters)])
    start = f"""
        template <class __Owner {header}> struct __method_{number} : __Owner {{
            {constants} __device__ auto __call({passed}"""
    method = f"__method_{number}<{', '.join([f'std::remove_cv_t<std::remove_pointer_t<{types[THIS]}> >', *arguments])}>"
    owner = f"({method}*){'&' * described.copies_this}{THIS}"
    end = f"""}}; {closure}
            template <class... __Ts> __device__ auto operator()(__Ts&&... __values) const {{
                return ({owner})->__call({", ".join([*captured, "__values..."])});
            }}
        }};"""
    return [*code(start), *parameters, *body, *code(end)]


def with_device_names(signature: str, names: Mapping[int, str]) -> str:
    """A signature as the host's compiler prints it, with the device's class in place of each closure."""
    count = 1
    while count:
        signature, count = _HOST_PART.subn("", signature)
    return _CLOSURE.sub(lambda found: f"{names.get(int(found[1]), '__lambda')}<", signature)
