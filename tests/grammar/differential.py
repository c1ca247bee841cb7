"""Runs the same C++ in the simulator and through the host compiler. Each program defines `long long t(int x)`."""

import re
import shutil
import subprocess

import numpy as np

from tests.grammar.harness import failures_of, kernel, run

COMPILER = shutil.which("g++")
ARGUMENT = 7
_HEADERS = "array cstdint cstdio initializer_list new numeric optional span tuple type_traits utility variant"


def simulated(program):
    """The value of `t`, or else what went wrong."""
    text = f"#define HD __host__ __device__\n{program}\n__global__ void k(long long* o, int x) {{ *o = t(x); }}"
    result = np.zeros(1, np.int64)
    return failures_of(run(kernel(text), arguments={"o": result, "x": ARGUMENT})) or int(result[0])


def _write(programs, folder):
    lines = [f"#include <{each}>" for each in _HEADERS.split()] + ["#define HD"]
    lines += (f'namespace p{at} {{\n#line 1 "{at}"\n{each}\n}}' for at, each in enumerate(programs))
    calls = "".join(f'printf("%lld\\n", p{at}::t({ARGUMENT}));' for at in range(len(programs)))
    (folder / "main.cpp").write_text("\n".join([*lines, f"int main() {{ {calls} }}"]), "utf-8")
    return [COMPILER, "-std=c++20", "-w", "-fwrapv", "main.cpp"]


def compiled(programs, folder):
    """The value of each program's `t`, from one build in which each has a namespace of its own."""
    subprocess.run([*_write(programs, folder), "-o", "main"], check=True, cwd=folder)
    return [int(each) for each in subprocess.check_output([folder / "main"], text=True).split()]


def without_refused_lines(programs, folder):
    """The programs less each line that the compiler finds fault with, or only takes as an extension."""
    command = [each for each in _write(programs, folder) if each != "-w"]
    flags = ["-fsyntax-only", "-ftrack-macro-expansion=0"]
    said = subprocess.run([*command, *flags], cwd=folder, capture_output=True, text=True, check=False).stderr
    refused = set(re.findall(r"^(\d+):(\d+):\d+: (?:error|warning: ISO)", said, re.MULTILINE))
    return [
        "\n".join(line for number, line in enumerate(each.split("\n"), 1) if (str(at), str(number)) not in refused)
        for at, each in enumerate(programs)
    ]
