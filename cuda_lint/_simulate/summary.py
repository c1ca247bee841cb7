"""What ran and how it ended, in words that the terminal, the page and exceptions share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cuda_lint_ir.launch import Fill, Pattern
from cuda_lint_ir.shapes import ArrayShape, Shape
from cuda_lint_ir.source import user_spans
from cuda_lint_simulator.results import Buffer, Ending

from .._output.notes import quoted
from .._output.terminal import listed
from .._project.paths import shown_line
from . import buffers, kernels
from .messages.words import counted
from .records import BLOCK, GRID, SHARED_BYTES, Choice, Origin, SimulationResult

_PREVIEWED = 4  # elements
_MOST_PREVIEWED_BYTES = 16 << 20  # a made-up buffer has to be built in full to show its first elements
_MOST_ROWS = 40  # of arguments, since a struct may have hundreds of parts
_MOST_KERNELS = 8  # that are named as not run, so that the note stays one line
_PATTERNS = {
    Pattern.HASH: "made up",
    Pattern.POSITIVE: "made up, positive",
    Pattern.SPRINKLED: "made up, often {}",
    Pattern.CONSTANT: "filled with {}",
    Pattern.RAMP: "made up as 0, 1, 2, ...",
    Pattern.STEPS: "made up, in steps of {}",
    Pattern.BYTES: "every byte {:#04x}",
}


class Row(NamedTuple):
    name: str
    value: str
    origin: str


def heading(outcome: SimulationResult) -> str:
    choice = outcome.choice
    return f"{choice.kernel.name}{choice.launch} on {choice.device.name}, seed {outcome.seed}"


def rows(outcome: SimulationResult) -> list[Row]:
    """Each part of the launch, with where it came from."""
    choice, launch = outcome.choice, outcome.choice.launch
    found = [
        Row("grid", str(launch.grid), _origin(choice, GRID)),
        Row("block", str(launch.block), _origin(choice, BLOCK)),
    ]
    if launch.shared_bytes is None and kernels.has_dynamic_shared(choice.kernel):
        found.append(Row("shared bytes", "as many as are used", "not known, so overruns go unseen"))
    elif launch.shared_bytes:
        found.append(Row("shared bytes", str(launch.shared_bytes), _origin(choice, SHARED_BYTES)))
    shapes = buffers.shapes(choice.kernel)
    names = [each.path for each in kernels.parameter_parts(choice.kernel)]
    for name in dict.fromkeys((*names, *choice.arguments, *shapes)):
        value, buffer = choice.arguments.get(name), outcome.run.buffers.get(name)
        if buffer and name in shapes:
            found.append(_buffer_row(choice, name, shapes[name], buffer))
        elif value is not None:
            text = counted(value.nbytes, "byte") if isinstance(value, np.ndarray) and value.size > 1 else str(value)
            found.append(Row(name, "null" if name in shapes and text == "0" else text, _origin(choice, name)))
    if len(found) > _MOST_ROWS:
        found[_MOST_ROWS - 1 :] = [Row("...", f"{len(found) - _MOST_ROWS + 1} more", "")]
    return found


def _origin(choice: Choice, name: str) -> str:
    origin = choice.origins[name]
    if origin is Origin.INFERRED and choice.launched_at:
        return f"from {shown_line(choice.launched_at)}"
    if origin is Origin.GUESSED and choice.launched_at:
        return f"guessed for {shown_line(choice.launched_at)}"
    return "from the finding" if origin is Origin.WITNESS else origin.value


def _buffer_row(choice: Choice, name: str, shape: Shape, buffer: Buffer) -> Row:
    size = shape.element.size if isinstance(shape, ArrayShape) else shape.size
    first, last = (each // (size or 1) for each in (buffer.extent.start, buffer.extent.stop - 1))
    if not buffer.is_made_up:
        origin = "given" if name in choice.arguments else "as in the source"
        return Row(name, counted(last + 1, "element") + _preview(buffer), origin)
    fill: Fill = choice.fills.get(name, choice.fill)
    touched = f"[{first}] to [{last}]" if first != last else f"[{first}]"
    value = f"{touched} used{_preview(buffer)}" if buffer.extent else "not used"
    pointee = (choice.witness.pointees if choice.witness else choice.pointees).get(name)
    if pointee and pointee.size is not None:
        value = f"{counted(pointee.size - pointee.offset, 'byte')} allocated, {value}"
    return Row(name, value, _PATTERNS[fill.pattern].format(fill.value))


def _preview(buffer: Buffer) -> str:
    is_small = buffer.extent.start >= 0 and buffer.extent.stop <= _MOST_PREVIEWED_BYTES
    if not buffer.may_have_changed or not buffer.extent or (buffer.is_made_up and not is_small):
        return ""
    contents = buffer.contents().reshape(-1)
    contents = contents[buffer.extent.start // contents.itemsize :]
    if contents.dtype.kind not in "iufb":
        return ""
    values = [f"{each:.6g}" if isinstance(each, float) else str(each) for each in contents[:_PREVIEWED].tolist()]
    return f", now {', '.join(values)}{', ...' if len(contents) > _PREVIEWED else ''}"


def caveats(outcome: SimulationResult) -> Iterator[str]:
    choice = outcome.choice
    yield from (f"this run assumes that {each}" for each in choice.assumptions)
    if choice.witness:
        blocks = counted(len(choice.witness.blocks), "block")
        yield f"a replay runs only the finding's {blocks}, and makes up what it cannot compute"
    for part, value, at in choice.overruled:
        yield f"the source gives a {part} of {value} at {shown_line(at)}, so this is not the program's own launch"
    if choice.other_kernels:
        named, rest = choice.other_kernels[:_MOST_KERNELS], choice.other_kernels[_MOST_KERNELS:]
        yield f"not run: {listed([*named, f'{len(rest)} more'] if rest else named)}; choose with --kernel"


def missed(outcome: SimulationResult) -> Iterator[str]:
    for finding in outcome.missed:
        yield (
            f"the checker reports {finding.rule} under another launch or other inputs; "
            f"replay that with --finding {quoted(shown_line(finding.location))}"
        )


def effect_of_order(outcome: SimulationResult) -> str | None:
    if difference := outcome.difference:
        (seed, other_seed), (value, other_value) = difference.seeds, difference.values
        more = f"; {difference.differing:,} elements of {difference.buffer} differ" if difference.differing > 1 else ""
        return (
            f"the order of the threads changes the result: {difference.element} is {value} with seed {seed}, "
            f"and {other_value} with seed {other_seed}{more}"
        )
    if outcome.seeds_alike > 1:
        return f"the {outcome.seeds_alike} orders that were tried gave one result, but a GPU has many more"
    return None


def ending(outcome: SimulationResult) -> str:
    run = outcome.run
    after = f"after {counted(run.steps, 'step')}"
    if outcome.refused_launch:
        return f"not run, as {outcome.refused_launch}"
    if run.refusal:
        at = shown_line(user_spans(run.refusal.site)[-1].location)
        return f"stopped at {at}, as the simulator cannot run {run.refusal.what}"
    return {
        Ending.FINISHED: f"finished {after}",
        Ending.ABORTED: f"aborted {after}",
        Ending.DEADLOCKED: f"deadlocked {after}",
        Ending.OUT_OF_STEPS: f"stopped unfinished at the budget, {after}",
        Ending.OUT_OF_MEMORY: f"stopped unfinished for lack of memory, {after}",
        Ending.CANCELLED: f"cancelled {after}",
    }[run.ending]


def tally(outcome: SimulationResult) -> str:
    severities = Counter(each.severity for each in outcome.findings)
    alarms = [counted(count, severity.value) for severity, count in sorted(severities.items())]
    if not alarms and outcome.choice.replayed:
        alarms = ["the finding did not show"]
    elif not alarms:
        alarms = ["no faults" if outcome.run.ending is Ending.FINISHED else "no faults until then"]
    return ", ".join([*alarms, *[f"{outcome.suppressed} suppressed"] * bool(outcome.suppressed)])


def sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}."
