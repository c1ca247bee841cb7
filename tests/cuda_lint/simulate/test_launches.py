"""A launch that the device refuses, one that the user gives, and the one of a replay."""

import json
from pathlib import Path

import pytest

from cuda_lint._cli.commands import run
from tests.cuda_lint.simulate.kernels import CLEAN, RACE

INVERT = """\
__global__ void k(char* d, int w) { d[(blockIdx.y * 64 + threadIdx.y) * w + blockIdx.x * 64 + threadIdx.x] ^= 1; }
void go(char* d) { k<<<dim3(8, 8), dim3(64, 64)>>>(d, 512); }
"""


@pytest.mark.parametrize(
    ("old", "new", "flags", "rule", "block"),
    [
        ("", "", "", "block-limit", [64, 64, 1]),
        ("", "", "--grid 2,2", "block-limit", [64, 64, 1]),
        ("dim3(8, 8), dim3(64, 64)", "dim3(8, 70000), 64", "", "grid-limit", [64, 1, 1]),
        ("dim3(64, 64)", "64, 1 << 20", "", "shared-limit", [64, 1, 1]),
        ("void k", "void __launch_bounds__(32) k", "--grid 1", "block-limit", [64, 64, 1]),
    ],
)
def test_a_refused_launch_is_shown_and_nothing_runs(old, new, flags, rule, block, simulate):
    done = simulate(INVERT.replace(old, new), f"{flags} --format json --report k.html")
    assert (done.status, done.findings) == (1, [("error", rule, 2)])
    assert (done.json["launch"]["block"], done.json["steps"], done.json["ending"]) == (block, 0, "refused")
    assert done.json["refusal"]["line"] == 2 and "Not run, as" in Path("k.html").read_text(encoding="utf-8")


def test_a_refused_launch_in_another_file_is_shown(simulate):
    kernel, launch = INVERT.splitlines()
    Path("main.cu").write_text(f"__global__ void k(char*, int);\n{launch}")
    assert simulate(kernel).out.startswith("k<<<dim3(8, 8), dim3(64, 64)>>>")


def test_a_given_block_runs_in_place_of_a_refused_one_and_says_so(simulate):
    done = simulate(INVERT, "--block 16,16")
    assert (done.status, "the source gives a block of dim3(64, 64) at k.cu:2" in done.out) == (0, True)


TRANSPOSE = """\
__global__ void transpose(const float* in, float* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * height + y] = in[y * width + x];
}
"""
HOST = "void go(float* a, float* b, int w, int h) { transpose<<<dim3(w / 32, h / 32), dim3(32, 32)>>>(a, b, w, h); }"
TILED = """\
__device__ size_t first(unsigned block) { return (size_t)block << 5; }
__global__ void copy(const float* in, float* out, size_t pitch, int rows) {
  size_t column = first(blockIdx.x) + threadIdx.x;
  for (int row = first(blockIdx.y) + threadIdx.y, i = 0; i < 4 && rows > row; row += 8, ++i)
    (out + row * pitch)[column] = in[column];
}
"""
ROWS = """\
__global__ void rows(float* x, int count, int length) {
  if (blockIdx.x < count) for (int i = threadIdx.x; i < length; i += blockDim.x) x[blockIdx.x * length + i] = 0;
}
"""
PAIRS = (
    "__global__ void k(int* x, int n) { int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x); if (i < n - 1) x[i] = 0; }"
)


@pytest.mark.parametrize(
    ("source", "flags", "expected"),
    [
        (TRANSPOSE, "--grid 16,16 --block 32,32", {"width": 512, "height": 512}),
        (TRANSPOSE, "--grid 20,3 --block 16,8", {"width": 320, "height": 24}),
        (TRANSPOSE + HOST, "--grid 12,2", {"width": 384, "height": 64}),
        (TRANSPOSE + HOST, "--arg width=64 --arg height=96", {"grid": [2, 3, 1]}),
        (TRANSPOSE + HOST, "--grid 2,2 --arg width=100", {"width": 100, "height": 64}),
        (TILED, "--grid 10,4 --block 32,8", {"pitch": 320, "rows": 128}),
        (ROWS, "--grid 7 --block 32", {"count": 7}),
        (PAIRS, "--grid 3 --block 64", {"n": 384}),
        (PAIRS, "--block 64 --arg n=1000", {"grid": [8, 1, 1]}),
    ],
    ids=lambda each: each if isinstance(each, str) and each.startswith("--") else "",
)
def test_guessed_sizes_follow_given_ones(source, flags, expected, simulate):
    done = simulate(source, f"{flags} --format json")
    chosen = done.json["launch"] | done.json["launch"]["arguments"]
    assert (done.findings, {name: chosen[name] for name in expected}) == ([], expected)


