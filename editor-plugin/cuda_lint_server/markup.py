"""Writes hovers. What comes from the user's source stays text in them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lsprotocol import types

from cuda_lint._ide import harmless

_ACTIVE = re.compile(r"[\\`*_\[\]<>&~|$@]|:(?=//)|(?<=www)\.")


class Markup:
    def __init__(self, is_markdown: bool) -> None:
        self._is_markdown = is_markdown

    def text(self, text: str) -> str:
        text = harmless(text)
        return _ACTIVE.sub(r"\\\g<0>", text) if self._is_markdown else text

    def code(self, text: str) -> str:
        text = harmless(text)
        if not self._is_markdown:
            return text
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"

    def strong(self, text: str) -> str:
        return f"**{self.text(text)}**" if self._is_markdown else self.text(text)

    def items(self, items: Iterable[str]) -> str:
        return "\n".join(f"- {each}" for each in items)

    def content(self, paragraphs: Iterable[str]) -> types.MarkupContent:
        kind = types.MarkupKind.Markdown if self._is_markdown else types.MarkupKind.PlainText
        return types.MarkupContent(kind, "\n\n".join(filter(None, paragraphs)))
