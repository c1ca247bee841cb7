"""Every rule that users can name: the checker's, and those about comments and settings."""

from __future__ import annotations

from functools import cache
from textwrap import dedent
from typing import NamedTuple

import cuda_lint_analyzer.rules

from .._errors import unknown

NOT_ANALYZED = "not-analyzed"


class RulePage(NamedTuple):
    name: str
    summary: str
    explanation: str
    bad: str
    good: str


INVALID_COMMENT = RulePage(
    name="invalid-comment",
    summary="A `cuda-lint:` comment that cannot be followed as it is written.",
    explanation="""
        A comment that starts with `cuda-lint:` either states a launch above a kernel or suppresses findings. This
        warning marks one that is misspelt, names an unknown rule, gives no reason for a suppression, or states a launch
        where no kernel follows. A kernel whose launch cannot be read is not checked.
    """,
    bad="""
        // cuda-lint: blocks=256
        __global__ void clear(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
    """,
    good="""
        // cuda-lint: block=256
        __global__ void clear(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
    """,
)
UNUSED_SUPPRESSION = RulePage(
    name="unused-suppression",
    summary="A comment suppresses a finding that is not there.",
    explanation="""
        A suppression that has outlived its finding would hide the next real fault on that line. It is reported only
        where every kernel that could give the finding was fully checked.
    """,
    bad="""
        __global__ void clear(float* data) {
          data[blockIdx.x * blockDim.x + threadIdx.x] = 0;  // cuda-lint: ignore[shared-race] all write the same
        }
    """,
    good="""
        __global__ void clear(float* data) {
          data[blockIdx.x * blockDim.x + threadIdx.x] = 0;
        }
    """,
)
NOT_PROVED = RulePage(
    name="not-proved",
    summary="A kernel has no proof, and the settings require one.",
    explanation="""
        With `require-proofs = true`, this warning marks each kernel that was not proved free of shared races, divergent
        block barriers and shared overruns, and says what stopped the proof. Such a kernel may well be right.
    """,
    bad="""
        __global__ void scatter(float* data, const int* slot) {
          __shared__ float tile[64];
          tile[slot[threadIdx.x]] = data[threadIdx.x];
          __syncthreads();
          data[threadIdx.x] = tile[threadIdx.x];
        }
        void launch(float* data, int* slot) { scatter<<<1, 64>>>(data, slot); }
    """,
    good="""
        __global__ void reverse(float* data) {
          __shared__ float tile[64];
          tile[63 - threadIdx.x] = data[threadIdx.x];
          __syncthreads();
          data[threadIdx.x] = tile[threadIdx.x];
        }
        void launch(float* data) { reverse<<<1, 64>>>(data); }
    """,
)
LAUNCH_MISMATCH = RulePage(
    name="launch-mismatch",
    summary="A stated launch contradicts a launch in the source.",
    explanation="""
        A size that a comment or the settings state replaces the one in the source. Where the source surely gives
        another, the kernel is checked under a launch that the program does not make, and the faults of the real one
        stay hidden. State only the sizes that the source leaves open. A flag such as `--block` gets no such warning.
    """,
    bad="""
        // cuda-lint: block=128
        __global__ void clear(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
        void run(float* data) { clear<<<4, 256>>>(data); }
    """,
    good="""
        __global__ void clear(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
        void run(float* data) { clear<<<4, 256>>>(data); }
    """,
)
STREAM_RACE = RulePage(
    name="stream-race",
    summary="Two streams, or a stream and the host, touch the same bytes with nothing to order them.",
    explanation="""
        A launch or an asynchronous copy returns before its work is done. Work in another stream, and the host's own use
        of managed or pinned memory, may come before it or in the middle of it, so the result changes from run to run.
        Order them with one stream, with an event, or by waiting on the host.

        Only a run of the whole program finds this fault, and a check does not.
    """,
    bad="""
        __global__ void twice(int* value) { *value *= 2; }
        int main() {
          int* value;
          cudaMallocManaged(&value, sizeof(int));
          *value = 21;
          twice<<<1, 1>>>(value);
          printf("%d", *value);
        }
    """,
    good="""
        __global__ void twice(int* value) { *value *= 2; }
        int main() {
          int* value;
          cudaMallocManaged(&value, sizeof(int));
          *value = 21;
          twice<<<1, 1>>>(value);
          cudaDeviceSynchronize();
          printf("%d", *value);
        }
    """,
)
_OWN = (STREAM_RACE, LAUNCH_MISMATCH, NOT_PROVED, INVALID_COMMENT, UNUSED_SUPPRESSION)


@cache
def names() -> list[str]:
    return sorted([*cuda_lint_analyzer.rules.names(), *(each.name for each in _OWN)])


def known(name: str) -> str:
    if name not in names():
        raise unknown("rule", name, names())
    return name


def pages() -> dict[str, RulePage]:
    rules = cuda_lint_analyzer.rules.all_rules().values()
    written = [*(RulePage(each.name, each.summary, each.explanation, each.bad, each.good) for each in rules), *_OWN]
    return {each.name: RulePage(*(dedent(part).strip() for part in each)) for each in sorted(written)}
