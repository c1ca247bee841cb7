"""For each rule, a headline and why the fault matters, for a reader who is new to CUDA."""

from __future__ import annotations

from typing import NamedTuple


class Explanation(NamedTuple):
    headline: str
    harm: str


_REFUSED = Explanation("The GPU would refuse this launch", "The kernel never starts, and only an error code says so.")
_EXPLANATIONS = {
    "shared-race": Explanation(
        "Two threads race on shared memory",
        "The warps of a block run in no fixed order. With no barrier between these accesses, either may come first.",
    ),
    "warp-race": Explanation(
        "Two lanes of a warp race on shared memory",
        "The lanes of a warp need not run in step. Nothing but __syncwarp() settles which access comes first.",
    ),
    "global-race": Explanation(
        "Two threads race on global memory",
        "Blocks and warps run in no fixed order, so either access may come first, and an update may be lost.",
    ),
    "async-race": Explanation(
        "An access races with a copy or a product in flight",
        "The hardware carries it out while the threads run on. Until they have waited for it, it may touch its bytes "
        "at any time.",
    ),
    "barrier-misuse": Explanation(
        "A barrier's counts do not add up",
        "A phase ends only with exactly the arrivals and the bytes that it expects. With fewer the kernel hangs, and "
        "with more, threads go on too early.",
    ),
    "cluster-lifetime": Explanation(
        "A block uses the shared memory of one that may not be running",
        "A block has its shared memory only from its start to its end. Outside that, the access may abort the launch.",
    ),
    "divergent-barrier": Explanation(
        "Only some threads reach a barrier",
        "A barrier works only if all its threads come to the same one, equally often. Otherwise they may hang, or "
        "go on before the data that they wait for is ready.",
    ),
    "barrier-after-exit": Explanation(
        "Some threads return before a barrier",
        "Today's GPUs stop waiting for a thread that has left. But it also skips its share of any work that the "
        "others count on.",
    ),
    "warp-mask": Explanation(
        "A mask does not match the lanes that make the call",
        "The mask says which lanes meet at this call. If other lanes come, or some do not, the result is undefined.",
    ),
    "shared-out-of-bounds": Explanation(
        "An access falls outside a shared array",
        "On a GPU it usually lands in the next array, and corrupts that in silence.",
    ),
    "global-out-of-bounds": Explanation(
        "An access falls outside its buffer",
        "On a GPU it touches whatever lies there, or aborts the launch with an illegal address.",
    ),
    "local-out-of-bounds": Explanation(
        "An access falls outside a thread's own array",
        "On a GPU it touches the thread's other variables, or the compiler drops it.",
    ),
    "invalid-pointer": Explanation(
        "An access goes through a pointer that a kernel cannot use",
        "A null, host or freed pointer aborts the launch with an illegal address, or touches another buffer.",
    ),
    "global-uninitialized": Explanation(
        "A value comes from device memory that nothing wrote",
        "cudaMalloc does not clear memory: it holds zeros in a fresh process, and old data later.",
    ),
    "index-overflow": Explanation(
        "Arithmetic wraps on its way to an address",
        "The result is too large for its type, so the access goes to another element, or outside the buffer.",
    ),
    "misaligned": Explanation(
        "An access is not aligned", "A GPU aborts the launch unless an address is a multiple of the size of the access."
    ),
    "shared-uninitialized": Explanation(
        "A value comes from shared memory that nothing wrote",
        "Shared memory starts with what the last block left there: often zeros in a test, and anything in production.",
    ),
    "cross-block-wait": Explanation(
        "Blocks wait for blocks that cannot start",
        "A block keeps its place on an SM until it ends. Blocks that do not fit wait for a place, so a block that "
        "waits for them waits for ever.",
    ),
    "deadlock": Explanation(
        "Threads wait for ever", "Each thread that is left waits for another, so on a GPU the launch would never end."
    ),
    "assertion": Explanation("An assertion fails", "On a GPU this aborts the launch, and all later CUDA calls fail."),
    "trap": Explanation("A thread traps", "On a GPU this aborts the launch, and all later CUDA calls fail."),
    "stack-overflow": Explanation("A thread's stack overflows", "A GPU thread has a small stack of a fixed size."),
    "bad-call": Explanation("A call goes through a bad pointer", "On a GPU this aborts the launch."),
    "block-limit": _REFUSED,
    "grid-limit": _REFUSED,
    "shared-limit": _REFUSED,
}


def explanation(rule: str) -> Explanation:
    return _EXPLANATIONS.get(rule, Explanation(rule, ""))
