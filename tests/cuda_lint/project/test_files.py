"""Which files are checked, and how they are read."""

import os
import shutil
import subprocess

import pytest

from cuda_lint._project import textfile
from cuda_lint._project.paths import portable
from cuda_lint._project.tree import Scope, Tree
from tests.cuda_lint.user import RACY, ROWS, launch_of_rows, posix_only

COMMENTED = "// Grüße\n" + RACY
KERNEL_ONLY = RACY[: RACY.index("void launch")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("crlf.cu", COMMENTED.replace("\n", "\r\n").encode()),
        ("cr.cu", COMMENTED.replace("\n", "\r").encode()),
        ("bom.cu", COMMENTED.encode("utf-8-sig")),
        ("bom-and-latin1.cu", b"\xef\xbb\xbf" + COMMENTED.encode("latin-1")),
        ("utf16.cu", COMMENTED.encode("utf-16")),
        ("utf16be.cu", ("\ufeff" + COMMENTED).encode("utf-16-be")),
        ("latin1.cu", COMMENTED.encode("latin-1")),
        ("gbk.cu", COMMENTED.replace("Grüße", "镜像").encode("gbk")),
        ("form-feed.cu", COMMENTED.replace("__global__", "\f__global__").encode()),
        ("naïve (copy) [1].cu", COMMENTED.encode()),
        ("UPPER.CU", COMMENTED.encode()),
        ("kernels.hpp", COMMENTED.encode()),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_files_as_people_save_them(user, name, content):
    user.write({name: content})
    assert user.alarms() == [f"{name}:5 shared-race"]
    assert "\n5 |   data[threadIdx.x] = tile[255 - threadIdx.x];\n" in user.run(name).out


def test_what_git_ignores_is_left_out_unless_it_is_named(user):
    user.write({".gitignore": "build/\r\n*.gen.cu\n!\n", "src/.gitignore": "!kept.gen.cu\n/old.cu\n"})
    user.write(dict.fromkeys(["build/a.cu", "b.gen.cu", "src/kept.gen.cu", "src/old.cu"], RACY))
    assert user.alarms() == user.alarms("src") == ["src/kept.gen.cu:4 shared-race"]
    assert user.alarms("build", "b.gen.cu") == ["b.gen.cu:4 shared-race", "build/a.cu:4 shared-race"]


def test_a_missing_file_is_named_and_the_rest_are_checked(user):
    user.write({"a.cu": RACY})
    result = user.run("missing.cu", "a.cu")
    assert (result.status, result.err) == (2, "cuda-lint: missing.cu: no such file or directory\n")
    assert result.out.endswith("Checked 1 of 1 kernels: 1 error. 1 path could not be checked.\n")


def test_a_file_over_the_limit_is_named(user):
    user.write({"huge.cu": b" " * (17 << 20)})
    assert user.report()["problems"] == [{"path": "huge.cu", "message": "it is over the limit of 16 MiB"}]


@posix_only
def test_links_are_checked_once_and_loops_end(user):
    user.write({"src/real.cu": RACY})
    for link, target in {"alias.cu": "src/real.cu", "src/up": "..", "gone.cu": "nowhere", "loop.cu": "loop.cu"}.items():
        os.symlink(target, link)
    assert (user.alarms(), user.report()["problems"]) == (["src/real.cu:4 shared-race"], [])
    assert user.alarms("alias.cu") == ["alias.cu:4 shared-race"]
    assert user.run("loop.cu").err == "cuda-lint: loop.cu: too many levels of symbolic links\n"


@posix_only
def test_a_pipe_is_never_opened(user):
    user.write({"a.cu": '#include "pipe.cuh"\n' + RACY})
    os.mkfifo("pipe.cuh")
    report = user.report()
    assert len(report["findings"]) == 1
    assert report["problems"] == [{"path": "pipe.cuh", "message": "it is not a regular file"}]


@posix_only
@pytest.mark.parametrize("format", ["full", "json", "sarif", "github"])
def test_a_name_that_is_no_text(user, format):
    try:
        user.write({os.fsdecode(b"caf\xe9\x1b.cu"): RACY})
    except OSError:
        pytest.skip("this file system takes only Unicode")
    result = user.run("--format", format)
    assert (result.status, "caf" in result.out, "\x1b" in result.out) == (1, True, False)


def test_a_folder_that_cannot_be_read_is_named(user, monkeypatch):
    def scandir(path, scandir=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    user.write({"locked/a.cu": RACY, "b.cu": RACY})
    monkeypatch.setattr(os, "scandir", scandir)  # modes would not stop a test that runs as root
    assert user.report()["problems"] == [{"path": "locked", "message": "permission denied"}]
    assert user.alarms() == ["b.cu:4 shared-race"]


SPREAD = {
    "include/size.h": "#define BLOCK dim3(64, 2)\n",
    "include/rows.cuh": ROWS,
    "src/main.cu": '#include "size.h"\n#include "rows.cuh"\n' + launch_of_rows("BLOCK"),
    "src/unrelated.cu": KERNEL_ONLY,
}


@pytest.mark.parametrize("changed", ["include/size.h", "include/rows.cuh", "src/main.cu"])
def test_any_file_that_affects_a_kernel_gives_the_verdict_of_the_whole_project(user, changed):
    user.write(SPREAD)
    assert user.alarms() == ["include/rows.cuh:3 shared-race", "src/unrelated.cu:4 shared-race"]
    assert user.report("--no-cache", changed)["findings"] == user.report()["findings"][:1]


def test_a_launch_through_a_declaration_rechecks_the_definition(user):
    user.write({"rows.cu": ROWS, "main.cu": "__global__ void rows(float*);\n" + launch_of_rows("dim3(64, 2)")})
    assert user.alarms("main.cu") == user.alarms("rows.cu") == ["rows.cu:3 shared-race"]


def test_a_folder_outside_any_project_is_its_own_root(user):
    user.write({f"../outside/{name}": text for name, text in SPREAD.items()})
    [finding, _] = user.report("../outside")["findings"]
    assert (finding["path"], finding["severity"]) == (str(user.folder.parent / "outside/include/rows.cuh"), "error")


def test_in_a_huge_project_only_the_files_around_are_read(user, monkeypatch):
    monkeypatch.setattr("cuda_lint._project.tree.MOST_SOURCES", 6)
    user.write({f"lib/{name}": text for name, text in SPREAD.items() if name != "include/size.h"})
    user.write({"include/size.h": SPREAD["include/size.h"], **{f"far/{number}.h": "" for number in range(20)}})
    opened, read = [], textfile.read
    monkeypatch.setattr(textfile, "read", lambda path: opened.append(path) or read(path))
    [finding] = user.report("--no-cache", "lib/include/rows.cuh")["findings"]
    assert (finding["severity"], finding["witness"]["block"]) == ("error", [64, 2, 1])
    folders = {os.path.dirname(path) for path in opened if path.endswith(".h")}
    assert folders == {str(user.folder / "include")}
    assert "launches were looked for only near each kernel" in user.run("lib/include/rows.cuh").err


IGNORE_FILES = [
    "*\n!*/\n!*.cu",
    "src/**\n!src/a.cu",
    "*.cu\n!src",
    "/*\n!/src\n/src/*\n!/src/deep/",
    "**/deep/*.cu\n[!b-z].cu\n!src/?.cu  ",
    "src/**/b.cu\ndeep/\n\\#c.cu\n[[:digit:]]*",
    "src/*/\n**/\n!src/\n[",
]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("rules", IGNORE_FILES)
def test_a_file_is_skipped_only_if_git_ignores_it(user, rules):
    def git(*words):
        return subprocess.run(["git", "-c", "core.excludesFile=", *words], capture_output=True, text=True, check=True)

    names = ["a.cu", "1.cu", "#c.cu", "src/a.cu", "src/b.cu", "src/deep/a.cu", "src/deep/b.cu", ".ci/a.cu"]
    user.write({".gitignore": rules, **dict.fromkeys([*names, "deep/added.cu", "deep/other.cu"], "")})
    git("init")
    git("add", "--force", "deep/added.cu")
    listed = git("ls-files", "--cached", "--others", "--exclude-standard", "*.cu").stdout.split()
    found = Tree(str(user.folder)).files(Scope(str(user.folder)))
    assert sorted(portable(each, str(user.folder)) for each in found) == sorted(listed)


def test_outside_a_repository_the_folders_of_tools_are_left_out(user):
    user.write(dict.fromkeys(["../outside/a.cu", "../outside/.venv/b.cu", "../outside/node_modules/c.cu"], RACY))
    assert len(user.alarms("../outside")) == 1
