"""Device printf."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

from cuda_lint_ir.scalars import Scalar

from ..engine import codes
from ..engine.pointers import region_number
from ..engine.primitives import lanes_in
from .execution import Execution

MAX_PRINTED = 1 << 20  # characters, as many as a GPU's buffer holds by default
MAX_FIELD = 4096  # characters of one conversion, whose width may come from made-up data
_CONVERSION = re.compile(r"%([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?(hh|h|ll|l|j|z|t|L)?([diouxXcspeEfFgGaA%])")
_SIZES = {"hh": 1, "h": 2, None: 4}

Printable = int | float | str


class Printer:
    """Collects what the threads print, in the order that they run."""

    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._pieces: list[str] = []
        self._length = 0

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def print(self) -> None:
        vm = self._execution.vm
        form, kinds = self._execution.bytecode.prints[vm.print_number]
        for lane in lanes_in(vm.print_lanes):
            if self._length >= MAX_PRINTED:
                return
            arguments = (
                kind if isinstance(kind, str) else _value(kind, vm.print_arguments[32 * place + lane])
                for place, kind in enumerate(kinds)
            )
            self._pieces.append(self._format(form, arguments, lane))
            self._length += len(self._pieces[-1])
            if self._length >= MAX_PRINTED:
                self._pieces.append("\n[the rest of the output is left out]\n")

    def _format(self, form: str, arguments: Iterator[Printable], lane: int) -> str:
        def convert(match: re.Match[str]) -> str:
            flags, width, precision, length, letter = match.groups()
            if letter == "%":
                return "%"
            columns = _whole(next(arguments, 0)) if width == "*" else int(width or 0)
            digits = (
                -1 if precision is None else _whole(next(arguments, 0)) if precision == "*" else int(precision or 0)
            )
            value = next(arguments, None)
            if value is None:
                return match[0]
            if letter == "s" and not isinstance(value, str):
                value = self._string(_whole(value), lane)
            flags += "-" * (columns < 0)
            return _convert(flags, min(abs(columns), MAX_FIELD), min(digits, MAX_FIELD), length, letter, value)

        return _CONVERSION.sub(convert, form)

    def _string(self, pointer: int, lane: int) -> str:
        vm = self._execution.vm
        region = vm.regions[region_number(vm, pointer)]
        offset = pointer - region.origin
        if region.filling or not 0 <= offset < region.end:
            return "(null)" if not pointer else ""
        data, base = region.data, region.base
        if region.space == codes.SHARED:
            data = vm.warp.block.shared.data
        elif region.space == codes.LOCAL:
            data, base = vm.warp.local.data, base + lane * vm.local_stride
        raw = data.prefix(base + min(region.end, offset + MAX_FIELD))[base + offset :]
        return raw.tobytes().partition(b"\0")[0].decode("utf-8", "replace")


def _value(scalar: Scalar, bits: int) -> Printable:
    if scalar in (Scalar.F32, Scalar.F64):
        raw = (bits % 2**64).to_bytes(8, "little")[: scalar.size]
        real: float = struct.unpack("<f" if scalar is Scalar.F32 else "<d", raw)[0]
        return real
    return scalar.wrap(bits)


def _whole(value: Printable) -> int:
    """An argument of the wrong type gives its bits, as it does on a GPU."""
    if isinstance(value, float):
        return int.from_bytes(struct.pack("<d", value), "little")
    return value if isinstance(value, int) else 0


def _convert(flags: str, width: int, precision: int, length: str | None, letter: str, value: Printable) -> str:
    dotted = f".{precision}" if precision >= 0 else ""
    if letter in "eEfFgGaA":
        real = value if isinstance(value, float) else _value(Scalar.F64, _whole(value))
        assert isinstance(real, float)
        if letter not in "aA":
            return f"%{flags}{width or ''}{dotted}{letter}" % real
        text = re.sub(r"\.?0*p", "p", real.hex()) if real else real.hex().replace(".0", "")
        text = text.upper() if letter == "A" else text
    elif letter == "s":
        text = str(value)[:precision] if dotted else str(value)
    elif letter == "c":
        text = chr(_whole(value) & 0xFF)
    elif letter == "p":
        text = f"{_whole(value) % 2**64:#x}" if value else "(nil)"
    else:
        bits = 8 * _SIZES.get(length, 8)
        whole = _whole(value) % (1 << bits)
        if letter in "di" and whole >> (bits - 1):
            whole -= 1 << bits
        if letter == "o" and "#" in flags:
            flags, dotted = flags.replace("#", ""), f".{max(precision, len(f'{whole:o}') + bool(whole))}"
        if not whole:
            flags = flags.replace("#", "")
        if precision >= 0:
            flags = flags.replace("0", "")
        return f"%{flags}{width or ''}{dotted}{letter}" % whole
    return text.ljust(width) if "-" in flags else text.rjust(width)
