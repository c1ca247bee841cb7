"""What a quick look at the text of many files tells: which include what, and which hold kernels or launches."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)')
_CHEVRONS = re.compile(r"<[ ]*<[ ]*<")
_LAUNCH_CALL = re.compile(r"cudaLaunch(?:Cooperative)?Kernel|cudaFuncSetAttribute")


def has_launch(text: str) -> bool:
    return bool(_CHEVRONS.search(text) or _LAUNCH_CALL.search(text))


class Mention(NamedTuple):
    """One `#include` line."""

    name: str
    includer: str
    angled: bool


class Glimpse(NamedTuple):
    """Of one file."""

    mentions: list[Mention]
    text: str  # only where it has a launch or a kernel
    has_launch: bool


def glimpse(path: str, text: str) -> Glimpse:
    names = _INCLUDE.findall(text)
    mentions = [Mention((quoted or angled).replace("\\", "/"), path, bool(angled)) for quoted, angled in names]
    launches = has_launch(text)
    return Glimpse(mentions, text if launches or "__global__" in text else "", launches)


class Glance(NamedTuple):
    mentions: dict[str, list[Mention]]  # by the last part of the name
    with_launches: dict[str, str]  # the text of each such file
    with_kernels: dict[str, str]


class Index:
    """No file is read until its text is needed, and only the texts with CUDA in them are kept."""

    def __init__(self, paths: Sequence[str], look: Callable[[str], Glimpse]) -> None:
        self._paths = paths
        self._look = look

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[os.path.basename(path)].append(path)
        return dict(found)

    @cached_property
    def glance(self) -> Glance:
        found = Glance({}, {}, {})
        for path in self._paths:
            mentions, text, launches = self._look(path)
            for each in mentions:
                found.mentions.setdefault(each.name.rpartition("/")[2], []).append(each)
            if launches:
                found.with_launches[path] = text
            if "__global__" in text:
                found.with_kernels[path] = text
        return found
