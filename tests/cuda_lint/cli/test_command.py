import json
import shlex

import pytest

import cuda_lint
from cuda_lint._cli.commands import COMMANDS
from tests.cuda_lint.user import CLEAN, RACY, ROWS, UNCHECKABLE, launch_of_rows, posix_only


def test_the_real_command_reports_a_race(user):
    user.write({"a.cu": RACY})
    result = user.spawn("--format", "concise", "a.cu")
    assert (result.status, result.err) == (1, "")
    assert result.out.startswith("a.cu:4:23: error[shared-race]: thread ")
    assert result.out.endswith("\nChecked 1 of 1 kernels: 1 error.\n")


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (CLEAN, [], 0),
        (UNCHECKABLE, [], 0),
        (RACY, [], 1),
        (RACY, ["--fail-on", "never"], 0),
        (RACY, ["--fail-on", "error"], 1),
        (RACY, ["--no-confirm"], 1),
        (RACY, ["--no-confirm", "--fail-on", "error"], 0),
        (RACY, ["--ignore", "shared-race"], 0),
        (RACY, ["--select", "block-limit,warp-mask"], 0),
    ],
)
def test_exit_status(user, text, flags, status):
    user.write({"a.cu": text})
    assert user.run("check", *flags, "a.cu").status == status


def test_with_no_path_it_checks_the_working_directory(user):
    user.write({"deep/a.cu": RACY, "notes.txt": RACY})
    assert user.alarms() == ["deep/a.cu:4 shared-race"]


def test_flags_may_stand_between_paths(user):
    user.write({"a.cu": RACY, "-b.cu": RACY})
    assert user.alarms("a.cu", "--no-cache", "--", "-b.cu") == ["-b.cu:4 shared-race", "a.cu:4 shared-race"]


def test_a_kernel_that_was_not_checked_is_always_counted(user):
    user.write({"a.cu": UNCHECKABLE, "b.cu": CLEAN})
    summary = "Checked 1 of 2 kernels: no errors or warnings, 1 proved. 1 kernel was not fully checked."
    assert user.run().out == f"{summary} Run with --verbose for the details.\n"
    assert user.run("--ignore", "not-analyzed").out == f"{summary}\n"
    verbose = user.run("--verbose", "--format", "concise").out
    assert verbose.startswith("a.cu:1:17: info[not-analyzed]: sorted was not fully checked: ")


def test_a_stated_launch_replaces_the_one_in_the_code(user):
    user.write({"a.cu": ROWS + launch_of_rows(64)})
    assert user.alarms() == []
    assert user.alarms("--block", "64,2") == ["a.cu:3 shared-race"]
    assert "simulate a.cu --finding 3 --block 64,2 -DA=1\n" in user.run("--block", "64,2", "-DA").out


@posix_only
def test_the_replay_command_shows_the_fault_again(user):
    helper = "__device__ void put(float* row, float v) { row[threadIdx.x] = v; }\n"
    kernel = ROWS.replace("row[threadIdx.x] = data[threadIdx.y * 64 + threadIdx.x]", "put(row, data[threadIdx.y])")
    user.write({"my lib/put": helper, "it's.cu": "#include <put>\n" + kernel + launch_of_rows("BLOCK")})
    shown = user.run("-I", "my lib", "-DBLOCK=dim3(64, 2)", "--arch", "h100").out
    command = shlex.split(shown.partition("= replay: ")[2].partition("\n")[0])
    assert command[:5] == ["cuda-lint", "simulate", "it's.cu", "--finding", "my lib/put:1"]
    replayed = json.loads(user.run(*command[1:], "--format", "json").out)
    assert [each["rule"] for each in replayed["findings"]] == ["shared-race"]


def test_one_kernel_can_be_chosen(user):
    user.write({"a.cu": RACY + ROWS})
    assert [each["name"] for each in user.report("--kernel", "rows")["kernels"]] == ["rows"]
    assert user.complaint("--kernel", "miror") == "no kernel is named 'miror'; did you mean 'mirror'?"


