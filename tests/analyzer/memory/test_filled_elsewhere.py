"""A buffer that code out of sight can get at is not taken to be unwritten, however its address gets there."""

import pytest

from tests.analyzer.marked import alarms, describe, report

PROGRAM = """
#include "library.h"
struct Span { float* items; int count; };
struct Filler { float* items; void go() const; };
void by_value(Span), by_reference(const Span&), by_address(size_t), of_all(const std::vector<float*>&);
__global__ void use(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void clear(unsigned long long address) { ((float*)address)[threadIdx.x] = 0; }
void run(float* out) {
  const int n = 256;
  float* data;
  cudaMalloc(&data, n * sizeof(float));
  @
  use<<<1, n>>>(data, out);
}
"""
FILLED = {
    "a struct by value": "by_value(Span{data, n});",
    "a struct by const reference": "Span span{data, n}; by_reference(span);",
    "a struct for a qualified name": "Span span{data, n}; library::fill(span);",
    "a const method": "const Filler filler{data}; filler.go();",
    "an integer": "by_address((size_t)data);",
    "an integer for a kernel": "clear<<<1, n>>>((unsigned long long)data);",
    "a vector that grows": "std::vector<float*> all; all.push_back(data); of_all(all);",
    "a device lambda": "library::for_all(n, [=] __device__(int i) { data[i] = 0; });",
    "a module's kernel": "void* given[] = {&data}; CUfunction f; cuLaunchKernel(f, 1, 1, 1, n, 1, 1, 0, 0, given, 0);",
    "a graph's node": (
        "void* given[] = {&data}; struct { void** arguments; } node{given}; cudaGraphAddNode(0, 0, 0, 0, &node);"
    ),
    "Thrust's pointer": "thrust::device_ptr<float> first(data); thrust::sequence(first, first + n, 0);",
    "Thrust's policy": "thrust::fill(thrust::device, data, data + n, 1.f);",
    "Thrust's references": "thrust::device_ptr<float> first(data); for (int i = 0; i < n; ++i) first[i] = *first;",
    "OpenMP": "#pragma omp target parallel for is_device_ptr(data)\nfor (int i = 0; i < n; ++i) data[i] = 0;",
    "OpenACC": "#pragma acc parallel loop deviceptr(data)\nfor (int i = 0; i < n; ++i) data[i] = 0;",
    "a pointer that is allocated anew": "cudaFree(data); library::allocate(data, n);",
}
FAULTY = {
    "nothing": ("", "global-uninitialized"),
    "a struct of another buffer": ("by_value(Span{out, n});", "global-uninitialized"),
    "a plain loop": ("for (int i = 0; i < n; ++i) data[i] = 0;", "invalid-pointer"),
    "a pointer that stays freed": ("cudaFree(data); library::allocate(out, n);", "invalid-pointer"),
}


@pytest.mark.parametrize("code", FILLED.values(), ids=FILLED)
def test_it_raises_no_alarm(code):
    result = report(PROGRAM.replace("@", code))
    assert not alarms(result), describe(result)


@pytest.mark.parametrize(("code", "rule"), FAULTY.values(), ids=FAULTY)
def test_other_code_does(code, rule):
    result = report(PROGRAM.replace("@", code))
    assert rule in [each.rule for each in alarms(result)], describe(result)
