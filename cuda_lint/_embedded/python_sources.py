"""Turns what the evaluator found in a Python file into CUDA sources with their launches."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from cuda_lint_grammar.written import KERNEL_KEYWORD
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, field, replace

from .._config import compiler_flags
from .._config.options import Build
from .._project.notebooks import file_of
from . import host_code, placeholders, sources
from .kernel_names import KernelNames
from .python import cuda_libraries, formatting, literals, members, terms
from .python.machine import Records
from .python.parsing import Script
from .python.terms import Choice, Path, Unknown, Value
from .python.values import Launch, Program
from .sources import EmbeddedSource, Position
from .text import HOLE, Text

_Item = TypeVar("_Item")
_MOST_VARIANTS = 8  # of one template
_MOST_SHAPES = 24  # of the launches of one kernel from one call: grids, blocks and shared sizes
_MOST_ALIKE = 3  # of those with one shape, which differ in their arguments
_CAN_COMPILE = re.compile(
    r"\b(?:import|from)\s+(?:cupy|pycuda|cuda|kernel_tuner|nvmath|numba_cuda|hip)\b|cpp_extension|load_inline|nvrtc|\bnvcc\b"
)
_CODE_START = re.compile(
    rf"""(?:\s|//[^\n]*|/\*.*?\*/|{HOLE})*+(?:\#\s*(?:include|define|if|pragma)|[{{$%@] | __\w+__
    |(?:extern|template|typedef|using|struct|namespace|static|inline|const|constexpr|enum|class|texture|void|int|float)\b)""",
    re.VERBOSE | re.DOTALL,
)


class _Variant(Struct):
    """One text that is compiled with one set of flags, perhaps by several calls."""

    text: Text
    flags: tuple[str, ...]
    container: str
    programs: list[Program] = field(default_factory=list)
    gap: str | None = None


def compiled(all_records: Sequence[Records], root: str) -> list[EmbeddedSource]:
    """The sources that reach a compiler."""
    variants: dict[tuple[object, ...], _Variant] = {}
    by_template: dict[frozenset[Position], list[_Variant]] = {}
    for records in all_records:
        for program in records.programs:
            for text, flags in _readings(program):
                places = frozenset(map(sources.position, sources.kernel_keywords(text)))
                if (key := (text, flags, places)) not in variants:
                    variants[key] = _Variant(text, flags, file_of(program.span.source.path))
                    by_template.setdefault(places, []).append(variants[key])
                variants[key].programs.append(program)
                program.has_unseen_launches |= records.is_cut_short
    for group in by_template.values():
        if len(group) > _MOST_VARIANTS:
            group[0].gap = f"it is compiled in over the limit of {_MOST_VARIANTS} variants"
    return [_source(each, root) for places, group in by_template.items() if places for each in group[:_MOST_VARIANTS]]


def _readings(program: Program) -> Iterator[tuple[Text, tuple[str, ...]]]:
    """The source and its flags, as the branches that build them go one way and the other."""
    whole = formatting.formatted(program.source)
    if not any(each.hole is not None for each in whole.segments) and not isinstance(program.flags, Choice):
        directions = [True]
    else:
        directions = [True, False]
    found: dict[tuple[Text, tuple[str, ...]], None] = {}
    for prefers_then in directions:
        text = formatting.settled(whole, program.path, prefers_then)
        flags = terms.narrowed(program.flags, (*program.path, *text.conditions))
        words = _words(list(terms.alternatives(flags))[0 if prefers_then else -1], program.path, prefers_then)
        text = Text.joined([*_open_definitions(words), text])
        is_open = isinstance(flags, Unknown) or getattr(flags, "is_open", False)
        if is_open and re.search(r"#\s*if", text.string):
            text = text.assuming(f"the flags on line {program.span.line} define no other macro")
        found[text, tuple(each.string for each in words if each.is_known)] = None
    return iter(found)


def _words(flags: Value, path: Path, prefers_then: bool) -> list[Text]:
    given = [flags] if isinstance(flags, Text) else members.some_items(flags)[0]
    texts = [formatting.settled(formatting.formatted(each), path, prefers_then) for each in given]
    return [text.cut(*word.span()) for text in texts for word in re.finditer(r"(?:-[DI]\s+)?\S+", text.string)]


def _open_definitions(words: list[Text]) -> Iterator[Text]:
    """A `#define` for each `-D` whose value is not known."""
    for word in words:
        if not word.is_known and (found := re.match(r"(?:-D\s*|--define-macro=)(\w+)=", word.string)):
            origin = word.origin(0, len(word.string))
            yield Text.made(f"#define {found[1]} ", origin) + word.cut(found.end()) + Text.made("\n", origin)


def _source(variant: _Variant, root: str) -> EmbeddedSource:
    text = placeholders.with_unfilled_as_holes(variant.text) if variant.text.guesses else variant.text
    if len(text.conditions) > 1:
        text = text.assuming("the branches that build the source can all be taken together")
    filled = placeholders.fill(text)
    instances = [each for program in variant.programs for each in members.some_items(program.instances)[0]]
    names = KernelNames(filled, instances)
    has_opt_in = any(cuda_libraries.OPT_IN.search(each.span.source.text) for each in variant.programs)
    has_unseen_launches = any(each.has_unseen_launches for each in variant.programs)
    launches = list(_launches(variant, text.conditions))
    chosen = _representative(launches)
    functions: dict[tuple[Position, str], Text] = {}
    for launch in chosen:
        callees = names.callees(launch.kernel)
        has_unseen_launches |= not callees
        for callee in callees:
            function = host_code.function(launch, len(functions) + 1, callee, filled, has_opt_in)
            functions.setdefault((sources.position(launch.span), function.string.partition("(")[2]), function)
    has_unseen_launches |= len(chosen) < len(set(map(_identity, launches)))
    instantiation = host_code.instantiation(list(names.compiled_instances()), filled.text)
    whole = Text.joined([filled.text, instantiation, *functions.values()])
    path = _path_of(text, variant.container)
    build = _build(variant.flags, os.path.dirname(variant.container), root)
    return EmbeddedSource(
        path,
        {path: whole},
        variant.container,
        build,
        filled.gap or variant.gap,
        has_unseen_launches,
        bool(filled.macros),
    )


def _launches(variant: _Variant, conditions: Path) -> Iterator[Launch]:
    """Those that can happen where the source reads like this."""
    for launch in (each for program in variant.programs for each in program.launches):
        if not any(terms.decided(each, conditions) is False for each in launch.path):
            path = (*launch.path, *conditions)
            name = formatting.settled(launch.kernel, path) if isinstance(launch.kernel, Text) else launch.kernel
            yield replace(launch, kernel=name, path=path)


def _representative(launches: Sequence[Launch]) -> list[Launch]:
    """The first few and the last of the launches that one call makes with one shape."""
    calls: dict[object, dict[object, dict[object, Launch]]] = {}
    for each in launches:
        shapes = calls.setdefault((sources.position(each.span), each.kernel), {})
        shapes.setdefault((each.grid, each.block, each.shared_bytes), {}).setdefault(_identity(each), each)
    groups = (group for shapes in calls.values() for group in _first_and_last(list(shapes.values()), _MOST_SHAPES))
    return [each for group in groups for each in _first_and_last(list(group.values()), _MOST_ALIKE)]


def _identity(launch: Launch) -> object:
    return replace(launch, path=launch.path if terms.unknowns(launch.grid, launch.block, launch.arguments) else ())


def _first_and_last(items: list[_Item], most: int) -> list[_Item]:
    return items if len(items) <= most else [*items[: most - 1], items[-1]]


def _path_of(text: Text, container: str) -> str:
    """A name beside the file that the first kernel is written in, so that its headers are found."""
    keywords = sources.kernel_keywords(text)
    return f"{file_of(keywords[0].source.path) if keywords else container}#source.cu"


def _build(flags: Sequence[str], folder: str, root: str) -> Build:
    return compiler_flags.read(["nvcc", *(part for each in flags for part in each.split(None, 1))], folder, root)


def lost(scripts: Sequence[Script], records: Records, seen: set[Position]) -> Iterator[EmbeddedSource]:
    """The strings with kernels whose way to a compiler was not found, in a file that has the means to compile them.

    A string that is not C++ from its first word on only mentions a kernel, as a prompt or a message does.
    """
    if not any(_CAN_COMPILE.search(each.source.text) for each in scripts):
        return
    paths = {each.source.path for each in scripts}
    written = [_literal(each) for script in scripts for each in script.literals() if KERNEL_KEYWORD in each.text]
    held = [formatting.settled(each, ()) for each in records.texts]
    held.sort(key=lambda each: (each.string.count(KERNEL_KEYWORD), len(each.string)), reverse=True)
    escaped = {sources.position(span) for each in records.escaped for span in sources.kernel_keywords(each)}
    for whole in dict.fromkeys([*records.escaped, *held, *written]):
        text = formatting.settled(whole, ())
        keywords = [each for each in sources.kernel_keywords(text) if each.source.path in paths]
        places = set(map(sources.position, keywords))
        if places <= seen or not _CODE_START.match(text.string) or "```" in text.string:
            continue
        filled = placeholders.fill(placeholders.with_unfilled_as_holes(text))
        if sources.defines_kernel(filled.text.string):
            seen |= places
            container = file_of(keywords[0].source.path)
            path, guess = _path_of(text, container), "the string is compiled as it is written"
            texts = {path: filled.text.assuming(guess)}
            yield EmbeddedSource(
                path,
                texts,
                container,
                gap=filled.gap,
                has_unseen_launches=True,
                has_guessed_sizes=bool(filled.macros),
                is_used=bool(places & escaped),
            )


def _literal(span: Span) -> Text:
    unknowns: dict[str, Unknown] = {}
    return Text.joined(
        each if isinstance(each, Text) else Text.hole(unknowns.setdefault(each.text, Unknown(each.text[1:-1])), each)
        for each in literals.parts(span)
    )
