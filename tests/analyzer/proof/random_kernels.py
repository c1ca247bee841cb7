"""Generates kernels as CUDA and as Python, and judges the Python by running it under every launch.

The kernels have two open arguments, a loaded flag and two blocks, each with so few values that all can be tried.
"""

import random
import re
from collections import defaultdict
from itertools import product

MODES, TRIPS, BLOCKS = range(3), range(5), range(2)
SHAPES = [(64, 1), (64, 1), (48, 1), (16, 4), (96, 1)]
CUDA = """\
#include <cuda_pipeline.h>
__global__ void k(const int* in, int* out, int mode, int n) {{
  __shared__ int s[{size} * 2];
  const int t = threadIdx.y * blockDim.x + threadIdx.x, b = blockIdx.x, T = {size}, flag = in[b] & 1;
  int v = 0, i = 0, j = 0, p = 0;
{body}
  out[b * T + t] = v;
}}
void run(const int* in, int* out, int mode, int n) {{
  if (mode < 0 || mode > 2 || n < 0 || n > 4) return;
  k<<<2, dim3{shape}>>>(in, out, mode, n);
}}
"""
OWN = ["t", "t", "t", "t + T", "t + p * T", "t + i % 2 * T"]
OTHERS = [
    "(t ^ 1)",
    "T - 1 - t",
    "(t + i + 1) % T",
    "t / 2",
    "2 * t + i % 2",
    "t + (1 - p) * T",
    "mode",
    "t + mode * 16",
]
RARE = ["t + n * T / 3", "2 * t + j", "t + i * T", "t + flag", "t / 32 * 32 + (t + 1) % 16", "t + (b + mode) * 32"]
UNIFORM = ["b == 1", "i % 2 == 0", "i < 1", "mode == 2", "flag == 1", "i + 1 < n", "n > 2", "p == 0", "i == 3"]
VARYING = ["t < 32", "t == 0", "t % 2 == 1", "t + i < T", "t < T", "t < n * 32", "t / 32 == mode", "t + mode < T + 1"]
LOOPS = [  # the first value, the condition and the next value
    ("0", "{} < n", "{} + 1"),
    ("0", "{} < n", "{} + 1"),
    ("0", "{} < 2", "{} + 1"),
    ("0", "{} < n * 2", "{} + 2"),
    ("1", "{} <= n", "{} * 2"),
    ("n", "{} > 0", "{} / 2"),
    ("t / 32", "{} < n", "{} + 2"),
]


