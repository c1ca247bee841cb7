"""Launches on memory that outlives them."""

import struct

import numpy as np
import pytest

from cuda_lint_ir.launch import BufferState, Dim3, Launch
from cuda_lint_simulator.gpu import Gpu, Hooks
from cuda_lint_simulator.memory import Allocation, Arena, Memory
from tests.simulator.kernels import Kernel, faults, name_of


class Device:
    def __init__(self, source, mode, monkeypatch):
        self.kernel, self.memory = Kernel(source, mode), Memory()
        self.gpu = Gpu(self.memory, Hooks())
        monkeypatch.setattr(self.gpu, "_mode", lambda prepared: mode)

    def launch(self, grid, block, *arguments):
        packed = [struct.pack("Q", each.address) if isinstance(each, Allocation) else each for each in arguments]
        prepared = self.gpu.prepare(self.kernel.function, Launch(Dim3(grid), Dim3(block)), packed, self.kernel.device)
        return self.gpu.launch(prepared, 0, lambda allocation: True)


@pytest.fixture
def device(mode, monkeypatch):
    return lambda source: Device(source, mode, monkeypatch)


def test_one_translation_serves_every_grid_and_argument(device):
    device = device("""
        struct Terms { int each[2]; };
        __device__ int launches = 100;
        __global__ void k(int* out, Terms terms, short scale) {
          out[blockIdx.x] = scale * terms.each[blockIdx.x % 2] + gridDim.x;
          if (blockIdx.x == 0) out[3] = ++launches;
        }""")
    for grid in (1, 2, 3):
        out = device.memory.allocate(16)
        assert faults(device.launch(grid, 1, out, struct.pack("2i", grid, 7), struct.pack("h", -grid)).run) == []
    assert (out.data.view(np.int32).tolist(), device.gpu.translations) == ([-6, -18, -6, 103], 1)


def test_written_bytes_are_remembered_between_launches(device):
    device = device("""
        __global__ void k(int* values, int from, int to) {
          values[to] = from < 0 ? 1 : values[from] + 1;  // @step
        }""")
    values = device.memory.allocate(4 << 20)
    far = 1 << 19

    def step(source, target):
        return device.launch(1, 1, values, struct.pack("i", source), struct.pack("i", target)).run

    assert faults(step(-1, far)) == faults(step(far, 0)) == []
    assert [each.place.element for each in step(far + 1, 0).faults] == [f"values[{far + 1}]"]


def test_a_pointer_in_a_buffer_leads_to_its_allocation_or_says_what_is_wrong(device):
    device = device("__global__ void k(int** pointers) { *pointers[threadIdx.x] = 1; }")
    live, freed, pointers = (device.memory.allocate(8) for _ in range(3))
    device.memory.free(freed)
    pointers.marks = None

    def through(address):
        pointers.data.view(np.uint64)[0] = address
        return [(each.kind.value, each.place.state) for each in device.launch(1, 1, pointers).run.faults]

    assert (through(live.address + 4), live.data[4]) == ([], 1)
    assert through(live.address + 8) == [("global-out-of-bounds", BufferState.WRITTEN)]
    assert through(freed.address) == [("invalid-pointer", BufferState.FREED)]
    assert through(0x7FFC_0000_0000) == [("invalid-pointer", BufferState.HOST)]


def test_a_footprint_has_the_very_bytes_and_their_sites(device):
    device = device("""
        __global__ void k(short* values) {
          values[3 * threadIdx.x] = 1;  // @first
          values[3 * threadIdx.x + 1] = 2;  // @second
        }""")
    [written] = device.launch(1, 2, device.memory.allocate(64)).footprints
    assert (written.writes, written.starts.tolist(), written.ends.tolist()) == (True, [0, 6], [4, 10])
    assert [name_of(written.site_at(offset)) for offset in (0, 3, 7)] == ["first", "second", "first"]


def test_addresses_are_used_again_only_once_they_are_freed_and_the_rest_are_spent():
    memory, arena = Memory(), Arena(1 << 30, (1 << 30) + (9 << 20), 1 << 20)

    def allocate():
        address, reach = memory.room_in(arena, 1 << 20)
        return memory.add(Allocation(address, np.zeros(1 << 20, np.uint8), reach))

    first, second = allocate(), allocate()
    memory.free(second)
    assert allocate().address > second.address
    assert (allocate().address, memory.near(first.address - 1)) == (second.address, first)
    with pytest.raises(MemoryError):
        allocate()
