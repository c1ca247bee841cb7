"""Finds and runs the host's compiler and its archiver."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence

from ..._errors import UsageError

COMPILER_VARIABLES = ("NVCC_CCBIN", "CUDAHOSTCXX")  # those that nvcc and CMake read
_COMPILERS = ("g++", "clang++", "c++")
_ON_WINDOWS = "programs run on Linux and macOS; on Windows, get Linux with 'wsl --install' and install cuda-lint there"
_HOW_TO_GET = {
    "darwin": "run 'xcode-select --install'",
    "linux": "install one with 'sudo apt install g++' or 'sudo dnf install gcc-c++'",
}


class BuildError(UsageError):
    """A tool failed. `diagnostics` is what it said."""

    def __init__(self, message: str, diagnostics: str) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


def find_compiler(chosen: str | None) -> str:
    """The path of the C++ compiler. `chosen` is a program or a folder, as for `-ccbin`. Raises `UsageError`."""
    if sys.platform == "win32":
        raise UsageError(_ON_WINDOWS)
    chosen = chosen or next(filter(None, map(os.environ.get, COMPILER_VARIABLES)), None)
    if chosen and not os.path.isdir(chosen):
        # nvcc also takes a C compiler, and adds the C++ library itself.
        folder, name = os.path.split(chosen)
        twin = name if "++" in name else name.replace("gcc", "g++").replace("clang", "clang++")
        found = shutil.which(os.path.join(folder, twin))
    else:
        found = next(filter(None, (shutil.which(each, path=chosen) for each in _COMPILERS)), None)
    if found:
        return os.path.abspath(found)
    if chosen:
        raise UsageError(f"the compiler '{chosen}' was not found")
    advice = _HOW_TO_GET.get(sys.platform, "install one")
    raise UsageError(f"running a program needs g++ or clang++, and neither was found; {advice}")


def run(command: Sequence[str], failure: str, is_verbose: bool = False) -> str:
    """Runs a tool, and gives its warnings. Raises `BuildError`.

    What it says is kept and not printed, so that tools which run together do not mix their lines.
    """
    if is_verbose:
        print(f"#$ {shlex.join(command)}", file=sys.stderr)
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    said = done.stderr.decode(errors="replace")
    if done.returncode:
        raise BuildError(failure, said)
    return said


def archive(path: str, objects: Sequence[str], is_verbose: bool = False) -> None:
    if os.path.lexists(path):
        os.remove(path)
    run(["ar", "rcs", path, *objects], f"{path} could not be made", is_verbose)
