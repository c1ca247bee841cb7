"""Which kernel and launch run, and how sure their findings are."""

import math
from pathlib import Path

import pytest

from cuda_lint._analysis.pipeline import FileAnalysis
from tests.cuda_lint.simulate.kernels import CLEAN, GRID_BARRIER, RACE


def test_the_file_alone_is_enough_and_the_choices_are_told(simulate):
    done = simulate(CLEAN)
    rows = [" ".join(line.split()) for line in done.out.splitlines()]
    assert done.status == 0
    assert rows[:4] == [
        "sum<<<2, 128>>> on sm_80, seed 0",
        "grid from k.cu:11 2",
        "block from k.cu:11 128",
        "in made up [0] to [255] used",
    ]
    assert rows[-1].endswith("steps: no faults.")


def test_json_has_the_launch_that_ran(simulate):
    report = simulate(CLEAN, "--format json --arch h100 --grid 1 --seed 7").json
    assert (report["version"], report["findings"], report["ending"]) == (1, [], "finished")
    assert report["launch"] == {
        "kernel": "sum",
        "arch": "h100",
        "grid": [1, 1, 1],
        "block": [128, 1, 1],
        "shared_bytes": 0,
        "arguments": {"n": 256},
        "buffers": {"in": {"made_up": True, "start": 0, "end": 512}, "out": {"made_up": True, "start": 0, "end": 4}},
        "seed": 7,
        "launched_at": {"path": "k.cu", "line": 11},
        "origins": {"grid": "given", "block": "inferred", "shared_bytes": "inferred", "arguments": {"n": "inferred"}},
    }


@pytest.mark.parametrize(
    ("comment", "flags"),
    [("", "--grid 2 --block 128"), ("// cuda-lint: grid=2 block=128\n", "")],
    ids=["flags", "comment"],
)
def test_a_launch_that_is_fully_given_needs_no_checker(comment, flags, simulate, monkeypatch):
    monkeypatch.delattr(FileAnalysis, "kernel")
    assert simulate(comment + RACE, f"{flags} --arg n=200 --format json").findings[0][:2] == ("error", "shared-race")


def test_a_fault_under_a_guessed_launch_is_a_warning_that_names_the_guess(simulate):
    source = "__global__ void k(int* out, int n) { out[threadIdx.x % 7 * n] = threadIdx.x; }"
    (finding,) = simulate(source, "--block 64 --grid 1 --format json").json["findings"]
    assert (finding["severity"], [each.split(" is ")[0] for each in finding["assumptions"]]) == ("warning", ["n"])


@pytest.mark.parametrize("body", ["out[order[threadIdx.x]] = threadIdx.x;", "few[order[threadIdx.x]] = 1;"])
def test_a_fault_that_made_up_data_causes_is_a_warning(body, simulate):
    source = f"__global__ void k(const int* order, int* out) {{ __shared__ int few[4]; {body} }}"
    (finding,) = simulate(source, "--block 64 --grid 1 --format json").json["findings"]
    assert finding["severity"] == "warning"
    assert "made-up contents of order" in finding["assumptions"][0]


def test_a_guessed_grid_is_kept_small(simulate):
    source = "__global__ void k() {}\nvoid run(int n) { k<<<dim3(n, n, n), 1024>>>(); }"
    launch = simulate(source, "--format json --max-steps 1").json["launch"]
    assert (launch["origins"]["grid"], math.prod(launch["grid"])) == ("guessed", 1024)


def test_what_the_front_end_guessed_is_told(simulate):
    source = "__global__ void k() { __shared__ int cells[TILE]; cells[0] = threadIdx.x; }"
    assert "this run assumes that the undefined TILE is" in simulate(source, "--grid 1 --block 1").out
    guessed = simulate(source, "--grid 1 --block 64 --format json").json
    assert guessed["findings"][0]["assumptions"] == guessed["assumptions"] != []
    assert guessed["findings"][0]["severity"] == "warning"
    assert simulate(source, "--grid 1 --block 64 --format json -DTILE=8").json["assumptions"] == []


SEVERAL = """
__global__ void idle(int* a) {}
__global__ void used(int* b) {}
namespace inner { template <int N> __global__ void sized(int* c, int count) { __shared__ int cells[N]; } }
void run(int* b) { used<<<3, 32>>>(b); }
"""


@pytest.mark.parametrize(
    ("flags", "kernel"),
    [
        ("", "used"),
        ("--kernel idle", "idle"),
        ("--arg a=null", "idle"),
        ("--kernel inner::sized<5>", "inner::sized<5>"),
    ],
)
def test_one_of_several_kernels_is_chosen(flags, kernel, simulate):
    assert simulate(SEVERAL, f"{flags} --format json").json["launch"]["kernel"] == kernel


