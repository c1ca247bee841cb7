"""Scores cuda-lint on this project's labelled cases, whose format is in tests/cases/README.md."""

from __future__ import annotations

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from . import product
from .common import Selection, share
from .product import Finding, Place, Report

_TESTS = Path(__file__).resolve().parents[2] / "tests"
_MARKER = re.compile(r"\s*(?://|#) (expect|hint|allow|doubt|arch|hardware): *(.*)$")
_RACES = {"shared-race", "warp-race"}
_PROVABLE = {*_RACES, "divergent-barrier", "shared-out-of-bounds"}
_SEEN_WITHOUT_A_LAUNCH = {*_RACES, "divergent-barrier", "barrier-after-exit", "warp-mask"}


class CaseSet(NamedTuple):
    folder: Path
    target: str | None  # for the cases that name none
    cuts_host_code: bool = False


SETS = {
    "classic": CaseSet(_TESTS / "analyzer" / "cases", "sm_90a"),
    "classic, kernels alone": CaseSet(_TESTS / "analyzer" / "cases", "sm_90a", cuts_host_code=True),
    **{name: CaseSet(_TESTS / "cases" / name, None) for name in ("traps", "sizes", "libraries")},
    **{name: CaseSet(_TESTS / "cases" / name, "sm_90a") for name in ("memory", "hopper", "embedded")},
}


@dataclass
class Case:
    name: str
    files: dict[str, str] = field(default_factory=dict)  # without the markers
    expected: dict[Place, set[str]] = field(default_factory=dict)  # the rules that each marked line names
    markers: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # the words after each kind

    @property
    def is_faulty(self) -> bool:
        return ".bad" in self.name

    @property
    def rules(self) -> set[str]:
        return self.markers["expect"] | self.markers["hint"]

    def write(self, folder: Path, target: str | None) -> None:
        """Lays the case out as a project of its own."""
        targets = sorted(self.markers["arch"] - {"none"} if self.markers["arch"] else filter(None, [target]))
        for name, text in {
            "cuda-lint.toml": f"arch = {json.dumps(targets)}\n" if targets else "",
            **self.files,
        }.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text.replace("@ROOT@", folder.as_posix()), encoding="utf-8")

    def is_shown_by(self, finding: Finding) -> bool:
        is_heard = finding.is_alarm or finding.rule in self.markers["hint"]
        return is_heard and any(finding.rule in self.expected.get(place, ()) for place in finding.places)

    def is_stray(self, finding: Finding) -> bool:
        """Whether it is an alarm that no marker asks for or allows."""
        is_fair_doubt = finding.severity == "warning" and finding.rule in self.markers["doubt"]
        return finding.is_alarm and not is_fair_doubt and finding.rule not in self.rules | self.markers["allow"]


def read(path: Path, cuts_host_code: bool = False) -> Case:
    """A case from its file or folder. With no launch in sight, either kind of race will do for the other."""
    case = Case(path.name)
    in_folder = {each.relative_to(path).as_posix(): each for each in path.rglob("*") if each.is_file()}
    for name, file in (in_folder if path.is_dir() else {f"main{path.suffix}": path}).items():
        text = file.read_text(encoding="utf-8")
        if file.suffix == ".ipynb":
            notebook = json.loads(text)
            for number, cell in enumerate(notebook["cells"], 1):
                cell["source"] = _unmarked(case, "".join(cell["source"]), Place(name, 0, number), cuts_host_code)
            case.files[name] = json.dumps(notebook)
        else:
            case.files[name] = _unmarked(case, text, Place(name, 0), cuts_host_code)
    return case


def _unmarked(case: Case, text: str, start: Place, cuts_host_code: bool) -> str:
    """The text of a file or a cell without its markers, which are noted in the case."""
    lines = text.splitlines()
    lines = lines[: lines.index("// host")] if cuts_host_code and "// host" in lines else lines
    for number, line in enumerate(lines, 1):
        if marker := _MARKER.search(line):
            words = set(marker[2].replace(",", " ").split())
            words |= _RACES if cuts_host_code and words & _RACES else set()
            case.markers[marker[1]] |= words
            if marker[1] in ("expect", "hint"):
                case.expected[start._replace(line=number)] = words
    return "".join(_MARKER.sub("", line) + "\n" for line in lines)


def measure(selection: Selection) -> Iterator[str]:
    for name, (folder, target, cuts_host_code) in SETS.items():
        paths = (each for each in sorted(folder.iterdir()) if {".bad", ".ok"} & set(each.suffixes))
        cases = [read(each, cuts_host_code) for each in paths if selection.wants(name, each.name)]
        if cuts_host_code:
            cases = [each for each in cases if not each.is_faulty or each.rules & _SEEN_WITHOUT_A_LAUNCH]
        if cases:
            yield f"{name}: {_score(cases, _reports(cases, target), selection)}"


def _reports(cases: Sequence[Case], target: str | None) -> list[Report]:
    """Checks all cases in one run, each in a numbered folder, and gives each its own part of the report."""
    folders = [str(number) for number in range(len(cases))]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        for case, folder in zip(cases, folders, strict=True):
            case.write(root / folder, target)
        report = product.check(root, *folders)
    return [_part(report, f"{folder}/") for folder in folders]


def _part(report: Report, prefix: str) -> Report:
    def inside(place: Place) -> Place:
        return place._replace(path=place.path.removeprefix(prefix))

    kernels = (each for each in report.kernels if each.place.path.startswith(prefix))
    findings = (each for each in report.findings if each.places[0].path.startswith(prefix))
    return Report(
        tuple(each._replace(place=inside(each.place)) for each in kernels),
        tuple(each._replace(places=tuple(map(inside, each.places))) for each in findings),
    )


def _score(cases: Sequence[Case], reports: Sequence[Report], selection: Selection) -> str:
    hits: list[list[Finding]] = []  # for each faulty case, the findings that show its fault
    strays: list[list[Finding]] = []  # for each correct case, its alarms
    checked: list[bool] = []
    false_proofs = 0
    for case, report in zip(cases, reports, strict=True):
        stray = list(filter(case.is_stray, report.findings))
        for finding in stray:
            selection.detail(f"stray in {case.name}: {finding}")
        if not case.is_faulty:
            strays.append(stray)
            checked.append(report.is_fully_checked)
            continue
        hits.append(list(filter(case.is_shown_by, report.findings)))
        if not hits[-1]:
            selection.detail(f"missed in {case.name}: {', '.join(sorted(case.rules))}")
        if case.rules <= _PROVABLE and report.kernels and all(each.is_proved for each in report.kernels):
            false_proofs += 1
            selection.detail(f"proved, though it is faulty: {case.name}")
    found = [each for each in hits if each]
    return (
        f"found {share(map(bool, hits))}, "
        f"confirmed {share(any(each.evidence != 'static' for each in group) for group in found)}, "
        f"as errors {share(any(each.severity == 'error' for each in group) for group in found)}; "
        f"correct cases with an alarm {share(map(bool, strays))}, checked {share(checked)}; "
        f"false errors {sum(each.severity == 'error' for group in strays for each in group)}, "
        f"false proofs {false_proofs}"
    )
