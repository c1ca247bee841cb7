"""Values that flags, settings and build files spell alike."""

from __future__ import annotations

import re
from collections.abc import Iterable

from cuda_lint_ir.devices import DEVICES, find_device

from .._errors import UsageError, unknown
from . import rule_pages

FAIL_ON = ("error", "warning", "never")
_DEFINE = re.compile(r"([A-Za-z_$][\w$]*(?:\([^)]*\))?)(?:=(.*))?", re.DOTALL)


def targets(text: str) -> tuple[str, ...]:
    """`sm_80,sm_90` or `RTX 4090`, as names that `find_device` gives back."""
    if device := find_device(text):
        return (device.name,)
    names = [each.strip() for each in re.split(r"[,;]" if re.search(r"[,;]", text) else r"\s", text) if each.strip()]
    for name in names or [text]:
        if not find_device(name):
            raise unknown("target", name, DEVICES)
    return known_targets(names)


def known_targets(names: Iterable[str]) -> tuple[str, ...]:
    """The proper names of the targets. Build files also say `native` and `all`, which are left out."""
    return tuple(dict.fromkeys(device.name for name in names if (device := find_device(name))))


def rules(text: str) -> tuple[str, ...]:
    return tuple(map(rule_pages.known, text.replace(",", " ").split() or [text]))


def define(text: str) -> tuple[str, str]:
    """`NAME`, `NAME=VALUE` or `NAME(x)=VALUE`."""
    found = _DEFINE.fullmatch(text)
    if not found:
        raise UsageError(f"'{text}' is not a macro: write NAME or NAME=VALUE")
    return found[1], "1" if found[2] is None else found[2]
