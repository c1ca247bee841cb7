"""Polls the disk for changes to the files that were read. Many editors cannot watch files, and none watches all."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

_Stamp = tuple[int, int, int] | None
_COARSEST_CLOCK_NS = 2 * 10**9  # FAT's


class FileStamps:
    """The time, size and inode that some files had when they were last polled."""

    def __init__(self) -> None:
        self._stamps: dict[str, _Stamp] = {}
        self._last_poll = time.time_ns()

    def changed(self, paths: Iterable[str]) -> set[str]:
        """The paths that changed since the last call. A new one counts if it may have been written since then."""
        since, self._last_poll = self._last_poll - _COARSEST_CLOCK_NS, time.time_ns()
        old, self._stamps = self._stamps, {path: _stamp(path) for path in paths}
        return {
            path
            for path, stamp in self._stamps.items()
            if (stamp != old[path] if path in old else stamp is None or stamp[0] >= since)
        }


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
