"""The headers that need not be found: those that the prelude models, and those of the system and the toolkit."""

from __future__ import annotations

import re

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct

HEADER_NAME = re.compile(r'\s*(?:"([^"\n]+)"|<([^>\n]+)>)')
_MODELLED = re.compile(
    r"(?:.*/)?(?:cooperative_groups|cub|thrust|glm|ATen|c10|torch|crt|Eigen|boost|pybind11)(?:/.*|\.h)"
    r"|cuda/(?:std/.*|\w+)|Kokkos_\w+\.hpp|mma\.h|cuda_(?:runtime|runtime_api|fp16|bf16|fp8|pipeline)\.h|vector_(?:types|functions)\.h"
)
_SYSTEM = re.compile(
    r"""[\w/]+  # C++'s own have no suffix
    | (?: assert|complex|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal|std[a-z]+|strings?|time|wchar
        | alloca|dirent|dlfcn|execinfo|fcntl|getopt|libgen|malloc|memory|pthread|sched|semaphore|unistd
        | conio|direct|io|tchar|[wW]indows|\w*intrin|arm_neon|omp|mpi|Python
        | cuda | cudaTypedefs | cuComplex | cu(?:blas|dnn|fft|pti|rand|solver|sparse|tensor)\w* | npp\w* | nccl
        | cuda_(?:awbarrier\w*|device_runtime_api|fp[46]|gl_interop|occupancy|pipeline_primitives|profiler_api)
        | nv(?:ml|rtc|jpeg|shmemx?|ToolsExt\w*) | sm_\d+_\w+ | device_launch_parameters | math_constants | host_defines
        | (?:builtin|device|driver|library|surface|texture)_types
        | (?:common|device|device_atomic|driver|math|texture_fetch)_functions
        | (?:sys|bits|linux|arpa|netinet|GL|nvtx3)/.*
    )\.h""",
    re.VERBOSE,
)


class MissingHeader(Struct, frozen=True):
    """An `#include` whose file was not found, and that may hold something of the project's."""

    name: str
    span: Span  # of the name
    is_angled: bool

    @property
    def is_of_library(self) -> bool:
        """Whether it is CUTLASS's, which is worth supplying, but sets none of the project's macros."""
        return self.name.startswith(("cute/", "cutlass/"))


def is_modelled(name: str) -> bool:
    """Whether the prelude stands in for the header, even where a project has its own copy."""
    return bool(_MODELLED.fullmatch(name))


def is_system(name: str) -> bool:
    """Whether a header that was not found is a well-known one, which sets none of a project's macros."""
    return bool(_SYSTEM.fullmatch(name))
