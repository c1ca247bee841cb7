"""What the IR says of tensor-core products and of tensor copies."""

from __future__ import annotations

from enum import Enum, IntEnum, auto

from .scalars import Scalar
from .structs import Struct


class Element(Enum):
    """The type of a matrix's elements, by its name in PTX and its width in bits."""

    B1 = "b1", 1
    S4 = "s4", 4
    U4 = "u4", 4
    S8 = "s8", 8
    U8 = "u8", 8
    E4M3 = "e4m3", 8
    E5M2 = "e5m2", 8
    F16 = "f16", 16
    BF16 = "bf16", 16
    TF32 = "tf32", 32
    F32 = "f32", 32
    S32 = "s32", 32
    F64 = "f64", 64

    def __init__(self, label: str, bits: int) -> None:
        self.label = label
        self.bits = bits
        self.word_bits = max(bits, 32)  # of the registers that hold it


class Family(Enum):
    WMMA = auto()
    MMA = auto()
    WGMMA = auto()


class Role(Enum):
    A = auto()
    B = auto()
    SUMS = auto()


class Product(Struct, frozen=True):
    """The form of `D = A * B + C` on one warp, where A is m by k, and B is k by n.

    A wmma's arguments are the addresses of the fragments A, B, C and D. An mma's are the registers of A, B and C, and
    then the address where those of D go. A wgmma's are whether it adds to the sums, the registers or the descriptor of
    A, the descriptor of B, and then the address of each register of the sums. Its m is 16, one warp's share.
    """

    family: Family
    m: int
    n: int
    k: int
    a: Element
    b: Element
    c: Element
    d: Element
    saturates: bool = False
    counts_differences: bool = False  # of single bits: it sums their xor, and not their product
    negates: bool = False
    describes_a: bool = False  # A is in shared memory
    transposes_a: bool = False  # in shared memory, neighbours are along m and not along k
    transposes_b: bool = False

    def words(self, role: Role, element: Element) -> int:
        """How many registers each lane has of a matrix."""
        elements = {Role.A: self.m * self.k, Role.B: self.k * self.n, Role.SUMS: self.m * self.n}[role]
        return elements * element.bits // element.word_bits // 32


class Arrangement(Struct, frozen=True):
    """The step between a wmma fragment and the wide pieces in which the lanes share the tile's loads and stores."""

    role: Role
    m: int
    n: int
    k: int
    element: Element
    by_rows: bool  # the tile's layout in memory
    piece_bytes: int
    fragment_bytes: int  # of each lane; a fragment of halves repeats its elements to fill them
    is_store: bool


MOST_DIMENSIONS = 5


class Field(IntEnum):
    """Where each part of a tensor map, and then the box's position, stands among a tensor copy's later arguments."""

    ADDRESS = 0
    IS_KNOWN = 1  # else the map's other fields mean nothing
    ELEMENT = 2  # a place in `MAP_ELEMENTS`
    DIMENSIONS = 3
    SWIZZLE = 4  # 0 for none, and else 1 to 3 for 32 to 128 bytes
    FILLS_WITH_NAN = 5
    SIZES = 6  # these have one entry for each dimension, the contiguous one first
    STRIDES = SIZES + MOST_DIMENSIONS  # in bytes; the first is not used
    BOX = STRIDES + MOST_DIMENSIONS
    STEPS = BOX + MOST_DIMENSIONS
    POSITION = STEPS + MOST_DIMENSIONS


TENSOR_FIELD_COUNT = Field.POSITION + MOST_DIMENSIONS

MAP_ELEMENTS = (
    *(Scalar.U8, Scalar.U16, Scalar.U32, Scalar.I32, Scalar.U64, Scalar.I64),
    *(Scalar.F16, Scalar.F32, Scalar.F64, Scalar.BF16, Scalar.F32),
)
"""The types that a bulk or tensor copy's element may name, numbered as `CUtensorMapDataType` numbers them."""
