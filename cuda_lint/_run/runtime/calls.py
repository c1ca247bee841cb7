"""How a method comes to answer one of the program's calls, and how it fails."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import count
from typing import Generic, TypeVar

from cuda_lint_ir.source import Location

from .connection import Program

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., int | None])


class ErrorCode(IntEnum):
    """The values of `cudaError_t` that we return."""

    INVALID_VALUE = 1
    MEMORY_ALLOCATION = 2
    INVALID_PITCH_VALUE = 12
    INVALID_SYMBOL = 13
    INVALID_MEMCPY_DIRECTION = 21
    INVALID_RESOURCE_HANDLE = 400
    ILLEGAL_STATE = 401
    ILLEGAL_ADDRESS = 700
    ASSERT = 710
    HOST_MEMORY_ALREADY_REGISTERED = 712
    HOST_MEMORY_NOT_REGISTERED = 713
    MISALIGNED_ADDRESS = 716
    INVALID_PC = 718
    LAUNCH_FAILURE = 719
    COOPERATIVE_LAUNCH_TOO_LARGE = 720
    CAPTURE_UNSUPPORTED = 900
    CAPTURE_INVALIDATED = 901
    CAPTURE_MERGE = 902
    CAPTURE_UNMATCHED = 903
    CAPTURE_UNJOINED = 904
    CAPTURE_ISOLATION = 905
    CAPTURE_IMPLICIT = 906
    CAPTURED_EVENT = 907
    GRAPH_UPDATE_FAILURE = 910
    INVALID_CLUSTER_SIZE = 912


class CallFailed(Exception):
    """The call returns this code, as it would with a GPU, and the program goes on."""

    def __init__(self, code: int) -> None:
        self.code = code


class Stopped(Exception):
    """We cannot run the program any further. The message says why, for users."""

    def __init__(self, reason: str, location: Location | None = None) -> None:
        super().__init__(reason)
        self.location = location


def answers(name: str) -> Callable[[Method], Method]:
    """Marks the method for a function that is declared `__CL_REMOTE`. It takes the `ApiCall` and its arguments."""

    def mark(method: Method) -> Method:
        method.__dict__["answers"] = name
        return method

    return mark


def answering(part: object) -> Iterator[tuple[str, Callable[..., int | None]]]:
    """An object's marked methods, each after the name of its call."""
    methods = ((name, getattr(each, "answers", None)) for name, each in vars(type(part)).items())
    return ((call, getattr(part, name)) for name, call in methods if call)


def give(program: Program, address: int, form: str, *values: object) -> None:
    """Stores a result through a pointer that the program passed. `form` is as for `struct.pack`."""
    if not address:
        raise CallFailed(ErrorCode.INVALID_VALUE)
    program.write(address, struct.pack(form, *values))


def signed(argument: int) -> int:
    return argument - (argument >> 63 << 64)


class Handles(Generic[T]):
    """Objects that the program knows by number. No number is ever used again, for any kind of object."""

    _numbers = count(0x1000, 16)

    def __init__(self, failure: int = ErrorCode.INVALID_RESOURCE_HANDLE) -> None:
        self.objects: dict[int, T] = {}
        self._failure = failure

    def add(self, made: T) -> int:
        self.objects[number := next(self._numbers)] = made
        return number

    def __getitem__(self, number: int) -> T:
        if number not in self.objects:
            raise CallFailed(self._failure)
        return self.objects[number]

    def remove(self, number: int) -> T:
        found = self[number]
        del self.objects[number]
        return found
