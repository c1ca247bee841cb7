"""Tells which functions a translation unit offers to others, and what it does with theirs."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from cuda_lint_ir.structs import Struct

from ..semantics.call_graph import called_as
from ..syntax import declarations as syntax
from ..syntax.stream import Run
from .call_arguments import PLAIN_DATA, calls_of
from .compiler_pass import Pass, owner_of
from .instances import Defined
from .linker import is_exported


class Export(Struct, frozen=True):
    """A kernel, or a host function that leads to one, which another unit could use through a declaration."""

    name: str
    owner: str  # its class or its innermost namespace, if it has one
    path: str  # of the file that defines it


class CallerFacts(Struct, frozen=True):
    spelling: set[str]  # the functions that launch the kernel, or that give one of its launchers a size
    forwarding: list[Export]  # those through which yet other files can


class Exports:
    def __init__(self, device: Pass, host: Pass) -> None:
        self._device = device
        self._host = host

    def launchers(self, kernel: str) -> list[Export]:
        """The host functions that lead to the kernel, and to which a caller in another file can give sizes."""
        return self._exported(self._host.host_code([kernel]).functions)

    def kernels(self, kernel: str) -> list[Export]:
        """The kernels of that name that are not static."""
        own = (each for each in self._device.kernels.values() if each[1].name == kernel and is_exported(each[1]))
        return [Export(kernel, owner_of((path, each)), each.span.source.path) for path, each in own]

    def calls_of(self, launchers: Collection[str], kernel: str) -> CallerFacts:
        """What this unit does with another's kernel and with the functions that launch it."""
        calls = calls_of(self._host, launchers)
        direct = [each for each in self._host.host_code([kernel]).functions if kernel in each[1].words]
        return CallerFacts(
            {called_as(*each) for each in (*calls.spelling, *direct)}, self._exported([*calls.forwarding, *direct])
        )

    def _exported(self, functions_: Iterable[Defined]) -> list[Export]:
        host = self._host
        instantiated = {each.name for each in host.instantiations}
        return [
            Export(each.name, owner_of((path, each)), each.span.source.path)
            for path, each in functions_
            if each.span.source.path == host.path or each.name in instantiated
            if is_exported(each) or "inline" in each.specifiers
            if each.name.isidentifier() and each.name != "main"
            if any(map(PLAIN_DATA.fullmatch, each.parameters.texts))
        ]

    def undefined_kernel_takers(self) -> list[str]:
        """The functions with no definition that host code may hand a kernel to, as for an opt-in or a launch."""
        host = self._host
        kernels = {each.name for each in self._host.functions_declared if "__global__" in each.specifiers}
        hosts = [each for _, each in host.unit.calls.functions if each.body and not each.runs_on_device]
        if not any(
            each.body and not kernels.isdisjoint(each.words) and _takes_address(each.body, kernels) for each in hosts
        ):
            return []
        prototypes = (each for each in self._host.functions_declared if not each.body and not each.runs_on_device)
        takers = {each.name for each in prototypes if _takes_pointer_to_code(each)} - {each.name for each in hosts}
        return sorted(name for name in takers if any(name in each.words for each in hosts))


def _takes_address(body: Run, kernels: Collection[str]) -> bool:
    """Whether it names one of the kernels other than to launch it."""
    stream = body.stream
    after = (at + 1 for at in range(body.start, body.end) if stream.texts[at] in kernels)
    return any(
        stream.texts[stream.skip_angles(at, body.end) if stream.texts[at] == "<" else at] != "<<<" for at in after
    )


def _takes_pointer_to_code(prototype: syntax.FunctionDeclaration) -> bool:
    return not {"void", "cudaFunction_t", "CUfunction"}.isdisjoint(prototype.parameters.texts)
