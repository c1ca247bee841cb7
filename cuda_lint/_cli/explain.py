"""Describes a rule, with a faulty and a mended example. With no rule, lists them all."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Iterator
from textwrap import fill, indent

from .._config import rule_pages
from .._config.rule_pages import RulePage
from .._output.terminal import Painter, Style, painter
from .parser import one_of, read_by

_MANUAL_HEAD = """\
# Rules

`cuda-lint explain --format markdown` writes this page, and `cuda-lint explain RULE` shows one rule.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", nargs="?", type=read_by(rule_pages.known), help="such as shared-race")
    parser.add_argument("--format", type=one_of(("text", "markdown")), default="text", help="text or markdown")


def run(args: argparse.Namespace) -> int:
    pages = rule_pages.pages()
    paint = painter(sys.stdout)
    if args.format == "markdown":
        print(_markdown(pages[args.rule]) if args.rule else _manual(list(pages.values())), end="")
    elif args.rule:
        print(*_paragraphs(pages[args.rule], paint), sep="\n\n")
    else:
        column = max(map(len, pages))
        for page in pages.values():
            print(f"{paint(page.name.ljust(column), Style.STRONG)}  {page.summary}")
    return 0


def _paragraphs(page: RulePage, paint: Painter) -> Iterator[str]:
    columns = min(shutil.get_terminal_size().columns, 100)
    yield f"{paint(page.name, Style.STRONG)}: {page.summary}"
    yield from (
        fill(" ".join(each.split()), columns, break_on_hyphens=False) for each in page.explanation.split("\n\n")
    )
    yield from (paint("Reported:", Style.ERROR), indent(page.bad, "    "))
    yield from (paint("Mended:", Style.GOOD), indent(page.good, "    "))


def _markdown(page: RulePage) -> str:
    examples = f"Reported:\n\n```cuda\n{page.bad}\n```\n\nMended:\n\n```cuda\n{page.good}\n```"
    return f"## {page.name}\n\n{page.summary}\n\n{page.explanation}\n\n{examples}\n"


def _manual(pages: list[RulePage]) -> str:
    rows = "".join(f"| [`{each.name}`](#{each.name}) | {each.summary} |\n" for each in pages)
    return "\n".join([_MANUAL_HEAD, f"| rule | finding |\n| --- | --- |\n{rows}", *map(_markdown, pages)])
