"""Builds the page as a tree, so that text is escaped wherever it comes from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias
from xml.etree.ElementTree import Element

from ..._output.terminal import harmless

Content: TypeAlias = "Element | str | Iterable[Content] | None"

TONES = ("first", "second", "third", "fourth", "fifth", "sixth")
"""The classes that colour a fault's roles, in order, alike in the source and in every picture."""
LETTER = 6.2  # pixels: about how wide one is in a picture
_LEAST_AREAS = (640, 225)  # pixels for a picture, beside its margin: in the narrowest wide pane, and in one of 350


def tag(name: str, /, *contents: Content, **attributes: str | float | None) -> Element:
    """An element. `name` may have classes, as in `p.note.wide`, and an attribute's underscores stand for hyphens."""
    name, *classes = name.split(".")
    given = {"class": " ".join(filter(None, classes)) or None, **attributes}
    element = Element(name, {key.replace("_", "-"): _value(value) for key, value in given.items() if value is not None})
    for content in _flattened(contents):
        if isinstance(content, Element):
            element.append(content)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + _visible(content)
        else:
            element.text = (element.text or "") + _visible(content)
    return element


def _value(value: str | float) -> str:
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else str(round(value, 1))


def _visible(text: str) -> str:
    """Spells out control characters, which could hide or reorder the source on the page."""
    return "\n".join("\t".join(map(harmless, line.split("\t"))) for line in text.split("\n"))


def _flattened(contents: Iterable[Content]) -> Iterator[Element | str]:
    for content in contents:
        if isinstance(content, Element | str):
            yield content
        elif content is not None:
            yield from _flattened(content)


def picture(width: float, height: float, description: str, *contents: Content, left: float = 0) -> Element:
    """A drawing that gets narrower with its pane, while its text keeps its size.

    Only the part from `left` on is squeezed. Text that stands before it goes into a margin of fixed width.
    """
    area = width - left
    elements = [each for each in _flattened(contents) if isinstance(each, Element)]
    texts = [each for each in elements if each.tag == "text"]
    for each in texts:
        x = float(each.attrib["x"]) - left
        each.set("x", f"{x:g}" if x < 0 else f"{x / area:.2%}")
    shapes = (each for each in elements if each.tag != "text")
    view = f"{left:g} 0 {area:g} {height:g}"
    squeezed = tag("svg", shapes, viewBox=view, preserveAspectRatio="none")
    name = "svg.picture.with-margin" if left else "svg.picture"
    return tag(name, squeezed, texts, role="img", aria_label=description, width=area, height=height)


def fitting_text(classes: str, x: float, y: float, forms: Sequence[str], room: float, area: float) -> Iterator[Element]:
    """The first of several wordings that fits in `room`, for a wide pane and for a narrow one.

    `area` is the full width of the part of the picture that is squeezed.
    """
    wide, narrow = (
        next((each for each in forms if len(each) * LETTER < room * min(1, least / area)), "") for least in _LEAST_AREAS
    )
    shown = {"": wide} if wide == narrow else {"if-wide": wide, "if-narrow": narrow}
    return (text(f"{classes}.{when}", x, y, words) for when, words in shown.items() if words)


def box(classes: str, x: float, y: float, width: float, height: float, tip: str = "") -> Element:
    return tag(f"rect.{classes}", tag("title", tip) if tip else None, x=x, y=y, width=width, height=height)


def text(classes: str, x: float, y: float, words: str) -> Element:
    return tag(f"text.{classes}", words, x=x, y=y)


def figure(title: str, *contents: Content, caption: str = "") -> Element:
    return tag("figure", tag("figcaption", tag("h3", title), tag("p", caption) if caption else None), *contents)


def legend(entries: Iterable[tuple[str, str]]) -> Element:
    """The key to a picture's colours. Each entry is a class and its meaning."""
    return tag("ul.legend", (tag("li", tag(f"span.swatch.{classes}"), meaning) for classes, meaning in entries))
