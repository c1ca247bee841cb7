"""Types inside the kernels of cuda-samples' reduction_kernel.cu, and times the diagnostics beside one small nvcc build.

    python benchmarks/editor.py path/to/cuda-samples

Every timed edit finishes a statement, so that its kernel is checked again: it takes a barrier out, or puts it back,
in a text that was never seen before. Some edits come after a pause, and so interrupt the check of the whole file.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count, cycle, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import timing

FILE = "Samples/2_Concepts_and_Techniques/reduction/reduction_kernel.cu"
MOST_SHARE = 1 / 5  # of a build, at the 95th percentile
MOST_GROWTH = 0.1  # of the memory, from the second tenth of the edits to the last
EDITS = 1000
_SAMPLES = 40  # of the memory, each when all has settled
_FIRST_BARRIER = re.compile(r"__global__.*?(cg::sync\(cta\);|cta\.sync\(\);|__syncthreads\(\);)", re.DOTALL)


class EditorFigures(NamedTuple):
    edits: int
    median_seconds: float
    p95_seconds: float
    build_seconds: float
    races_shown: int  # by the first diagnostics after a barrier was taken out, which is every other edit
    early_bytes: int  # resident
    late_bytes: int

    @property
    def share_of_a_build(self) -> float:
        return self.p95_seconds / self.build_seconds

    @property
    def growth(self) -> float:
        return self.late_bytes / self.early_bytes - 1

    @property
    def holds(self) -> bool:
        return self.share_of_a_build <= MOST_SHARE and self.growth <= MOST_GROWTH and self.races_shown > 0


class _Editor:
    def __init__(self, root: Path, path: Path) -> None:
        command = [sys.executable, "-P", "-m", "cuda_lint", "server"]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._uri, self._version = path.as_uri(), 0
        abilities = {"experimental": {"cudaLintStatus": True}}
        self._send("initialize", {"processId": None, "rootUri": root.as_uri(), "capabilities": abilities}, id=0)
        self._send("initialized", {})
        opened = {"uri": self._uri, "languageId": "cuda-cpp", "version": 0, "text": path.read_text(encoding="utf-8")}
        self._send("textDocument/didOpen", {"textDocument": opened})

    def type(self, text: str) -> list[str]:
        """The rules of the first diagnostics of this text."""
        self._version += 1
        document = {"uri": self._uri, "version": self._version}
        self._send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        return [each["code"] for each in next(self._told("textDocument/publishDiagnostics"))["diagnostics"]]

    def settle(self) -> None:
        next(each for each in self._told("cuda-lint/status") if each["settled"])

    def resident_bytes(self) -> int:
        return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self._server.pid)]))

    def close(self) -> None:
        self._server.kill()
        self._server.communicate()

    def _send(self, method: str, params: object, **more: object) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._server.stdin.flush()

    def _told(self, method: str) -> Iterator[Any]:
        """The parameters of each notification of this method that is about the latest version."""
        assert self._server.stdout
        length = 0
        for line in self._server.stdout:
            if line.startswith(b"Content-Length:"):
                length = int(line.partition(b":")[2])
            elif line == b"\r\n" and (message := json.loads(self._server.stdout.read(length))).get("method") == method:
                params = message["params"]
                if (params["uri"], params.get("version")) == (self._uri, self._version):
                    yield params
        raise RuntimeError("the server has ended")


def measure(root: Path, edits: int = EDITS) -> EditorFigures:
    """Makes the edits and times them. It needs `nvcc` and `ps`."""
    path = root / FILE
    build = timing.build_seconds()
    seconds, sizes, races, chance = [], [], 0, random.Random(0)
    with closing(_Editor(root, path)) as editor:
        editor.settle()
        for number, text in zip(range(edits), _texts(path.read_text(encoding="utf-8")), strict=False):
            start = time.perf_counter()
            rules = editor.type(text)
            seconds.append(time.perf_counter() - start)
            races += number % 2 == 0 and any(each.endswith("-race") for each in rules)
            if (number + 1) % max(edits // _SAMPLES, 1) == 0:
                editor.settle()
                sizes.append(editor.resident_bytes())
            elif chance.random() < 0.15:
                time.sleep(chance.uniform(0.2, 1.2))
    tenth = max(len(sizes) // 10, 1)
    p95 = statistics.quantiles(seconds, n=20)[-1]
    early, late = max(sizes[tenth : 2 * tenth]), max(sizes[-tenth:])
    return EditorFigures(edits, statistics.median(seconds), p95, build, races, early, late)


def _texts(text: str) -> Iterator[str]:
    """The texts to send, each of which differs from the last in one kernel."""
    ends = [end for found in _FIRST_BARRIER.finditer(text) for end in found.span(1)]
    pieces = [text[start:end] for start, end in pairwise([0, *ends, len(text)])]
    numbers = count()
    for at, barrier in cycle(list(enumerate(pieces))[1::2]):
        for kept in ("", barrier):
            pieces[at] = f"int typed = {next(numbers)}; {kept}"
            yield "".join(pieces)


def show(samples: Path, edits: int = EDITS) -> bool:
    """Prints the figures, and tells whether they meet the goals."""
    figures = measure(samples.resolve(), edits)
    print(f"{figures.races_shown} of {(figures.edits + 1) // 2} missing barriers showed as a race in the first answer")
    print(
        f"{figures.edits} edits: median {figures.median_seconds:.2f} s, p95 {figures.p95_seconds:.2f} s, "
        f"1/{1 / figures.share_of_a_build:.1f} of an nvcc build of {figures.build_seconds:.2f} s (goal 1/5); "
        f"memory {figures.early_bytes / 1e6:.0f} MB early, {figures.late_bytes / 1e6:.0f} MB late"
    )
    return figures.holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", type=Path, help="a checkout of cuda-samples; it is read and never built")
    parser.add_argument("--edits", type=int, default=EDITS)
    args = parser.parse_args()
    sys.exit(not show(args.samples, args.edits))
