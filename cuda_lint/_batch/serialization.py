"""Turns results into JSON values and back. Reading builds our own record types and nothing else."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import Any

from cuda_lint_ir import findings, launch, source
from cuda_lint_ir.structs import Struct

from .._analysis import results

_TYPES = {
    name: each
    for module in (findings, launch, source, results)
    for name, each in vars(module).items()
    if isinstance(each, type) and each.__module__ == module.__name__
    if issubclass(each, Struct | tuple | Enum)
}


def to_plain(value: Any) -> Any:
    """A record becomes `{"Type": [its fields]}`."""
    name = type(value).__name__
    if isinstance(value, Enum):
        return {name: [value.value]}
    if name in _TYPES:
        parts = value if isinstance(value, tuple) else (getattr(value, each) for each in value.__struct_fields__)
        return {name: list(map(to_plain, parts))}
    if isinstance(value, Mapping):
        return {"dict": list(map(to_plain, value.items()))}
    return list(map(to_plain, value)) if isinstance(value, tuple | list) else value


def from_plain(value: Any) -> Any:
    """Lists come back as tuples. Raises LookupError, TypeError or ValueError for what `to_plain` did not make."""
    if isinstance(value, list):
        return tuple(map(from_plain, value))
    if not isinstance(value, dict):
        return value
    [(name, parts)] = value.items()
    return dict(from_plain(parts)) if name == "dict" else _TYPES[name](*from_plain(parts))
