"""Runs the directives of one translation unit."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from cuda_lint_ir.source import Source, Span

from .. import limits
from . import headers, packing
from .branches import Branches
from .files import ALTERNATIVES, OPENERS, Files, Piece, SourceFile
from .headers import HEADER_NAME, MissingHeader
from .macros import SPECIAL_MACROS, Expander, Macro
from .tokens import Token, is_word

# Portable code defines these away for other compilers, and we always read it as CUDA.
_RESERVED = frozenset(
    {"__global__", "__device__", "__host__", "__shared__", "__constant__", "__launch_bounds__", "__syncthreads"}
    | {"threadIdx", "blockIdx", "blockDim", "gridDim", "defined", *SPECIAL_MACROS}
)
_MOST_WAITS = 32  # definitions among the arguments of one use of a macro


class Preprocessor:
    """Use one for one run. Its public attributes then tell how the unit was read."""

    def __init__(
        self,
        files: Files,
        macros: Mapping[str, Macro],
        forced: Collection[Piece] = (),
        model: Callable[[str], SourceFile | None] = lambda name: None,
    ) -> None:
        """`forced` names conditional branches to take whatever their conditions say.

        `model` gives our own text for a header whose macros a unit only has once it includes it.
        """
        self.macros = {**macros, **SPECIAL_MACROS}
        self.tokens: list[Token] = []
        self.included: dict[str, SourceFile] = {}  # by path, the file itself first
        self.included_by: dict[str, Piece] = {}  # by path, the first `#include` that was followed
        self.missing_headers: dict[str, MissingHeader] = {}  # by name
        self.overridable: dict[str, MissingHeader] = {}  # by macro that a conditional found undefined: who may set it
        self.pieces_read: set[Piece] = set()
        self.problems: list[tuple[Span, str]] = []  # limits that cut the unit short
        self._files = files
        self._model = model
        self._expander = Expander(self.macros)
        self._branches = Branches(self._expander, self._has_header, forced)
        self.implied_defines = self._branches.implied
        self.dropped_macros = self._expander.dropped
        self._forced = forced
        self._unexpanded: list[Token] = []
        self._unexpanded_pieces: list[Piece] | None = []  # None where the tokens are not just theirs
        self._once: set[str] = set()
        self._inclusions = 0
        self._depth = 0  # of includes
        self._token_count = 0
        self._waits = 0
        self._packs: list[packing.Pack] = []
        self._pushed: dict[str, list[Macro | None]] = {}

    def run(self, file: SourceFile, forced_includes: Sequence[str] = ()) -> list[Token]:
        self.included[file.source.path] = file
        for name in forced_includes:
            self._include(Piece(file.source, "include", 0, 0), name, angled=False)
        self._read(file)
        self._expand()
        self.tokens += self._unexpanded
        if any(each.names_packing for each in self.included.values()):
            packing.mark_classes(self.tokens, self._packs)
        return self.tokens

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
            self.pieces_read.add(piece)
            if piece.directive is None:
                self._add_text(piece)
            elif piece.directive in OPENERS:
                if self._forced:
                    self._expand()  # a forced branch may define macros
                if self.missing_headers and piece is not file.guard:
                    self._note_overridable(pieces, at)
                at = self._branches.choose(pieces, at)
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
                self._include_directive(piece)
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
        self._unexpanded += tokens
        if tokens is not piece.tokens:
            self._unexpanded_pieces = None
        elif tokens and self._unexpanded_pieces is not None:
            self._unexpanded_pieces.append(piece)

    def _pragma(self, piece: Piece) -> None:
        name, *words = [each.text for each in piece.tokens] or [""]
        if name == "once":
            self._once.add(piece.source.path)
        elif name == "pack" and (packs := packing.words_of(" ".join([name, *words]))) is not None:
            self._expand()
            self._packs.append(packing.Pack(len(self.tokens), packs))
        elif name in ("push_macro", "pop_macro") and len(words) == 3 and (macro := words[1][1:-1]) not in _RESERVED:
            self._expand()
            pushed = self._pushed.setdefault(macro, [])
            if name == "push_macro":
                pushed.append(self.macros.get(macro))
            elif pushed:
                self.macros.pop(macro, None)
                if earlier := pushed.pop():
                    self.macros[macro] = earlier

    def _note_overridable(self, pieces: list[Piece], at: int) -> None:
        """Records the undefined macros of a conditional that one of the missing headers may have set.

        Any header may override a default, as in `#ifndef TILE`, `#define TILE 16`. Only one of the project's own,
        which stands in quotes, is likely to set a switch.
        """
        candidates = (each for each in reversed(self.missing_headers.values()) if not each.is_of_library)
        if not (missing := min(candidates, key=lambda each: each.is_angled, default=None)):
            return
        inside = pieces[at + 1 : pieces[at].next_branch]
        tests = [pieces[at]]
        while tests[-1].next_branch in range(len(pieces)):
            tests.append(pieces[tests[-1].next_branch])
        for name in (token.text for each in tests if each.directive != "endif" for token in each.tokens):
            if is_word(name) and name not in self.macros and not name.startswith("_") and name != "defined":
                own = (each.macro for each in inside if each.directive == "define" and each.parent is pieces[at])
                default = next((each for each in own if each and each.name == name), None)
                if default.is_value if default else not missing.is_angled:
                    self.overridable.setdefault(name, missing)

    def _has_header(self, name: str, includer: Source, angled: bool) -> bool:
        return headers.is_modelled(name) or self._files.include(name, includer.path, angled) is not None

    def _include_directive(self, piece: Piece) -> None:
        header = HEADER_NAME.match(piece.source.text, piece.start, piece.end)
        header = header or HEADER_NAME.match("".join(each.text for each in self._expander.expanded(piece.tokens)))
        if header:
            self._include(piece, header[1] or header[2], angled=not header[1])

    def _include(self, piece: Piece, name: str, angled: bool) -> None:
        if headers.is_modelled(name):
            return
        file = self._model(name) or self._files.include(name, piece.source.path, angled)
        if file is None:
            if not headers.is_system(name):
                self.missing_headers.setdefault(name, MissingHeader(name, piece.span, angled))
        elif self._depth >= limits.INCLUDE_DEPTH or self._inclusions >= limits.INCLUDES:
            limit = f"{limits.INCLUDE_DEPTH} nested" if self._depth >= limits.INCLUDE_DEPTH else f"{limits.INCLUDES:,}"
            self._report(piece.span, f"{limit} includes")
            self._once.add(file.source.path)
        elif file.source.path not in self._once:
            if file.source.path not in self.included:
                self.included_by[file.source.path] = piece
            self._inclusions += 1
            self._expand()
            self._depth += 1
            self._read(file)
            self._expand()
            self._depth -= 1
