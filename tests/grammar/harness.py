"""What the front end's tests share."""

import re
import sys
import threading
from functools import cache
from pathlib import Path

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import DEVICES
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_ir.verifier import verify
from cuda_lint_simulator.run import Mode, simulate
from tests.support import lower

HERE = Path(__file__).parent
_KERNEL = re.compile(r"^__global__ void (\w+)\(\)(?: \{  // (\d+) threads)?", re.MULTILINE)


def kernel(text, **options):
    """The last kernel of the text, verified."""
    program = lower(text, **options)
    function = program.instances(program.kernels()[-1])[0]
    verify(function)
    return function


def statements(function):
    """All that the function and its callees hold."""
    return [each for callee in walk.reachable(function).functions for each in walk.statements(callee.body.statements)]


def opaques(function):
    return [each for each in statements(function) if isinstance(each, ir.Opaque)]


def unknowns(function):
    operands = (operand for statement in statements(function) for operand in walk.operands(statement))
    return [each for each in walk.expressions(operands) if isinstance(each, ir.Unknown)]


def gaps(function):
    """The names of all that was not understood."""
    return {each.what for each in opaques(function)} | {each.what for each in unknowns(function) if not each.is_data}


def launches(functions):
    return [each for function in functions for each in statements(function) if isinstance(each, ir.LaunchKernel)]


def run(function, threads=1, arguments=None):
    launch = Launch(Dim3(1, 1, 1), Dim3(threads, 1, 1), 0)
    return simulate(function, launch, arguments, device=DEVICES["sm_90"], mode=Mode.INTERPRETED)


def self_checking_kernels(folder):
    """The kernels in a folder that check themselves with `assert`: each one's file, name and block size."""
    paths = sorted((HERE / folder).glob("*.cu"))
    return [(path, name, int(size or 1)) for path in paths for name, size in _KERNEL.findall(path.read_text("utf-8"))]


def failures(function, threads):
    """What goes wrong in a run, with its lines."""
    verify(function)
    return failures_of(run(function, threads))


def failures_of(done):
    found = [(each.kind.value, [span.line for site in each.sites for span in site]) for each in done.faults]
    if done.refusal:
        found.append((done.refusal.what, [span.line for span in done.refusal.site]))
    return found or ([done.ending] if done.ending.value != "finished" else [])


def with_deep_stack(action):
    """Runs it as the command line does, with room for the nesting that the limits allow."""
    outcome = []

    def attempt():
        try:
            outcome.append((action(), None))
        except BaseException as error:
            outcome.append((None, error))

    old_limit, old_size = sys.getrecursionlimit(), threading.stack_size(128 << 20)
    sys.setrecursionlimit(50_000)
    try:
        thread = threading.Thread(target=attempt)
        thread.start()
        thread.join()
    finally:
        threading.stack_size(old_size)
        sys.setrecursionlimit(old_limit)
    result, error = outcome[0]
    if error:
        raise error
    return result


@cache
def lowered_file(path):
    return lower(path.read_text("utf-8"))
