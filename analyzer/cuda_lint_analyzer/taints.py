"""What a value rests on. A taint is a set of causes, held as the bits of an int."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from enum import Enum, auto

from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct

# These four are no assumptions. They say that the value could differ in a run that was not made.
BLOCK_X, BLOCK_Y, BLOCK_Z = 1, 2, 4
NULLABLE = 8  # from a pointer parameter, which is taken to be non-null
BLOCK = BLOCK_X | BLOCK_Y | BLOCK_Z
CUT = 16  # a loop was cut short, so the value is rough: only the simulator can vouch for a fault
SIGNAL = 32  # read from another thread by an atomic or volatile access
LASTING_DOUBT = 64  # an assertion has failed, or some threads made an unseen call that may wait for the others
UNSEEN_BARRIER = 512  # the whole block made such a call, which can only order what lies on its two sides
DOUBT = LASTING_DOUBT | UNSEEN_BARRIER
UNSET = 256  # from a variable that was never set, which the caller's real data most likely prevents
FROM_SHARED = 128  # read from shared memory, in a kernel that also shuffles
_FIRST_FREE = 10

HOLDS_CERTAIN_VALUES = "holds certain values"  # what is assumed of a buffer whose contents were made up


class Kind(Enum):
    GUESS = auto()  # a size or an argument that the code does not fix
    DATA = auto()  # the contents of memory
    OPAQUE = auto()  # a construct that was not understood: it never causes an alarm
    CALL = auto()  # an unseen function is taken to hold no barrier
    FORCED = auto()  # a branch was made to go the other way
    POISON = auto()  # an uninitialised value, or one from a lane that gave none


class Cause(Struct, frozen=True):
    kind: Kind
    key: Hashable  # for a guess, the name of the launch's part; for data, the buffer's
    text: str  # completes "assuming that ...", or names the construct
    site: Site = ()


class Causes:
    def __init__(self) -> None:
        self.masks = dict.fromkeys(Kind, 0)
        self.opaque = self.poison = self.assumed = 0  # as in `masks`, for the hot paths
        self._causes: list[Cause] = []
        self._bits: dict[tuple[Kind, Hashable], int] = {}

    def bit(self, kind: Kind, key: Hashable, text: str, site: Site = ()) -> int:
        if (kind, key) not in self._bits:
            self._bits[kind, key] = 1 << (_FIRST_FREE + len(self._causes))
            self._causes.append(Cause(kind, key, text, site))
            self.masks[kind] |= self._bits[kind, key]
            self.opaque, self.poison = self.masks[Kind.OPAQUE], self.masks[Kind.POISON]
            self.assumed = self.masks[Kind.GUESS] | self.masks[Kind.DATA]
        return self._bits[kind, key]

    def has(self, taint: int, kind: Kind) -> bool:
        return bool(taint & self.masks[kind])

    def of(self, taint: int, *kinds: Kind) -> Iterator[Cause]:
        for number, cause in enumerate(self._causes):
            if taint >> (_FIRST_FREE + number) & 1 and cause.kind in kinds:
                yield cause
