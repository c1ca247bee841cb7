"""The `cuda-lint` command: how the process starts and ends."""

import gc
import io
import os
import sys
from typing import TextIO

from ._process import prepare

_FAILED = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> int:
    try:
        prepare(is_batch=True)
        sys.stdout, sys.stderr = _tolerant(sys.stdout), _tolerant(sys.stderr)
        from ._cli.commands import run

        status = run(sys.argv[1:])
        sys.stdout.flush()
    # An orderly exit would wait for the analysis, or write to the pipe again.
    except KeyboardInterrupt:
        os._exit(_INTERRUPTED)
    except OSError as error:
        os._exit(_PIPE_CLOSED if isinstance(error, BrokenPipeError) else _FAILED)
    gc.freeze()  # spares the last collection, which would walk all that was built
    return status


def _tolerant(stream: TextIO | None) -> TextIO:
    """It takes any character, whatever its encoding. Python gives None for a stream that was closed."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return stream or io.TextIOWrapper(io.BytesIO(), errors="replace")


if __name__ == "__main__":
    sys.exit(main())
