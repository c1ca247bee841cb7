"""Reads go without a shadow, or without a look at the marks, only where no fault can hide."""

import numpy as np
import pytest

from tests.simulator.kernels import Kernel, faults

WAYS_TO_A = {
    "a choice": "int* p = t < 99 ? a : b;",
    "a later trip": "int *p = b, *q = b; for (int i = 0; i < t; ++i) { p = q; q = a; }",
    "memory": "int* both[2] = {a, b}; int* p = both[t / 99];",
    "a number": "int* p = (int*)((size_t)b ^ ((size_t)a ^ (size_t)b) * (t < 99));",
}


@pytest.mark.parametrize("way", WAYS_TO_A.values(), ids=WAYS_TO_A)
def test_a_buffer_is_watched_however_a_write_comes_to_it(way, mode):
    source = f"""
    __global__ void k(int* a, int* b) {{
      int t = threadIdx.x;
      {way}
      if (t == 0) b[0] = a[0];  // @read
      if (t == 32) p[0] = 1;  // @write
    }}"""
    done = Kernel(source, mode).run(block=64, a=np.zeros(1, np.int32), b=np.zeros(1, np.int32))
    assert faults(done) == ["global-race read write"]


def test_a_write_in_the_next_trip_is_in_the_same_interval(mode):
    source = """
    __global__ void k(int* out) {
      __shared__ int s[64];
      for (int i = 0; i < 2; ++i) {
        s[threadIdx.x] = i;  // @write
        __syncthreads();
        out[threadIdx.x] = s[threadIdx.x | 32];  // @read
      }
    }"""
    assert "shared-race read write" in faults(Kernel(source, mode).run(block=64))


def test_threads_that_leave_different_barriers_can_race(mode):
    source = """
    __global__ void k(int* out) {
      __shared__ int s;
      s = 0;
      if (threadIdx.x < 32) {
        __syncthreads();
        out[threadIdx.x] = s;  // @read
      } else {
        __syncthreads();
        s = 1;  // @write
      }
    }"""
    assert "shared-race read write" in faults(Kernel(source, mode).run(block=64))


def test_a_block_does_not_inherit_written_memory(mode):
    source = """
    __global__ void k(int* out) {
      __shared__ int s[32];
      if (blockIdx.x == 0) s[threadIdx.x] = 1;
      __syncthreads();
      out[blockIdx.x * 32 + threadIdx.x] = s[threadIdx.x];  // @read
    }"""
    assert faults(Kernel(source, mode).run(grid=2)) == ["shared-uninitialized read read"]


def test_memory_that_was_clean_can_be_poisoned(mode):
    source = """
    __global__ void k(int* out) {
      __shared__ int s[64], unwritten[32];
      int t = threadIdx.x;
      s[t] = 1;
      __syncthreads();
      out[t] = s[63 - t];
      __syncthreads();
      if (t < 32) s[t] = unwritten[t];  // @read
      __syncthreads();
      if (t >= 32) out[t] = s[63 - t];  // @use
    }"""
    assert faults(Kernel(source, mode).run(block=64)) == ["shared-uninitialized read use"]
