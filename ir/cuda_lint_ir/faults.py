"""The kinds of fault, what the checker asks the simulator to confirm, and the answers."""

from __future__ import annotations

from enum import Enum

from .source import Site
from .structs import Struct


class FaultKind(Enum):
    """What can go wrong in a run. The comments say which sites a `Claim` of each kind names."""

    SHARED_RACE = "shared-race"  # sites: the two accesses, in either order; in one warp or not
    GLOBAL_RACE = "global-race"
    MISSING_ARRIVAL = "missing-arrival"  # site: a block, grid or tile barrier that some threads are not at
    WARP_MASK = "warp-mask"  # site: the intrinsic
    SHARED_OUT_OF_BOUNDS = "shared-out-of-bounds"  # site: the access
    SHARED_UNINITIALIZED = "shared-uninitialized"  # site: the read whose value is later used
    CROSS_BLOCK_WAIT = "cross-block-wait"  # site: the polling read, which never ends while only these blocks run
    GLOBAL_OUT_OF_BOUNDS = "global-out-of-bounds"  # site: the access, to a buffer or a variable, or by a wild pointer
    LOCAL_OUT_OF_BOUNDS = "local-out-of-bounds"  # site: the access
    MISALIGNED = "misaligned"  # site: the access, or the intrinsic that requires an alignment
    INVALID_POINTER = "invalid-pointer"  # site: the access through a null, host, freed or wild pointer
    GLOBAL_UNINITIALIZED = "global-uninitialized"  # site: the read whose value is later used, or the atomic update
    INDEX_OVERFLOW = "index-overflow"  # site: the calls, then the span in `Apply.written`
    ASYNC_RACE = "async-race"  # sites: the two accesses, of which one at least is a copy or a product in flight
    BARRIER_MISUSE = "barrier-misuse"  # site: the use of an mbarrier or a named barrier
    CLUSTER_LIFETIME = "cluster-lifetime"  # site: the access to another block's shared memory

    # Only the simulator reports these, so there is no claim of one.
    DEADLOCK = "deadlock"  # a wait that can never end, other than one for blocks that get no SM
    ASSERTION = "assertion"
    TRAP = "trap"
    STACK_OVERFLOW = "stack-overflow"
    BAD_CALL = "bad-call"  # through a pointer to no function of that type

    @property
    def is_race(self) -> bool:
        return self in (FaultKind.SHARED_RACE, FaultKind.GLOBAL_RACE, FaultKind.ASYNC_RACE)


class Claim(Struct, frozen=True):
    """A fault that a witness should show. Sites are made of the spans of `Call` nodes and of the operation."""

    kind: FaultKind
    sites: tuple[Site, ...]


class Verdict(Enum):
    REPRODUCED = "reproduced"
    CLEAN = "clean"  # the run went through every site, to its end, with no such fault
    INCONCLUSIVE = "inconclusive"  # a site was not reached, or the run could not finish
