import json
import os
from pathlib import Path

import pytest

from cuda_lint._batch import cache, worker
from tests.cuda_lint.user import CLEAN, RACY, ROWS, UNCHECKABLE, launch_of_rows

SIZED = '#include "size.h"\n' + ROWS + launch_of_rows("dim3(64, HEIGHT)")
TALL, FLAT = "#define HEIGHT 2\n", "#define HEIGHT 1\n"
DECLARING = "__global__ void rows(float*);\n"


@pytest.fixture
def analysed(monkeypatch):
    """The names of the files that were not answered from the cache."""
    names = []

    def check_file(units, path, check_file=worker.check_file):
        names.append(os.path.basename(path))
        return check_file(units, path)

    monkeypatch.setattr(worker, "check_file", check_file)
    return names


def entries():
    return list(Path(cache.default_folder()).glob("*.result"))


def test_a_cached_run_says_the_same(user, analysed):
    user.write({"a.cu": RACY, "b.cu": UNCHECKABLE, "c.cu": ROWS + launch_of_rows(2048)})
    first = user.run("--verbose"), user.report()
    assert analysed == ["a.cu", "b.cu", "c.cu"]
    assert first == (user.run("--verbose", "--no-cache"), user.report("--no-cache"))


def test_no_cache_writes_nothing(user):
    user.write({"a.cu": RACY})
    user.run("--no-cache")
    assert entries() == []


def test_only_what_a_change_touches_is_checked_again(user, analysed):
    user.write({"a.cu": SIZED, "size.h": FLAT, "b.cu": CLEAN, "c.cuh": UNCHECKABLE})
    user.run()
    analysed.clear()
    user.write({"size.h": TALL, "plain.h": "int f();", "b.cu": CLEAN})
    assert (user.alarms(), analysed) == (["a.cu:4 shared-race"], ["a.cu"])


CHANGES = {
    "the file": ({"k.cu": CLEAN}, {"k.cu": RACY}),
    "a header": ({"k.cu": SIZED, "size.h": FLAT}, {"size.h": TALL}),
    "a header that was missing": (
        {"k.cu": SIZED.replace(ROWS, f"#ifndef HEIGHT\n{FLAT}#endif\n{ROWS}")},
        {"x/size.h": TALL},
    ),
    "a closer header": ({"k.cu": SIZED, "far/size.h": FLAT}, {"size.h": TALL}),
    "a new includer": ({"k.cuh": ROWS}, {"main.cu": '#include "k.cuh"\n' + launch_of_rows("dim3(64, 2)")}),
    "a new launcher": ({"k.cu": ROWS}, {"main.cu": DECLARING + launch_of_rows("dim3(64, 2)")}),
    "a launcher": (
        {"k.cu": ROWS, "main.cu": DECLARING + launch_of_rows(64)},
        {"main.cu": DECLARING + launch_of_rows("dim3(64, 2)")},
    ),
    "a header of a unit that was made for an earlier file": (
        {
            "a.cu": '#include "size.h"\n#include "k.cuh"\n' + launch_of_rows("dim3(64, HEIGHT)"),
            "k.cuh": ROWS,
            "size.h": FLAT,
        },
        {"size.h": TALL},
    ),
    "a definition that appears": (
        {"main.cu": DECLARING + launch_of_rows("dim3(64, 2)")},
        {"k.cu": ROWS},
    ),
    "the settings": ({"k.cu": ROWS + launch_of_rows(64)}, {"cuda-lint.toml": "launches.rows.block = [64, 2]"}),
    "the database": (
        {"k.cu": f"#ifndef HEIGHT\n{FLAT}#endif\n{SIZED}"},
        {"compile_commands.json": json.dumps([{"file": "k.cu", "command": "nvcc -DHEIGHT=2"}])},
    ),
    "the CMake targets": (
        {"k.cu": "__global__ void k() {}\nvoid go() { k<<<70000, 32>>>(); }\n"},
        {"CMakeLists.txt": "set(CMAKE_CUDA_ARCHITECTURES 20)"},
    ),
}


@pytest.mark.parametrize(("before", "change"), CHANGES.values(), ids=CHANGES)
def test_the_cache_notices(user, before, change):
    user.write(before)
    assert not any(each["severity"] == "error" for each in user.report()["findings"])
    user.write(change)
    after = user.report()
    assert after == user.report("--no-cache")
    assert [each["severity"] for each in after["findings"]].count("error") == 1


def test_flags_have_their_own_entries(user):
    user.write({"a.cu": RACY})
    severities = [user.report(*flags)["findings"][0]["severity"] for flags in ([], ["--no-confirm"], [])]
    assert severities == ["error", "warning", "error"]


def test_another_version_starts_afresh(user, analysed, monkeypatch):
    user.write({"a.cu": RACY})
    user.run()
    monkeypatch.setattr(cache, "_installation", lambda: "another")
    user.run()
    assert analysed == ["a.cu", "a.cu"]


def sealed(body):
    return f"{cache._seal(body)}\n{body}"


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: text.replace("shared-race", "shared-rack"),
        lambda text: sealed('[[], "", {"Source": ["a", "b"]}]'),
        lambda text: sealed('[[["with_texts", 1]], "", {"FileReport": ["a.cu"]}]'),
    ],
    ids=["empty", "cut", "changed", "foreign type", "foreign question"],
)
def test_a_damaged_entry_is_ignored(user, damage):
    user.write({"a.cu": RACY})
    first = user.run()
    [entry] = entries()
    entry.write_text(damage(entry.read_text()))
    assert user.run() == first


def test_a_cache_that_cannot_be_written_does_no_harm(user, monkeypatch):
    user.write({"a.cu": RACY})
    monkeypatch.setenv(cache.FOLDER_VARIABLE, "a.cu/cache")
    assert user.alarms() == ["a.cu:4 shared-race"]


def test_old_entries_are_removed(user):
    user.write({"a.cu": RACY, "b.cu": RACY, "../cache/notes.txt": ""})
    user.run("a.cu")
    [old] = entries()
    for path in old.parent.iterdir():
        os.utime(path, (0, 0))
    user.run("b.cu")
    assert (old.exists(), len(entries()), old.with_name("notes.txt").exists()) == (False, 1, True)
