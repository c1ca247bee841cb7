"""What host code asks of the CUDA runtime and of frameworks, as far as the checker follows it."""

from __future__ import annotations

from enum import Enum

from .scalars import Scalar


class HostOp(Enum):
    """A call that only host code makes. The prelude spells it `__cl_host_NAME`, and `SIGNATURES` has its types."""

    ALLOCATE = "allocate"  # a new device buffer
    CLEAR = "clear"  # (pointer): the buffer is set to zeros
    OVERWRITE = "overwrite"  # (pointer): what it points into is no longer known
    OPT_IN = "opt_in"  # (kernel, bytes of dynamic shared memory); gives the runtime's status
    LAST_STATUS = "last_status"  # gives that of the latest opt-in, if nothing was launched since
    DEVICE_LIMIT = "device_limit"  # (index into `devices.QUERIES`)


_PTR = Scalar.PTR
SIGNATURES: dict[HostOp, tuple[tuple[Scalar, ...], Scalar | None]] = {
    HostOp.ALLOCATE: ((), _PTR),
    HostOp.CLEAR: ((_PTR,), None),
    HostOp.OVERWRITE: ((_PTR,), None),
    HostOp.OPT_IN: ((_PTR, Scalar.I64), Scalar.I32),
    HostOp.LAST_STATUS: ((), Scalar.I32),
    HostOp.DEVICE_LIMIT: ((Scalar.U32,), Scalar.I64),
}
"""The types of each operation's arguments and of its result."""
