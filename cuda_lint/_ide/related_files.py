"""Finds the closed files whose checks may give findings in an open one."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._config.options import Options
from .._project.paths import UNIT_SUFFIXES, is_container
from .._project.project import Project

_FUNCTION = re.compile(
    r"\b(?!(?:if|for|while|switch|constexpr|__launch_bounds__)\b)(\w+)\s*\([^;{}]{0,2000}\)[\s\w]{0,40}\{"
)


def includers(project: Project, options: Options, path: str) -> list[str]:
    """The CUDA files that include a header. A fault in a helper shows only through the kernels that call it."""
    if is_container(path) or (path.lower().endswith(UNIT_SUFFIXES) and not project.is_cuda(path)):
        return []
    return list(filter(project.is_cuda, project.includers(path, options.build_of(path).include_folders)))


def callers(project: Project, candidates: Iterable[str], headers: Iterable[str]) -> list[str]:
    """The candidates that name a function of the headers, which they may use with no `#include` of their own."""
    names = {name for each in headers for name in _FUNCTION.findall(project.text_or_nothing(each))}
    return [each for each in candidates if not names.isdisjoint(re.findall(r"\w+", project.text_or_nothing(each)))]