@pytest.mark.parametrize("arch", [["gtx570"], ["sm_90,sm_20"], ["GeForce GTX 570", "--arch", "9.0"]])
def test_a_fault_on_any_target_is_reported(user, arch):
    user.write({"a.cu": "__global__ void k() {}\nvoid go() { k<<<70000, 32>>>(); }\n"})
    assert user.alarms("--arch", "sm_90") == []
    assert user.alarms("--arch", *arch) == ["a.cu:2 grid-limit"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--formt=json"], "unknown flag '--formt'; did you mean '--format'?"),
        (["--format", "jsno"], "--format: unknown value 'jsno'; did you mean 'json'?"),
        (["--select", "shared_race"], "--select: unknown rule 'shared_race'; did you mean 'shared-race'?"),
        (["--arch", "gtx908"], "--arch: unknown target 'gtx908'; did you mean 'gtx980'?"),
        (["--block", "16x16"], "--block: '16x16' is not a size: write X, X,Y or X,Y,Z with whole numbers"),
        (["--jobs", "many"], "-j/--jobs: 'many' is not a whole number"),
        (["-D", "=1"], "-D: '=1' is not a macro: write NAME or NAME=VALUE"),
        (["explian"], "there is no file 'explian'; did you mean the command 'explain'?"),
        (["explain", "warp-rac"], "RULE: unknown rule 'warp-rac'; did you mean 'warp-race'?"),
        (["occupancy"], "the following arguments are required: --block"),
        (["occupancy", "--block", "0"], "--block: each size must be at least 1"),
        (["ir", "missing.cu"], "missing.cu: no such file or directory"),
        (["server", "--tcp"], "unknown flag '--tcp'"),
    ],
)
def test_a_wrong_call_names_the_cause(user, words, message):
    assert user.complaint(*words).startswith(message)


def test_version(user):
    assert user.run("--version") == (0, f"cuda-lint {cuda_lint.__version__}\n", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_is_listed(user, command):
    assert f"\n  {command} " in user.run("--help").out
    result = user.run(command, "--help")
    assert (result.status, result.out[:16]) == (0, "usage: cuda-lint")


def test_ir_prints_a_template_as_it_is_launched(user):
    template = (
        "template <int N> __global__ void fill(int* p) { p[0] = N; }\nvoid go(int* p) { fill<77><<<1, 1>>>(p); }\n"
    )
    user.write({"a.cu": template + ROWS})
    assert "kernel fill<77>(" in user.run("ir", "a.cu").out
    assert "kernel fill<5>(" in user.run("ir", "a.cu", "--kernel", "fill<5>").out
    assert "fill" not in user.run("ir", "a.cu", "--kernel", "rows").out
    assert user.complaint("ir", "a.cu", "--kernel", "row") == "a.cu: no kernel is named row; did you mean rows?"


def test_occupancy_of_a_card(user):
    assert user.run("occupancy", "--arch", "gtx980", "--block", "32,32").out == (
        "An SM of gtx980 holds 2 blocks of 1024 threads, limited by warps.\n"
        "That is 64 of its 64 warps (100%).\n"
        "Its 16 SMs hold 32 blocks at once.\n"
    )


@pytest.mark.parametrize(
    ("flags", "blocks", "limit"),
    [
        ("--arch sm_90 --block 32", 32, "blocks"),
        ("--arch sm_90 --block 256 --registers 64", 4, "registers"),
        ("--arch sm_90 --block 128 --shared-bytes 49152", 4, "shared memory"),
        ("--arch sm_86 --block 128 --shared-bytes 102400", 0, "shared memory"),
        ("--arch sm_60 --block 288 --registers 200", 0, "registers"),
        ("--block 64,32", 0, "warps"),
    ],
)
def test_occupancy_names_its_limit(user, flags, blocks, limit):
    found = json.loads(user.run("occupancy", *flags.split(), "--format", "json").out)
    assert (found["blocks_per_sm"], found["limited_by"]) == (blocks, limit)
