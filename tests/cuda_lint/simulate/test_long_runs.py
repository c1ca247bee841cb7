"""The budget, progress and cancelling, on a terminal and in an editor."""

import io
import signal

import pytest

from cuda_lint._config.configuration import configure
from cuda_lint._project.project import Project
from cuda_lint._simulate import watching
from cuda_lint._simulate.files import simulate_with_report
from cuda_lint._simulate.records import FindingAt, Request, Watcher
from cuda_lint_ir.launch import Dim3, StatedLaunch
from cuda_lint_simulator.results import Ending
from tests.cuda_lint.simulate.kernels import CLEAN, ENDLESS, RACE


@pytest.fixture
def interruptible():
    """Tests that run in the background start with Ctrl-C ignored."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


def test_the_budget_ends_a_run(simulate):
    done = simulate(ENDLESS, "--grid 1 --block 32 --max-steps 2000 --format json")
    assert (done.status, done.json["ending"], "--max-steps" in done.err) == (2, "out-of-steps", True)


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_still_tells_what_was_found(simulate, monkeypatch):
    progress, calls = watching._Terminal.progress, []

    def interrupt_once(terminal, *state):
        progress(terminal, *state)
        calls.append(state)
        if len(calls) == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(watching._Terminal, "progress", interrupt_once)
    done = simulate(ENDLESS.replace("[threadIdx.x] = i", "[0] = threadIdx.x"), "--grid 1 --block 32 --format json")
    assert (done.status, done.json["ending"], done.findings[0][1]) == (130, "cancelled", "global-race")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("state", ["parsing", "compiling", "cancelled"])
def test_ctrl_c_leaves_at_once_where_a_run_cannot_stop_in_good_order(state):
    with watching.watched(io.StringIO()) as watcher:
        if state != "parsing":
            watcher.progress("simulating", 0)
            watcher.on_compile() if state == "compiling" else signal.raise_signal(signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal_and_is_wiped(is_terminal, monkeypatch):
    stream, line = io.StringIO(), "[##########          ] simulating"
    monkeypatch.setattr("cuda_lint._output.progress.QUIET_SECONDS", 0)
    monkeypatch.setattr("cuda_lint._output.progress.is_terminal", lambda _: is_terminal)
    with watching.watched(stream) as watcher:
        watcher.progress("simulating", 0.5)
    assert stream.getvalue() == f"{line}\r{' ' * len(line)}\r" * is_terminal


def in_editor(folder, unsaved, watcher=None, **request):
    path = str(folder / "k.cu")
    return simulate_with_report(
        configure(path), Project(str(folder), {path: unsaved}), Request(path, **request), watcher
    )


def test_an_editor_replays_a_finding_from_its_unsaved_buffer(folder):
    (folder / "k.cu").write_text(CLEAN)
    outcome, page = in_editor(folder, RACE, finding=FindingAt(str(folder / "k.cu"), 7, "shared-race"))
    assert [each.rule for each in outcome.findings] == ["shared-race"]
    assert "Two threads race on shared memory" in page


def test_an_editor_picks_an_overload_by_its_line(folder):
    source = "__global__ void k(int* a) {}\n__global__ void k(float* b) {}"
    outcome, _ = in_editor(folder, source, kernel="k", kernel_line=2)
    assert "b" in outcome.run.buffers


def test_an_editor_sees_progress_and_cancels(folder):
    seen = []
    watcher = Watcher(lambda: len(seen) >= 2, lambda *state: seen.append(state))
    outcome, page = in_editor(folder, ENDLESS, watcher, launch=StatedLaunch(Dim3(3), Dim3(32)))
    assert (outcome.run.ending, seen[0]) == (Ending.CANCELLED, ("simulating: 0 of 3 blocks, 0 steps", 0))
    assert "The run did not finish" in page
