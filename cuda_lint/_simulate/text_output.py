"""An outcome as text, with its findings laid out as the checker's are."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_ir.structs import replace

from .._batch.check import Entry
from .._output import text
from .._output.terminal import Painter, Style, harmless
from .._project.project import Project
from . import summary
from .records import SimulationResult


def chosen(outcome: SimulationResult, paint: Painter) -> Iterator[str]:
    yield paint(harmless(summary.heading(outcome)), Style.STRONG)
    rows = summary.rows(outcome)
    name_width, origin_width = (max(map(len, column)) for column in zip(*(each[::2] for each in rows), strict=True))
    for name, value, origin in rows:
        yield harmless(f"  {name:<{name_width}}  {origin:<{origin_width}}  {value}")
    yield from (f"{paint('note', Style.INFO)}: {harmless(each)}" for each in summary.caveats(outcome))


def printed(outcome: SimulationResult) -> Iterator[str]:
    for line in outcome.run.printed.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        yield "\t".join(map(harmless, line.split("\t")))


def verdict(outcome: SimulationResult, project: Project, paint: Painter) -> Iterator[str]:
    for finding in outcome.findings:
        # With no witness, the notes leave out the launch and how to replay it: this was that run.
        yield from text.full(Entry(replace(finding, witness=None), finding.location.path, project), paint, ())
        yield ""
    yield from (harmless(summary.sentence(each)) for each in summary.missed(outcome))
    if effect := summary.effect_of_order(outcome):
        yield harmless(summary.sentence(effect))
    ending = harmless(summary.sentence(summary.ending(outcome)))[:-1]
    yield f"{ending}: {paint(summary.tally(outcome), Style.GOOD if outcome.is_clean else Style.STRONG)}."
