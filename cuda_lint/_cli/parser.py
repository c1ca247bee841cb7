"""argparse, with errors that name the closest right spelling."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import islice
from typing import NoReturn, TypeVar

from .._errors import UsageError, suggestion, unknown
from .._project.paths import is_source

T = TypeVar("T")


class Parser(argparse.ArgumentParser):
    def __init__(self, program: str, description: str | None) -> None:
        # An abbreviation that works today would break when a flag is added.
        formatter = partial(argparse.RawDescriptionHelpFormatter, max_help_position=32)
        super().__init__(program, description=description, formatter_class=formatter, allow_abbrev=False)
        self.passes_words_on = False  # the words that it does not know are for another program

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        """Flags and paths may come in any order, and all after `--` is a path.

        So is the name of a source file that exists, such as `-x.cu`: pre-commit passes names with no `--` before them.
        """
        end = words.index("--") if "--" in words else len(words)
        if self.passes_words_on:
            return self._parse_own(words[:end], words[end + 1 :])
        words = [
            f"./{word}" if word.startswith("-") and (at > end or (is_source(word) and os.path.isfile(word))) else word
            for at, word in enumerate(words)
            if at != end
        ]
        args, others = self.parse_known_intermixed_args(words)
        if flag := next((each.partition("=")[0] for each in others if each.startswith("-")), None):
            self.error(f"unknown flag '{flag}'{suggestion(flag, self._option_string_actions)}")
        if others:
            self.error(f"unexpected '{others[0]}'")
        return args

    def _parse_own(self, words: Sequence[str], after_dashes: Sequence[str]) -> argparse.Namespace:
        """The other words go to `passed_on`, in their order. argparse alone would take `-hls` for `-h`."""
        own: list[str] = []
        others: list[str] = []
        remaining = iter(words)
        for word in remaining:
            action = self._option_string_actions.get(word.partition("=")[0])
            (own if action else others).append(word)
            own += islice(remaining, 1) if action and action.nargs != 0 and "=" not in word else ()
        return self.parse_args(own, argparse.Namespace(passed_on=others, after_dashes=list(after_dashes)))

    def error(self, message: str) -> NoReturn:
        advice = "" if "did you mean" in message else f" (see '{self.prog} --help')"
        raise UsageError(message.removeprefix("argument ") + advice)


def read_by(read: Callable[[str], T]) -> Callable[[str], T]:
    """A flag's type, from a function that raises `UsageError`."""

    def typed(text: str) -> T:
        try:
            return read(text)
        except UsageError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return typed


def one_of(choices: Collection[str]) -> Callable[[str], str]:
    def chosen(text: str) -> str:
        if text not in choices:
            raise unknown("value", text, choices)
        return text

    return read_by(chosen)
