"""Every rule of the front end that goes by how a name is spelled.

They apply only to names whose meaning is out of sight: an undefined macro, a function with no definition, a template
parameter that nothing supplies. A rule may choose a guess, which a finding then names, or lower a finding's confidence.
None may drop a finding. `docs/supported.md` lists them for users.
"""

from __future__ import annotations

import re
from enum import Enum


class Spelling(Enum):
    """What an undeclared name is taken for. Each pattern has to match the whole name."""

    # In front of a declaration, or in the middle of a statement
    KERNEL_MACRO = r"(?!.*(?:API|EXPORT))_*(?:[A-Z0-9]+_)*(?:GLOBAL|KERNEL)(?:_F(?:UNC\w*|N))?_*"  # is `__global__`
    DEVICE_MACRO = r"(?!.*(?:API|EXPORT))[A-Z0-9_]*(?:DEVICE|CUDA|GPU|(?<![A-Z])HDI?(?![A-Z]))[A-Z0-9_]*"
    HINT_MACRO = r".*(?:UNROLL|PRAGMA).*"  # before a loop, it changes nothing
    TYPE = r".*_t"  # in parentheses, it is a cast

    # Called on either side
    ROUNDING_DIVISION = r"(?i:(?:.*(?:::|_))?i?(?:(?:ceil|up)_?div|div(?:ide)?_?(?:ceil|(?:round_?)?up)|cdiv))"
    ROUNDING_UP = r"(?i:(?:.*(?:::|_))?i?(?:align_?(?:to|up)|round_?up(?:_safe|_to)?))"

    # Called on the device
    BARRIER = (  # the kernel is partial, and a race across the call is only info
        r"(?i:(?:.*(?:[_:]|block|thread|warp|grid|cta|group))?(?:sync(?:hroni[sz]e|threads|warp|block)?|m?barrier|arrive|wait)"
        r"(?:_?(?:all|threads?|blocks?|warps?|group|cta|grid|and_wait|parity|\d+))?_*)"
        r"|.*(?:cp_async_bulk|tensormap|(?<![a-z])tma_).*"
    )
    CUTE_FUNCTION = r"make_\w+|local_\w+|copy\w*|gemm|cp_async\w*|tiled?_\w+|partition_\w+|clear|recast|axpby"
    HELPER_VECTOR = r"(?:make_)?(?:float|u?int)[2-4]|lerp|clamp"  # is from the CUDA samples' helper_math.h

    # Called on the host
    RUNTIME_CALL = r"cuda[A-Z](?!.*(?:String|Name|Desc|Query))\w+"  # succeeds
    TAKES_VALUES = (  # cannot change a variable whose address it is not given
        r"(?!std::(?:swap|tie|getline|from_chars|exchange)$)"
        r"(?:(?:cu|nccl|MPI_|gl|mem|str|omp_|nvshmem|[cm]alloc|realloc|assert).*|.*(?:print|::).*|[A-Z0-9_]+)"
    )
    ALLOCATOR = r"(?i:(?!.*realloc)(?:.*::|\w*)alloc(?:ate)?(?:_?(?:async|bytes|raw|memory|device|gpu|cuda))*)"
    MAY_TAKE_OBJECTS = r"(?!(?:std|thrust|cub|cuda|at|c10|torch)::)\w+::.*"  # of those, one that may change an object
    READING_MACRO = r".*(?:CHECK|ASSERT|EXPECT|REQUIRE|ENFORCE|LOG|PRINT|DEBUG|INFO|WARN|ERROR|TRACE|UNUSED|DISPATCH).*"
    STREAM = r"(?is:.*(?:c(?:in|out|err)|stream|file|log).*|[io]?[sf]s?\b.*|(?:in|out).*)"  # `>>` reads from it

    # Used as a value or a type
    SIZE_MACRO = r".*(?:SIZE|DIM|LEN|WIDTH|HEIGHT|THREAD|BLOCK|TILE|WARP|NUM|COUNT|RADIUS|ROWS|COLS|BINS|UNROLL).*"
    WARP_SIZE = r"(?i:.*(?:warp_?size|wave_?size|lanes).*)"
    INTEGER_TYPE = r"(?i:.*(?:ind|idx|id_?t|int(?!er)|offset|count|size|key|label).*)"  # else a type is a float
    POINTER_TYPE = r"(?:.*[a-z]It|(?i:.*(?:iter(?:ator)?|ptr|pointer)|it))(?i:_?t(?:ype)?)?\d*"
    NUMBER_MEMBER = (
        r"(?i:(?:size|index|idx?|key|value|mapped|difference|offset|data|scalar|element)_?t(?:ype)?|dtype\w*)"
    )
    FLAG_MEMBER = r"(?:use|is|has|enable)_\w+|k?(?:Use|Is|Has|Enable)[A-Z]\w*"  # is true
    FUNCTION_TYPE = (
        r"(?:\w*(?:Lambda|Op|Fn|Func|Functor|Function|Comparator|Compare|Predicate|Equal|Hash(?:er)?))(?:T|Type|_t)?"
    )
    COMPARISON = r"(?i:.*(?:co?mp|less|greater|equal|pred).*)"  # a function object that gives a bool

    def matches(self, name: str) -> bool:
        return re.fullmatch(self.value, name) is not None


def is_macro(word: str) -> bool:
    """Whether an undeclared word is taken for a macro from a missing header, where the syntax needs one."""
    return word.isupper()


# The values that are tried for a number that nothing defines, by the first pattern that is found in its name.
_TEMPLATE_VALUES = [
    (r"warp_?size|lanes", (32, 32, 32)),
    (r"warps", (4, 8, 2)),
    (r"thread(?!_?[mn]\b)|block_?(size|dim)?$|^nt$|^tpb$", (256, 128, 32)),
    (r"^b[mn]$|head|^d$|cols", (64, 128, 32)),
    (r"^t[mn]$|vec|pack|items|unroll|per_|width|radius", (4, 8, 2)),
    (r"stage|dim", (2, 3, 4)),
    (r"pad", (0, 8, 1)),
    (r"", (16, 32, 1)),
]
_MACRO_VALUES = [
    (r"warp_?size|wave_?size|lanes", 32),
    (r"pad", 1),
    (r"stage|dims?$(?<!_dim)(?<!blockdim)|^_*b[a-jl]_*$", 2),
    (r"warps|vec|unroll|items|per_thread|radius|halo|^t[mn]$", 4),
    (r"tile|chunk|^bk$", 16),
    (r"thread|block_?(size|dim)$|tpb|bins|max", 256),
    (r"", 64),
]


def template_values(parameter: str) -> tuple[int, ...]:
    """A template parameter's value in each of the instances that are tried."""
    return next(values for pattern, values in _TEMPLATE_VALUES if re.search(pattern, parameter, re.IGNORECASE))


def macro_value(name: str) -> int:
    """The first value that is tried for an undefined size."""
    return next(value for pattern, value in _MACRO_VALUES if re.search(pattern, name, re.IGNORECASE))
