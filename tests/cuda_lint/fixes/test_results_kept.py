"""A seeded property: a kernel that `--fix` changed computes what it was meant to, under any arguments.

Each random kernel has a fault and a correct twin, which says what was meant. Its threads keep a counter, which the
faulty code tests and changes in ways that the text does not show. Set FIX_SEEDS to try more than the default.
"""

import os
import random
import re
from typing import NamedTuple

import numpy as np
import pytest

import cuda_lint

SEEDS = int(os.environ.get("FIX_SEEDS", 20))
THREADS = 64
KERNEL = """\
struct Cursor {{ int i; __device__ void next() {{ i += 40; }} __device__ int get() const {{ return i; }} }};
struct Undo {{ int& i; __device__ ~Undo() {{ i -= 7; }} }};
struct Pair {{ int a, b; __device__ void operator=(int x) {{ a = x; }} }};
#define ADVANCE counter += 40
__device__ void bump(int& i) {{ i += 40; }}
__device__ int tick(int& i) {{ return i += 3; }}
__global__ void k(int* d, int* own, int n) {{
  __shared__ {element} s[64];
  int t = threadIdx.x, counter = t, sum = 0, v = 1;
  Cursor c{{t}};
  s[t] = d[t];
  {others}
  __syncthreads();
{body}
  d[t] = s[t]{member} + {other_member};
  own[t] = sum + 100 * counter + 10000 * c.i + v;
}}
void go(int* d, int* own) {{ k<<<1, 64>>>(d, own, 64); }}
"""
# Each test of a thread's state, with statements that change its answer.
TESTS = {
    "counter < 30": [
        "ADVANCE;",
        "bump(counter);",
        "[&] { counter += 40; }();",
        "{ int& alias = counter; alias += 40; }",
        "{ int* p = &counter; *p += 40; }",
        "for (int j = 0; j < n; j += 16) counter += 10;",
        "if (t % 2) counter ^= 32;",
        "Undo undo{counter};",
    ],
    "c.i < 30": ["c.next();", "c = Cursor{t + 40};", "bump(c.i);"],
    "c.get() % 3": ["c.next();"],
    "tick(counter) < 30": ["sum += 1;"],
    "counter++ < 30": ["sum += 1;"],
    "own[t] < 30": ["own[t] += 40;"],
    "t < 30 && counter % 2": ["ADVANCE;", "counter += 1;"],
    "t < 30": ["int v = 5;", "const int v = 9;"],
}
HARMLESS = ["sum += t * v;", "sum = sum * 3 + counter;", "for (int j = 0; j < 3; ++j) sum += j * v;", "v += n;"]
TERMS = ["+ 1", "* 1.5", "+ v * n", "- t", "- tick(counter)", "+ (c.next(), 2)"]
# Around a race: what all threads pass or fail together, and what only the checked launch lets all of them pass.
UNIFORM = ["{", "if (n > 8) {", "for (int i = 0; i < n; i += 32) {"]
VARYING = ["if (c.get() < n) {", "for (int i = counter; i < n; i += 64) {", "if ([&] { return t < n; }()) {"]


class Case(NamedTuple):
    faulty: str
    meant: str


def kernel(lines, element="int"):
    is_pair = element == "Pair"
    return KERNEL.format(
        element=element,
        body="\n".join(f"  {line}" for line in lines),
        others="s[t].b = t;" * is_pair,
        member=".a" * is_pair,
        other_member="s[t].b" if is_pair else "0",
    )


def missing_barrier(rng):
    head = rng.choice(UNIFORM + VARYING)
    write, read = f"s[t] = d[t] + {rng.choice(['sum', 'counter', 'n'])};", f"sum += s[t ^ {rng.choice([1, 32, 63])}];"
    work = rng.choice(HARMLESS)
    faulty = [head, write, work, read, "}"]
    if head in UNIFORM:
        return Case(kernel(faulty), kernel([head, write, work, "__syncthreads();", read, "__syncthreads();", "}"]))
    return Case(kernel(faulty), kernel([head, write, work, "}", "__syncthreads();", head, read, "}"]))


def racing_update(rng):
    element = rng.choice(["int", "short", "unsigned char", "float", "Pair"])
    member, operator = (".a", "=") if element == "Pair" else ("", rng.choice(["=", "+=", "-=", "*="]))
    test = rng.choice([None, *TESTS])
    value = f"s[(t + {rng.choice([6, 33])}) % 64]{member} /* left */ " + rng.choice(TERMS)
    faulty = [f"if ({test})" if test else "", f"s[t] /* own */ {operator} {value};", "__syncthreads();"]
    meant = [f"bool on = {test or 'true'};", "double x = 0;", f"if (on) x = {value};", "__syncthreads();"]
    is_whole = "1.5" not in value and element != "float"
    return Case(
        kernel(faulty, element),
        kernel([*meant, f"if (on) s[t] {operator} {'(int)' * is_whole}x;", "__syncthreads();"], element),
    )


def divergent_barrier(rng):
    test, changes = rng.choice(list(TESTS.items()))
    sides = [
        (["s[t] += 2;", rng.choice(rng.choice([changes, changes, HARMLESS]))], [rng.choice(HARMLESS), read])
        for read in ("sum += s[63 - t] * v;", "sum -= s[t ^ 32] * v;")[: rng.choice([1, 2])]
    ]

    def branches(barrier):
        lines = [f"if ({test}) {{"]
        for number, (before, after) in enumerate(sides):
            lines += ["} else {"] * number + [*before, barrier.format(number), *after]
        return lines

    # A named barrier lets threads meet from different places, as the faulty code takes for granted.
    meet = 'asm volatile("barrier.sync 1, 64;");'
    rest = ["}"] if len(sides) == 2 else ["} else {", meet, "}"]
    return Case(kernel([*branches("__syncthreads();  // side {}"), "}"]), kernel([*branches(meet), *rest]))


def results(path, n, seed):
    """Raises for any fault, such as a barrier that some threads miss at this `n`."""
    d, own = np.random.default_rng(seed).integers(0, 10, THREADS, np.int32), np.arange(THREADS, dtype=np.int32)
    cuda_lint.load(path).k[1, THREADS](d, own, n)
    return d.tolist(), own.tolist()


def comments(text):
    return set(re.findall(r"/\*.*?\*/|//.*", text))


@pytest.mark.parametrize("make", [missing_barrier, racing_update, divergent_barrier])
def test_a_fix_keeps_the_results_and_the_comments(user, make):
    fixed = 0
    for seed in range(SEEDS):
        case = make(random.Random(seed))
        user.write({"a.cu": case.faulty.encode(), "meant.cu": case.meant})
        user.run("--fix", "a.cu")
        if (text := user.read("a.cu")) != case.faulty:
            fixed += 1
            assert comments(case.faulty) <= comments(text), text
            for n in (THREADS, 37):
                assert results("a.cu", n, seed) == results("meant.cu", n, seed), f"seed {seed}:\n{text}"
    assert fixed >= SEEDS // 4, "declining every fix would pass too"
