"""The prelude's models order what the real functions order, and no more."""

import pytest

from cuda_lint_ir.devices import DEVICES
from cuda_lint_ir.launch import Dim3, Launch, Witness
from cuda_lint_simulator.run import Mode, simulate
from tests.grammar.harness import gaps, kernel, run, unknowns

PIPE = "auto pipe = cuda::make_pipeline(); cuda::memcpy_async(s + t, p + t, 4, pipe); pipe.producer_commit();"
BARRIER = """__shared__ cuda::barrier<cuda::thread_scope_block> b; if (t == 0) init(&b, 64); __syncthreads();
             cuda::memcpy_async(s + t, p + t, 4, b); auto token = b.arrive();"""
GROUP_COPY = "auto block = cooperative_groups::this_thread_block(); memcpy_async(block, s, p, 256);"
WMMA = "using namespace nvcuda::wmma; __shared__ alignas(32) half h[1024]; __shared__ alignas(32) float f[1024];"


def with_cub(primitive, call):
    start = f"typedef cub::{primitive} P; __shared__ P::TempStorage storage; int v[2] = {{t, 1}}, w[2], r;"
    return (
        f"{start} P(storage).{call};",
        "__syncthreads();",
        f"v[0] += 99 * t; v[1] = t; P(storage).{call.replace('+ 64', '+ 192')}; p[t] = v[0];",
    )


def faults(code):
    """Under a witness, so that values with no model are made up."""
    function = kernel(f"__global__ void k(int* p) {{ __shared__ int s[64]; int t = threadIdx.x; {code} }}")
    assert gaps(function) == set()
    witness = Witness(function.name, Launch(Dim3(1, 1, 1), Dim3(64, 1, 1), 0), arguments={}, blocks=(Dim3(0, 0, 0),))
    done = simulate(function, witness, device=DEVICES["sm_90"], mode=Mode.INTERPRETED)
    assert done.refusal is None
    return {each.kind.value for each in done.faults}


@pytest.mark.parametrize(
    ("first", "wait", "second"),
    [
        with_cub("BlockReduce<int, 64>", "Sum(v)"),
        with_cub("BlockScan<int, 64, cub::BLOCK_SCAN_WARP_SCANS>", "InclusiveSum(v, v)"),
        with_cub("BlockExchange<int, 64, 2>", "StripedToBlocked(v)"),
        with_cub("BlockLoad<int, 64, 2, cub::BLOCK_LOAD_TRANSPOSE>", "Load(p + 64, v)"),
        with_cub("BlockDiscontinuity<int, 64>", "FlagHeads(w, v, cub::Inequality())"),
        with_cub("BlockRadixRank<64, 4, false>", "RankKeys(v, w, cub::BFEDigitExtractor<int>(0, 4))"),
        (PIPE, "pipe.consumer_wait(); __syncthreads();", "p[64 + t] = s[63 - t];"),
        (PIPE + "__syncthreads();", "pipe.consumer_wait(); __syncthreads();", "p[64 + t] = s[63 - t];"),
        (BARRIER, "b.wait(std::move(token));", "p[64 + t] = s[63 - t];"),
        (GROUP_COPY + "block.sync();", "wait(block);", "p[64 + t] = s[63 - t];"),
        (
            WMMA + "fragment<matrix_a, 16, 16, 16, half, row_major> a; for (int i = t; i < 256; i += 64) h[i] = i;",
            "__syncthreads();",
            "load_matrix_sync(a, h, 16);",
        ),
        (
            "__shared__ curandState states[2]; if (t == 0) curand_init(1, 0, 0, states);",
            "__syncthreads();",
            "if (t == 32) p[0] = curand(states);",
        ),
    ],
)
def test_a_missing_wait_is_a_race(first, wait, second):
    assert faults(first + wait + second) == set()
    assert "shared-race" in faults(first + second)


@pytest.mark.parametrize(
    ("shape", "layout", "rows", "columns"),
    [("16, 16, 16", "row", 16, 16), ("32, 8, 16", "row", 32, 8), ("32, 8, 16", "col", 8, 32)],
)
def test_a_fragment_is_stored_to_exactly_its_tile(shape, layout, rows, columns):
    code = f"""{WMMA} fragment<accumulator, {shape}, float> c; fill_fragment(c, 1);
        int stride = {columns} + 8;
        for (int i = t; i < 1024; i += 64) f[i] = 0;
        __syncthreads();
        if (t < 32) store_matrix_sync(f, c, stride, mem_{layout}_major);
        __syncthreads();
        for (int i = t; i < 1024; i += 64) assert(f[i] == (i / stride < {rows} && i % stride < {columns}));"""
    assert faults(code) == set()


@pytest.mark.parametrize(
    ("code", "what"),
    [
        ("p[0] = tex2D<float4>(p[1], 1, 2).y;", "a texture"),
        ("float texel; tex1DLod(&texel, p[1], 1, 0); p[0] = texel + tex1Dfetch(old, 3).x / 2;", "a texture"),
        ("surf2Dwrite(surf2Dread<uchar4>(p[0], 0, 0), p[1], 0, 0, cudaBoundaryModeTrap);", "a surface"),
        ("curandState state; curand_init(1, 2, 3, &state); p[0] = curand_uniform4(&state).x;", "cuRAND"),
        ("p[0] = erfinvf(p[1]);", "erfinv()"),
    ],
)
def test_what_is_not_computed_is_data_and_never_a_wrong_number(code, what):
    function = kernel(f"texture<uchar2, 1, cudaReadModeNormalizedFloat> old; __global__ void k(int* p) {{ {code} }}")
    assert {(each.what, each.is_data) for each in unknowns(function)} == {(what, True)}
    assert run(function, 32).refusal.what == what
