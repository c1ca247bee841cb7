"""What the server's analysis does and spares, with no protocol and no clock."""

import random

import pytest

from cuda_lint._analysis import confirmation
from cuda_lint._analysis.pipeline import FileAnalysis, check_file
from cuda_lint._analysis.units import Units
from cuda_lint._config.configuration import configure
from cuda_lint._ide import describe_kernel, describe_status
from cuda_lint._ide.file_state import EngineMissing
from cuda_lint._ide.text_change import TextChange
from cuda_lint._ide.workspace import Workspace
from cuda_lint._project.project import Project
from cuda_lint._review.review import review
from cuda_lint_grammar.program import TranslationUnit
from cuda_lint_ir.findings import Proof
from cuda_lint_ir.source import Source, Span
from cuda_lint_ir.structs import replace
from tests.server import kernels

SIZED = kernels.SOUND.replace("reverse", "sized").replace("run", "go").replace("tile[256]", "tile[SIZE]")
MIXED = f"#define SIZE 256\n\n\n\n{kernels.HELPER}\n\n\n{kernels.CALLER}\n\n\n{SIZED}\n\n\n{kernels.DIVERGENT}"


class Interrupted(BaseException):
    pass


class Rig:
    def __init__(self, folder):
        self.folder = folder
        self.checked = []
        self.calls_left = float("inf")
        self.workspace = Workspace(self._check_cancelled, lambda: None)

    def _check_cancelled(self):
        self.calls_left -= 1
        if self.calls_left < 0:
            raise Interrupted

    def edit(self, text, name="a.cu"):
        """Gives the kernels that the quick pass checked."""
        self.checked.clear()
        self.workspace.edit(str(self.folder / name), text, 0)
        list(self.workspace.quick_pass())
        return list(self.checked)

    def settle(self):
        self.checked.clear()
        list(self.workspace.settle())
        return list(self.checked)

    @property
    def findings(self):
        return [each.finding for each in self.workspace.snapshot().findings]


@pytest.fixture
def rig(project, monkeypatch):
    rig, check = Rig(project), FileAnalysis.kernel
    monkeypatch.setattr(
        FileAnalysis, "kernel", lambda self, each, *more: rig.checked.append(each.name) or check(self, each, *more)
    )
    return rig


def from_scratch(folder, text):
    path = str(folder / "a.cu")
    configuration, project = configure(path), Project(str(folder), {path: text})
    return review(configuration, project, [check_file(Units(project, configuration.options), path)]).findings


@pytest.mark.parametrize(
    ("old", "new", "first"),
    [
        ("data[threadIdx.x] = 0", "data[threadIdx.x] = 1", ["split"]),
        ("tile[threadIdx.x] = data[threadIdx.x]", "tile[threadIdx.x] = 0", ["reverse"]),
        ("SIZE 256", "SIZE 128", ["sized"]),
        ("<<<1, 64>>>", "<<<1, 32>>>", ["split"]),
        ("\n\n__global__ void split", "\n// cuda-lint: block=32\n__global__ void split", ["split"]),
        ("256\n\n", "256\n// a remark\n", []),
    ],
)
def test_only_the_kernel_that_an_edit_bears_on_is_checked_at_once(rig, old, new, first):
    assert rig.edit(MIXED) == ["reverse", "sized", "split"]
    assert rig.settle() == []
    assert rig.edit(MIXED.replace(old, new, 1)) == first
    assert set(first + rig.settle()) == {"reverse", "sized", "split"}


def test_an_edit_spares_other_files_and_the_lexed_headers(rig):
    header = rig.folder / "fill.cuh"
    header.write_text(kernels.HELPER)
    rig.edit(kernels.DIVERGENT, "other.cu")
    rig.edit(kernels.CALLER)
    rig.settle()
    lexed = rig.workspace.projects.project(str(header)).file(str(header))
    assert rig.edit(kernels.CALLER.replace("255", "254")) == rig.settle() == ["reverse"]
    assert rig.workspace.projects.project(str(header)).file(str(header)) is lexed


