"""The race shadow against vector clocks and a comparison of every pair of accesses, on random kernels."""

import itertools
import random
from typing import NamedTuple

import numpy as np
import pytest

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import DEFAULT_DEVICE
from cuda_lint_ir.faults import Claim, FaultKind, Verdict
from cuda_lint_ir.launch import Dim3, Launch, Witness
from cuda_lint_ir.operations import AtomicOp, Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_simulator.replay import replay
from cuda_lint_simulator.results import Ending
from cuda_lint_simulator.run import Mode, simulate
from tests.simulator.builder import FULL, I32, U32, Builder, pointer_to

BLOCKS, THREADS, TRIPS = 2, 88, 2
EVERYONE = range(BLOCKS * THREADS)
NESTED = ["barrier", "warp", "grid"]
PARTIAL = [*NESTED, "tile", "tile", "named", "split", "handoff"]
TYPES = {1: Scalar.U8, 2: Scalar.U16, 4: Scalar.U32, 8: Scalar.U64}


class Access(NamedTuple):
    site: tuple
    thread: int
    kind: str
    bytes: range
    clock: np.ndarray


class Scenario:
    """A loop over random accesses and barriers. What each thread does in each trip comes from constant tables."""

    def __init__(self, seed, syncs, is_shared, words):
        self.random = random.Random(seed)
        self.is_shared, self.words = is_shared, words
        self.kernel = kernel = Builder(data=pointer_to(U32))
        self.memory = kernel.array(U32, 2 * words) if is_shared else kernel.parameters[0]
        self.actors = self.random.sample(EVERYONE, 3) + [self.random.randrange(32) for _ in range(3)]
        # After a fence, the atomics under test would order accesses too, in a way that depends on the schedule.
        self.kinds = ["read", "read", "write", "write"] + ["atomic"] * (seed % 2)
        syncs = [sync for sync in syncs if sync != "handoff" or "atomic" not in self.kinds]
        self.values = itertools.count(1)
        self.steps, self.sites = [], []
        self.gate = kernel.array(Scalar.U64, 64, name="gates")
        if "split" in syncs:
            with kernel.when(kernel.rank < 64):
                kernel.effect(Effect.SPLIT_INIT, self.gate.at(kernel.rank), 3)
            kernel.barrier()
        with kernel.count(0, TRIPS) as self.trip:
            self.row = kernel.let((self.trip * BLOCKS + kernel.block) * THREADS + kernel.rank)
            for _ in range(self.random.randint(2, 5)):
                self.access()
                for _ in range(self.random.choice([0, 1, 1, 2, 4])):
                    getattr(self, self.random.choice(syncs))()

    def table(self, rows):
        """The running thread's entry, from a dictionary by thread for each trip. The others are 0."""
        initial = {
            4 * (trip * len(EVERYONE) + thread): ir.Const(U32, value)
            for trip, row in enumerate(rows)
            for thread, value in row.items()
        }
        table = self.kernel.array(U32, TRIPS * len(EVERYONE), ir.Space.CONSTANT, "table", initialize=lambda: initial)
        return self.kernel.let(table[self.row])

    def access(self):
        kind = self.random.choice(self.kinds)
        size = self.random.choice([4, 4, 4, 8] if kind == "atomic" else [4, 4, 4, 4, 1, 2, 8])
        rows = []
        for _ in range(TRIPS):
            threads = self.random.sample(self.actors, self.random.choice([0, 1, 1] if kind == "write" else [1, 2, 4]))
            if kind != "write" and self.random.random() < 0.3:
                threads += self.random.sample(EVERYONE, 40)
            rows.append({thread: self.random.randrange(8 * self.words // size) for thread in threads})
        kernel, memory = self.kernel, self.memory.viewed(TYPES[size])
        choice = self.table([{thread: index + 1 for thread, index in row.items()} for row in rows])
        # No two writes have a byte in common, so none is excused.
        byte = self.table([{thread: next(self.values) for thread in row if kind == "write"} for row in rows])
        with kernel.when(choice != 0):
            if kind == "read":
                loaded = memory[choice - 1]
                kernel.let(loaded)
            elif kind == "write":
                memory[choice - 1] = (byte.to(Scalar.U64) * 0x0101010101010101).to(TYPES[size])
            else:
                kernel.atomic(AtomicOp.OR, memory, choice - 1, 0)
            self.sites.append(loaded.site if kind == "read" else kernel.site)
        self.steps.append(("access", self.sites[-1], kind, size, rows))

    def meet(self, edges):
        """In each trip, the threads of each pair's second set come after those of its first."""
        self.steps.append(("sync", edges))

    def meet_in(self, sets):
        self.meet([[(members, members) for members in sets]] * TRIPS)

    def barrier(self):
        self.kernel.barrier()
        self.meet_in([range(block * THREADS, (block + 1) * THREADS) for block in range(BLOCKS)])

    def grid(self):
        self.kernel.effect(Effect.GRID_BARRIER)
        self.meet_in([EVERYONE])

    def warps(self):
        return [
            range(block * THREADS + start, block * THREADS + min(start + 32, THREADS))
            for block in range(BLOCKS)
            for start in range(0, THREADS, 32)
        ]

    def warp(self):
        self.kernel.effect(Effect.WARP_BARRIER, FULL)
        self.meet_in(self.warps())

    def tile(self):
        masks, sets = {}, []
        for warp in self.warps():
            colours = {thread: self.random.randrange(3) for thread in warp}
            for colour in range(2):
                sets.append([thread for thread in warp if colours[thread] == colour])
                masks |= dict.fromkeys(sets[-1], sum(1 << (thread - warp.start) for thread in sets[-1]))
        mask = self.table([masks] * TRIPS)
        with self.kernel.when(mask != 0):
            self.kernel.effect(Effect.WARP_BARRIER, mask)
        self.meet_in(sets)

    def named(self):
        first, second = self.random.sample(range(3), 2)
        kernel, warps, number = self.kernel, self.warps(), len(self.steps) + 1
        with kernel.when((kernel.rank >> 5 == first) | (kernel.rank >> 5 == second)):
            kernel.effect(Effect.NAMED_BARRIER, number, 64)
        self.meet_in([[*warps[3 * block + first], *warps[3 * block + second]] for block in range(BLOCKS)])

    def split(self):
        """Three threads of the first block arrive and wait."""
        members = self.random.sample(sorted({*(each for each in self.actors if each < THREADS), 0, 40, 80}), 3)
        kernel, gate = self.kernel, self.gate.at(len(self.steps))
        with kernel.when(self.table([dict.fromkeys(members, 1)] * TRIPS) != 0):
            kernel.effect(Effect.SPLIT_WAIT, gate, kernel.effect(Effect.SPLIT_ARRIVE, gate, 1))
        self.meet_in([members])

    def handoff(self):
        """One thread fences and raises a flag, which another waits for."""
        giver, taker = self.random.choice(self.actors), self.random.choice(self.actors)
        kernel = self.kernel
        flag = kernel.array(I32, TRIPS, ir.Space.DEVICE, "flag", initialize=dict)
        with kernel.when(kernel.block * THREADS + kernel.rank == giver):
            kernel.effect(Effect.FENCE)
            kernel.atomic(AtomicOp.EXCHANGE, flag, self.trip, 1)
        with kernel.when(kernel.block * THREADS + kernel.rank == taker), kernel.loop() as leave_if:
            leave_if(flag.viewed(is_volatile=True)[self.trip] != 0)
        self.meet([[([giver], [taker])]] * TRIPS)

    def races(self):
        clocks, accesses = np.identity(len(EVERYONE), int), []
        for trip, (step, *fields) in itertools.product(range(TRIPS), self.steps):
            if step == "access":
                site, kind, size, rows = fields
                accesses += [
                    Access(site, thread, kind, range(index * size, (index + 1) * size), clocks[thread].copy())
                    for thread, index in rows[trip].items()
                ]
                continue
            for givers, takers in fields[0][trip]:
                if givers:
                    clocks[takers] = np.maximum(clocks[takers], clocks[givers].max(axis=0))
                    clocks[givers, givers] += 1
        return [pair for pair in itertools.combinations(accesses, 2) if self.conflict(*pair)]

    def conflict(self, one, other):
        if one.kind == other.kind != "write" or not set(one.bytes) & set(other.bytes):
            return False
        if self.is_shared and one.thread // THREADS != other.thread // THREADS:
            return False
        return one.thread != other.thread and other.clock[one.thread] < one.clock[one.thread]


def scenarios(mode, syncs, is_shared, words):
    for seed in range(150 if mode is Mode.COMPILED else 15):
        yield seed, Scenario(seed, syncs, is_shared, words)


VARIANTS = pytest.mark.parametrize(
    ("syncs", "is_shared"),
    [(NESTED, True), (NESTED, False), (PARTIAL, True), (PARTIAL, False)],
    ids=["nested-shared", "nested-global", "partial-shared", "partial-global"],
)
LAUNCH = Launch(Dim3(BLOCKS), Dim3(THREADS))


@VARIANTS
def test_a_launch_reports_only_races_and_misses_no_racy_kernel(syncs, is_shared, mode):
    outcomes = set()
    for seed, scenario in scenarios(mode, syncs, is_shared, words=1):
        races = scenario.races()
        done = simulate(scenario.kernel.finish(), LAUNCH, {"data": np.zeros(2, np.uint32)}, seed=seed % 3, mode=mode)
        assert done.ending is Ending.FINISHED, seed
        assert bool(done.faults) == bool(races), seed
        real = {
            (frozenset((each.site, each.thread) for each in pair), byte) for pair in races for byte in pair[0].bytes
        }
        for fault in done.faults:
            actors = frozenset(
                (each.site, each.thread.block.x * THREADS + each.thread.thread.x) for each in fault.actors
            )
            assert (actors, fault.place.offset) in real, seed
        outcomes.add(bool(races))
    assert outcomes == {True, False}


@VARIANTS
def test_a_replay_is_exact_for_every_pair_of_sites(syncs, is_shared, mode):
    kind = FaultKind.SHARED_RACE if is_shared else FaultKind.GLOBAL_RACE
    for seed, scenario in scenarios(mode, syncs, is_shared, words=2):
        racing = {frozenset(each.site for each in pair) for pair in scenario.races()}
        pairs = list(itertools.combinations_with_replacement(scenario.sites, 2))
        witness = Witness("built", LAUNCH, {}, tuple(Dim3(x, 0, 0) for x in range(BLOCKS)), seed=seed % 3)
        verdicts = replay(scenario.kernel.finish(), witness, DEFAULT_DEVICE, [Claim(kind, p) for p in pairs], mode=mode)
        assert [each is Verdict.REPRODUCED for each in verdicts] == [frozenset(each) in racing for each in pairs], seed
