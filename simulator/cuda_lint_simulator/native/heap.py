"""Records in native memory, where each field is 8 bytes: copies the host's there, and reads the engine's in place."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..engine.state import Instruction, Machine
from ..engine.storage import Bytes, Record

REGISTER_BYTES = 256
NUMBERS = ("int", "bool")


class Field(NamedTuple):
    place: int
    kind: str  # its annotation, without `| None`


@cache
def layout(record: str) -> dict[str, Field]:
    annotations = next(kind for kind in Record.__subclasses__() if kind.__name__ == record).__annotations__.items()
    return {name: Field(place, kind.replace(" | None", "")) for place, (name, kind) in enumerate(annotations)}


def element_kind(kind: str) -> str | None:
    return kind[len("list[") : -1] if kind.startswith("list[") else None


class _Copy:
    """Records in native memory. Buffers are not copied."""

    def __init__(self, source: object, copied: Mapping[int, int]) -> None:
        """`copied` has the addresses of what is in native memory already, by `id`."""
        self._copied = copied
        self._words: list[int] = []
        self._links: list[int] = []  # the words that hold the place of another
        self._places: dict[int, int] = {}
        self._kept = [source]

    def _finish(self) -> int:
        """The address of what was copied first."""
        words = np.array(self._words, np.int64)
        words[self._links] = _address(words) + 8 * words[self._links]
        self._kept.append(words)
        return _address(words)

    def _record(self, record: Record) -> int:
        if id(record) not in self._places:
            fields = layout(type(record).__name__)
            start = self._places[id(record)] = self._reserve(len(fields))
            for name, value in vars(record).items():
                if value is not None:
                    self._write(start + fields[name].place, fields[name].kind, value)
        return self._places[id(record)]

    def _reserve(self, count: int) -> int:
        self._words += [0] * count
        return len(self._words) - count

    def _write(self, place: int, kind: str, value: Any) -> None:
        if kind in NUMBERS:
            self._words[place] = value
        elif kind == "Bytes":
            self._words[place] = _address(value.raw)
        elif kind == "Registers":
            self._words[place] = self._registers(value)
        elif id(value) in self._copied:
            self._words[place] = self._copied[id(value)]
        elif value:
            element = element_kind(kind)
            self._words[place] = self._list(element, value) if element else self._record(value)
            self._links.append(place)

    def _list(self, kind: str, items: list[Any]) -> int:
        start = self._reserve(len(items))
        if kind in NUMBERS:
            self._words[start:] = items
        else:
            for place, item in enumerate(items, start):
                self._write(place, kind, item)
        return start

    def _registers(self, values: list[Any]) -> int:
        rows = (value.tobytes() * (1 if value.ndim else 32) for value in values)
        template = np.frombuffer(b"".join(row.ljust(REGISTER_BYTES, b"\0") for row in rows), np.uint8)
        self._kept.append(template)
        return _address(template)


class PinnedCode(_Copy):
    """Instructions, which many runs can share, since only a trace changes what they refer to."""

    def __init__(self, code: list[Instruction]) -> None:
        super().__init__(code, {})
        self._places[id(code)] = self._list(Instruction.__name__, code)
        start = self._finish()
        self.addresses = {key: start + 8 * place for key, place in self._places.items()}


class Pinned(_Copy):
    """A machine's first state."""

    def __init__(self, vm: Machine, code: PinnedCode) -> None:
        super().__init__((vm, code), code.addresses)
        self._record(vm)
        self.address = self._finish()
        self.view = cast(Machine, _RecordView(self.address, Machine.__name__))


def _address(array: NDArray[Any]) -> int:
    address: int = array.__array_interface__["data"][0]
    return address


def _viewed(kind: str, word: int) -> Any:
    if kind in NUMBERS:
        return bool(word) if kind == "bool" else word
    if not word:
        return None
    if kind == Bytes.__name__:
        return _BytesView(word)
    element = element_kind(kind)
    return _ListView(word, element) if element else _RecordView(word, kind)


class _RecordView:
    def __init__(self, address: int, record: str) -> None:
        vars(self).update(_address=address, _fields=layout(record))

    def __getattr__(self, name: str) -> Any:
        place, kind = self._fields[name]
        return _viewed(kind, ctypes.c_int64.from_address(self._address + 8 * place).value)

    def __setattr__(self, name: str, value: int | None) -> None:
        ctypes.c_int64.from_address(self._address + 8 * self._fields[name].place).value = value or 0


class _ListView:
    """It does not know its length, so a slice must be `[:stop]`."""

    def __init__(self, address: int, kind: str) -> None:
        self.address = address
        self._kind = kind

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, int):
            return _viewed(self._kind, ctypes.c_int64.from_address(self.address + 8 * index).value)
        words = (ctypes.c_int64 * index.stop).from_address(self.address)[:]
        return words if self._kind == "int" else [_viewed(self._kind, word) if word else None for word in words]


def words_of(numbers: list[int], count: int) -> NDArray[np.int64]:
    """The first of a machine's list of numbers, whether the machine is compiled or not."""
    view: object = numbers
    if isinstance(view, _ListView):
        return np.frombuffer(memoryview((ctypes.c_char * (8 * count)).from_address(view.address)), np.int64)
    return np.array(numbers[:count], np.int64)


class _BytesView:
    def __init__(self, address: int) -> None:
        self._address = address

    def prefix(self, size: int) -> NDArray[np.uint8]:
        return np.frombuffer(ctypes.string_at(self._address, size), np.uint8)