def test_the_kernels_that_did_not_run_are_named(simulate):
    assert "not run: idle and sized; choose with --kernel" in simulate(SEVERAL).out


@pytest.mark.parametrize("name", ["sum.cuh", "k.cu"])
def test_a_kernel_in_a_header_gets_its_includers_macros_and_launch(name, simulate):
    Path("sum.cuh").write_text("__global__ void k(int* out) { __shared__ int cells[SIZE]; cells[threadIdx.x] = 1; }")
    Path("k.cu").write_text('#define SIZE 32\n#include "sum.cuh"\nvoid run(int* out) { k<<<1, 33>>>(out); }')
    done = simulate(None, "--format json", name)
    assert (done.findings, done.json["findings"][0]["path"]) == ([("error", "shared-out-of-bounds", 1)], "sum.cuh")


def test_a_launch_that_no_gpu_would_run_is_reported(simulate):
    done = simulate("__global__ void k(int* out) {}\nvoid run(int* out) { k<<<1, 2048>>>(out); }")
    assert done.status == 1
    assert "error[block-limit]" in done.out
    assert "Not run, as block.x is 2048" in done.out


@pytest.mark.parametrize(("blocks", "findings"), [(120, []), (121, [("error", "cross-block-wait", 5)])])
def test_a_home_made_grid_barrier_works_while_the_grid_fits(blocks, findings, simulate):
    assert simulate(GRID_BARRIER, f"--arch gtx570 --grid {blocks} --block 32 --format json").findings == findings


def test_a_made_up_lock_starts_open(simulate):
    source = """
    __device__ void take(int* lock) { while (atomicCAS(lock, 0, 1)) {} __threadfence(); }
    __global__ void k(int* locks, int* total) {
      take(locks + 1); *total += 1; __threadfence(); atomicExch(locks + 1, 0);
    }"""
    assert "now 8\n" in simulate(source, "--grid 2 --block 4 --arg total=zeros").out


ONLY_FOR_SOME_DATA = """\
__global__ void k(const int* in, int* out) {
  __shared__ int cell;
  if (in[blockIdx.x] == 123456) cell = threadIdx.x;
}
void run(int* in, int* out) { k<<<1, 64>>>(in, out); }
"""


def test_a_clean_run_points_at_a_finding_that_needs_other_inputs(simulate):
    done = simulate(ONLY_FOR_SOME_DATA)
    assert (done.status, "replay that with --finding k.cu:3" in done.out) == (0, True)
    assert [each[1:] for each in simulate(None, "--finding k.cu:3 --format json").findings] == [("shared-race", 3)]


def test_a_finding_is_replayed_on_its_own_blocks(simulate):
    done = simulate(RACE, "--finding 7")
    assert done.status == 1
    assert "error[shared-race]" in done.out
    assert "a replay runs only the finding's 1 block" in done.out


def test_a_finding_in_a_helpers_header_is_replayed(simulate):
    Path("put.cuh").write_text("__device__ void put(int* cell) {\n  *cell = threadIdx.x;\n}")
    source = '#include "put.cuh"\n__global__ void k() { __shared__ int c; put(&c); }\nvoid run() { k<<<1, 64>>>(); }'
    assert simulate(source, "--finding put.cuh:2 --format json").findings == [("error", "shared-race", 2)]


def test_a_replay_with_arguments_that_mend_it_says_so(simulate):
    done = simulate(ONLY_FOR_SOME_DATA, "--finding 3 --arg in=zeros")
    assert (done.status, done.out.endswith("the finding did not show.\n")) == (0, True)


@pytest.mark.parametrize(
    ("source", "flags", "complaint"),
    [
        (None, "", "k.cu: no such file"),
        ("int main() {}", "", "k.cu defines no kernel"),
        (RACE, "--kernel summ", "did you mean sum?"),
        (RACE, "--finding 2", "there is no finding at k.cu:2; there are some at k.cu:7"),
        (RACE, "--finding x", "'x' is not a place"),
        (RACE, "--finding other.cu:2", "other.cu: no such file"),
        (RACE.replace("128>>>", "2048>>>"), "--finding 11", "comes from no run"),
        (RACE, "--block 33,32 --grid 1 --arg n=1", "the block has 1056 threads"),
        (RACE, "--max-steps 0", "'0' is not a number of steps"),
        ("// cuda-lint: block=x\n" + RACE, "", "the launch stated above sum is wrong"),
    ],
    ids=lambda each: each[:20] if each and "\n" not in each else "",
)
def test_a_wrong_call_is_explained(source, flags, complaint, simulate):
    done = simulate(source, flags)
    assert (done.status, done.out) == (2, "")
    assert complaint.lower() in done.err.lower()
