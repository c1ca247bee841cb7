"""The symbols for what host code only learns at run time."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache

from cuda_lint_ir import devices
from cuda_lint_ir.devices import Device
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span

from ..symbolic.memory import Symbols
from ..terms.term import DEVICE, DOUBT, INPUT, STATUS, Symbol, Term, Value

_IN_MACRO = "a value in "
_LONGEST_NAME = 60


@lru_cache(256)
def name_of(span: Span) -> str:
    """The text of an expression, for messages. One inside a macro or the prelude has none of its own."""
    if span.source.is_library:
        return ""
    text = " ".join(span.text[:200].split())[:_LONGEST_NAME]
    return _IN_MACRO + text.partition("(")[0] if span.spelling else text


class Unknowns:
    """Those of one run."""

    def __init__(self, device: Device) -> None:
        self.symbols = Symbols()
        self._device = device
        self._known: dict[Hashable, Symbol] = {}

    def get(self, identity: Hashable, name: str, scalar: Scalar, origin: int = INPUT) -> Symbol:
        """The same symbol for the same identity."""
        key = identity, scalar.size, scalar.is_float, scalar is Scalar.PTR
        if key not in self._known:
            self._known[key] = self.symbols.new(name or "a value", origin, scalar)
        return self._known[key]

    def in_doubt(self, identity: Hashable, name: str, scalar: Scalar, value: Value | None) -> Symbol:
        """Stands for a value that may have been changed. A zero is most likely there to be filled in."""
        symbol = self.get((identity, value), name, scalar, DOUBT)
        if value and scalar is not Scalar.PTR:
            symbol.default = value
        return symbol

    def device_limit(self, query: int) -> Symbol:
        symbol = self.get(("device", query), "the device", Scalar.I32, DEVICE)
        symbol.low, symbol.default = 0, getattr(self._device, devices.QUERIES[query])
        return symbol

    def status(self, identity: Hashable, name: str, likely: int) -> Symbol:
        symbol = self.get(("status", identity), name, Scalar.I32, STATUS)
        symbol.default = likely
        return symbol

    @staticmethod
    def name_after(value: Value, variable: str) -> None:
        """A value inside a macro takes the name of the first variable that gets it."""
        for symbol in value.symbols if isinstance(value, Term) else ():
            if symbol.name.startswith(_IN_MACRO) and symbol.origins & (INPUT | DOUBT) == INPUT:
                symbol.name = variable
