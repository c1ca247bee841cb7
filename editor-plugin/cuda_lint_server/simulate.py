"""The command `cuda-lint.simulate`. Its name, argument and result are public: add to them, and never change one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from cuda_lint._ide import CheckedKernel, Location, ReportedFinding, Simulation, UsageError

from .positions import contains
from .view import View

COMMAND = "cuda-lint.simulate"


@dataclass(frozen=True)
class Argument:
    uri: str
    position: types.Position  # in a kernel, or in a finding
    rule: str | None = None  # replay the witness of the finding there, or of the kernel's first, with this rule
    launch: str = ""  # sizes and arguments; without `rule`, they replace those of the inferred launch
    open: bool = True  # whether the server has the editor open the report

    @staticmethod
    def read(arguments: Sequence[Any] | None) -> Argument:
        match arguments:
            case [{"uri": str(uri), "position": {"line": int(line), "character": int(character)}} as given]:
                rule, launch, opens = given.get("rule"), given.get("launch") or "", given.get("open", True)
                is_typed = isinstance(rule, str | None) and isinstance(launch, str) and isinstance(opens, bool)
                if is_typed and all(0 <= each < 2**31 for each in (line, character)):
                    return Argument(uri, types.Position(line, character), rule, launch, opens)
        raise JsonRpcInvalidParams(f"{COMMAND} takes one argument: {{uri, position, rule?, launch?, open?}}")

    def simulation(self, view: View) -> Simulation:
        """Finds the kernel or the finding at the position. Raises `UsageError`."""
        place = view.positions.place(view.path, self.position)
        kernel = view.kernel_at(*place)
        if self.rule:
            there = [each for each in view.findings if contains(each.location, *place)]
            for finding, home, _ in (*there, *(view.findings_of(kernel) if kernel else ())):
                if finding.rule == self.rule and finding.witness:
                    return Simulation(home, finding)
            raise UsageError(f"there is no {self.rule} finding to replay on line {place[0]}")
        if kernel is None:
            raise UsageError(f"there is no kernel on line {place[0]}")
        return Simulation(view.path, kernel, self.launch)


def command_for_kernel(view: View, kernel: CheckedKernel) -> types.Command:
    flagged = next((each.finding for each in view.alarms_of(kernel) if each.finding.witness), None)
    return _command(view, kernel.report.location, flagged.rule if flagged else None)


def command_for_finding(view: View, reported: ReportedFinding) -> types.Command:
    return _command(view, reported.location, reported.finding.rule)


def _command(view: View, at: Location, rule: str | None) -> types.Command:
    position = view.positions.range(at).start
    argument: dict[str, object] = {
        "uri": view.uri,
        "position": {"line": position.line, "character": position.character},
    }
    return types.Command("Simulate", COMMAND, arguments=[argument | ({"rule": rule} if rule else {})])
