"""Writes a launch from Python as a C++ host function, so that the checker finds it as it finds any other.

```cpp
void python_launch_1(void* samples) {
  long n = __embedded_unknown("samples.size");
  assert(((n % 4) == 0));
  void* out; cudaMalloc(&out, (n * 4));
  scale<<<dim3(((n + 255) / 256)), dim3(256), 0>>>(samples, out, n);
}
```
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import cpp
from .placeholders import Filled
from .python import arrays, terms
from .python.terms import Term, Unknown, Value
from .python.values import ABSENT, Array, Buffer, Contents, DType, Launch
from .text import Text

_SMALLEST_LIMIT = 64  # a comparison with a smaller number tests a version or a rank, and not a size against a limit
_UNKNOWN_TYPE = "python_object"  # it is not declared, so a value of it converts to whatever a parameter needs
_ORIGINAL = "python_data"


class Callee(NamedTuple):
    name: str  # with its template arguments
    pointers: Sequence[bool] | None  # which of its parameters are pointers, where its head can be read
    is_generic: bool  # some template arguments are left to be deduced


def function(launch: Launch, number: int, callee: Callee, source: Filled, has_opt_in: bool) -> Text:
    """With `has_opt_in`, the script asks for more shared memory somewhere, perhaps for this kernel."""
    return Text.made(_Writer(launch, callee, source).function(number, has_opt_in), launch.span)


def instantiation(names: Sequence[str], origin: Text) -> Text:
    """A function that shows which instances of templates are compiled."""
    uses = "".join(f"  python_compiles({each});\n" for each in names)
    return Text.made(f"\nvoid python_instances() {{\n{uses}}}\n" if names else "", origin.origin(0, 0))


class _Writer:
    def __init__(self, launch: Launch, callee: Callee, source: Filled) -> None:
        self._launch = launch
        self._callee = callee
        self._names: dict[Value, str] = dict(source.macros)
        self._macros = source.macros
        self._has_guessed_types = bool(source.types)
        self._taken = {*re.findall(r"#\s*define\s+(\w+)", source.text.string), *re.findall(r"\w+", callee.name)}
        self._taken |= {
            *source.macros.values(),
            "dim3",
            "assert",
            "ceil",
            "floor",
            "sqrt",
            "log",
            "log2",
            "pow",
            "rint",
        }
        self._shown: set[str] = set()
        self._parameters: list[str] = []
        self._lines: list[str] = []
        given = launch.arguments or ()
        pointers = callee.pointers if callee.pointers is not None and len(callee.pointers) == len(given) else None
        self._is_pointer: Sequence[bool | None] = pointers or [None] * len(given)
        numbers = (each for each, is_pointer in zip(given, self._is_pointer, strict=True) if not is_pointer)
        self._sizes = terms.unknowns(launch.grid, launch.block, launch.shared_bytes, *numbers)

    def function(self, number: int, has_opt_in: bool) -> str:
        launch, kernel = self._launch, self._callee.name
        self._conditions()
        grid, block = self._dimensions(launch.grid, "grid"), self._dimensions(launch.block, "block")
        shared = self._shared_bytes(launch.shared_bytes)
        self._lines += (f"assert({each});" for each in self._sanity(has_opt_in))
        if launch.shared_limit is not ABSENT or (has_opt_in and launch.shared_bytes != 0):
            limit = shared if launch.shared_limit is ABSENT else self._shared_bytes(launch.shared_limit)
            self._lines.append(f"cudaFuncSetAttribute({kernel}, cudaFuncAttributeMaxDynamicSharedMemorySize, {limit});")
        arguments = [self._argument(*each) for each in zip(launch.arguments or (), self._is_pointer, strict=True)]
        if launch.arguments is None:
            arguments = [
                self._argument(Unknown(f"argument {at}"), each)
                for at, each in enumerate(self._callee.pointers or (), 1)
            ]
        if launch.is_cooperative:
            self._lines.append("cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative, {1}};")
            self._lines.append(f"cudaLaunchConfig_t configuration = {{{grid}, {block}, {shared}, 0, &cooperative, 1}};")
            self._lines.append(f"cudaLaunchKernelEx({', '.join(['&configuration', kernel, *arguments])});")
        else:
            self._lines.append(f"{kernel}<<<{grid}, {block}, {shared}>>>({', '.join(arguments)});")
        body = "".join(f"  {each}\n" for each in self._lines)
        return f"\nvoid python_launch_{number}({', '.join(self._parameters)}) {{\n{body}}}\n"

    def _conditions(self) -> None:
        """Asserts what the path says of the launch's sizes. A test against some unknown limit may keep bad ones out."""
        pending = [part for each in self._launch.path for part in terms.conjuncts(each)]
        launch = self._launch
        used = {*terms.subterms((launch.grid, launch.block, launch.shared_bytes, launch.arguments))}
        pending = [each for each in pending if used.issuperset(filter(_is_no_arithmetic, terms.subterms(each)))]
        related = {*self._sizes, *self._names}
        while found := [each for each in pending if _asks_device(each) or related & {*terms.unknowns(each)}]:
            for each in found:
                self._lines.append(f"assert({self._number(each)});")
                related.update(terms.unknowns(each))
                pending.remove(each)
        for each in (unknown for condition in pending for unknown in _limits_in(condition)):
            self._lines.append(
                f"__embedded_assuming({cpp.quoted(f'the test of {each.name} lets this launch happen')});"
            )

    def _sanity(self, has_opt_in: bool) -> Iterator[str]:
        """Keeps out the failing launches that are no fault: a probe's, and those of a wrong guess at a macro."""
        launch = self._launch
        grid, block = (each if isinstance(each, tuple) else (each,) for each in (launch.grid, launch.block))
        limits = [(each, 0xFFFF if axis else 0x7FFFFFFF) for axis, each in enumerate(grid)]
        limits += [(terms.product(block), 1024)] if all(map(terms.is_number, block)) else []
        limits += [] if has_opt_in else [(launch.shared_bytes, 48 << 10)]
        for size, most in limits:
            is_guessed = not self._macros.keys().isdisjoint(terms.unknowns(size))
            if terms.is_number(size) and size != 0 and (is_guessed or launch.is_probe):
                yield f"{self._number(size)} >= 1 && {self._number(size)} <= {most}"

    def _dimensions(self, value: Value, name: str) -> str:
        if isinstance(value, Unknown) and value.length in (1, 2, 3):
            value = tuple(map(value.item, range(value.length or 0)))
        sizes = value if isinstance(value, tuple) else (value,)
        is_whole = isinstance(value, Unknown) and value not in self._names
        if is_whole or not 0 < len(sizes) <= 3 or not all(map(terms.is_number, sizes)):
            return self._parameter("dim3", value.name if isinstance(value, Unknown) else name)
        return f"dim3({', '.join(self._number(terms.apply('int', each)) for each in sizes)})"

    def _shared_bytes(self, value: Value) -> str:
        """A size that rests on an unknown element type is wholly unknown, since the kernel's type is tied to it."""
        is_typed = any("itemsize" in each.name for each in terms.unknowns(value))
        return self._number(value if terms.is_number(value) and not is_typed else Unknown("the dynamic shared size"))

    def _argument(self, value: Value, is_pointer: bool | None) -> str:
        if isinstance(value, Buffer):
            return self._buffer(value)
        if value is None or (is_pointer and value == 0):
            return "nullptr"
        if is_pointer or (is_pointer is None and isinstance(value, Unknown) and value not in self._names):
            key = value, "pointer"
            if key not in self._names:
                is_plain = is_pointer and not self._callee.is_generic
                name = value.name if isinstance(value, Unknown) else "pointer"
                self._names[key] = self._parameter("void*" if is_plain else _UNKNOWN_TYPE, name)
            return self._names[key]
        return self._number(value)

    def _buffer(self, buffer: Buffer) -> str:
        array = buffer.array
        if array not in self._names:
            is_typed = self._callee.is_generic and isinstance(array.dtype, DType)
            kind = f"{array.dtype.spelling}*" if is_typed and isinstance(array.dtype, DType) else "void*"
            if (size := self._bytes(array)) is None:
                is_open = self._callee.is_generic and not is_typed
                self._names[array] = self._parameter(_UNKNOWN_TYPE if is_open else kind, array.name or "array")
            else:
                name = self._names[array] = cpp.fresh(cpp.identifier(array.name or "array"), self._taken)
                self._lines.append(f"{kind} {name}; cudaMalloc(&{name}, {size});")
                self._lines += self._filling(name, size, buffer.contents)
        return self._names[array]

    def _filling(self, name: str, size: str, contents: Contents) -> Iterator[str]:
        if contents is Contents.ZEROS:
            yield f"cudaMemset({name}, 0, {size});"
        elif contents is Contents.UNKNOWN:
            yield f"cudaMemcpy({name}, {self._parameter('const void*', _ORIGINAL)}, {size}, cudaMemcpyHostToDevice);"

    def _bytes(self, array: Array) -> str | None:
        """An array's size, unless it rests on something that the launch does not: the two may be tied out of sight."""
        if self._has_guessed_types:  # the real one is tied to the array's
            return None
        count = arrays.count(array.shape)
        known = {*self._sizes, *self._names}
        known |= {arrays.count(each.owner) for each in self._sizes if each.owner and each.owner.length}
        if not isinstance(array.dtype, DType) or not known.issuperset(terms.unknowns(count)) or terms.is_float(count):
            return None
        return self._number(terms.apply("*", count, array.dtype.size))

    def _parameter(self, kind: str, name: str) -> str:
        name = cpp.fresh(cpp.identifier(name), self._taken)
        self._parameters.append(f"{kind} {name}")
        return name

    def _number(self, value: Value) -> str:
        return cpp.expression(value, self._unknown, self._other)

    def _unknown(self, unknown: Unknown) -> str:
        if unknown not in self._names:
            product = self._as_product(unknown)
            self._declare(unknown, unknown.name, self._number(product) if product else None)
        return self._names[unknown]

    def _as_product(self, unknown: Unknown) -> Value:
        """An array's size in terms of its axes, where the launch uses both."""
        shape = unknown.owner
        if not shape or shape.parts.get("count") is not unknown:
            return None
        if shape.length:
            return terms.product(map(shape.item, range(shape.length)))
        axes = [each for key, each in shape.parts.items() if isinstance(key, int) and each in self._sizes]
        return terms.product([*axes, Unknown(f"the rest of {unknown.name}")]) if axes else None

    def _other(self, value: Value) -> str:
        """A limit of the device, or a value that is no arithmetic, such as `mask is None`."""
        if value not in self._names:
            if isinstance(value, Term) and value.op == "device":
                name = self._names[value] = cpp.fresh("device_limit", self._taken)
                self._lines.append(f"int {name}; cudaDeviceGetAttribute(&{name}, {value.operands[0]}, 0);")
            else:
                tested = terms.unknowns(*value.operands) if isinstance(value, Term) else []
                self._declare(value, f"the test of {tested[0].name}" if tested else "a value from Python", None)
        return self._names[value]

    def _declare(self, value: Value, shown: str, definition: str | None) -> None:
        name = self._names[value] = cpp.fresh(cpp.identifier(shown), self._taken)
        while shown in self._shown:  # the checker takes two unknowns of one name for the same
            shown += "'"
        self._shown.add(shown)
        source = "__embedded_test" if _is_no_arithmetic(value) else "__embedded_unknown"
        self._lines.append(f"long {name} = {definition or f'{source}({cpp.quoted(shown)})'};")


def _is_no_arithmetic(value: Value) -> bool:
    return isinstance(value, Term) and value.op == "is"


def _asks_device(condition: Value) -> bool:
    return any(isinstance(each, Term) and each.op == "device" for each in terms.subterms(condition))


def _limits_in(condition: Value) -> Iterator[Unknown]:
    """The results of unseen code that a condition compares a large constant with."""
    for each in terms.subterms(condition):
        sides = each.operands if isinstance(each, Term) and each.op in ("<", "<=") else ()
        if any(isinstance(side, int | float) and side >= _SMALLEST_LIMIT for side in sides):
            yield from (unknown for unknown in terms.unknowns(each) if not unknown.is_input)
