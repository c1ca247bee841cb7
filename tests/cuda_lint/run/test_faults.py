"""Each fault of tests/programs/faults.cu is reported once, at its lines."""

import os
import re
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.cuda_lint.run.programs import PROGRAMS, needs_compiler

pytestmark = needs_compiler
LINES = list(enumerate((PROGRAMS / "faults.cu").read_text().splitlines(), 1))
ALSO = {found[1]: number for number, line in LINES if (found := re.search(r"// also: (\w+)", line))}
EXPECTED = [(number, *found[1].split()) for number, line in LINES if (found := re.search(r"// expect: (.*)", line))]


def line_of(text):
    return next(number for number, line in LINES if text in line)


@pytest.mark.parametrize("case", dict.fromkeys(each[1] for each in EXPECTED))
def test_faults(builder, case):
    done, findings = builder.run("faults", case)
    wanted = {(line, rule): others for line, name, rule, *others in EXPECTED if name == case}
    assert sorted((each["line"], each["rule"]) for each in findings) == sorted(wanted), done.stderr
    for finding in findings:
        others = {ALSO[each] for each in wanted[finding["line"], finding["rule"]]}
        assert others <= {each["line"] for each in finding["related"]}, finding
        assert done.stderr.count(finding["message"]) == 1
    assert done.returncode == (128 + signal.SIGSEGV if case == "dereference" else 1)


def test_another_crash_is_placed_and_is_no_finding(builder):
    done, findings = builder.run("faults", "crash")
    assert re.fullmatch(
        rf"cuda-lint: the program was ended by a signal at \S*:{line_of('void crash')}: seg.*\n", done.stderr
    )
    assert (done.returncode, findings) == (128 + signal.SIGSEGV, [])


def test_what_is_not_supported_is_refused_by_name_and_earlier_output_is_kept(builder):
    done, _ = builder.run("faults", "refused")
    assert f"faults.cu:{line_of('void unsupported')}: " in done.stderr and "mystery()" in done.stderr
    assert (done.returncode, done.stdout) == (2, "kept\n")


def test_a_kernel_that_waits_for_the_host_is_no_deadlock(builder):
    done, findings = builder.run("faults", "handshake")
    assert (done.returncode, findings) == (2, []) and "waits for the host" in done.stderr


def test_ctrl_c_ends_a_launch_that_never_would(builder):
    with subprocess.Popen(
        [builder.built("faults"), "endless"],
        env=builder.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    ) as running:
        try:
            assert running.stdout.readline() == b"started\n"
            running.send_signal(signal.SIGINT)
            assert (running.wait(120), b"Traceback" in running.stderr.read()) == (128 + signal.SIGINT, False)
        finally:
            running.terminate()


def test_a_terminal_shows_progress_and_is_left_clean(builder):
    ours, theirs = os.openpty()
    environment = {**builder.environment, "TERM": "xterm"}
    with subprocess.Popen(
        [builder.built("faults"), "endless"], env=environment, stdout=theirs, stderr=theirs
    ) as running:
        os.close(theirs)
        shown = b""
        while b"[launch 1, count_for_ever: 0 of 1 blocks" not in shown:
            shown += os.read(ours, 4096)
        running.terminate()
        with suppress(OSError):  # Linux fails a read once the other end is closed
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert running.returncode == 128 + signal.SIGTERM and b"\x1b[K" in shown.rpartition(b"\x1b8")[2]
