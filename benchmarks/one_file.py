"""Times a check of one small file, as a whole process, beside the nvcc build that a GPU sanitizer needs first."""

from __future__ import annotations

import sys

import timing

LEAST_SPEED_UP = 3


def show() -> bool:
    """Prints the figure, and tells whether it meets the goal."""
    build = timing.build_seconds()
    file = timing.SMALL_FILE
    seconds = min(timing.check(file.parent, "--no-cache", path=file.name).seconds for _ in range(3))
    speed_up = build / seconds
    print(f"one file: {seconds:.2f} s, {speed_up:.1f}x faster than nvcc's {build:.2f} s (goal {LEAST_SPEED_UP}x)")
    return speed_up >= LEAST_SPEED_UP


if __name__ == "__main__":
    sys.exit(not show())