def test_a_size_that_the_source_gives_does_not_follow(simulate):
    host = "void go(float* a, float* b) { transpose<<<dim3(2, 2), dim3(32, 32)>>>(a, b, 64, 64); }"
    done = simulate(TRANSPOSE + host, "--grid 4,4 --format json")
    assert (done.json["launch"]["arguments"]["width"], done.findings[0][1]) == (64, "global-race")


SAXPY = """\
__global__ void saxpy(float* y, int n) { int i = blockIdx.x * 256 + threadIdx.x; if (i <= n) y[i] *= 2; }
void go() { float* y; cudaMalloc(&y, 1000 * sizeof(float)); cudaMemset(y, 0, 4000); saxpy<<<4, 256>>>(y, 1000); }
"""


def test_a_buffer_has_the_size_that_the_host_allocates_until_the_user_changes_a_size(simulate):
    done = simulate(SAXPY)
    assert "error[global-out-of-bounds]" in done.out and "y[1000]" in done.out and "4,000 bytes allocated" in done.out
    assert simulate(None, "--arg n=1010 --format json").findings == []


@pytest.fixture
def check(folder, capsys):
    def check(source, *flags):
        Path("k.cu").write_text(source)
        run(["check", "--no-cache", "--format", "json", "k.cu", *flags])
        return json.loads(capsys.readouterr().out)["findings"]

    return check


def test_a_stated_launch_that_contradicts_the_source_gets_a_warning(simulate):
    Path("cuda-lint.toml").write_text("launches.sum = { grid = 1, block = 128 }")
    (warning,) = simulate(CLEAN, "--arg n=1 --format json").json["findings"]
    assert (warning["rule"], warning["severity"], warning["related"][0]["line"]) == ("launch-mismatch", "warning", 11)
    assert warning["message"].startswith("the settings state a grid of 1, but the source launches sum with 2")
    assert simulate("// cuda-lint: grid=3\n\n" + CLEAN, "--arg n=1 --format json").findings == [
        ("warning", "launch-mismatch", 1)
    ]
    assert simulate(CLEAN, "--grid 3 --arg n=1 --format json").findings == []


@pytest.mark.parametrize(
    "source",
    [
        RACE,
        CLEAN.replace("partial[t] = i", "partial[127 - t] = i").replace("  __syncthreads();\n", ""),
        CLEAN.replace("partial[t] = i", "partial[t * 3] = i"),
    ],
    ids=["in a loop", "reversed", "overrun"],
)
def test_a_replay_names_the_threads_and_the_element_of_its_finding(source, check, simulate):
    finding = check(source)[0]
    (replayed,) = simulate(None, f"--finding {finding['line']} --format json --report k.html").json["findings"]
    assert (replayed["message"], replayed["related"]) == (finding["message"], finding["related"])


def test_check_warns_of_a_stated_launch_that_contradicts_the_source(check, simulate):
    (warning,) = check("// cuda-lint: block=(16,16)\n" + INVERT)
    assert (warning["rule"], warning["severity"], warning["line"]) == ("launch-mismatch", "warning", 1)
    assert "with dim3(64, 64)" in warning["message"] and warning["related"][0]["line"] == 3
    assert simulate(None, "--format json").findings == [("warning", "launch-mismatch", 1)]
    Path("cuda-lint.toml").write_text("launches.sum = { grid = 1, block = 128 }")
    assert [each["message"][:32] for each in check(CLEAN)] == ["the settings state a grid of 1, "]
    assert simulate(None, "--arg n=1 --format json").findings == [("warning", "launch-mismatch", 1)]


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("// cuda-lint: grid=2 block=128\n" + CLEAN, ()),
        ("// cuda-lint: grid=5\n" + TRANSPOSE + HOST, ()),
        (CLEAN, ("--grid", "1")),
        ("// cuda-lint: ignore[launch-mismatch] one block is enough\n// cuda-lint: grid=1\n" + CLEAN, ()),
    ],
    ids=["agrees", "open in the source", "a flag", "suppressed"],
)
def test_other_stated_launches_get_none(source, flags, check):
    assert check(source, *flags) == []
