"""The launch sizes that a kernel's attributes fix."""

import pytest

from cuda_lint_ir.launch import Dim3
from tests.grammar.harness import kernel


@pytest.mark.parametrize(
    ("text", "cluster"),
    [
        ("__global__ void __cluster_dims__(2, 1, 1) k() {}", Dim3(2, 1, 1)),
        ("constexpr int n = 2; __global__ __launch_bounds__(64) __cluster_dims__(n, 2 * n) void k() {}", Dim3(2, 4)),
        ("__global__ void __cluster_dims__(4) k(); __global__ void k() {}", Dim3(4)),
        ("template <int N> __global__ void __cluster_dims__(N) k() {} template __global__ void k<8>();", Dim3(8)),
        ("__block_size__((64, 1, 1), (2, 2, 1)) __global__ void k() {}", Dim3(2, 2)),
        ("__global__ void __cluster_dims__() k() {}", None),
        ("__global__ void k() {}", None),
    ],
)
def test_cluster(text, cluster):
    assert kernel(text).kernel.cluster == cluster


def test_launch_bounds_after_another_attribute():
    assert kernel("__global__ void __cluster_dims__(2) __launch_bounds__(64, 2) k() {}").kernel.max_threads == 64


@pytest.mark.parametrize(("sizes", "counts_clusters"), [("(64, 2, 1)", False), ("(64, 2, 1), (2, 1, 1)", True)])
def test_block_size(sizes, counts_clusters):
    found = kernel(f"__block_size__({sizes}) __global__ void k() {{}}").kernel
    assert (found.block, found.grid_counts_clusters) == (Dim3(64, 2), counts_clusters)
