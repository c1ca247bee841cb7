"""How each kind of fault is told."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.cuda_lint.simulate.kernels import BARRIER, RACE

HEAD = """namespace cg = cooperative_groups; __device__ int deep(int n) { return deep(n + 1) + n; }
__global__ void k(int* out) { __shared__ int cells[64]; extern __shared__ int more[]; int t = threadIdx.x;
"""
CASES = [
    (
        "cells[t] = t; out[t] = cells[t ^ 1];",
        "",
        "error[warp-race]: thread 0 reads cells[1] while thread 1 writes it, with no __syncwarp() between",
    ),
    (
        "cells[0] = threadIdx.y;",
        "--block 32,2",
        "error[shared-race]: thread (31, 0) writes cells[0] while thread (0, 1) writes it",
    ),
    (
        "if (t == 0) *out += 1;",
        "--grid 2",
        "error[global-race]: thread 0 of block 1 reads out[0] while thread 0 of block 0 writes it",
    ),
    (
        "__pipeline_memcpy_async(cells + t, out + t, 4); __pipeline_commit(); out[t + 64] = cells[t];",
        "",
        "error[async-race]: thread 0 reads cells[0] while an asynchronous copy of thread 0 may still be writing it",
    ),
    ("cells[t + 1] = 1;", "", "error[shared-out-of-bounds]: thread 63 writes cells[64], past the end of its 64 elem"),
    ("more[t] = 1;", "--shared-bytes 64", "error[shared-out-of-bounds]: thread 16 writes more[16], past the end of"),
    ("int own[3]; own[t - 1] = 1;", "", "error[local-out-of-bounds]: thread 0 writes own[-1], before its start"),
    ("out[t] = 1;", "--arg out=null", "error[invalid-pointer]: thread 0 writes address 0x0, through a null"),
    ("*(int4*)(out + 1) = {};", "", "error[misaligned]: thread 0 writes at byte 4 of out, and this access needs a"),
    (
        "if (t < 60) cells[t] = 1; out[t] = cells[t];",
        "",
        "error[shared-uninitialized]: thread 60 reads cells[60], which no thread has written",
    ),
    ("assert(t != 37);", "", "error[assertion]: thread 37 fails assert(t != 37), which aborts the launch"),
    ("if (blockIdx.x) __trap();", "--grid 2", "error[trap]: in block 1, thread 0 traps"),
    ("out[t] = deep(t);", "", "error[stack-overflow]: thread 0 overflows its stack"),
    (
        "if (t >= 48) return;\n__syncthreads();",
        "",
        "warning[barrier-after-exit]: threads 0-47 wait at this barrier, but threads 48-63 return before it",
    ),
    ("if (t) __syncthreads();", "", "warning[divergent-barrier]: threads 1-63 wait at this barrier, which thread 0 sk"),
    (
        "for (int i = 0; i < 2; ++i) if (t / 32 == i) __syncthreads();",
        "",
        "error[divergent-barrier]: threads 0-31 wait at this barrier while threads 32-63 wait at it on another trip",
    ),
    (
        "auto tile = cg::tiled_partition<16>(cg::this_thread_block()); if (t % 16 < 8) tile.sync();\n__syncthreads();",
        "",
        "error[divergent-barrier]: threads 16-23 wait at this tile sync while threads 24-31 wait on line 4",
    ),
    (
        "if (blockIdx.x) cg::this_grid().sync();",
        "--grid 2",
        "error[divergent-barrier]: block 1 waits at this grid sync, which 1 block ended without reaching",
    ),
    (
        "cg::this_grid().sync();",
        "--grid 130 --arch gtx570",
        "for 10 blocks that can never start: only 120 fit on gtx570",
    ),
    ('asm volatile("bar.sync 1, 96;");', "", "for ever at named barrier 1: phase 0 needs 96 arrivals, and gets 64"),
    (
        "out[t] = __shfl_sync(0xffff, t, 0);",
        "",
        "error[warp-mask]: thread 16 makes this call, but the mask 0x0000ffff leaves out its lane, 16",
    ),
    (
        "__syncwarp(t ? ~0u : 3);",
        "",
        "error[warp-mask]: thread 0 passes the mask 0x00000003, but thread 1, which is in",
    ),
    ("if (t < 16) __syncwarp();\n__syncthreads();", "", "in the mask 0xffffffff, but threads 16-31 skip it"),
    ("if (t < 16) out[t] = __shfl_down_sync(0xffff, t, 1);", "", "error[warp-mask]: thread 15 shuffles from lane 16"),
    (
        "if (t == 0) while (!*(volatile int*)out) {}\n__syncthreads(); *out = 1;",
        "",
        "error[deadlock]: thread 0 spins on out[0] for ever: threads 1-63 wait on line 4 for the spinning to end",
    ),
    (
        "while (atomicCAS(out, 0, 1)) {}\natomicExch(out, 0);",
        "--arch sm_60",
        "threads 1-63 spin on out[0] for ever: a warp runs in lockstep on sm_60, so thread 0 stands still",
    ),
]


@pytest.mark.parametrize(("body", "flags", "told"), CASES, ids=[each[0][:40] for each in CASES])
def test_a_fault_is_told_once_and_can_be_drawn(body, flags, told, simulate):
    done = simulate(f"{HEAD}{body}\n}}\n", f"--grid 1 --block 64 --report k.html {flags}")
    (headline,) = re.findall(r"^(?:error|warning)\[.*", done.out, re.MULTILINE)
    assert (done.status, told in headline) == (1, True), headline
    assert 'id="fault-1"' in Path("k.html").read_text(encoding="utf-8")


def test_the_layout_is_the_checkers_and_a_consequence_is_no_second_fault(simulate):
    assert simulate(BARRIER).out.split("\n\n")[1].splitlines()[:5] == [
        "error[divergent-barrier]: in block 1, threads 0-39 wait at this barrier while threads 40-63 wait on line 9: "
        "the block may hang, or go on out of step",
        " --> k.cu:6:5",
        "  |",
        "6 |     __syncthreads();",
        "  |     ^^^^^^^^^^^^^^^ threads 0-39 wait here",
    ]
    assert simulate(BARRIER, "--format json").findings == [("error", "divergent-barrier", 6)]


def test_two_seeds_show_what_a_race_changes_and_each_can_be_run_again(simulate):
    difference = simulate(RACE, "--format json").json["difference"]
    index = int(difference["element"].removeprefix("out[").removesuffix("]"))
    assert len(set(difference["values"])) == 2
    for seed, value in zip(difference["seeds"], difference["values"], strict=True):
        simulate(RACE, f"--seed {seed} --outputs out.npz")
        with np.load("out.npz") as outputs:
            assert str(outputs["out"][index]) == value
    assert f"is {difference['values'][0]} with seed 0, and {difference['values'][1]} with seed" in simulate(RACE).out


def test_a_comment_or_the_settings_hide_a_fault_but_not_from_a_replay(simulate):
    commented = RACE.replace("[t + s];", "[t + s];  // cuda-lint: ignore[shared-race] only an estimate")
    done = simulate(commented)
    assert (done.status, done.out.endswith("no faults, 1 suppressed.\n")) == (0, True)
    assert simulate(commented, "--finding 7").status == 1
    Path("cuda-lint.toml").write_text('ignore = ["shared-race"]')
    assert simulate(RACE).status == 0


def test_what_cannot_be_run_is_refused_by_name(simulate):
    source = "__global__ void k(cudaTextureObject_t image, float* out) {\n  *out = tex1Dfetch<float>(image, 0);\n}"
    done = simulate(source, "--grid 1 --block 1 --arg image=1 --format json")
    assert (done.status, done.json["refusal"]) == (2, {"what": "a texture", "path": "k.cu", "line": 2})


def test_printed_text_cannot_steer_the_terminal(simulate):
    source = r'__global__ void k() { printf("a\t%d\n\033[2J\n", threadIdx.x); }'
    assert "\na\t0\n\\x1b[2J\n" in simulate(source, "--grid 1 --block 1").out
    assert simulate(source, "--grid 1 --block 1 --format json").json["printed"] == "a\t0\n\x1b[2J\n"
