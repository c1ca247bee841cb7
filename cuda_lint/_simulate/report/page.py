"""Puts the page together: the first fault on the first screen, then the other faults, then the run as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Location, Source, user_spans
from cuda_lint_simulator.results import Scene, Trace

from ..._project.paths import shown_line
from ..._project.project import Project
from .. import summary
from ..messages.words import Names, counted
from ..records import Problem, SimulationResult
from ..summary import sentence
from . import memory, order, pipeline, source, threads
from .explanations import explanation
from .markup import TONES, Content, figure, tag
from .source import Mark, Sources

MOST_DRAWN = 4  # faults; the rest are listed
_MOST_LISTED = 40  # faults after those, which bounds the size of the page
_MOST_PRINTED = 20_000  # characters
_BEYOND_THE_BLOCK = (FaultKind.GLOBAL_RACE, FaultKind.GLOBAL_OUT_OF_BOUNDS, FaultKind.LOCAL_OUT_OF_BOUNDS)
# The map of shared memory has only the threads' own accesses, so it cannot show these.
_BESIDE_THE_THREADS = (
    FaultKind.ASYNC_RACE,
    FaultKind.BARRIER_MISUSE,
    FaultKind.CLUSTER_LIFETIME,
)
_NARROW, _WIDE = 498, 940
_CHECKS = "races, divergent barriers, bad masks, deadlocks, bad addresses and uses of unwritten shared memory"


def page(outcome: SimulationResult, project: Project) -> str:
    """The HTML for a traced run. Source lines carry `data-path` and `data-line`, for an editor."""

    @cache
    def sources(path: str) -> Source:
        return Source(path, project.text_or_nothing(path))

    style = Element("style")
    style.text = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{outcome.choice.definition.name}: {summary.tally(outcome)}"),
        style,
    )
    body = tag("body", _header(outcome), tag("main", _sections(outcome, sources)))
    return f"<!DOCTYPE html>\n{tostring(tag('html', head, body, lang='en'), 'unicode', method='html')}\n"


def _header(outcome: SimulationResult) -> Element:
    return tag(
        "header",
        tag("h1", tag("span.brand", "cuda-lint simulate"), " ", tag("code", summary.heading(outcome))),
        tag("p", sentence(f"{summary.ending(outcome)}: {summary.tally(outcome)}")) if outcome.problems else None,
    )


def _sections(outcome: SimulationResult, sources: Sources) -> Iterator[Content]:
    trace, choice, problems = outcome.run.trace, outcome.choice, outcome.problems
    if not problems:
        yield _without_faults(outcome, sources)
    elif len(problems) > 1:
        yield tag("nav", (_link(place, each.finding) for place, each in enumerate(problems[:MOST_DRAWN])))
    yield (_problem(outcome, place, sources) for place in range(min(len(problems), MOST_DRAWN)))
    if rest := problems[MOST_DRAWN:]:
        items = (tag("li", _eyebrow(each.finding), sentence(each.finding.message)) for each in rest[:_MOST_LISTED])
        yield tag("section", figure(counted(len(rest), "more fault"), tag("ul.rest", items)))
    if outcome.refused_launch:
        yield tag("section", _launch(outcome))
        return
    assert trace
    yield tag("section", source.profile(outcome, trace.lines, sources))
    at_fault = {role.block for each in problems for role in each.roles}
    has_turns = any(_scene(each, trace) for each in problems[:MOST_DRAWN])
    yield tag(
        "section",
        order.blocks_on_sms(trace, choice, at_fault, _WIDE) if not any(map(_lacks_room, problems)) else None,
        pipeline.stages(trace.first_block, Names(choice.launch)) if trace.first_block and not has_turns else None,
        order.warp_turns(trace.first_block, choice) if trace.first_block and not has_turns else None,
        _launch(outcome),
        _printed(outcome.run.printed),
    )


def _link(place: int, finding: Finding) -> Element:
    words = f"{explanation(finding.rule).headline}, line {finding.location.line}"
    return tag("a", tag(f"span.badge.{finding.severity}", str(place + 1)), words, href=f"#fault-{place + 1}")


def _place(at: Location) -> Element:
    return tag("code", shown_line(at), data_path=at.path, data_line=at.line)


def _eyebrow(finding: Finding) -> Element:
    badge = tag(f"span.badge.{finding.severity}", finding.severity.value)
    return tag("p.eyebrow", badge, tag("code", finding.rule), _place(finding.location))


def _lacks_room(problem: Problem) -> bool:
    """Whether the fault is that some blocks never got an SM. The picture of the SMs then comes first."""
    return bool(problem.fault and problem.fault.blocks_not_started)


def _problem(outcome: SimulationResult, place: int, sources: Sources) -> Element:
    problem, choice, trace = outcome.problems[place], outcome.choice, outcome.run.trace
    finding, scene, names = problem.finding, _scene(problem, trace) if trace else None, Names(choice.launch)
    headline, harm = explanation(finding.rule)
    pictures = [threads.grids(problem.roles, names)] if problem.roles else []
    if trace and _lacks_room(problem):
        pictures.insert(0, order.blocks_on_sms(trace, choice, {problem.roles[0].block}, _NARROW))
    notes = [_note("Why it matters", harm), _note("How to fix it", finding.help and sentence(finding.help))]
    if finding.assumptions:
        notes.append(_note("What it rests on", sentence(f"assuming that {', and that '.join(finding.assumptions)}")))
    if problem is next((each for each in outcome.problems if each.fault and each.fault.kind.is_race), None):
        notes.append(_effect(outcome))
    return tag(
        f"section.fault.{finding.severity}",
        _eyebrow(finding),
        tag("h2", headline),
        tag("p.message", sentence(finding.message)),
        tag("div.pair", source.excerpt(source.marks_of(problem), sources), pictures[:1]),
        tag("div.notes", notes),
        pictures[1:],
        pipeline.stages(scene.timeline, names, scene.events) if scene else None,
        memory.shared_map(scene, problem.fault.place, names)
        if scene and problem.fault and problem.fault.kind not in _BESIDE_THE_THREADS
        else None,
        order.warp_turns(scene.timeline, choice, scene.barriers, problem.roles) if scene else None,
        id=f"fault-{place + 1}",
    )


def _scene(problem: Problem, trace: Trace) -> Scene | None:
    """The trace of the block that the message names, if any. A deadlock may have been noticed in another."""
    blocks, first = {each.block for each in problem.roles}, trace.first_block
    if problem.fault and problem.fault.kind in _BEYOND_THE_BLOCK:
        return None
    if not problem.scene or problem.scene.timeline.block in blocks:
        return problem.scene
    return (
        Scene(first, first.turns[-1].barriers, (), len(first.events))
        if first and first.turns and first.block in blocks
        else None
    )


def _note(title: str, words: str | None) -> Element | None:
    return tag("div", tag("h3", title), tag("p", words)) if words else None


def _effect(outcome: SimulationResult) -> Element | None:
    difference = outcome.difference
    if not difference:
        effect = summary.effect_of_order(outcome)
        return _note("It can pass a test", effect and sentence(effect))
    rows = (
        tag("tr", tag("th", f"seed {seed}"), tag("td", tag("code", f"{difference.element} = ", tag("b", value))))
        for seed, value in zip(difference.seeds, difference.values, strict=True)
    )
    return tag("div", tag("h3", "Same inputs, two orders, two results"), tag("table.facts", tag("tbody", rows)))


def _without_faults(outcome: SimulationResult, sources: Sources) -> Element:
    run, choice = outcome.run, outcome.choice
    ending = sentence(summary.ending(outcome))
    if not outcome.is_clean or choice.replayed:
        headline = "The finding did not show in this run" if outcome.is_clean else "The run did not finish"
        words = ending if outcome.is_clean else f"{ending} No fault was found until then."
        stop = user_spans(run.refusal.site)[-1].location if run.refusal else None
        excerpt = source.excerpt([Mark(stop, TONES[0], "the run stops here")], sources) if stop else None
        return tag("section.fault.warning", tag("h2", headline), tag("p.message", words), excerpt)
    size = f"{counted(choice.launch.grid.volume, 'block')} of {counted(choice.launch.block.volume, 'thread')}"
    hidden = f", apart from {outcome.suppressed} that the project suppresses" if outcome.suppressed else ""
    scope = "A race shows whatever order the threads run in, but only on the paths that these inputs take."
    return tag(
        "section.fault.clean",
        tag("p.eyebrow", tag("span.badge.clean", "clean"), _place(choice.definition.span.location)),
        tag("h2", "No faults in this run"),
        tag("p.message", f"{size} ran to the end in {counted(run.steps, 'step')}{hidden}."),
        tag(
            "div.notes",
            _note("What was looked for", sentence(_CHECKS)),
            _note("How far it goes", scope),
            _note("But not in every run", " ".join(map(sentence, summary.missed(outcome)))),
            _note("What it rests on", " ".join(sentence(f"assuming that {each}") for each in choice.assumptions)),
        ),
    )


def _launch(outcome: SimulationResult) -> Element:
    rows = (
        tag("tr", tag("th", tag("code", name)), tag("td", value), tag("td.note", origin))
        for name, value, origin in summary.rows(outcome)
    )
    caveats = (tag("p.note", sentence(each)) for each in summary.caveats(outcome))
    return figure(
        "The launch" if outcome.refused_launch else "What ran", tag("table.facts", tag("tbody", rows)), caveats
    )


def _printed(printed: str) -> Element | None:
    caption = f"The first {_MOST_PRINTED:,} characters." if len(printed) > _MOST_PRINTED else ""
    return figure("Printed", tag("pre", printed[:_MOST_PRINTED]), caption=caption) if printed else None
