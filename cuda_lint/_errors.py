"""Mistakes in a call, or in a file that steers it."""

from __future__ import annotations

from collections.abc import Collection


class UsageError(ValueError):
    """The message names the cause, for users."""


def closest(word: str, known: Collection[str]) -> str | None:
    from difflib import get_close_matches

    folded = {each.lower(): each for each in known}
    return next((folded[each] for each in get_close_matches(word.lower(), folded, 1)), None)


def suggestion(word: str, known: Collection[str]) -> str:
    """The end of a message that names the closest known word, or nothing where none is close."""
    return f"; did you mean '{close}'?" if (close := closest(word, known)) else ""


def unknown(kind: str, word: str, known: Collection[str]) -> UsageError:
    hint = suggestion(word, known) or f"; choose from {', '.join(known)}"
    return UsageError(f"unknown {kind} '{word}'{hint}")