class Kernel:
    """Each statement is a pair: its CUDA, and its lines of Python."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._barriers = 0
        self._copies = self._random.random() < 0.25
        self.shape = self._pick(*SHAPES)
        self.size = self.shape[0] * self.shape[1]
        cuda, python = self._block(0, "", 3)
        self.cuda = CUDA.format(size=self.size, shape=self.shape, body=cuda)
        lines = ["def thread(t, b, T, mode, n, flag):", " i = j = p = 0", *python, " yield 'end', 0"]
        names = {}
        exec(re.sub(r" / ", " // ", "\n".join(lines)), names)
        self.thread = names["thread"]

    def _pick(self, *choices):
        return self._random.choice(choices)

    def _block(self, depth, counters, least=1):
        statements = [self._statement(depth, counters) for _ in range(self._random.randint(least, least + 2))]
        return "\n".join(each for each, _ in statements), [f" {line}" for _, lines in statements for line in lines]

    def _statement(self, depth, counters):
        kinds = [self._access] * 5 + [self._barrier] * 4 + [self._toggle] + [self._copy] * 4 * self._copies
        kinds += [self._branch, self._loop, self._jump] * (depth < 2) + [self._loop] * (depth == 0)
        return self._pick(*kinds)(depth, counters)

    def _index(self):
        return self._pick(*self._pick(OWN, OWN, OWN, OTHERS, OTHERS, RARE))

    def _condition(self):
        return self._pick(*self._pick(UNIFORM, UNIFORM, VARYING))

    def _access(self, *_):
        index, value = self._index(), self._pick("t", "t", "t", "mode", "i")
        return self._pick(
            (f"s[{index}] = {value};", [f"yield 'write', ({index}, {value})"]),
            (f"v += s[{index}];", [f"yield 'read', ({index}, None)"]),
            (f"v += s[{index}];", [f"yield 'read', ({index}, None)"]),
            (f"atomicAdd(&s[{index}], 1);", [f"yield 'atomic', ({index}, None)"]),
        )

    def _barrier(self, *_):
        self._barriers += 1
        name = self._pick("syncthreads", "syncthreads", "syncthreads", "syncwarp")
        return f"__{name}();", [f"yield '{name}', {self._barriers}"]

    def _toggle(self, *_):
        return "p ^= 1;", ["p ^= 1"]

    def _copy(self, *_):
        index, left = self._pick(*OWN), self._pick(0, 0, 1)
        copy = f"__pipeline_memcpy_async(&s[{index}], &in[t], 4);", [f"yield 'copy', ({index}, None)"]
        commit = "__pipeline_commit();", ["yield 'commit', 0"]
        wait = f"__pipeline_wait_prior({left});", [f"yield 'wait', {left}"]
        parts = self._pick([copy, commit], [copy, commit, wait], [copy, commit, wait], [wait], [commit])
        return " ".join(each for each, _ in parts), [line for _, lines in parts for line in lines]

    def _jump(self, _, counters):
        condition, jump = self._condition(), self._pick("return", *["break", "continue"] * len(counters))
        return f"if ({condition}) {jump};", [f"if {condition}: {jump}"]

    def _branch(self, depth, counters):
        condition, (cuda, python) = self._condition(), self._block(depth + 1, counters)
        other, lines = self._block(depth + 1, counters) if self._random.random() < 0.3 else ("", [" pass"])
        return f"if ({condition}) {{\n{cuda}\n}} else {{ {other} }}", [f"if {condition}:", *python, "else:", *lines]

    def _loop(self, depth, counters):
        name = "ij"[len(counters)]
        first, test, step = (each.format(name) for each in self._pick(*LOOPS))
        cuda, python = self._block(depth + 1, counters + name, 2)
        lines = [f"{name}, again{name} = {first}, False", "while True:", f" if again{name}: {name} = {step}"]
        lines += [f" again{name} = True", f" if not ({test}): break", *python]
        return f"for ({name} = {first}; {test}; {name} = {step}) {{\n{cuda}\n}}", lines


class FaultError(Exception):
    pass


def fault(kernel):
    """The first fault under any launch, in words, or None."""
    for values in product(BLOCKS, MODES, TRIPS, (0, 1)):
        try:
            _Block(kernel, *values).run()
        except FaultError as error:
            return f"{error} when (b, mode, n, flag) is {values}"
    return None


class _Block:
    def __init__(self, kernel, b, mode, n, flag):
        self._size = kernel.size
        self._threads = {t: kernel.thread(t, b, kernel.size, mode, n, flag) for t in range(kernel.size)}
        self._accesses = defaultdict(list)  # by cell, since the last block barrier
        self._epochs = defaultdict(int)  # by warp
        self._groups = {t: [[]] for t in self._threads}  # of the cells that each thread has copies in flight to

    def run(self):
        while self._threads:
            warps = {t // 32 for t in self._threads}
            stops = {stop for warp in warps for stop in self._run_warp(warp)}
            if len(stops) > 1:
                raise FaultError("a divergent barrier")
            if ("end", 0) in stops:
                return
            self._accesses.clear()
            self._land(self._groups)

    def _run_warp(self, warp):
        """Runs each lane to a block barrier or to its end. A warp barrier orders only if all lanes meet at it."""
        stops = {}
        going = [t for t in self._threads if t // 32 == warp]
        while going:
            stops |= {t: self._run_thread(t) for t in going}
            stops = {t: stop for t, stop in stops.items() if stop}
            going = [t for t, stop in stops.items() if stop[0] == "syncwarp"]
            if going and len(set(stops.values())) == 1:
                self._epochs[warp] += 1
                self._land(going)
        return stops.values()

    def _run_thread(self, t):
        groups = self._groups[t]
        for kind, detail in self._threads[t]:
            if kind in ("syncthreads", "syncwarp", "end"):
                return kind, detail
            if kind == "commit":
                groups.append([])
            elif kind == "wait":
                del groups[: max(0, len(groups) - 1 - detail)]
            elif any(detail[0] in each for each in groups):
                raise FaultError("an access to a cell with a copy in flight")
            else:
                self._touch(t, kind, *detail)
                groups[-1] += [detail[0]] * (kind == "copy")
        del self._threads[t]
        return None

    def _land(self, threads):
        for t in threads:
            for cell in (cell for group in self._groups[t] for cell in group):
                self._touch(t, "copy", cell, None)

    def _touch(self, t, kind, cell, value):
        if not 0 <= cell < 2 * self._size:
            raise FaultError("an overrun")
        for other, epoch, other_kind, other_value in self._accesses[cell]:
            is_ordered = other == t or (other // 32 == t // 32 and epoch != self._epochs[t // 32])
            if not is_ordered and not (kind == other_kind != "copy" and value == other_value):
                raise FaultError(f"a race of threads {other} and {t} on cell {cell}")
        self._accesses[cell].append((t, self._epochs[t // 32], kind, value))
