"""Every rule that users can name: the checker's, those that only a run finds, and those about comments and settings."""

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
DEADLOCK = RulePage(
    name="deadlock",
    summary="Threads wait for something that can never happen.",
    explanation="""
        Every thread that is left spins or waits, and none of them can end another's wait. On a GPU the kernel hangs.
        The message says who waits for whom.

        Only a run finds this fault, and a check does not. If you suppress it, the run still stops.
    """,
    bad="""
        __global__ void hand_over() {
          __shared__ int ready;
          if (threadIdx.x == 0) ready = 0;
          __syncthreads();
          if (threadIdx.x == 0) while (atomicAdd(&ready, 0) == 0) {}
          __syncthreads();
          if (threadIdx.x == 32) atomicExch(&ready, 1);
        }
        int main() { hand_over<<<1, 64>>>(); }
    """,
    good="""
        __global__ void hand_over() {
          __shared__ int ready;
          if (threadIdx.x == 0) ready = 0;
          __syncthreads();
          if (threadIdx.x == 32) atomicExch(&ready, 1);
          if (threadIdx.x == 0) while (atomicAdd(&ready, 0) == 0) {}
          __syncthreads();
        }
        int main() { hand_over<<<1, 64>>>(); }
    """,
)
ASSERTION = RulePage(
    name="assertion",
    summary="A thread fails an `assert`.",
    explanation="""
        A failed assertion aborts the launch, and the program's later CUDA calls fail with `cudaErrorAssert`.

        Only a run finds this fault, and a check does not. If you suppress it, the launch still aborts.
    """,
    bad="""
        #include <cassert>
        __global__ void one_warp() { assert(blockDim.x == 32); }
        int main() { one_warp<<<1, 64>>>(); }
    """,
    good="""
        #include <cassert>
        __global__ void one_warp() { assert(blockDim.x == 32); }
        int main() { one_warp<<<2, 32>>>(); }
    """,
)
TRAP = RulePage(
    name="trap",
    summary="A thread reaches `__trap()` or a `trap` instruction.",
    explanation="""
        A trap aborts the launch, and the program's later CUDA calls fail with `cudaErrorLaunchFailure`. Code traps
        where it cannot go on, so the cause is in the condition that leads there.

        Only a run finds this fault, and a check does not. If you suppress it, the launch still aborts.
    """,
    bad="""
        __global__ void in_pairs(int count) { if (count % 2) __trap(); }
        int main() { in_pairs<<<1, 32>>>(7); }
    """,
    good="""
        __global__ void in_pairs(int count) { if (count % 2) __trap(); }
        int main() { in_pairs<<<1, 32>>>(8); }
    """,
)
STACK_OVERFLOW = RulePage(
    name="stack-overflow",
    summary="A thread's calls nest too deeply for its stack.",
    explanation="""
        A thread has a small stack, and a recursion that exhausts it aborts the launch. Bound the recursion, or turn it
        into a loop. The simulator's stack is not the size of a GPU's, so a deep recursion may fit in only one of them.

        Only a run finds this fault, and a check does not. If you suppress it, the launch still aborts.
    """,
    bad="""
        __device__ int steps(int n) { return n == 0 ? 0 : 1 + steps(n - 2); }
        __global__ void count(int n) { printf("%d", steps(n)); }
        int main() { count<<<1, 1>>>(7); }
    """,
    good="""
        __device__ int steps(int n) { return n <= 0 ? 0 : 1 + steps(n - 2); }
        __global__ void count(int n) { printf("%d", steps(n)); }
        int main() { count<<<1, 1>>>(7); }
    """,
)
BAD_CALL = RulePage(
    name="bad-call",
    summary="A thread calls through a pointer that leads to no device function of that type.",
    explanation="""
        The pointer may be null, cast from another type, or the address of a host function. Such a call aborts the
        launch. Take a function's address in device code, and make an object with virtual functions there too.

        Only a run finds this fault, and a check does not. If you suppress it, the launch still aborts.
    """,
    bad="""
        __device__ int twice(int n) { return 2 * n; }
        __device__ int (*steps[2])(int) = {twice};
        __global__ void apply() { printf("%d", steps[threadIdx.x](21)); }
        int main() { apply<<<1, 2>>>(); }
    """,
    good="""
        __device__ int twice(int n) { return 2 * n; }
        __device__ int (*steps[2])(int) = {twice, twice};
        __global__ void apply() { printf("%d", steps[threadIdx.x](21)); }
        int main() { apply<<<1, 2>>>(); }
    """,
)
_OF_RUNS = (STREAM_RACE, DEADLOCK, ASSERTION, TRAP, STACK_OVERFLOW, BAD_CALL)
ONLY_IN_RUNS = tuple(each.name for each in _OF_RUNS)  # a check never reports these
_OWN = (*_OF_RUNS, LAUNCH_MISMATCH, NOT_PROVED, INVALID_COMMENT, UNUSED_SUPPRESSION)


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
