"""The layout is drawn from made-up findings, so that it does not hang on the checker's wording."""

import os
from textwrap import dedent

from cuda_lint._batch.check import Entry
from cuda_lint._output import text
from cuda_lint._output.terminal import Painter
from cuda_lint._project.project import Project
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.launch import Dim3, Launch, Witness
from cuda_lint_ir.source import Source, Span
from tests.cuda_lint.user import RACY, posix_only


def at(user, name, snippet):
    source = Source(str(user.folder / name), user.read(name))
    start = source.text.index(snippet)
    return Span(source, start, start + len(snippet)).location


def drawn(user, location, home="a.cu", message="m", **fields):
    finding = Finding("shared-race", Severity.ERROR, location, "k", message, **fields)
    entry = Entry(finding, str(user.folder / home), Project(str(user.folder)))
    return "\n".join(text.full(entry, Painter(False), [])) + "\n"


def test_a_race_from_end_to_end(user):
    source = """\
        __global__ void sum(float* data) {
          __shared__ float partial[256];
          int t = threadIdx.x;
          partial[t] = data[t];
          __syncthreads();
          for (int s = 128; s > 0; s /= 2) {
            if (t < s) partial[t] += partial[t + s];
          }
          if (t == 0) data[0] = partial[0];
        }
        void run(float* data) { sum<<<1, 256>>>(data); }
    """
    user.write({"sum.cu": source})
    assert user.run("sum.cu").out == dedent("""\
        error[shared-race]: thread 0 reads partial[64] while thread 64 writes it, with no barrier between
         --> sum.cu:7:30
          |
        7 |     if (t < s) partial[t] += partial[t + s];
          |                ----------    ^^^^^^^^^^^^^^ thread 0 reads, when s = 64
          |                thread 64 writes, when s = 128
          = reproduced in the simulator with sum<<<1, 256>>> (sum.cu:11)
          = help: add __syncthreads() at the end of the loop body
          = replay: cuda-lint simulate sum.cu --finding 7

        Checked 1 of 1 kernels: 1 error.
    """)


def test_tabs_and_wide_characters_keep_the_marks_in_place(user):
    user.write({"a.cu": "\t/* 镜像 e\u0301 */\ts[t] = 1;\n}"})
    assert drawn(user, at(user, "a.cu", "s[t]"), label="here").splitlines()[3:] == [
        "1 |     /* 镜像 e\u0301 */    s[t] = 1;",
        "  |                     ^^^^ here",
    ]


def test_control_characters_are_spelt_out(user):
    user.write({"a.cu": "/*\x1b[2J\u202e*/ s[t] = 1;\n"})
    assert drawn(user, at(user, "a.cu", "s[t]"), message="a\nb\x07", label="\x9b") == dedent(r"""
        error[shared-race]: a\nb\x07
         --> a.cu:1:11
          |
        1 | /*\x1b[2J\u202e*/ s[t] = 1;
          |                   ^^^^ \x9b
    """).removeprefix("\n")


def test_a_span_of_many_lines_shows_its_ends(user):
    call = "k<<<1,\n    2>>>(a,\n    b,\n    c,\n    d,\n    e)"
    user.write({"a.cu": "\n" * 7 + f"  {call};\n}}"})
    assert drawn(user, at(user, "a.cu", call), label="the launch") == dedent("""\
        error[shared-race]: m
          --> a.cu:8:3
           |
         8 |   k<<<1,
           |   ^^^^^^
         9 |     2>>>(a,
           |     ^^^^^^^
        ...
        13 |     e);
           |     ^^ the launch
    """)


def test_marks_on_one_line_share_a_row_unless_they_overlap(user):
    user.write({"a.cu": "x[0] = y[1] + f(z[2]);\n"})
    related = tuple(Related(at(user, "a.cu", each), each[0]) for each in ("x[0]", "y[1]", "f(z[2])"))
    assert drawn(user, at(user, "a.cu", "z[2]"), label="z", related=related).splitlines()[3:] == [
        "1 | x[0] = y[1] + f(z[2]);",
        "  | ----   ----     ^^^^ z",
        "  | |      y",
        "  | x",
        "  |               ------- f",
    ]


def test_a_long_line_is_cut_around_its_mark(user):
    user.write({"a.cu": "x + " * 5000 + "s[t]" + " + x" * 5000 + "\n"})
    line, marks = drawn(user, at(user, "a.cu", "s[t]")).splitlines()[3:]
    assert (len(line), line[:7], line[-3:]) == (170, "1 | ...", "...")
    assert line[marks.index("^") : len(marks)] == "s[t]"


def test_other_files_and_all_the_notes(user):
    user.write({"util.cuh": "s[t] = 1;\n\nv = s[0];\n", "a.cu": "helper(s);\nk<<<2, 64, 256>>>();\n"})
    assert drawn(
        user,
        at(user, "util.cuh", "s[0]"),
        related=(
            Related(at(user, "a.cu", "helper(s)"), "called here", is_context=True),
            Related(at(user, "util.cuh", "s[t]"), "written here"),
        ),
        assumptions=("n is 3",),
        evidence=Evidence.STATIC,
        help="add a barrier",
        witness=Witness("k", Launch(Dim3(2), Dim3(64), 256), {}, ()),
        launched_at=at(user, "a.cu", "k<<<"),
    ) == dedent("""\
        error[shared-race]: m
         --> util.cuh:3:5
          |
        1 | s[t] = 1;
          | ---- written here
        2 |
        3 | v = s[0];
          |     ^^^^
          |
         ::: a.cu:1:1
          |
        1 | helper(s);
          | --------- called here
          = assuming that n is 3
          = found, but not reproduced, with k<<<2, 64, 256>>> (a.cu:2)
          = help: add a barrier
          = replay: cuda-lint simulate a.cu --finding util.cuh:3
    """)


def on_a_terminal(user, **environment):
    import pty

    ours, theirs = pty.openpty()
    user.spawn("--format", "concise", stdout=theirs, env={**os.environ, "TERM": "xterm", **environment})
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return shown


@posix_only
def test_colour_is_for_terminals_that_want_it(user):
    user.write({"a.cu": RACY})
    assert "\x1b" not in user.run().out
    assert "\x1b[1;31merror[shared-race]\x1b[0m" in user.run("--color", "always").out
    assert "\x1b[1;31merror[shared-race]\x1b[0m" in on_a_terminal(user)
    assert ": error[shared-race]: " in on_a_terminal(user, NO_COLOR="1")


def test_progress_is_drawn_on_a_terminal_and_wiped(user, monkeypatch):
    user.write({"a.cu": RACY, "b.cu": RACY})
    monkeypatch.setattr("cuda_lint._output.progress.QUIET_SECONDS", 0)
    assert user.run("--no-cache").err == ""
    monkeypatch.setattr("cuda_lint._output.progress.is_terminal", lambda stream: True)
    *_, half, _, wiped, after = user.run("--no-cache").err.split("\r")
    assert half == "Checking [############            ] 1 of 2 files"
    assert (wiped, after) == (" " * len(half), "")