@pytest.mark.parametrize("overload", ["", "__global__ void reverse(int*) {}\n"])
def test_an_edit_in_a_kernel_reuses_its_launches(rig, monkeypatch, overload):
    host_runs, roots = [], TranslationUnit.host_launchers
    monkeypatch.setattr(TranslationUnit, "host_launchers", lambda *given: host_runs.append(1) or roots(*given))
    launch = "void go(float* data) { reverse<<<0, 256>>>(data); }\n"
    rig.edit(overload + kernels.SOUND + launch)
    rig.settle()
    host_runs.clear()
    racy = overload + kernels.RACY + launch
    assert set(rig.edit(racy)) == {"reverse"}
    assert bool(host_runs) == bool(overload)
    places = [(each.rule, each.location, each.launched_at) for each in rig.findings]
    assert places == [(each.rule, each.location, each.launched_at) for each in from_scratch(rig.folder, racy)]
    assert len(places) == 2


@pytest.mark.parametrize(
    ("old", "new", "is_reused"),
    [
        ("void go", "// a note\n\nvoid go", True),
        ("(data); }", "(data); }  // a note", True),
        ("void go", "// void go", False),
        ("256>>>", "2560>>>", False),
    ],
)
def test_an_edit_of_a_comment_reuses_the_launches(rig, monkeypatch, old, new, is_reused):
    launch = "void go(float* data) { reverse<<<1, 256>>>(data); }\n"
    rig.edit(kernels.SOUND + launch)
    rig.settle()
    host_runs, roots = [], TranslationUnit.host_launchers
    monkeypatch.setattr(TranslationUnit, "host_launchers", lambda *given: host_runs.append(1) or roots(*given))
    racy = kernels.RACY + launch.replace(old, new)
    rig.edit(racy)
    assert bool(host_runs) != is_reused
    places = [(each.rule, each.location, each.launched_at) for each in rig.findings]
    assert places == [(each.rule, each.location, each.launched_at) for each in from_scratch(rig.folder, racy)]


@pytest.mark.parametrize(
    ("proof", "status", "hover"),
    [
        (Proof(True), "proved", ("proved free of shared races", [])),
        (Proof(True, ("n is even",)), "proved, with 1 assumption", ("proved free", ["assuming that n is even"])),
        (Proof(False, reason="it has a lock"), "checked", ("not proved", ["it has a lock"])),
    ],
)
def test_a_proof_is_shown_and_an_edit_takes_it_away_at_once(rig, proof, status, hover):
    def shown():
        (kernel,) = rig.workspace.snapshot().documents[str(rig.folder / "a.cu")].kernels
        return kernel

    rig.edit(kernels.SOUND)
    rig.settle()
    (state,) = rig.workspace._files[str(rig.folder / "a.cu")].kernels
    state.report = replace(state.report, proof=proof)
    about_proof = next(describe_kernel(shown()))
    assert (describe_status(shown()), hover[0] in about_proof.summary, about_proof.items) == (status, True, hover[1])
    rig.edit(kernels.SOUND.replace(kernels.BARRIER, "  while (\n"))
    assert rig.workspace.has_half_typed_code and shown().report.proof is None


def test_a_finding_of_a_later_launch_stays_while_its_kernel_is_edited(rig):
    text = (
        "__global__ void k(int* out) {\n  __shared__ int row[256];\n  row[threadIdx.x] = 0;\n}\n"
        "void run(int* out) { k<<<1, 256>>>(out); k<<<1, 1024>>>(out); }\n"
    )
    rig.edit(text)
    rig.settle()
    rig.edit(text.replace("= 0", "= 1"))
    assert [each.rule for each in rig.findings] == ["shared-out-of-bounds"]


