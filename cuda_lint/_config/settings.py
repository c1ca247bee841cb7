"""Reads `cuda-lint.toml`, or `[tool.cuda-lint]` in `pyproject.toml`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.structs import Struct, field

from .._errors import UsageError, unknown
from .._project import textfile
from .._project.paths import joined, shown_path
from . import rule_pages, stated_launches, values

T = TypeVar("T")
VERSION = 1
FILE_NAMES = ("cuda-lint.toml", "pyproject.toml")


class SettingsError(UsageError):
    """A mistake in a settings file, with its place, for an editor to mark."""

    path = ""
    keys: tuple[str, ...] = ()  # the TOML keys that lead to it
    line: int | None = None  # of a syntax error


class Settings(Struct, frozen=True):
    """Each field is named after its key. Paths are absolute."""

    arch: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()
    compile_commands: str | bool = True  # or whether to look for one
    launches: Mapping[str, StatedLaunch] = field(default_factory=dict)
    confirm: bool = True
    large_sizes: bool = False
    require_proofs: bool = False
    exclude: tuple[str, ...] = ()
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    severity: Mapping[str, Severity] = field(default_factory=dict)
    baseline: str | None = None
    fail_on: str = "warning"

    def reports(self, rule: str) -> bool:
        return rule not in self.ignore and (self.select is None or rule in self.select)


def read(folder: str) -> Settings | None:
    """None where the folder has none."""
    own, shared = (os.path.join(folder, name) for name in FILE_NAMES)
    if os.path.lexists(own):
        with _reading(own):
            document = _parse(textfile.read(own))
            # People paste the table from a pyproject.toml.
            return _settings(_tool_table(document) if list(document) == ["tool"] else document, own)
    try:
        text = textfile.read(shared)
    except textfile.UnreadableFile:
        return None
    with _reading(shared):
        table = _tool_table(_parse(text)) if "cuda-lint" in text or "cuda_lint]" in text else None
        return None if table is None else _settings(table, shared)


def file_in(folder: str) -> str | None:
    """The file that `read` looks at, if the folder has one."""
    return next(filter(os.path.lexists, (os.path.join(folder, name) for name in FILE_NAMES)), None)


def _parse(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "; write paths with / or in single quotes" if "\\" in text else ""
        problem = SettingsError(f"it is not valid TOML: {textfile.cause(error)}{hint}")
        line = re.search(r"at line (\d+)", str(error))  # tomllib has no field for it before Python 3.14
        problem.line = int(line[1]) if line else text.rstrip().count("\n") + 1
        raise problem from None


def _tool_table(document: Mapping[str, Any]) -> Any:
    tools = _expect(document.get("tool", {}), dict, "a table of tools")
    if "cuda_lint" in tools:
        raise unknown("table", "tool.cuda_lint", ["tool.cuda-lint"])
    return tools.get("cuda-lint")


@contextmanager
def _reading(path: str) -> Iterator[None]:
    """Adds the file to any error inside."""
    try:
        yield
    except (UsageError, textfile.UnreadableFile) as error:
        problem = _prefixed(f"{shown_path(path)}: ", error)
        problem.path = path
        raise problem from None


@contextmanager
def _under(key: str, is_named: bool = True) -> Iterator[None]:
    """Adds a key to any error inside, and with `is_named` to its message too."""
    try:
        yield
    except UsageError as error:
        problem = _prefixed(f"{key}: " * is_named, error)
        problem.keys = (key, *problem.keys)
        raise problem from None


def _prefixed(prefix: str, error: Exception) -> SettingsError:
    problem = SettingsError(f"{prefix}{error}")
    if isinstance(error, SettingsError):
        problem.keys, problem.line = error.keys, error.line
    return problem


def _settings(table: object, file: str) -> Settings:
    def path(value: object) -> str:
        return joined(os.path.dirname(file), _expect(value, str, "a path"))

    readers: dict[str, Callable[[Any], Any]] = {
        "arch": lambda value: tuple(name for each in _list(value) for name in values.targets(str(each))),
        "include-dirs": lambda value: tuple(map(path, _list(value))),
        "defines": lambda value: tuple(map(values.define, _strings(value))),
        "compile-commands": lambda value: value if isinstance(value, bool) else path(value),
        "launches": lambda value: _table(value, _kernel_name, _launch),
        "confirm": _switch,
        "large-sizes": _switch,
        "require-proofs": _switch,
        "exclude": lambda value: tuple(each.removeprefix("./") for each in _strings(value)),
        "select": _rule_list,
        "ignore": _rule_list,
        "severity": lambda value: _table(value, rule_pages.known, _severity),
        "baseline": path,
        "fail-on": lambda value: _choice(value, values.FAIL_ON),
    }
    given = dict(_expect(table, dict, "a table of settings"))
    if (version := given.pop("version", VERSION)) != VERSION:
        raise UsageError(f"its version is {version!r}, and this cuda-lint reads version {VERSION}")
    fields = {}
    for key, value in given.items():
        with _under(key, is_named=False):
            if key not in readers:
                raise unknown("key", key, ["version", *readers])
        with _under(key):
            fields[key.replace("-", "_")] = readers[key](value)
    return Settings(**fields)


def _expect(value: object, kind: type[T], description: str) -> T:
    if not isinstance(value, kind) or (kind is str and "\0" in str(value)):
        raise UsageError(f"expected {description}, not {value!r}")
    return value


def _switch(value: object) -> bool:
    return _expect(value, bool, "true or false")


def _list(value: object) -> list[object]:
    """One item may stand without its brackets."""
    return value if isinstance(value, list) else [value]


def _strings(value: object) -> list[str]:
    return [_expect(each, str, "a list of strings") for each in _list(value)]


def _rule_list(value: object) -> tuple[str, ...]:
    return tuple(rule for each in _strings(value) for rule in values.rules(each))


def _choice(value: object, choices: Collection[str]) -> str:
    if (chosen := _expect(value, str, f"one of {', '.join(choices)}")) not in choices:
        raise unknown("value", chosen, choices)
    return chosen


def _severity(value: object) -> Severity:
    return Severity(_choice(value, [each.value for each in Severity]))


def _table(table: object, read_key: Callable[[str], str], read_value: Callable[[object], T]) -> dict[str, T]:
    found = {}
    for key, value in _expect(table, dict, "a table").items():
        with _under(key, is_named=False):
            name = read_key(key)
        with _under(key):
            found[name] = read_value(value)
    return found


def _kernel_name(key: str) -> str:
    if not key.replace("$", "_").isidentifier():
        raise UsageError(f"write the kernel '{key}' without namespaces or template arguments")
    return key


def _launch(table: object) -> StatedLaunch:
    parts = _expect(table, dict, "a table such as { block = [16, 16] }").items()
    stated = (stated_launches.parse_part(name, ",".join(map(str, _list(value)))) for name, value in parts)
    return stated_launches.combined(StatedLaunch(), *stated)
