"""Models of the arrays of NumPy, CuPy, PyCUDA and PyTorch: their shapes, their types, and whether they are new."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import replace

from ..text import Text
from . import members, terms
from .machine import Machine
from .terms import Unknown, Value
from .values import ABSENT, Array, Contents, DType, External, List

if TYPE_CHECKING:
    from .calls import Arguments

_LIBRARIES = frozenset({"numpy", "cupy", "torch", "pycuda", "ctypes"})
_WIDTHS = {8: "char", 16: "short", 32: "int", 64: "long long"}
_ALL = [
    *(DType(f"int{bits}", bits // 8, "signed " * (bits == 8) + name) for bits, name in _WIDTHS.items()),
    *(DType(f"uint{bits}", bits // 8, f"unsigned {name}") for bits, name in _WIDTHS.items()),
    DType("bool", 1, "bool"),
    DType("float16", 2, "__half"),
    DType("bfloat16", 2, "__nv_bfloat16"),
    DType("float32", 4, "float"),
    DType("float64", 8, "double"),
    DType("complex64", 8, "float2"),
    DType("complex128", 16, "double2"),
]
_DTYPES = {each.name: each for each in _ALL}
_OTHER_NAMES = {
    "bool": "bool_ c_bool ?",
    "int8": "byte i1 b c_int8",
    "uint8": "ubyte u1 B c_uint8",
    "int16": "short i2 h c_short",
    "int32": "intc i4 i c_int c_int32",
    "uint32": "uintc u4 I c_uint c_uint32",
    "int64": "int int_ intp long longlong i8 l q c_long c_longlong c_int64",
    "uint64": "uint uintp ulonglong u8 L Q c_size_t c_void_p c_ulonglong c_uint64",
    "float16": "half f2 e",
    "float32": "single f4 f c_float",
    "float64": "float float_ double f8 d c_double",
    "complex64": "csingle cfloat c8 F",
    "complex128": "complex cdouble c16 D",
}
_DTYPES |= {alias: _DTYPES[name] for name, aliases in _OTHER_NAMES.items() for alias in aliases.split()}
_TORCH_NAMES = {"float": "float32", "int": "int32"}
BYTE, _INT, _SINGLE, _DOUBLE = (_DTYPES[each] for each in ("uint8", "int64", "float32", "float64"))

_CONTENTS = {"empty": Contents.UNWRITTEN, "zeros": Contents.ZEROS}
_FILLED = {"empty": 1, "zeros": 1, "ones": 1, "ndarray": 1, "GPUArray": 1, "full": 2}  # and where the dtype stands
_SAME_DATA = frozenset(
    {
        "asarray",
        "asanyarray",
        "array",
        "ascontiguousarray",
        "asfortranarray",
        "asnumpy",
        "copy",
        "to_gpu",
        "to_gpu_async",
    }
    | {"to_device", "In", "Out", "InOut", "from_numpy", "tensor", "as_tensor", "from_dlpack", "clone", "contiguous"}
    | {"cuda", "cpu", "numpy", "detach", "get", "astype", "to", "type", "requires_grad_", "pin_memory"}
)
_POINTERS = frozenset({"data", "ptr", "gpudata", "ctypes", "handle"})


def named_dtype(module: External, name: str) -> DType | None:
    """The type that a member of a library stands for, such as `numpy.float32`."""
    if module.name not in _LIBRARIES or len(name) < 3:
        return None
    return _DTYPES.get(_TORCH_NAMES.get(name, name) if module.name == "torch" else name)


def dtype(value: Value) -> Value:
    """What a value means as a `dtype` argument."""
    name = value.string if isinstance(value, Text) else value.name if isinstance(value, External) else ""
    return _DTYPES.get(name.lstrip("<=") if name != "?" else name, value)


def is_shape(value: Unknown) -> bool:
    return value.owner is not None and value.owner.parts.get("shape") is value


def count(shape: Value) -> Value:
    """The number of elements in an array of this shape."""
    if isinstance(shape, Unknown):
        return shape.part("count", f"{shape.owner.name}.size" if shape.owner else f"the size of {shape.name}")
    return terms.product(shape) if isinstance(shape, tuple) and all(map(terms.is_number, shape)) else Unknown("a size")


def _shape_of(value: Value) -> Value:
    if isinstance(value, Array | Unknown):
        return value.shape if isinstance(value, Array) else value.attribute("shape")
    if isinstance(value, tuple | List) and (items := members.items(value)):
        inner = _shape_of(items[0])
        return (len(items), *inner) if isinstance(inner, tuple) else Unknown("a shape")
    return () if isinstance(value, int | float) else Unknown("a shape")


def _dtype_of(value: Value) -> Value:
    return (
        value.dtype
        if isinstance(value, Array)
        else value.attribute("dtype")
        if isinstance(value, Unknown)
        else Unknown("dtype")
    )


def _given_shape(values: Sequence[Value]) -> Value:
    """The shape that is written as `(2, 3)` or as `2, 3`. A single unknown may be a size or a whole shape."""
    if len(values) == 1 and isinstance(values[0], Unknown) and (is_shape(values[0]) or "shape" in values[0].name):
        return values[0]
    sizes = members.items(values[0]) if len(values) == 1 and not terms.is_number(values[0]) else values
    return tuple(sizes) if sizes is not None and all(map(terms.is_number, sizes)) else Unknown("a shape")


def length(value: Value, call: Arguments) -> Value:
    if isinstance(value, Unknown) and is_shape(value):
        return value.attribute("ndim")
    return members.item(call.m, _shape_of(value), 0, call.node)


def attribute_of_unknown(owner: Unknown, name: str) -> Value:
    if name == "size":
        return count(owner.attribute("shape"))
    if name == "nbytes":
        return terms.apply("*", count(owner.attribute("shape")), owner.attribute("dtype").attribute("itemsize"))
    return (
        owner.attribute("dtype").attribute(name)
        if name == "itemsize" and "dtype" not in owner.name
        else owner.attribute(name)
    )


def attribute(m: Machine, owner: Array | DType, name: str) -> Value:
    if isinstance(owner, DType):
        known = {"itemsize": owner.size, "name": Text.made(owner.name), "type": owner, "dtype": owner}
        return known.get(name, ABSENT)
    match name:
        case "shape" | "dtype":
            return getattr(owner, name)
        case "size":
            return count(owner.shape)
        case "ndim" if isinstance(owner.shape, tuple):
            return len(owner.shape)
        case "itemsize":
            return _item_size(owner.dtype)
        case "nbytes":
            return terms.apply("*", count(owner.shape), _item_size(owner.dtype))
        case "T" if isinstance(owner.shape, tuple):
            return _view(m, owner, owner.shape[::-1])
    return owner if name in _POINTERS else ABSENT


def _item_size(of: Value) -> Value:
    return (
        of.size
        if isinstance(of, DType)
        else of.attribute("itemsize")
        if isinstance(of, Unknown)
        else Unknown("itemsize")
    )


def _view(m: Machine, array: Value, shape: Value) -> Array:
    m.touch(array)
    return Array(shape, _dtype_of(array))


def combined(sign: str, a: Value, b: Value) -> Value:
    """The result of arithmetic on an array. With a pointer it gives another pointer, so the result is unknown."""
    array, other = (a, b) if isinstance(a, Array) else (b, a)
    assert isinstance(array, Array)
    array.contents = Contents.UNKNOWN
    is_alike = isinstance(other, Array) and (other.shape, other.dtype) == (array.shape, array.dtype)
    is_scaled = isinstance(other, int | float) and (sign in ("*", "/") or isinstance(other, float))
    is_float = isinstance(array.dtype, DType) and "float" in array.dtype.name
    return (
        Array(array.shape, array.dtype if is_float else Unknown("dtype"))
        if sign and (is_alike or is_scaled)
        else ABSENT
    )


def convert(callee: Value, call: Arguments) -> Value:
    """The result of calling a type, as in `numpy.int32(n)`."""
    is_type = isinstance(callee, DType) or (isinstance(callee, Unknown) and callee.name.endswith("type"))
    if not is_type or len(call.positional) != 1:
        return ABSENT
    value = call.positional[0]
    if terms.is_number(value):
        return terms.apply("int", value) if isinstance(callee, DType) and "int" in callee.name else value
    is_pointer = isinstance(callee, DType) and callee.name in ("int64", "uint64") and isinstance(value, Array)
    return Unknown("a pointer") if is_pointer and call.m.escape(value) is None else Array(_shape_of(value), callee)


def call(callee: External, call: Arguments) -> Value:
    """`ABSENT` where there is no model."""
    if callee.package not in _LIBRARIES:
        return ABSENT
    m, name, first, is_torch = call.m, callee.last, call.get(0), callee.package == "torch"
    default = _SINGLE if is_torch or "curandom" in callee.name else _DOUBLE

    def new(shape: Value, at: int | None, usual: Value = default, kind: str = "") -> Array:
        given = call.get(None if is_torch else at, "dtype", default=None)
        return Array(shape, usual if given is None else dtype(given), _CONTENTS.get(kind, Contents.UNKNOWN), m.epoch)

    kind = name.removeprefix("pagelocked_").removeprefix("managed_")
    if kind in _FILLED and (kind in _CONTENTS or not call.keywords.keys() & {"memptr", "gpudata", "buffer"}):
        is_spread = is_torch and kind != "full" and call.positional
        shape = _given_shape(call.positional if is_spread else [call.get(0, "shape", "size")])
        is_on_host = callee.package == "numpy" or kind != name
        return new(shape, _FILLED[kind], Unknown("dtype") if kind == "full" else default, "" if is_on_host else kind)
    if name.endswith("_like") and name != "mem_alloc_like" and "shape" not in call.keywords:
        kind = "" if callee.package == "numpy" else name.removesuffix("_like")
        return new(_shape_of(first), 2 if name == "full_like" else 1, _dtype_of(first), kind)
    match name:
        case "dtype":
            return dtype(first)
        case "dtype_to_ctype" | "get_typename" if isinstance(known := dtype(first), DType):
            is_complex = known.name.startswith("complex")
            return Text.made(f"thrust::complex<{known.spelling.removesuffix('2')}>" if is_complex else known.spelling)
        case "ndim" | "shape" | "size" if len(call.values) == 1 and isinstance(first, Array | Unknown):
            return members.attribute(m, first, name, call.node)
        case "sizeof" if isinstance(first, DType):
            return first.size
        case "mem_alloc" | "alloc" | "mem_alloc_like":
            size = attribute(m, first, "nbytes") if isinstance(first, Array) else first
            return Array((size,), BYTE, Contents.UNWRITTEN, m.epoch) if terms.is_number(size) else ABSENT
        case "arange" if 1 <= len(call.positional) <= 3 and all(map(terms.is_number, call.positional)):
            start, stop = [0, *call.positional][:2] if len(call.positional) == 1 else call.positional[:2]
            size = terms.apply("ceil", terms.apply("/", terms.apply("-", stop, start), call.get(2, "step", default=1)))
            return new((size,), None, default if any(isinstance(each, float) for each in call.positional) else _INT)
        case "linspace" if terms.is_number(size := call.get(2, "num", "steps", default=50)):
            return new((size,), None)
        case "eye" | "identity" if terms.is_number(first) and terms.is_number(
            columns := call.get(1, "M", default=first)
        ):
            return new((first, columns), None)
        case "rand" | "randn" if call.positional:
            return new(_given_shape(call.positional[: 1 if "curandom" in callee.name else None]), None)
        case "random" | "random_sample" | "standard_normal" | "uniform" | "normal" | "randint":
            at = 0 if name.startswith(("random", "standard")) else len(call.positional) - 1 if is_torch else 2
            size = call.get(at, "size")
            return ABSENT if size is ABSENT else new(_given_shape([size]), None, _INT if name == "randint" else default)
        case "reshape" | "ravel" | "flatten" if call.positional:
            return method(first, name, replace(call, positional=call.positional[1:]))
        case _ if name in _SAME_DATA and call.positional:
            return _same_data(first, call.get(1 if "array" in name else None, "dtype", default=None), call)
    return ABSENT


def _same_data(value: Value, new_dtype: Value, call: Arguments) -> Value:
    """An array that was copied, moved or converted."""
    call.m.touch(value)
    if new_dtype is None and isinstance(value, Array | Unknown):
        return value
    return Array(_shape_of(value), _dtype_of(value) if new_dtype is None else dtype(new_dtype))


def method(receiver: Value, name: str, call: Arguments) -> Value:
    """A method of an array, or of something unknown that is then taken for one. `ABSENT` where there is no model."""
    m, shape = call.m, _shape_of(receiver)
    match name:
        case "size" if isinstance(axis := call.get(0, "dim"), int) or axis is ABSENT:
            return shape if axis is ABSENT else members.item(m, shape, axis, call.node)
        case "numel" | "nelement":
            return count(shape)
        case "element_size":
            return _item_size(_dtype_of(receiver))
        case "data_ptr" | "get_device_pointer":
            return receiver
        case "ravel" | "flatten" if not call.values:
            return _view(m, receiver, (count(shape),))
        case "reshape" | "view" if call.positional and not isinstance(dtype(call.positional[0]), DType):
            return _view(m, receiver, _reshaped(shape, _given_shape(call.positional)))
        case "float" | "double" | "half" | "int" | "long" | "bfloat16" if not call.values:
            return _same_data(receiver, named_dtype(External("torch"), name), call)
        case "new_zeros" | "new_empty" | "new_ones" | "new_full" | "new":
            sizes = _given_shape(call.positional[: 1 if name == "new_full" else None])
            contents = _CONTENTS.get(name.removeprefix("new_"), Contents.UNKNOWN)
            return Array(sizes, dtype(call.get(None, "dtype", default=_dtype_of(receiver))), contents, m.epoch)
        case "astype" | "type" if call.values:
            return _same_data(receiver, call.get(0, "dtype"), call)
        case "to":
            types = [each for each in map(dtype, call.values) if isinstance(each, DType)]
            is_moved = all(
                isinstance(each, Text | bool) or "device" in getattr(each, "name", "") for each in call.values
            )
            return _same_data(receiver, types[0] if types else None if is_moved else Unknown("dtype"), call)
        case _ if name in _SAME_DATA and not call.values and name != "type":
            return _same_data(receiver, None, call)
    if isinstance(receiver, Array):
        m.touch((receiver, *call.values))
        if name.startswith("resize"):
            receiver.shape = Unknown("a shape")
        return receiver if name.endswith("_") else call.unknown()
    return ABSENT


def _reshaped(old: Value, new: Value) -> Value:
    if not isinstance(new, tuple) or -1 not in new:
        return new
    rest = terms.apply("//", count(old), terms.product(each for each in new if each != -1))
    return tuple(rest if each == -1 else each for each in new)
