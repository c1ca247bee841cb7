"""Finds the kernel or the variable that the program names, in the device code of its translation units."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator

from cuda_lint_grammar.device_code import DeviceCode
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device, device_named
from cuda_lint_ir.structs import Struct

from ..split.description import UnitDescription
from ..split.device_source import device_source
from ..split.lambdas import with_device_names
from .calls import Stopped
from .connection import Program
from .reporter import Reporter

_UNSAYABLE = re.compile(r"\{anonymous\}::|<unnamed>::|\(anonymous namespace\)::|(?<=std::)__(?:1|cxx11)::")
_MEMBER = re.compile(r"(?:::\w+|>)$")  # g++ also says what the aliases in the signature stand for
_BRACKET = re.compile(r"'(?:\\.|[^'])+'|[<>(){}\[\],;]")


class LoadedKernel(Struct):
    function: ir.Function
    device: Device  # that its unit was built for
    dynamic_shared_limit: int | None = None  # after an opt-in


class _Unit(Struct):
    code: DeviceCode
    device: Device
    lambda_names: dict[int, str]


class DeviceUnits:
    """Holds the device code of the program's translation units.

    A unit is known by the address of its description in the program, and read when it is first needed.
    """

    def __init__(self, program: Program, reporter: Reporter) -> None:
        self.addresses: list[int] = []  # of all the program's units
        self._program = program
        self._reporter = reporter
        self._descriptions: dict[int, UnitDescription] = {}
        self._units: dict[int, _Unit] = {}
        self._kernels: dict[int, LoadedKernel] = {}

    def description(self, address: int) -> UnitDescription:
        if address not in self._descriptions:
            self._descriptions[address] = UnitDescription.decoded(self._program.read_text(address))
            self._reporter.add_texts(self._descriptions[address].texts)
        return self._descriptions[address]

    def _unit(self, address: int) -> _Unit:
        if address not in self._units:
            description = self.description(address)
            source = device_source(description)
            code = DeviceCode(source.tokens, lambda name: self._mentioning(name, address))
            self._units[address] = _Unit(code, device_named(description.target), source.lambda_names)
        return self._units[address]

    def _mentioning(self, name: str, asker: int) -> Iterator[DeviceCode]:
        """The other units that may define a name. Only relocatable device code is linked."""
        for address in self.addresses if "__CUDACC_RDC__" in self.description(asker).defines else ():
            if address != asker and any(name in each for each in self.description(address).texts.values()):
                yield self._unit(address).code

    def kernel(self, address: int) -> LoadedKernel:
        """For the address of a `__cl::Kernel`."""
        if address not in self._kernels:
            unit_address, *texts = struct.unpack("3Q", self._program.read(address, 24))
            name, signature = (os.fsdecode(self._program.read_text(each)) for each in texts)
            unit, (name, ordinal) = self._unit(unit_address), name.split()
            arguments = template_arguments(with_device_names(signature, unit.lambda_names))
            try:
                self._kernels[address] = LoadedKernel(unit.code.kernel(name, int(ordinal), arguments), unit.device)
            except LookupError as error:
                raise Stopped(f"the kernel {name} cannot be run: {error}") from None
        return self._kernels[address]

    def variable(self, unit: int, name_address: int) -> ir.Global:
        name = os.fsdecode(self._program.read_text(name_address))
        try:
            return self._unit(unit).code.variable(name)
        except LookupError as error:
            raise Stopped(f"the variable {name} cannot be used: {error}") from None


def template_arguments(signature: str) -> dict[str, str]:
    """The text of each template argument in a `__PRETTY_FUNCTION__`, by the declaration that stands before it.

    g++ ends one with `[with T = float; int N = 4; Ts = {int}]`, and clang++ with `[T = float, N = 4, Ts = <int>]`.
    """
    found, depth, start = {}, 0, None
    signature = _UNSAYABLE.sub("", signature)
    for bracket in _BRACKET.finditer(signature):
        word = bracket[0]
        depth += (word in "<({[") - (word in ">)}]")
        if start is not None and (depth, word) in ((1, ","), (1, ";"), (0, "]")):
            declaration, _, value = signature[start : bracket.start()].partition(" = ")
            if not _MEMBER.search(declaration):
                found[declaration.strip()] = value[1:-1] if value.startswith(("{", "<")) else value
        if (depth, word) in ((1, "["), (1, ","), (1, ";")) and (start is not None or word == "["):
            start = bracket.end()
    return found
