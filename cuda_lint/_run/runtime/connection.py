"""The simulator's end of the socket to the program. The other end is `toolkit/src/connection.cpp`.

The program sends a call and waits. While it waits, it does what we request, such as reading its own memory, until we
return the call's result. Doing that may lead it to another call, so calls nest.
"""

from __future__ import annotations

import socket
import struct
from collections.abc import Callable
from enum import IntEnum, auto
from typing import NamedTuple

CHUNK = 1 << 18  # the most bytes in one message
_CALL = 0  # the other kind of message is a reply
_HEAD = struct.Struct("4Q")
_REST_OF_CALL = struct.Struct("48s24Q28Q")  # the name, the frames and the arguments
_MOST_FRAMES = 24  # of the stack that comes with a call, as in `_REST_OF_CALL`
_REQUEST = struct.Struct("5Q")

Stack = tuple[int, ...]
"""Addresses in the program's code, the innermost call first."""


class _Request(IntEnum):
    RETURN = 0
    READ = auto()
    READ_TEXT = auto()
    WRITE = auto()
    PRINT = auto()
    INVOKE = auto()
    MAP = auto()
    PROTECT = auto()
    LOCATE = auto()
    EXIT = auto()


class ApiCall(NamedTuple):
    name: str
    thread: int
    stack: Stack
    arguments: tuple[int, ...]  # each as 64 bits with no sign


class ProgramEnded(Exception):
    pass


class Program:
    """The running program, as far as the socket reaches it. Every method may raise `ProgramEnded`."""

    def __init__(self, channel: socket.socket) -> None:
        self.answer: Callable[[ApiCall], int] = lambda call: 0
        self.before_access: Callable[[int, int], None] = lambda address, size: None
        self._channel = channel

    def serve(self) -> None:
        """Answers calls until the program ends."""
        self._await_reply()

    def read(self, address: int, size: int) -> bytearray:
        contents = bytearray(size)
        self.read_into(address, memoryview(contents))
        return contents

    def read_into(self, address: int, target: memoryview) -> None:
        self.before_access(address, len(target))
        for start in range(0, len(target), CHUNK):
            piece = target[start : start + CHUNK]
            piece[:] = self._ask(_Request.READ, address + start, len(piece))[1]

    def read_words(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"{count}Q", self.read(address, 8 * count))

    def read_text(self, address: int) -> bytes:
        text = b""
        while len(piece := self._ask(_Request.READ_TEXT, address + len(text))[1]) == CHUNK:
            text += piece
        return text + piece

    def write(self, address: int, contents: bytes | memoryview) -> None:
        self.before_access(address, len(contents))
        for start in range(0, len(contents), CHUNK):
            piece = contents[start : start + CHUNK]
            self._ask(_Request.WRITE, address + start, len(piece), payload=piece)

    def print(self, text: bytes) -> None:
        """Writes to the program's `stdout`, so that the text keeps its place among the program's own."""
        for start in range(0, len(text), CHUNK):
            piece = text[start : start + CHUNK]
            self._send(_Request.PRINT, 0, len(piece), payload=piece)

    def invoke(self, function: int, *arguments: int) -> None:
        self._ask(_Request.INVOKE, function, *arguments)

    def map_shared(self, size: int) -> int:
        """Has it map the file that both processes share, with no access yet. Gives the address, or all ones."""
        return self._ask(_Request.MAP, 0, size)[0]

    def protect(self, address: int, size: int, access: int) -> None:
        self._send(_Request.PROTECT, address, size, access)

    def locate(self, address: int) -> tuple[bytes, int]:
        """The file that holds some code, which is empty for the program's own, and the code's address there."""
        offset, path = self._ask(_Request.LOCATE, address)
        return bytes(path), offset

    def end(self, status: int) -> None:
        """Has it write out what it has printed, and exit."""
        self._send(_Request.EXIT, status)

    def _ask(self, request: _Request, *words: int, payload: bytes | memoryview = b"") -> tuple[int, bytearray]:
        self._send(request, *words, payload=payload)
        return self._await_reply()

    def _await_reply(self) -> tuple[int, bytearray]:
        while True:
            kind, first, second, third = _HEAD.unpack(self._receive(_HEAD.size))
            if kind != _CALL:
                return first, self._receive(second)
            name, *words = _REST_OF_CALL.unpack(self._receive(_REST_OF_CALL.size))
            stack, arguments = words[:second], words[_MOST_FRAMES:][:third]
            call = ApiCall(name.rstrip(b"\0").decode(), first, tuple(stack), tuple(arguments))
            self._send(_Request.RETURN, self.answer(call))

    def _send(self, request: _Request, *words: int, payload: bytes | memoryview = b"") -> None:
        try:
            self._channel.sendall(_REQUEST.pack(request, *words, *[0] * (4 - len(words))) + payload)
        except ConnectionError:
            raise ProgramEnded from None

    def _receive(self, size: int) -> bytearray:
        contents = bytearray(size)
        rest = memoryview(contents)
        while rest:
            try:
                count = self._channel.recv_into(rest)
            except ConnectionError:
                count = 0
            if not count:
                raise ProgramEnded
            rest = rest[count:]
        return contents
