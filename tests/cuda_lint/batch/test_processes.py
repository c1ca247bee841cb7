"""Start-up, the pool, and the ways in which a process is cut short. These run the real command."""

import os
import signal
import subprocess
from functools import partial

import pytest

from tests.cuda_lint.user import CLEAN, COMMAND, RACY, posix_only

MANY = {f"{'ab'[number % 2]}/{number}.cu": CLEAN if number % 3 else RACY for number in range(9)}


def heavy_imports(user, *words):
    result = user.spawn(*words, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert "Checked" in result.out
    return {line.rpartition("|")[2].strip() for line in result.err.splitlines()} & {"numpy", "lark", "numba", "pygls"}


def with_trap(user, condition, action):
    """An environment in which every Python process runs the action when an audited event meets the condition."""
    trap = f"""\
        import os, signal, sys
        first = os.environ.setdefault("FIRST_PROCESS", str(os.getpid()))
        def hook(event, args):
            is_worker = str(os.getpid()) != first
            if {condition}:
                {action}
        sys.addaudithook(hook)
    """
    user.write({"../trap/sitecustomize.py": trap})
    return {**os.environ, "PYTHONPATH": str(user.folder.parent / "trap")}


def test_files_with_no_cuda_load_nothing_heavy(user):
    user.write({"a.h": "int f();", "b.cpp": '#include "a.h"', "c.cu": RACY})
    assert heavy_imports(user, "a.h", "b.cpp") == set()


def test_a_cached_run_loads_nothing_heavy(user):
    user.write({"a.cu": RACY + "// cuda-lint: ignore[warp-mask] why", "cuda-lint.toml": 'ignore = ["grid-limit"]'})
    assert heavy_imports(user) == {"numpy", "lark"}
    assert heavy_imports(user) == set()


def test_any_number_of_jobs_gives_the_same_report(user):
    user.write(MANY)
    alone = user.run("--jobs", "1", "--no-cache")
    assert alone.out.endswith("Checked 9 of 9 kernels: 3 errors, 6 proved.\n")
    assert user.spawn("--jobs", "2") == alone
    assert user.run("--jobs", "1") == alone


def test_runs_at_the_same_time_share_the_cache(user):
    user.write(MANY)
    runs = [subprocess.Popen([*COMMAND, "--jobs", "1"], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [each.communicate()[0] for each in runs] == [user.run("--jobs", "1").out] * 2


def test_a_worker_that_dies_costs_one_file(user):
    user.write({**MANY, "a/4.cu": MANY["a/4.cu"] + '#include "fatal.def"', "a/fatal.def": ""})
    environment = with_trap(user, 'is_worker and event == "open" and str(args[0]).endswith("fatal.def")', "os._exit(9)")
    result = user.spawn("--jobs", "2", "--format", "concise", env=environment)
    name = os.path.join("a", "4.cu")
    assert (result.status, result.err) == (
        2,
        f"cuda-lint: {name}: the process that was checking it ended with status 9\n",
    )
    assert result.out.endswith("Checked 8 of 8 kernels: 3 errors, 5 proved. 1 path could not be checked.\n")


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_it_quietly(user, jobs):
    user.write(MANY)
    environment = with_trap(user, 'event == "import" and args[0] == "lark"', "os.killpg(0, signal.SIGINT)")
    # As in a shell's foreground: a process group of its own, and SIGINT not ignored even if this process ignores it.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    assert user.spawn("--jobs", jobs, env=environment, start_new_session=True, preexec_fn=heed) == (130, "", "")


@posix_only
def test_the_workers_end_when_the_command_is_killed(user):
    user.write(MANY)
    condition = 'is_worker and event == "import" and args[0] == "lark"'
    environment = with_trap(user, condition, "os.getppid() == int(first) and os.kill(int(first), signal.SIGKILL)")
    # They hold its output open, so this returns only when they have gone.
    assert user.spawn("--jobs", "2", env=environment).status == -signal.SIGKILL


@posix_only
def test_a_closed_pipe_ends_it_quietly(user):
    user.write({"a.cu": RACY})
    reader, writer = os.pipe()
    os.close(reader)
    result = user.spawn(stdout=writer)
    os.close(writer)
    assert (result.status, result.err) == (141, "")


def test_a_terminal_that_knows_only_ascii(user):
    user.write({"镜.cu": RACY})
    result = user.spawn("--format", "concise", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (result.status, result.out[:14]) == (1, "\\u955c.cu:4:23")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_process_that_is_full_hands_the_other_files_to_new_ones(user, jobs):
    user.write(MANY)
    after_one_file = 'event == "import" and args[0] == "cuda_lint_grammar.lowering.bodies"'
    fill = "globals()['kept'] = [[] for _ in range(3_000_000 * (not os.path.exists('../full')))]"
    action = f"{fill}; open('../full', 'a').write('started ')"
    result = user.spawn("--jobs", jobs, "--no-cache", env=with_trap(user, after_one_file, action))
    assert result == user.run("--jobs", "1")
    assert user.read("../full").count("started") > int(jobs)
