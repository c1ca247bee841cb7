from collections.abc import Iterator

from cuda_lint_ir.devices import occupancy
from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.structs import replace
from cuda_lint_ir.walk import static_shared_bytes

from .. import taints, wording
from ..lanes.records import Mode, Observations, Spin
from ..suspicion import Suspicion
from .rule import Rule, Run


def find(run: Run) -> Iterator[Suspicion]:
    candidate = run.trial.candidate
    if candidate.launch.cooperative or candidate.launch.grid.volume == 1 or candidate.is_blind or candidate.forced:
        return
    yield from _grid_sync_in_a_plain_launch(run)
    for seen in run.trial.blocks:
        for spin in seen.spins:
            if _waits_for_another_block(run, spin):
                yield from _suspect(run, seen, spin)


def _grid_sync_in_a_plain_launch(run: Run) -> Iterator[Suspicion]:
    launched_at = run.trial.candidate.launched_at
    for site, taint in run.trial.blocks[0].grid_barriers[:1] if run.trial.blocks else ():
        if launched_at and "<<<" in launched_at.text and not taint & ~run.trial.block_taint:
            message = "this grid sync needs a cooperative launch, but the kernel is launched with <<<>>>"
            finding = replace(
                run.finding(RULE.name, Severity.WARNING, site, message),
                related=(Related(launched_at.location, "launched here", is_context=True),),
                help="launch it with cudaLaunchCooperativeKernel",
            )
            yield Suspicion(
                finding, run.trial.candidate.kernel, Claim(FaultKind.CROSS_BLOCK_WAIT, (site,)), False, False
            )


def _waits_for_another_block(run: Run, spin: Spin) -> bool:
    """A word that this kernel never sets is set by the host or by another kernel."""
    writes = (each for block in run.trial.blocks for _, each in block.global_accesses if each.mode >= Mode.WRITE)
    return any(each.region is spin.poll.region and each.site != spin.poll.site for each in writes)


def _suspect(run: Run, seen: Observations, spin: Spin) -> Iterator[Suspicion]:
    trial, poll = run.trial, spin.poll
    launch = trial.candidate.launch
    shared = static_shared_bytes(trial.coverage.facts.shared) + (launch.shared_bytes or 0)
    room, device = min(
        (occupancy(each, launch.block.volume, 0, shared).blocks_per_sm * each.sm_count, each.name)
        for each in run.targets.devices
    )
    offset = poll.offsets if isinstance(poll.offsets, int) else int(poll.offsets[0])
    word = wording.element(poll, offset, poll.size)
    waits = f"block {wording.position(launch.grid, seen.block)} spins on {word} until another block sets it"
    # A block that waits only for earlier ones gets by, as GPUs happen to start blocks in order.
    is_stuck = launch.grid.volume > room * (1 + run.targets.is_default) and seen.block == Dim3(0, 0, 0)
    if is_stuck:
        message = (
            f"{waits}, but at most {room} of the {launch.grid.volume} blocks fit on {device} at once: the grid hangs"
        )
    else:
        message = f"{waits}, and nothing promises that the two run at the same time"
    launched_at = trial.candidate.launched_at
    finding = replace(
        run.finding(RULE.name, Severity.ERROR if is_stuck else Severity.WARNING, poll.site, message),
        label=f"{run.thread(int(poll.lanes[0]))} polls here",
        related=(Related(launched_at.location, "launched here", is_context=True),) if launched_at else (),
        help="split the kernel in two, or use cudaLaunchCooperativeKernel and a grid sync",
    )
    # The polled word is the kernel's own counter or flag, so its first value is no assumption.
    taint = spin.taint & ~getattr(poll.region, "taint", 0) | trial.grid_taint | taints.SIGNAL
    yield from run.suspect(
        finding, Claim(FaultKind.CROSS_BLOCK_WAIT, (poll.site,)), taint, [(seen.block, int(poll.lanes[0]))]
    )


RULE = Rule(
    name="cross-block-wait",
    summary="A block spins until another block does something, outside a cooperative launch.",
    explanation="""
        A block stays on its SM until it ends, and a block that does not fit waits for one to end. So a home-made grid
        barrier works while the whole grid is resident, and hangs as soon as it is not: on a smaller GPU, or with a
        larger input.

        It is an error where the grid cannot be resident at once, and else a warning. Register use is not known, so the
        number of blocks that fit is an upper bound. A grid sync in a kernel that is launched with `<<<>>>` is a
        warning too.
    """,
    bad="""
        __global__ void two_phases(float* data, unsigned* arrived) {
          data[blockIdx.x * 256 + threadIdx.x] *= 2;
          __syncthreads();
          if (threadIdx.x == 0) {
            __threadfence();
            atomicAdd(arrived, 1);
            while (atomicAdd(arrived, 0) < gridDim.x) {}
          }
          __syncthreads();
        }
        void run(float* data, unsigned* arrived) { two_phases<<<8192, 256>>>(data, arrived); }
    """,
    good="""
        __global__ void first_phase(float* data) { data[blockIdx.x * 256 + threadIdx.x] *= 2; }
        __global__ void second_phase(float* data) { data[blockIdx.x * 256 + threadIdx.x] += 1; }
        void run(float* data) {
          first_phase<<<8192, 256>>>(data);
          second_phase<<<8192, 256>>>(data);
        }
    """,
    in_run=find,
)
