"""Times a check of one small file, as a whole process, beside the nvcc build that a GPU sanitizer needs first."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

import timing

LEAST_SPEED_UP = 3


def _seconds(file: Path) -> float:
    return min(timing.check(file.parent, "--no-cache", path=file.name).seconds for _ in range(3))


def show() -> bool:
    """Prints the figures, and tells whether they meet the goal. In a project, a check also looks there for launches."""
    build = timing.build_seconds()
    with tempfile.TemporaryDirectory() as folder:
        alone = _seconds(Path(shutil.copy(timing.SMALL_FILE, folder)))
    times = {"alone": alone, "in this repository": _seconds(timing.SMALL_FILE)}
    for where, seconds in times.items():
        print(
            f"one file {where}: {seconds:.2f} s, {build / seconds:.1f}x the speed of nvcc's {build:.2f} s "
            f"(goal {LEAST_SPEED_UP}x)"
        )
    return build / max(times.values()) >= LEAST_SPEED_UP


if __name__ == "__main__":
    sys.exit(not show())
