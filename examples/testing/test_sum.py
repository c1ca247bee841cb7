"""Tests a CUDA kernel with no GPU. Run it with `pytest examples/testing`."""

from pathlib import Path

import numpy as np
import pytest

import cuda_lint

BLOCK = 128
block_sums = cuda_lint.load(Path(__file__).with_name("sum.cu")).block_sums  # the arrays choose the type


@pytest.mark.parametrize("n", [1, BLOCK, 1000])
def test_the_blocks_add_up_to_the_total(n):
    x = np.random.default_rng(0).random(n, np.float32)
    grid = -(-n // BLOCK)
    out = np.zeros(grid, np.float32)

    # A race, a divergent barrier or an access out of bounds would raise here.
    block_sums[grid, BLOCK, BLOCK * x.itemsize](x, out, n)

    assert out.sum() == pytest.approx(x.sum(), rel=1e-5)


def test_shared_memory_has_no_bank_conflicts():
    x, out = np.ones(BLOCK, np.float32), np.zeros(1, np.float32)

    statistics = block_sums[1, BLOCK, x.nbytes](x, out, BLOCK)

    assert statistics.total.shared_requests > 0
    assert statistics.total.bank_conflicts == 0


def test_a_shared_size_in_elements_is_too_small():
    x, out = np.ones(BLOCK, np.float32), np.zeros(1, np.float32)

    with pytest.raises(cuda_lint.SimulationError, match="past the end") as caught:
        block_sums[1, BLOCK, BLOCK](x, out, BLOCK)

    assert caught.value.findings[0].rule == "shared-out-of-bounds"
