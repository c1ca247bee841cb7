"""Hoisting and unrolling save steps, and change no result, fault or count."""

import numpy as np
import pytest

from cuda_lint_simulator.bytecode import hoisting, unrolling
from tests.simulator.kernels import Kernel, faults

BODIES = {
    "a counter that is read afterwards": "int i; for (i = 1; i < 20; i *= 3) sum += i * t; sum += i;",
    "no trips": "int i; for (i = 9; i < 4; ++i) sum += t; sum += i;",
    "a value from an earlier trip": "int j; for (int i = 0; i < 4; ++i) { if (i == 0 || t & i) j = i; sum += j; }",
    "a variable of the body": "for (int i = 0; i < 4; ++i) { int j = 2 * i; sum = sum * 3 + j; }",
    "a counter that the body changes": "for (int i = 0; i < 9; ++i) { if (t & 1) ++i; sum += i; }",
    "a break": "for (int i = 0; i < 9; ++i) { if (i == t) break; sum += t * t; }",
    "lanes in different outer trips": "for (int i = 0; i < t % 5; ++i) for (int j = 0; j < t; ++j) sum += i * t + j;",
    "an operand that changes late": "int x = t; for (int i = 0; i < t; ++i) { sum += x * 7; if (i == 2) x = 1; }",
    "a first use of a coordinate": "for (int i = 0; i < t; ++i) sum += threadIdx.y * 3 + threadIdx.z;",
    "a result that is its own argument": "for (int i = 0; i < 3; ++i) sum = grown(sum, t);",
}


def kernel_with(body, mode):
    source = f"""
    __device__ int grown(int x, int n) {{
      for (int i = 0;; ++i) if (i * 5 >= n) return x * 3 + i;
    }}
    __global__ void k(int* out) {{
      int t = threadIdx.x + 12 * threadIdx.y, sum = 1;
      {body}
      out[t] = sum;
    }}"""
    return Kernel(source, mode)


def outcome(kernel):
    out = np.zeros(48, np.int32)
    done = kernel.run(block=(12, 4), out=out, options={"trace": True})
    return done.steps, (out.tolist(), faults(done), [each for each in done.trace.lines if each.runs])


def as_written(monkeypatch):
    monkeypatch.setattr(hoisting, "MAX_HOISTED", 0)
    monkeypatch.setattr(unrolling, "MAX_TRIPS", -1)


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_a_loop_does_what_it_does_as_written(body, mode, monkeypatch):
    kernel = kernel_with(body, mode)
    _, improved = outcome(kernel)
    as_written(monkeypatch)
    assert improved == outcome(kernel)[1]


def test_a_counted_loop_takes_half_the_steps(mode, monkeypatch):
    kernel = kernel_with("for (int i = 0; i < 32; ++i) sum += sum ^ t * t;", mode)
    steps, _ = outcome(kernel)
    as_written(monkeypatch)
    assert 2 * steps < outcome(kernel)[0]


def test_the_last_trip_of_an_unrolled_loop_is_checked(mode):
    source = """
    __global__ void k(int* out) {
      __shared__ int s[8];
      for (int i = 0; i <= 8; ++i)
        s[i] = i;  // @write
    }"""
    assert faults(Kernel(source, mode).run(block=1)) == ["shared-out-of-bounds write"]
