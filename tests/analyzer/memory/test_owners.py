"""Correct host code that keeps, moves or defers things in ways that are only partly in sight raises no alarm."""

import pytest

from tests.analyzer.marked import alarms, describe, report

PROGRAM = """
#include "library.h"
__global__ void fill(float* out) { out[threadIdx.x] = 1; }
__global__ void use(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void stage(float* out) { extern __shared__ float tile[]; out[threadIdx.x] = tile[threadIdx.x] = 1; }
struct Buffer {
  float* items = nullptr;
  explicit Buffer(int count) { cudaMalloc(&items, count * sizeof(float)); }
  Buffer(Buffer&& other) : items(other.items) { other.items = nullptr; }
  ~Buffer() { cudaFree(items); }
};
struct Counted {
  float* items;
  int* owners = new int(1);
  explicit Counted(int count) { cudaMalloc(&items, count * sizeof(float)); }
  Counted(const Counted& other) : items(other.items), owners(other.owners) { ++*owners; }
  ~Counted() { if (--*owners == 0) cudaFree(items); }
};
void fill_copy(Counted copy) { fill<<<1, 256>>>(copy.items); }
struct Managed { void* operator new[](size_t bytes) { void* at; cudaMallocManaged(&at, bytes); return at; } };
struct Row : Managed { float items[256]; };
struct HostRow { float items[256]; };
void run(float* out) {
  @
}
"""
KEPT = "float* items; @ {{ Buffer own(256); items = own.items; {}; }} fill<<<1, 256>>>(items);"
LATER = "float* data; cudaMalloc(&data, 1024); {}; cudaMemset(data, 0, 1024);"
CORRECT = {
    "moved into a vector": KEPT.format("all.push_back(std::move(own))").replace("@", "std::vector<Buffer> all;"),
    "moved into an optional": KEPT.format("one = std::move(own)").replace("@", "std::optional<Buffer> one;"),
    "moved out of sight": KEPT.format("std::keep(std::move(own))").replace("@", ""),
    "moved into a pair": "auto both = std::make_pair(Buffer(256), 1); fill<<<1, 256>>>(both.first.items);",
    "moved into a tuple": "auto all = std::make_tuple(Buffer(256), 1); fill<<<1, 256>>>(std::get<0>(all).items);",
    "a count of references": "Counted first(256); fill_copy(first); fill_copy(first);",
    "a class that allocates its arrays": "Row* rows = new Row[2]; fill<<<1, 256>>>(rows[1].items);",
    "a vector that a library may resize": (
        "thrust::device_vector<float> all(16); library::load(all); fill<<<1, 256>>>(all.data().get());"
    ),
    "a block that a library may change": "dim3 block(64, 64); library::fit(block); fill<<<1, block>>>(out);",
    "an opt-in out of sight": "library::allow(stage, 65536); stage<<<1, 256, 65536>>>(out);",
    "a system that pages host memory in": (
        "int can; cudaDeviceGetAttribute(&can, cudaDevAttrPageableMemoryAccess, 0);"
        "if (can) fill<<<1, 256>>>((float*)malloc(1024));"
    ),
    "a stored lambda": LATER.format("std::function<void()> job = [&] { use<<<1, 256>>>(data, out); }"),
    "a graph's node": LATER.format(
        "void* given[] = {&data, &out}; cudaKernelNodeParams node = {(void*)use, 1, 256, 0, given};"
        "cudaGraphAddKernelNode(0, 0, 0, 0, &node)"
    ),
}
FAULTY = {
    "not moved": (KEPT.format("library::show(own.items)").replace("@", ""), "invalid-pointer"),
    "a plain array of objects": ("HostRow* rows = new HostRow[2]; fill<<<1, 256>>>(rows[1].items);", "invalid-pointer"),
    "another kernel's opt-in": ("library::allow(fill, 65536); stage<<<1, 256, 65536>>>(out);", "shared-limit"),
    "a call of the runtime": ("cudaFuncSetCacheConfig(stage, 1); stage<<<1, 256, 65536>>>(out);", "shared-limit"),
    "a launch that is not stored": (LATER.format("use<<<1, 256>>>(data, out)"), "global-uninitialized"),
}


@pytest.mark.parametrize("code", CORRECT.values(), ids=CORRECT)
def test_it_raises_no_alarm(code):
    result = report(PROGRAM.replace("@", code))
    assert not alarms(result), describe(result)


@pytest.mark.parametrize(("code", "rule"), FAULTY.values(), ids=FAULTY)
def test_its_faulty_twin_does(code, rule):
    result = report(PROGRAM.replace("@", code))
    assert rule in [each.rule for each in alarms(result)], describe(result)
