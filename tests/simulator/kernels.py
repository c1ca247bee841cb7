"""Runs CUDA source. A comment such as `// @name` names its line, and results are given in those names."""

import re

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import DEVICES
from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.launch import Dim3, Launch, Witness
from cuda_lint_ir.source import user_spans
from cuda_lint_ir.verifier import verify
from cuda_lint_ir.walk import expressions, operands, statements
from cuda_lint_simulator.replay import replay
from cuda_lint_simulator.run import simulate
from tests.support import lower


def name_of(site):
    if not site:
        return None
    span = user_spans(site)[-1]
    marker = re.search(r"// @(\S+)", span.source.text.splitlines()[span.line - 1])
    return marker[1] if marker else span.line


def faults(done):
    """Each fault as its kind and the names of its sites; those of a race are sorted."""
    listed = []
    for fault in done.faults:
        names = [str(name_of(site)) for site in fault.sites]
        listed.append(" ".join([fault.kind.value, *(sorted(names) if "race" in fault.kind.value else names)]))
    return listed


def parties(fault):
    return [(party.standing.value, name_of(party.site), party.ranks[0], len(party.ranks)) for party in fault.parties]


def _dim(size):
    return Dim3(*size) if isinstance(size, tuple) else Dim3(size)


class Kernel:
    """The kernel named `k` in some source."""

    def __init__(self, source, mode, arch="sm_90"):
        self.device, self.mode = DEVICES[arch], mode
        self.function = lower(source, capability=self.device.capability).find_kernel("k")
        verify(self.function)

    def run(self, grid=1, block=32, shared=0, options=None, **arguments):
        launch, options = Launch(_dim(grid), _dim(block), shared), {"max_steps": 10_000_000, **(options or {})}
        return simulate(self.function, launch, arguments, device=self.device, mode=self.mode, **options)

    def witness(self, grid=1, block=32, shared=0, blocks=(0,), arguments=None, **fields):
        launch = Launch(_dim(grid), _dim(block), shared)
        return Witness("k", launch, arguments or {}, tuple(Dim3(x, 0, 0) for x in blocks), **fields)

    def replay(self, *claims, options=None, **witness):
        """A claim is a kind and sites, as in `shared-race a:write b:read`. The verdicts come as strings."""
        parsed = [Claim(FaultKind(kind), tuple(map(self.site, names))) for kind, *names in map(str.split, claims)]
        verdicts = replay(self.function, self.witness(**witness), self.device, parsed, mode=self.mode, **options or {})
        return [verdict.value for verdict in verdicts]

    def site(self, wanted):
        """`line:what`, or `call/line:what` to go by a call. It is the last such on its line."""
        path, _, what = wanted.partition(":")
        *through, name = path.split("/")
        return [
            site
            for site, kind in _sites(self.function, ())
            if (kind, name_of(site)) == (what, name)
            and (not through or through == [name_of((span,)) for span in user_spans(site)[:-1]])
        ][-1]


def _sites(function, calls):
    for node in statements(function.body.statements):
        for each in reversed(list(expressions(operands(node)))):
            if isinstance(each, ir.Load):
                yield (*calls, each.span), "read"
            elif isinstance(each, ir.Apply) and each.written:
                yield (*calls, each.written.span), each.op.value
        if isinstance(node, ir.Copy):
            yield (*calls, node.source_span), "read"
        if isinstance(node, ir.Store | ir.Copy | ir.Atomic):
            yield (*calls, node.span), "write"
        elif isinstance(node, ir.Intrinsic):
            yield (*calls, node.span), "call"
            yield (*calls, node.span), node.effect.value
        elif isinstance(node, ir.Call) and isinstance(node.callee, ir.FunctionAddress) and calls.count(node.span) < 2:
            yield from _sites(node.callee.function, (*calls, node.span))
