"""Runs the directives of one translation unit."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from cuda_lint_ir.source import Source, Span

from .. import limits
from . import literals
from .conditions import is_true
from .files import ALTERNATIVES, OPENERS, Files, Piece, SourceFile
from .macros import SPECIAL_MACROS, Expander, Macro, read_macro
from .tokens import PackedKey, Token, is_word

# Portable code defines these away for other compilers, and we always read it as CUDA.
_RESERVED = frozenset(
    {"__global__", "__device__", "__host__", "__shared__", "__constant__", "__launch_bounds__", "__syncthreads"}
    | {"threadIdx", "blockIdx", "blockDim", "gridDim", "defined", *SPECIAL_MACROS}
)
# The prelude stands in for these, even where a project has its own copy.
_MODELLED = re.compile(
    r"(?:.*/)?(?:cooperative_groups|cub|thrust|glm|cute|cutlass|ATen|c10|torch|crt|Eigen|boost|pybind11)(?:/.*|\.h)"
    r"|cuda/(?:std/.*|\w+)|mma\.h|cuda_(?:runtime|runtime_api|fp16|bf16|fp8|pipeline)\.h|vector_(?:types|functions)\.h"
)
_MOST_WAITS = 32  # definitions among the arguments of one use of a macro
_CLASS_KEYS = frozenset({"struct", "class", "union"})
_HEADER_NAME = re.compile(r'\s*(?:"([^"\n]+)"|<([^>\n]+)>)')


@lru_cache(maxsize=1024)  # units that are given the same macros can share expansions
def define(name: str, value: str) -> Macro | None:
    """The macro of `-DNAME=VALUE`. The name may have parameters."""
    text = f"{name} {value}"
    return read_macro(Source("<command line>", text, is_library=True), 0, len(text))


class Preprocessor:
    def __init__(self, files: Files, macros: Mapping[str, Macro], forced: Collection[Piece] = ()) -> None:
        """`forced` names conditional branches to take whatever their conditions say."""
        self.macros = {**macros, **SPECIAL_MACROS}
        self.tokens: list[Token] = []
        self.included: dict[str, SourceFile] = {}
        self.problems: list[tuple[Span, str]] = []  # limits that cut the unit short
        self._files = files
        self._forced = forced
        self._expander = Expander(self.macros)
        self._unexpanded: list[Token] = []
        self._unexpanded_pieces: list[Piece] | None = []  # None where the tokens are not just theirs
        self._once: set[str] = set()
        self._inclusions = 0
        self._depth = 0  # of includes
        self._token_count = 0
        self._waits = 0
        self._packings = [0]  # the stack of `#pragma pack`; 0 is none
        self._pushed: dict[str, list[Macro | None]] = {}

    def run(self, file: SourceFile, forced_includes: Sequence[str] = ()) -> list[Token]:
        self.included[file.source.path] = file
        for name in forced_includes:
            self._include_named(name, False, Span(file.source, 0, 0))
        self._read(file)
        self._expand()
        return self.tokens + self._unexpanded

    def _expand(self) -> None:
        # Text waits for this, as a macro's arguments may have conditionals and pragmas among them.
        if not self._unexpanded:
            return
        if self._unexpanded_pieces and self._depth:
            self._unexpanded = self._expand_header_text(self._unexpanded_pieces)
        else:
            self._unexpanded = self._expander.expand(self._unexpanded, self.tokens)
        self._waits = self._waits + 1 if self._unexpanded else 0
        if self._waits > _MOST_WAITS:  # the arguments never end, so this was no use of a macro
            self.tokens += self._unexpanded
            self._unexpanded, self._waits = [], 0
        self._unexpanded_pieces = None if self._unexpanded else []

    def _expand_header_text(self, pieces: list[Piece]) -> list[Token]:
        """A header mostly expands as it did in the last unit."""
        earlier = pieces[0].expansion
        if earlier and earlier[0] == pieces and self._expander.repeat(earlier[1], self.tokens):
            return []
        expansion, unfinished = self._expander.expansion(self._unexpanded, self.tokens)
        pieces[0].expansion = (pieces, expansion) if expansion else None
        return unfinished

    def _read(self, file: SourceFile) -> None:
        self.included[file.source.path] = file
        if len(file.source.text) > limits.FILE_CHARACTERS:
            self._report(Span(file.source, 0, 0), f"{limits.FILE_CHARACTERS:,} characters in a file")
        pieces = file.pieces
        at = 0
        while at < len(pieces) and self._token_count <= limits.TOKENS:
            piece = pieces[at]
            if piece.directive is None:
                self._add_text(piece)
            elif piece.directive in OPENERS:
                at = self._choose_branch(pieces, at)
            elif piece.directive in ALTERNATIVES:
                while at < len(pieces) and pieces[at].next_branch >= 0:
                    at = pieces[at].next_branch
            elif piece.directive == "define":
                self._expand()
                if piece.macro and piece.macro.name not in _RESERVED:
                    self.macros[piece.macro.name] = piece.macro
            elif piece.directive == "undef" and piece.tokens and piece.tokens[0].text not in _RESERVED:
                self._expand()
                self.macros.pop(piece.tokens[0].text, None)
            elif piece.directive in ("include", "import"):
                self._include(piece)
            elif piece.directive == "pragma":
                self._pragma(piece)
            at += 1

    def _report(self, span: Span, limit: str) -> None:
        problem = f"over the limit of {limit}"
        if all(problem != earlier for _, earlier in self.problems):
            self.problems.append((span, problem))

    def _add_text(self, piece: Piece) -> None:
        tokens = piece.tokens
        self._token_count += len(tokens)
        if self._token_count > limits.TOKENS:
            tokens = tokens[: limits.TOKENS - self._token_count]
            self._report(piece.tokens[len(tokens)].span, f"{limits.TOKENS:,} tokens")
        if packing := self._packings[-1]:
            tokens = [PackedKey(each, packing) if each.text in _CLASS_KEYS else each for each in tokens]
        self._unexpanded += tokens
        if tokens is not piece.tokens:
            self._unexpanded_pieces = None
        elif tokens and self._unexpanded_pieces is not None:
            self._unexpanded_pieces.append(piece)

    def _pragma(self, piece: Piece) -> None:
        name, *words = [each.text for each in piece.tokens] or [""]
        if name == "once":
            self._once.add(piece.source.path)
        elif name == "pack":
            if "push" in words:
                self._packings.append(self._packings[-1])
            elif "pop" in words and len(self._packings) > 1:
                self._packings.pop()
            numbers = [int(word) for word in words if word in ("1", "2", "4", "8", "16")]
            if numbers or words == ["(", ")"]:
                self._packings[-1] = numbers[0] if numbers else 0
        elif name in ("push_macro", "pop_macro") and len(words) == 3 and (macro := words[1][1:-1]) not in _RESERVED:
            self._expand()
            pushed = self._pushed.setdefault(macro, [])
            if name == "push_macro":
                pushed.append(self.macros.get(macro))
            elif pushed:
                self.macros.pop(macro, None)
                if earlier := pushed.pop():
                    self.macros[macro] = earlier

    def _choose_branch(self, pieces: list[Piece], at: int) -> int:
        """The index of the directive whose branch is taken, or of the `#endif`."""
        branches = []
        while at < len(pieces) and pieces[at].next_branch >= 0:
            branches.append(at)
            at = pieces[at].next_branch
        for index in branches:
            if pieces[index] in self._forced:
                self._satisfy(pieces[index])
                return index
        return next((index for index in branches if self._holds(pieces[index])), at)

    def _satisfy(self, branch: Piece) -> None:
        """Defines what a `-D` for this branch would, since the code inside may use it."""
        if self._holds(branch):
            return
        names = [each.text for each in branch.tokens if is_word(each.text) and each.text not in self.macros]
        numbers = [number[0] for each in branch.tokens if (number := literals.integer(each.text))]
        for chosen in [*([name] for name in names), names]:
            for value in (1, *numbers, *(number + 1 for number in numbers)):
                added = {name: macro for name in chosen if name != "defined" and (macro := define(name, str(value)))}
                self._expand()
                self.macros.update(added)
                if self._holds(branch):
                    return
                for name in added:
                    del self.macros[name]

    def _holds(self, branch: Piece) -> bool:
        directive, tokens = branch.directive or "", branch.tokens
        if directive == "else":
            return True
        if directive.endswith("def"):
            return bool(tokens and self._is_defined(tokens[0].text)) != directive.endswith("ndef")
        # A macro may itself hold a `defined`, whose operand must not be expanded.
        tokens = [inner for each in self._answer_queries(tokens) for inner in self._with_own_queries(each)]
        return is_true(self._answer_queries(self._expander.expanded(tokens)))

    def _with_own_queries(self, token: Token) -> list[Token]:
        macro = self.macros.get(token.text)
        asks = macro and macro.parameters is None and "defined" in macro.words
        return self._answer_queries(macro.body) if macro and asks else [token]

    def _is_defined(self, name: str) -> bool:
        return not self.macros[name].is_weak if name in self.macros else name == "__has_include"

    def _answer_queries(self, tokens: list[Token]) -> list[Token]:
        answered, at = [], 0
        texts = [token.text for token in tokens]
        while at < len(tokens):
            token = tokens[at]
            bracketed = texts[at + 1 : at + 2] == ["("] and ")" in texts[at:]
            if token.text == "defined" and at + 1 < len(tokens):
                token = token.respelled(str(int(self._is_defined(texts[at + 1 + bracketed]))))
                at += 3 if bracketed else 1
            elif token.text == "__has_include" and bracketed:
                end = texts.index(")", at)
                header = _HEADER_NAME.match("".join(texts[at + 2 : end]))
                exists = header and (_MODELLED.fullmatch(header[1] or header[2]) or self._find(header, token.source))
                token, at = token.respelled(str(int(bool(exists)))), end
            answered.append(token)
            at += 1
        return answered

    def _find(self, header: re.Match[str], includer: Source) -> SourceFile | None:
        return self._files.include(header[1] or header[2], includer.path, angled=not header[1])

    def _include(self, piece: Piece) -> None:
        header = _HEADER_NAME.match(piece.source.text, piece.start, piece.end)
        header = header or _HEADER_NAME.match("".join(each.text for each in self._expander.expanded(piece.tokens)))
        if header:
            self._include_named(header[1] or header[2], not header[1], Span(piece.source, piece.start, piece.end))

    def _include_named(self, name: str, angled: bool, at: Span) -> None:
        file = None if _MODELLED.fullmatch(name) else self._files.include(name, at.source.path, angled)
        if file is None:
            return
        if self._depth >= limits.INCLUDE_DEPTH or self._inclusions >= limits.INCLUDES:
            limit = f"{limits.INCLUDE_DEPTH} nested" if self._depth >= limits.INCLUDE_DEPTH else f"{limits.INCLUDES:,}"
            self._report(at, f"{limit} includes")
            self._once.add(file.source.path)
        elif file.source.path not in self._once:
            self._inclusions += 1
            self._expand()
            self._depth += 1
            self._read(file)
            self._expand()
            self._depth -= 1
