"""What host code asks of the CUDA runtime and of frameworks, as far as the checker follows it."""

from __future__ import annotations

from enum import Enum, IntEnum

from .scalars import Scalar


class HostOp(Enum):
    """A call that only host code makes. The prelude spells it `__cl_host_NAME`, and `SIGNATURES` has its types."""

    ALLOCATE = "allocate"  # (bytes, Allocator)
    FREE = "free"  # (pointer, Allocator)
    COPY = "copy"  # (target, its extent in bytes, source, its extent, Direction)
    FILL = "fill"  # (target, its extent in bytes, the byte)
    REGISTER = "register"  # (pointer): both the host and kernels may use this memory from now on
    EXPOSE = "expose"  # (pointer): code out of sight may write the device's buffers that it leads to
    DEFER = "defer"  # the launches from here on may run later than they are made
    OPT_IN = "opt_in"  # (kernel, bytes of dynamic shared memory); gives the runtime's status
    LAST_STATUS = "last_status"  # gives that of the latest opt-in or launch
    DEVICE_LIMIT = "device_limit"  # (index into `devices.QUERIES`)
    # A framework's tensor is of a type that is not known, so it is an integer that only tells tensors apart.
    TENSOR_NEW = "tensor_new"  # one with no axis yet
    TENSOR_AXIS = "tensor_axis"  # (tensor, size): adds an axis to a new one
    TENSOR_LIKE = "tensor_like"  # (tensor): a new one of the same shape
    TENSOR_RESIZE = "tensor_resize"  # (tensor): its shape is no longer known
    TENSOR_RANK = "tensor_rank"  # (tensor)
    TENSOR_COUNT = "tensor_count"  # (tensor): its number of elements
    TENSOR_SIZE = "tensor_size"  # (tensor, axis)
    TENSOR_STRIDE = "tensor_stride"  # (tensor, axis)
    TENSOR_DATA = "tensor_data"  # (tensor, bytes in an element or 0)


class Allocator(IntEnum):
    """The numbers are those in the prelude's `host_memory.cuh`."""

    DEVICE = 0
    MANAGED = 1
    PINNED = 2
    HOST = 3
    UNSEEN = 4  # a function with no definition, which is taken for an allocator


class Direction(IntEnum):
    """`cudaMemcpyKind`."""

    HOST_TO_HOST = 0
    HOST_TO_DEVICE = 1
    DEVICE_TO_HOST = 2
    DEVICE_TO_DEVICE = 3
    DEFAULT = 4


_PTR, _INT, _LONG, _SIZE = Scalar.PTR, Scalar.I32, Scalar.I64, Scalar.U64
SIGNATURES: dict[HostOp, tuple[tuple[Scalar, ...], Scalar | None]] = {
    HostOp.ALLOCATE: ((_SIZE, _INT), _PTR),
    HostOp.FREE: ((_PTR, _INT), None),
    HostOp.COPY: ((_PTR, _SIZE, _PTR, _SIZE, _INT), None),
    HostOp.FILL: ((_PTR, _SIZE, _INT), None),
    HostOp.REGISTER: ((_PTR,), None),
    HostOp.EXPOSE: ((_PTR,), None),
    HostOp.DEFER: ((), None),
    HostOp.OPT_IN: ((_PTR, _LONG), _INT),
    HostOp.LAST_STATUS: ((), _INT),
    HostOp.DEVICE_LIMIT: ((Scalar.U32,), _LONG),
    HostOp.TENSOR_NEW: ((), _INT),
    HostOp.TENSOR_AXIS: ((_INT, _LONG), None),
    HostOp.TENSOR_LIKE: ((_INT,), _INT),
    HostOp.TENSOR_RESIZE: ((_INT,), None),
    HostOp.TENSOR_RANK: ((_INT,), _LONG),
    HostOp.TENSOR_COUNT: ((_INT,), _LONG),
    HostOp.TENSOR_SIZE: ((_INT, _LONG), _LONG),
    HostOp.TENSOR_STRIDE: ((_INT, _LONG), _LONG),
    HostOp.TENSOR_DATA: ((_INT, _LONG), _PTR),
}
"""The types of each operation's arguments and of its result."""
