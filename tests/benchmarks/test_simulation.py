"""The simulator's benchmark times only right results."""

import shutil

import pytest

from benchmarks.simulation import tools, workloads
from benchmarks.simulation.measuring import seconds

SMALL = [
    workloads.product(32),
    workloads.reduction(512),
    workloads.stencil(32),
    workloads.collatz(256),
    workloads.gemm(64),
    workloads.accumulate(launches=3),
]
each_workload = pytest.mark.parametrize("workload", SMALL, ids=lambda workload: workload.kernel)


@each_workload
def test_the_kernel_gives_the_expected_result(workload: workloads.Workload) -> None:
    seconds(tools.simulator(workload), workload)


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
@each_workload
def test_the_loops_give_the_expected_result(workload: workloads.Workload) -> None:
    seconds(tools.gcc(workload), workload)


def test_a_wrong_result_is_not_timed() -> None:
    with pytest.raises(ValueError, match="wrong result for product"):
        seconds(lambda out: None, SMALL[0])
