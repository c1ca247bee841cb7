"""Views the CPU tensor of any library as a NumPy array, through the DLPack protocol.

`np.from_dlpack` is not enough: it has no bfloat16 or 8-bit floats, and makes the tensors of older libraries read-only.
"""

from __future__ import annotations

import ctypes
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from cuda_lint_ir.structs import Struct

from ..buffers import Array

_HOST_DEVICES = (1, 3)  # kDLCPU, and kDLCUDAHost for pinned memory
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}  # NumPy's letter for each DLDataTypeCode that it has
_FOREIGN_TYPES = {4: "bfloat16", 10: "float8_e4m3fn", 12: "float8_e5m2"}  # the others that CUDA has
_READ_ONLY, _COPIED = 1, 2  # flags; writes to a copy would be lost
_MAJOR_VERSION = 1


@runtime_checkable
class Exporter(Protocol):
    def __dlpack__(self, **keywords: Any) -> object: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...


class Tensor(NamedTuple):
    """An array, with the name of its real element type. One that NumPy lacks is held as unsigned integers."""

    array: Array
    type_name: str


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _DLManagedTensorVersioned(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("dl_tensor", _DLTensor),
    )


class _Memory(Struct, frozen=True):
    """What NumPy makes an array from. The array keeps it, and so the capsule, which frees the tensor when it goes."""

    capsule: object
    __array_interface__: dict[str, object]


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def of_array(array: Array) -> Tensor:
    """A NumPy array as it is, unless a package such as ml_dtypes gave it a type that NumPy itself lacks."""
    name = array.dtype.name
    return Tensor(array.view(f"u{array.itemsize}") if name in _FOREIGN_TYPES.values() else array, name)


def view(exporter: Exporter) -> Tensor:
    """The tensor's own memory, with no copy. Raises BufferError, with a message that follows the argument's name."""
    if exporter.__dlpack_device__()[0] not in _HOST_DEVICES:
        raise BufferError("is not in the CPU's memory; copy it there first")
    capsule = _export(exporter)
    name = _capsule_name(capsule)
    address, flags = _capsule_pointer(capsule, name), 0
    if name == b"dltensor":
        tensor = _DLTensor.from_address(address)
    elif name == b"dltensor_versioned" and _DLManagedTensorVersioned.from_address(address).major == _MAJOR_VERSION:
        managed = _DLManagedTensorVersioned.from_address(address)
        tensor, flags = managed.dl_tensor, managed.flags
    else:
        raise BufferError(f"is exported in another form than DLPack {_MAJOR_VERSION}")
    if tensor.code not in (*_KINDS, *_FOREIGN_TYPES) or tensor.lanes != 1 or tensor.bits not in (8, 16, 32, 64, 128):
        raise BufferError(f"has an element type that is not supported (DLPack's code {tensor.code})")
    size, kind = tensor.bits // 8, _KINDS.get(tensor.code, "u")
    if (kind, size) == ("c", 4):
        kind, size = "V", 4  # NumPy has no complex half
    dtype, shape = np.dtype(f"{kind}{size}"), tuple(tensor.shape[: tensor.ndim])
    interface: dict[str, object] = {
        "version": 3,
        "typestr": dtype.str,
        "shape": shape,
        "strides": tuple(each * size for each in tensor.strides[: tensor.ndim]) if tensor.strides else None,
        "data": ((tensor.data or 0) + tensor.byte_offset, bool(flags & (_READ_ONLY | _COPIED))),
    }
    array = np.empty(shape, dtype) if 0 in shape else np.asarray(_Memory(capsule, interface))
    return Tensor(array, _FOREIGN_TYPES.get(tensor.code, dtype.name))


def _export(exporter: Exporter) -> object:
    try:
        try:
            return exporter.__dlpack__(max_version=(_MAJOR_VERSION, 1))
        except TypeError:  # the library is older than DLPack 1
            return exporter.__dlpack__()
    except (BufferError, RuntimeError) as error:
        raise BufferError(f"cannot be exported: {error}") from None
