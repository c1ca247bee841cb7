"""Shows a hover on a finding, on a kernel's name and on a launch. Elsewhere it leaves the hover to other servers."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from cuda_lint._ide import Description, Location, describe_finding, describe_kernel, describe_launch

from .markup import Markup
from .positions import contains
from .view import View


def hover(view: View, position: types.Position, markup: Markup) -> types.Hover | None:
    found = list(_descriptions(view, *view.positions.place(view.path, position)))
    if not found:
        return None
    content = markup.content(paragraph for _, each in found for paragraph in _paragraphs(each, markup))
    return types.Hover(content, view.positions.range(found[0][0]))


def _descriptions(view: View, line: int, column: int) -> Iterator[tuple[Location, Description]]:
    for each in view.findings:
        if contains(each.location, line, column):
            yield each.location, describe_finding(each.finding)
    for kernel in view.results.kernels:
        if contains(kernel.report.location, line, column):
            yield from ((kernel.report.location, each) for each in describe_kernel(kernel))
    for at, facts in view.results.launches:
        if contains(at, line, column):
            yield at, describe_launch(facts)


def _paragraphs(description: Description, markup: Markup) -> Iterator[str]:
    code = f" {markup.code(description.code)}" if description.code else ""
    yield f"{markup.strong(description.title)}: {description.summary}{code}"
    yield markup.items(map(markup.text, description.items))
    yield from description.paragraphs
