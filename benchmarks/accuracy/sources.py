"""Gives the sources of a public repository at a pinned commit.

CUDA_CLONES may name a folder of existing clones, each called `owner+name`. They are only read. A commit that is not
there is fetched from GitHub, once, into the user's cache folder.
"""

from __future__ import annotations

import io
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import platformdirs

from .common import BenchmarkError

CUDA_SUFFIXES = (".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".c", ".inl")
SUFFIXES = (*CUDA_SUFFIXES, ".hh", ".hxx", ".cxx", ".inc", ".tpp", ".ipp", ".tcc", "CMakeLists.txt")
EMBEDDING_SUFFIXES = (".py", ".ipynb", ".hip")
_FETCHING = threading.Lock()


class Snapshot(NamedTuple):
    """Some folders of a repository at one commit."""

    repo: str
    commit: str
    folders: str = "."  # with commas between
    needs: str = ""  # a library for -I, in place of a submodule, as `owner/name@commit:folder`


class Checkout(NamedTuple):
    root: Path
    flags: list[str]  # those that find the library which it needs


@contextmanager
def checkout(snapshot: Snapshot, suffixes: tuple[str, ...] = SUFFIXES) -> Iterator[Checkout]:
    """The snapshot's source files in a temporary folder. Nothing else is written, so no settings come along."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        _export(snapshot, suffixes, root)
        flags = []
        if snapshot.needs:
            repo, commit, folder = snapshot.needs.replace(":", "@").split("@")
            flags = ["-I", str(stack.enter_context(checkout(Snapshot(repo, commit, folder))).root / folder)]
        yield Checkout(root, flags)


def _export(snapshot: Snapshot, suffixes: tuple[str, ...], root: Path) -> None:
    clone = _clone_with(snapshot.repo, snapshot.commit)
    listing = _git(clone, "ls-tree", "-rz", snapshot.commit, "--", *snapshot.folders.split(","))
    blobs = {}
    for entry in filter(None, listing.decode(errors="replace").split("\0")):
        description, _, name = entry.partition("\t")
        mode, _, blob = description.split()
        is_plain_file = mode.startswith("100")
        if is_plain_file and name.endswith(suffixes) and ".." not in PurePosixPath(name).parts:
            blobs[name] = blob
    replies = io.BytesIO(_git(clone, "cat-file", "--batch", stdin="".join(f"{each}\n" for each in blobs.values())))
    for name in blobs:
        _, kind, *size = replies.readline().split()
        if kind == b"blob":
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(replies.read(int(size[0]) + 1)[:-1])
        else:
            print(f"warning: the clone of {snapshot.repo} lacks {name}", file=sys.stderr)


def _clone_with(repo: str, commit: str) -> Path:
    """A git directory that has the commit."""
    name = repo.replace("/", "+")
    own = platformdirs.user_cache_path("cuda-lint-benchmarks") / name
    given = Path(clones, name) if (clones := os.environ.get("CUDA_CLONES")) else own
    with _FETCHING:
        for head in (*given.glob("HEAD"), *given.glob("*/HEAD"), *own.glob("HEAD")):
            if _git(head.parent, "cat-file", "--batch-check", stdin=f"{commit}\n").split()[1] == b"commit":
                return head.parent
        print(f"fetching {repo} at {commit[:12]} into {own}", file=sys.stderr)
        own.mkdir(parents=True, exist_ok=True)
        _git(own, "init", "--bare")
        _git(own, "fetch", "--depth=1", f"https://github.com/{repo}", f"{commit}:refs/pinned/{commit}")
    return own


def _git(directory: Path, *words: str, stdin: str = "") -> bytes:
    environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}  # GitHub asks for a password where a repository is gone
    try:
        command = ["git", f"--git-dir={directory}", *words]
        return subprocess.run(command, input=stdin.encode(), env=environment, capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise BenchmarkError("git is not installed") from None
    except subprocess.CalledProcessError as error:
        raise BenchmarkError(f"git {' '.join(words)}: {error.stderr.decode(errors='replace').strip()}") from None
