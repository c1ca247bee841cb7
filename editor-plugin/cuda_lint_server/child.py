"""Runs a function in a process of its own, which can be ended at any moment and never outlives the server."""

from __future__ import annotations

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from cuda_lint._ide import prepare_process

from . import stdio

T = TypeVar("T")
Report = Callable[[str, int | None], None]
"""Takes a message, and a percentage where one is known."""

_LENGTH_BYTES = 8


class ChildFailed(Exception):
    """The process ended with no result. It has written why to the log."""


async def run(work: Callable[[Report], T], on_report: Report = lambda message, percentage: None) -> T:
    """Runs `work` in a new process, so it and its result must pickle. Cancelling this kills the process."""
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # the working directory is the user's project, and nothing may be imported from there
        "-m",
        __name__,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps(work))
        while True:
            length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
            is_result, value = pickle.loads(await process.stdout.readexactly(length))
            if is_result:
                return cast(T, value)
            on_report(*value)
    except asyncio.IncompleteReadError:
        raise ChildFailed(f"its process ended with status {await process.wait()}") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        process.stdin.close()
        await process.wait()


def _serve() -> None:
    incoming, outgoing = stdio.take_over()

    def send(is_result: bool, value: object) -> None:
        data = pickle.dumps((is_result, value))
        outgoing.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        outgoing.flush()

    def end_with_parent() -> None:
        os.read(incoming.fileno(), 1)  # the pipe closes however the server ends
        os._exit(1)

    prepare_process(is_batch=False)
    work = pickle.load(incoming)
    threading.Thread(target=end_with_parent, daemon=True).start()
    send(True, work(lambda *report: send(False, report)))
    os._exit(0)


if __name__ == "__main__":
    _serve()
