"""What is asked of a simulation, what is chosen for it, and what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.faults import Claim
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.launch import Dim3, Fill, Launch, Pattern, Pointee, StatedLaunch, Witness
from cuda_lint_ir.source import Location, Site
from cuda_lint_ir.structs import Struct, field
from cuda_lint_simulator.results import Ending, Fault, Run, Scene
from cuda_lint_simulator.run import DEFAULT_STEPS, Argument, ArgumentError

from .._errors import UsageError

# The parts of a launch other than its arguments. No parameter can have these names.
GRID, BLOCK, SHARED_BYTES = "the grid", "the block", "the dynamic shared size"
ZEROS = Fill(Pattern.CONSTANT, 0)


class UnknownArgument(UsageError):
    """A value was given under a name that the kernel does not have."""

    def __init__(self, kernel: ir.Function, name: str, known: Sequence[str]) -> None:
        problem = f"'{name}' is neither a parameter nor a variable that the kernel uses"
        super().__init__(str(ArgumentError(kernel, problem)))
        self.name = name
        self.known = known


class FindingAt(NamedTuple):
    path: str
    line: int
    rule: str | None = None  # for a line with several findings


class Request(Struct, frozen=True):
    """What the user asks to be simulated. Paths are absolute."""

    path: str
    kernel: str | None = None  # perhaps with template arguments
    launch: StatedLaunch = field(default_factory=StatedLaunch)
    finding: FindingAt | None = None  # replay its witness
    kernel_line: int | None = None  # of the kernel's name, which tells overloads apart
    arguments: Mapping[str, Argument] = field(default_factory=dict)  # arrays are changed in place
    fills: Mapping[str, Fill] = field(default_factory=dict)
    seed: int = 0
    max_steps: int = DEFAULT_STEPS
    cluster: Dim3 | None = None


class Watcher(NamedTuple):
    """Callbacks that follow a run, and may cancel it. They are called on the thread that simulates."""

    is_cancelled: Callable[[], bool] = lambda: False
    progress: Callable[[str, float], None] = lambda doing, share: None  # the share is from 0 to 1
    on_compile: Callable[[], None] = lambda: None  # which takes a while, once, and cannot be cancelled


class Origin(StrEnum):
    GIVEN = "given"
    INFERRED = "inferred"  # from a launch in the project
    GUESSED = "guessed"
    WITNESS = "witness"


class Suspected(NamedTuple):
    """What the checker thinks of a fault."""

    claim: Claim
    finding: Finding


class Overruled(NamedTuple):
    """A size in the source that the user has replaced with another."""

    part: str
    value: Dim3 | int
    location: Location


class Choice(Struct, frozen=True):
    """All that is to be run, and where each part of it came from."""

    kernel: ir.Function
    device: Device
    launch: Launch
    arguments: Mapping[str, Argument]
    origins: Mapping[str, Origin]  # of each argument, and of the other parts of the launch
    fill: Fill = field(default_factory=Fill)
    fills: Mapping[str, Fill] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()  # what the front end guessed; each completes "assuming that ..."
    launched_at: Location | None = None
    suspected: Sequence[Suspected] = ()
    replayed: Finding | None = None
    launch_findings: Sequence[Finding] = ()  # about the launch itself, such as a limit that it breaks
    replayable: Sequence[Finding] = ()  # the checker's alarms
    other_kernels: tuple[str, ...] = ()  # where the user named none
    pointees: Mapping[str, Pointee] = field(default_factory=dict)  # what the host allocates
    overruled: Sequence[Overruled] = ()
    replayed_offset: int | None = None  # in its array, of the element that the replayed finding names

    @property
    def witness(self) -> Witness | None:
        return self.replayed.witness if self.replayed else None

    @property
    def definition(self) -> ir.KernelDefinition:
        return self.kernel.as_kernel.definition


class Role(NamedTuple):
    """Threads of one block that play one part in a fault."""

    label: str
    site: Site  # empty where they are at no place in the source
    block: Dim3
    ranks: Sequence[int]
    is_context: bool = False


class Problem(NamedTuple):
    """A finding, with what the report needs to draw it."""

    finding: Finding
    roles: Sequence[Role] = ()  # the first is at the finding's own place
    fault: Fault | None = None  # none for a finding about the launch
    scene: Scene | None = None


class Difference(NamedTuple):
    """One element, as two orders of the same launch leave it."""

    element: str
    seeds: tuple[int, int]
    values: tuple[str, str]
    buffer: str
    differing: int  # elements of the buffer


class SimulationResult(Struct, frozen=True):
    """What came of a simulation."""

    choice: Choice
    seed: int
    run: Run
    problems: Sequence[Problem]
    suppressed: int = 0
    missed: Sequence[Finding] = ()  # alarms of the checker, where this run had no fault
    difference: Difference | None = None
    seeds_alike: int = 0  # how many gave this run's results in spite of a race, its own included
    refused_launch: str = ""  # why the device would not start the launch, so that nothing ran

    @property
    def findings(self) -> list[Finding]:
        return [each.finding for each in self.problems]

    @property
    def is_clean(self) -> bool:
        return self.run.ending is Ending.FINISHED and not self.problems