def test_a_helper_is_checked_through_a_kernel_that_counts_on_its_includer(rig):
    _, kernel, launch = (
        kernels.CALLER.replace("\n__global__", "\0__global__").replace("void run", "\0void run").split("\0")
    )
    (rig.folder / "reverse.cuh").write_text(kernel)
    (rig.folder / "split.cuh").write_text(kernels.DIVERGENT.partition("void start")[0])
    includes = "".join(f'#include "{each}.cuh"\n' for each in ("fill", "reverse", "split"))
    (rig.folder / "main.cu").write_text(includes + launch + "void start(float* data) { split<<<1, 64>>>(data); }")
    rig.edit(kernels.HELPER.replace("  __sync", "  if (threadIdx.x < 16) __sync"), "fill.cuh")
    assert rig.settle() == ["reverse"]
    assert [(each.rule, each.location.line) for each in rig.findings] == [("divergent-barrier", 3)]


def test_a_statement_that_is_typed_above_a_barrier_never_raises_a_race(rig):
    rig.edit(kernels.SOUND)
    rig.settle()
    line = "  while (t > 999) t = t ? 1 : data[(t + 1) % 256]; /* so */"
    for length in range(len(line) + 1):
        rig.edit(kernels.SOUND.replace(kernels.BARRIER, f"{line[:length]}\n{kernels.BARRIER}"))
        assert rig.findings == [], line[:length]
    assert not rig.workspace.has_half_typed_code


def test_random_edits_and_interruptions_settle_to_a_check_from_scratch(rig):
    chance, lines = random.Random(6), MIXED.splitlines(keepends=True)
    seen = set()
    for _ in range(12):
        for _ in range(3):
            changed, at = list(lines), chance.randrange(len(lines))
            changed[at] = chance.choice(["", lines[at] * 2, lines[at][: chance.randrange(30)] + "\n", "\n" + lines[at]])
            changed.pop(chance.choice([at for at, each in enumerate(changed) if "__sync" in each]))
            rig.calls_left = chance.randrange(12)
            with pytest.raises(Interrupted):
                rig.edit("".join(changed))
                rig.settle()
                raise Interrupted
        rig.calls_left = float("inf")
        rig.settle()
        assert rig.findings == from_scratch(rig.folder, "".join(changed))
        seen |= {each.rule for each in rig.findings}
    assert seen >= {"shared-race", "divergent-barrier"}


def test_a_bug_of_ours_costs_one_file_and_says_so(rig, monkeypatch):
    monkeypatch.delenv("CUDA_LINT_DEBUG", raising=False)
    monkeypatch.setattr(FileAnalysis, "launch_findings", lambda self: [] if self.path.endswith("a.cu") else 1 // 0)
    rig.edit(kernels.SOUND, "b.cu")
    rig.edit(kernels.RACY)
    rig.settle()
    race, lost = rig.findings
    assert (race.rule, lost.rule, "internal error" in lost.message) == ("shared-race", "not-analyzed", True)
    assert rig.workspace.is_settled


def test_a_replay_that_needs_the_engine_waits_for_it(rig, monkeypatch):
    def verdicts(*arguments):
        raise EngineMissing

    rig.edit(kernels.RACY)
    with monkeypatch.context() as patch:
        patch.setattr(confirmation, "verdicts", verdicts)
        rig.settle()
    assert ([each.severity for each in rig.findings], rig.workspace.is_settled) == (["warning"], False)
    rig.settle()
    assert ([each.severity for each in rig.findings], rig.workspace.is_settled) == (["error"], True)


@pytest.mark.parametrize(
    ("new", "moved"),
    [
        ("one\ns[u] = 0;\ns[t] = 1;\nlast\n", "s[t]"),
        ("one\n  s[t] = 1;\nlast\n", "s[t]"),
        ("one\ns[t + 1] = 1;\nlast\n", "s[t + 1]"),
        ("one\ns[t]++ = 1;\nlast\n", "s[t]"),
        ("zero\nonly\ns[t] = 1;\nleast\nmore", "s[t]"),
        ("one\nlast\n", None),
        ("", None),
    ],
)
def test_a_place_follows_its_text(new, moved):
    before, after = Source("a.cu", "one\ns[t] = 1;\nlast\n"), Source("a.cu", new)
    expected = moved and Span(after, new.index(moved), new.index(moved) + len(moved)).location
    assert TextChange(before, after).moved(Span(before, 4, 8).location) == expected
