"""Kernels with mbarriers, bulk copies and clusters, as `check` and `simulate` report them."""

import re
from pathlib import Path

import pytest

from tests.analyzer.marked import UNCONFIRMED, alarms, report
from tests.cuda_lint.user import CHECKOUT

RING = (CHECKOUT / "examples" / "ring.cu").read_text(encoding="utf-8")
RELEASE = "ptx::mbarrier_arrive(&empty[stage]);"
MENDED = RING.replace(RELEASE, "").replace("tile[stage][t];", f"tile[stage][t]; {RELEASE}")


def outcome(source):
    result = report(source)
    (kernel,) = result.kernels
    return [(each.severity, each.rule) for each in alarms(result)], kernel.status, kernel.reason


def test_a_fault_is_an_error_only_where_the_launch_is_fixed():
    assert outcome(RING) == ([("error", "async-race")], "checked", None)
    assert outcome(MENDED) == ([], "checked", None)
    assert outcome(RING.replace("float* sums) {", "float* sums, int n) {").replace(", 6)", ", n)"))[0] == [
        ("warning", "async-race")
    ]


def test_a_block_that_fits_the_barriers_is_found_where_no_launch_is_in_sight():
    assert outcome(MENDED.partition("void run")[0])[:2] == ([], "checked")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (MENDED + UNCONFIRMED, "only the simulator can follow"),
        (MENDED.replace("row / STAGES", "lap_of(row)"), "lap_of"),
        (MENDED.replace(", 6)", ", 1 << 30)"), "did not end within"),
        (MENDED.replace("WIDTH);", "999);", 1).partition("void run")[0], "no launch was found that fits its barriers"),
    ],
    ids=["switched off", "not understood", "too long", "misfit"],
)
def test_what_the_simulator_cannot_finish_is_partial_and_raises_no_alarm(source, reason):
    found, status, given = outcome(source)
    assert (found, status, reason in given) == ([], "partial", True), given


def test_a_fault_that_only_some_data_causes_is_no_alarm():
    source = MENDED.replace("&full[stage], BYTES)", "&full[stage], BYTES + (rows[0] != 0))")
    assert outcome(source)[0] == []


def test_a_count_that_guessed_arguments_break_only_in_a_later_block_is_no_alarm():
    source = """
    __global__ void k(int blocks) {
      __shared__ cuda::barrier<cuda::thread_scope_block> met;
      if (threadIdx.x == 0) init(&met, 64);
      __syncthreads();
      if (threadIdx.x < 32 || blockIdx.x * blocks < 1) met.arrive_and_wait();
    }
    void run(int blocks) { k<<<2, 64>>>(COUNT); }"""
    assert outcome(source.replace("COUNT", "blocks"))[:2] == ([], "partial")
    assert outcome(source.replace("COUNT", "2"))[0] == [("error", "barrier-misuse")]


def test_a_hang_says_who_waits_for_whom_and_the_report_draws_the_open_phase(simulate):
    done = simulate(MENDED.replace("&empty[t], WIDTH", "&empty[t], WIDTH + 32"), "--report k.html")
    assert (
        "error[barrier-misuse]: thread 128 waits for ever at the mbarrier empty[0]: phase 0 needs 160 arrivals, and "
        "gets 128, while threads 129-159 run to the end of the kernel"
    ) in done.out
    assert "phase 0 of the mbarrier empty[0], which has not ended" in Path("k.html").read_text(encoding="utf-8")


def test_a_cluster_can_be_given(simulate):
    source = '__global__ void k() { printf("%d ", cooperative_groups::this_cluster().num_blocks()); }'
    assert "2 2 2 2" in simulate(source, "--grid 4 --block 1 --cluster 2").out
    assert "not a multiple of the cluster" in simulate(source, "--grid 3 --block 1 --cluster 2").err


def test_the_manuals_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / "pipelines.md").read_text("utf-8"), re.DOTALL)
    assert "\nassert " in code  # the example checks its own result
    exec(code, {})
