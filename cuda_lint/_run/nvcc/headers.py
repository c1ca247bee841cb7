"""The toolkit's headers that only lead to one of ours, and those that refuse a library by name."""

from __future__ import annotations

import re
from collections.abc import Iterator

# Each of ours, and its other names. A word that ends in `/` or `_` goes before those after it.
_OTHER_NAMES = {
    "cuda_runtime.h": """
        builtin_types.h channel_descriptor.h cuda_device_runtime_api.h cuda_profiler_api.h device_atomic_functions.h
        device_functions.h device_launch_parameters.h device_types.h driver_functions.h library_types.h
        math_functions.h surface_types.h texture_types.h texture_fetch_functions.h vector_functions.h
        sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_atomic_functions.h sm_60_atomic_functions.h
        crt/ host_defines.h
    """,
    "cuda.h": "cudaTypedefs.h",
    "cuda_fp16.h": "cuda_bf16.h cuda_fp16.hpp cuda_bf16.hpp",
    "curand_kernel.h": "curand.h",
    "cublas_v2.h": "cublas_api.h",
    "nvToolsExt.h": "nvtx3/ nvToolsExt.h",
    "cuda_lint/device_types.h": """
        cooperative_groups.h mma.h cuda_awbarrier.h cuda_awbarrier_primitives.h cuda_pipeline.h
        cuda_pipeline_primitives.h
        cooperative_groups/ memcpy_async.h reduce.h scan.h
        cuda/ atomic barrier cmath functional latch pipeline ptx semaphore
    """,
    "cuda_lint/thrust/algorithms.h": """
        thrust/ adjacent_difference.h advance.h binary_search.h complex.h copy.h count.h device_free.h device_malloc.h
        device_ptr.h device_reference.h device_vector.h distance.h equal.h execution_policy.h extrema.h fill.h find.h
        for_each.h functional.h gather.h generate.h host_vector.h inner_product.h logical.h memory.h merge.h mismatch.h
        pair.h partition.h random.h reduce.h remove.h replace.h reverse.h scan.h scatter.h sequence.h sort.h swap.h
        system_error.h tabulate.h transform.h transform_reduce.h transform_scan.h tuple.h unique.h
        version.h
        thrust/iterator/ constant_iterator.h counting_iterator.h discard_iterator.h iterator_traits.h
        permutation_iterator.h reverse_iterator.h transform_iterator.h zip_iterator.h
        thrust/system/cuda/ execution_policy.h error.h
    """,
    "cuda_lint/cub.h": """
        cub/ cub.cuh util_allocator.cuh util_type.cuh util_ptx.cuh version.cuh
        cub/thread/ thread_operators.cuh thread_load.cuh thread_store.cuh
        cub/warp/warp_ exchange.cuh load.cuh merge_sort.cuh reduce.cuh scan.cuh store.cuh
        cub/block/block_ adjacent_difference.cuh discontinuity.cuh exchange.cuh histogram.cuh load.cuh merge_sort.cuh
        radix_rank.cuh radix_sort.cuh reduce.cuh scan.cuh shuffle.cuh store.cuh
        cub/device/device_ histogram.cuh merge_sort.cuh partition.cuh radix_sort.cuh reduce.cuh run_length_encode.cuh
        scan.cuh segmented_reduce.cuh select.cuh
    """,
}
# `cuda::std` is `std` here.
_STANDARD = """
    algorithm array atomic bit cassert cfloat chrono climits cmath complex cstddef cstdint cstdlib functional limits
    numeric optional span tuple type_traits utility variant
"""
_REFUSED = {
    "cuBLASLt": "cublasLt.h",
    "cuBLAS's interface from before CUDA 4": "cublas.h",
    "cuDNN": "cudnn.h",
    "cuFFT": "cufft.h cufftXt.h",
    "cuSOLVER": "cusolverDn.h cusolverSp.h",
    "cuSPARSE": "cusparse.h cusparse_v2.h",
    "cuTENSOR": "cutensor.h",
    "NCCL": "nccl.h",
    "NPP": "npp.h nppi.h npps.h",
    "nvJPEG": "nvjpeg.h",
    "NVML": "nvml.h",
    "NVRTC": "nvrtc.h",
    "sharing with OpenGL": "cuda_gl_interop.h cudaGL.h",
}

_NAME = r"cu(?:da)?[A-Z]\w+|cu(?:blas|rand)\w+|CU\w+"
_HEADER = r"(?:cuda|cub|thrust|nvtx3|cooperative_groups)/[\w/.]+|cu(?:da|blas|rand)\w*\.h"
_LIBRARY = r"(?:thrust|cub|cuda)(?:::\w+)*"
# How g++ and clang++ say that such a name or header is missing.
_MISSING = re.compile(
    rf"""'({_NAME})'\ (?:was\ not\ declared|does\ not\ name|has\ not\ been)
    | (?:undeclared\ identifier|unknown\ type\ name)\ '({_NAME})'
    | error:\ '?({_HEADER})(?::\ No\ such\ file|'\ file\ not\ found)
    | '(\w+)'\ (?:is\ not\ a\ member\ of|in\ namespace|in)\ '({_LIBRARY})'""",
    re.VERBOSE,
)


def missing_from(diagnostics: str) -> list[str]:
    """The parts of NVIDIA's toolkit that a compiler's errors name as missing."""
    found = _MISSING.findall(re.sub("[\u2018\u2019]", "'", diagnostics))
    return list(dict.fromkeys("::".join(filter(None, reversed(each))) for each in found))


def generated() -> Iterator[tuple[str, str]]:
    """Each header's name and text."""
    for ours, names in _OTHER_NAMES.items():
        prefix = ""
        for name in names.split():
            if name.endswith(("/", "_")):
                prefix = name
            else:
                yield prefix + name, f"#include <{ours}>\n"
    for name in _STANDARD.split():
        yield f"cuda/std/{name}", f"#include <{name}>\n#include <cuda_lint/device_types.h>\n"
    for library, names in _REFUSED.items():
        yield from ((name, f'#error "cuda-lint does not support {library}"\n') for name in names.split())
