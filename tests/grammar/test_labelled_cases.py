"""The labelled cases that turn on the language or on a library's model, through the whole product."""

import pytest

import cuda_lint
from tests.grammar.harness import HERE

CASES = HERE.parent / "cases"
CORRECT = [
    *(f"traps/{each}.ok.cu" for each in ("block-size-attribute", "cub-exchange-by-shuffle", "dispatch-v2")),
    *(f"traps/{each}.ok.cu" for each in ("later-overload", "no-unique-address", "packed-bit-fields", "packed-enum")),
    *(f"traps/overloaded-{each}.ok.cu" for each in ("address-of", "comma")),
    *(f"libraries/{each}.ok.cu" for each in ("explicit-item-count", "sequential-thrust-compaction")),
    *(f"libraries/{each}.ok.cu" for each in ("specialised-member-out-of-line", "unknown-extent-hides-barrier")),
]
FAULTY = {
    "traps/kernel-macro-undefined.bad.cu": "shared-out-of-bounds",
    "libraries/cub-histogram-global-bins.bad.cu": "global-race",
    "libraries/cub-storage-too-small.bad.cu": "shared-out-of-bounds",
    "libraries/sequential-thrust-compaction.bad.cu": "warp-race",
    "libraries/specialised-member-out-of-line.bad.cu": "shared-race",
    "libraries/thrust-lambda.bad.cu": "global-race",
    "libraries/unknown-extent-hides-barrier.bad.cu": "divergent-barrier",
}
UNKNOWN_SIZE = """__global__ void k(int* out) {{
  __shared__ int cells{};
  if (threadIdx.x < 3) __syncthreads();
  out[threadIdx.x] = 0;
}}
void run(int* out) {{ k<<<1, 64>>>(out); }}"""


def check(text, folder):
    """The statuses of the kernels, and the rules of the errors and warnings."""
    (folder / "main.cu").write_text(text, "utf-8")
    report = cuda_lint.check(folder / "main.cu", arch="sm_90")
    return {each.status for each in report.kernels}, {each.rule for each in report.findings if each.severity != "info"}


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_is_checked_with_no_alarm(name, tmp_path):
    assert check((CASES / name).read_text("utf-8"), tmp_path) == ({"checked"}, set())


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_found(name, tmp_path):
    assert FAULTY[name] in check((CASES / name).read_text("utf-8"), tmp_path)[1]


@pytest.mark.parametrize("lengths", ["[absent::size(3)]", "[4][absent::size(2)]"])
def test_an_array_of_unknown_size_hides_no_barrier(lengths, tmp_path):
    assert check(UNKNOWN_SIZE.format(lengths), tmp_path) == ({"partial"}, {"divergent-barrier"})
