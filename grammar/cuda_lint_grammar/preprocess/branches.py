"""Decides which branch of a conditional directive is taken."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator

from cuda_lint_ir.source import Source

from . import literals
from .conditions import is_true
from .files import ARCHITECTURE_MACRO, Piece
from .headers import HEADER_NAME
from .macros import Expander, define
from .tokens import Token, is_word

_ALWAYS = re.compile(r"if:\(*(1|true|(defined\(?)?(__CUDACC__|__NVCC__))\)*|ifdef:(__CUDACC__|__NVCC__|__cplusplus)")
_NEVER = re.compile(
    r"(el)?if:\(*(0|false|!defined\(?(__CUDACC__|__NVCC__)|defined\(?__HIP\w*)\)*"
    r"|ifndef:(__CUDACC__|__NVCC__|__cplusplus)|ifdef:__HIP\w*"
)


def is_dead(branch: Piece) -> bool:
    """Whether no `-D` would turn the branch on for CUDA, as under `#if 0`."""
    own, *earlier = (f"{each.directive}:{''.join(token.text for token in each.tokens)}" for each in branch.chain)
    return bool(_NEVER.fullmatch(own)) or any(_ALWAYS.fullmatch(each.removeprefix("el")) for each in earlier)


class Branches:
    def __init__(
        self, expander: Expander, has_header: Callable[[str, Source, bool], bool], forced: Collection[Piece]
    ) -> None:
        """`forced` names branches to take whatever their conditions say."""
        self.implied: dict[str, str] = {}  # the `-D` flags that turn the forced branches on
        self._expander = expander
        self._macros = expander.macros
        self._has_header = has_header
        self._forced = forced

    def choose(self, pieces: list[Piece], at: int) -> int:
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
        """Defines what a `-D` for this branch would, since other code may use it."""
        for trial in self._trials(branch):
            self._macros.update({name: macro for name, value in trial.items() if (macro := define(name, value))})
            if self._holds(branch) and not any(map(self._holds, branch.chain[1:])):
                self.implied |= trial
                return
            for name in trial:
                self._macros.pop(name, None)

    def _trials(self, branch: Piece) -> Iterator[dict[str, str]]:
        """No flag, then each undefined name alone, then all of them, with each value that the conditions suggest."""
        texts = [token.text for each in branch.chain for token in each.tokens]
        words = (each for each in dict.fromkeys(texts) if is_word(each) and each != "defined")
        names = [each for each in words if each not in self._macros and not ARCHITECTURE_MACRO.fullmatch(each)]
        numbers = [number[0] for each in texts if (number := literals.integer(each))]
        yield {}
        for chosen in [*([name] for name in names), names]:
            for value in dict.fromkeys((1, *numbers, *(number + 1 for number in numbers))):
                yield dict.fromkeys(chosen, str(value))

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
        macro = self._macros.get(token.text)
        asks = macro and macro.parameters is None and "defined" in macro.words
        return self._answer_queries(macro.body) if macro and asks else [token]

    def _is_defined(self, name: str) -> bool:
        return not self._macros[name].is_weak if name in self._macros else name == "__has_include"

    def _answer_queries(self, tokens: list[Token]) -> list[Token]:
        """Replaces each `defined` and `__has_include` by 0 or 1."""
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
                header = HEADER_NAME.match("".join(texts[at + 2 : end]))
                exists = header and self._has_header(header[1] or header[2], token.source, not header[1])
                token, at = token.respelled(str(int(bool(exists)))), end
            answered.append(token)
            at += 1
        return answered
