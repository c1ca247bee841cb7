"""Which threads reach the barrier in each piece of code, which decides where a fix may put one."""

import pytest

from cuda_lint_analyzer.facts import uniformity
from cuda_lint_analyzer.facts.uniformity import Divergence
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Effect
from tests.support import lower

HELPERS = """
#include <cooperative_groups.h>
#define B __syncthreads();
struct Job { int size, index; };
__device__ int own() { return threadIdx.x; }
__device__ int twice(int x) { return 2 * x; }
__device__ int sign(int x) { if (x > 3) return 1; return 0; }
__device__ void set(int& x, int y) { x = y; }
__device__ void wait_if(bool c) { if (c) B }
__device__ void skip(int x) { if (x) return; }
__device__ int depth(int x) { if (x) return depth(x - 1); B return 0; }
"""
CASES = {
    Divergence.NONE: [
        "if (n > blockIdx.x) B",
        "if (t < n) d[t] = 1; B",
        "for (int i = 0; i < d[0]; ++i) { if (t > i) d[t] = 1; B }",
        "for (int i = 0; i < n; ++i) { B if (t) continue; d[i] = 1; }",
        "for (int i = t; i < n; i += 64) { if (d[i]) break; } B",
        "int i = t; d[i] = 0; for (i = 0; i < n; ++i) B",
        "d[t] = twice(t); if (twice(n)) B",
        "skip(t); B",
        "Job job{n, t}; Job copy = job; if (copy.size) B",
        "if (given.size) B",
        "if (__syncthreads_or(t < n)) B",
        "assert(t < n); B",
        "switch (t) { case 0: d[0] = 1; break; default: d[t] = 2; } B",
        "auto block = cooperative_groups::this_thread_block(); if (block.size() > n) B",
    ],
    Divergence.FIXED: [
        "if (t < 32) B",
        "if (own() / 32 == 0) for (int i = 0; i < n; ++i) B",
        "if (threadIdx.y * blockDim.x + t >= 32) return; B",
    ],
    Divergence.FREE: [
        "if (t < n) B",
        "if (d[t]) B",
        "if (blockIdx.x * 64 + t < 32) B",
        "if (t >= n) return; B",
        "for (int i = 0; i < n; ++i) { B if (d[t]) return; }",
        "for (int i = 0; i < n; ++i) { B if (d[t]) break; }",
        "for (int i = 0; i < n; ++i) { if (d[t]) continue; B }",
        "int a = 0, b = 0; for (int i = 0; i < n; ++i) { if (a) B a = b; b = d[t]; }",
        "int x = 0; if (t < n) x = 1; if (x) B",
        "int i = 0; while (d[t + i]) ++i; if (i) B",
        "int x = 0; for (int i = 0; i < n; ++i) { x = d[t]; if (i == 3) break; x = 0; } if (x) B",
        "int x = 0; set(x, t); if (x < n) B",
        "int x = 0; [&] { x = t; }(); if (x < n) B",
        "int x = 0, y = 0; int* p = n ? &x : &y; *p = t; if (y < n) B",
        "int a[2] = {}; a[n] = t; if (a[0] < n) B",
        "int a[2] = {}; a[t & 1] = 1; if (a[0] < n) B",
        "Job job{n, t}; Job copy = job; if (copy.index < n) B",
        "given.size = t; if (given.size < n) B",
        "if (sign(t) < n) B",
        "wait_if(true); wait_if(t < n);",
        "if (atomicAdd(d, 1)) B",
        "if (*(volatile int*)d) B",
        "if (d[t]) goto end; B end: d[t] = 0;",
        "switch (d[t]) { case 0: d[0] = 1; break; default: B }",
        'if (d[t]) asm("exit;"); B',
        "int x = 0; from_a_missing_header(x); if (x) B",
        "depth(t);",
        "auto block = cooperative_groups::this_thread_block(); if (block.thread_rank() < n) B",
    ],
}


def divergence(body):
    text = f"{HELPERS}__global__ void k(int* d, int n, Job given) {{ int t = threadIdx.x; {body} }}"
    found = uniformity.divergences(lower(text).find_kernel("k"))
    return max(
        value for each, value in found.items() if isinstance(each, ir.Intrinsic) and each.effect is Effect.BARRIER
    )


@pytest.mark.parametrize(("body", "expected"), [(body, level) for level, bodies in CASES.items() for body in bodies])
def test_divergence(body, expected):
    assert divergence(body) is expected


def test_code_too_large_to_follow_counts_as_divergent(monkeypatch):
    monkeypatch.setattr(uniformity, "_MOST_STEPS", 1)
    assert divergence("d[t] = 0; B") is Divergence.FREE
