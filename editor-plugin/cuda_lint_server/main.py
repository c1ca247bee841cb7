"""What `cuda-lint server` runs."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
from typing import NoReturn

from . import stdio
from .features import make_server
from .reports import Refusal

_SWITCH_SECONDS = 0.001  # the longest that the analysis keeps the protocol's thread waiting


def main() -> NoReturn:
    incoming, outgoing = stdio.take_over()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(_SWITCH_SECONDS)
    logging.basicConfig(level=logging.ERROR, format="%(name)s: %(message)s")
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_a_failure_of_ours)
    server = make_server()
    gc.freeze()
    try:
        server.start_io(incoming, outgoing)
    finally:
        server.reports.remove()
    os._exit(0 if server.has_shut_down else 1)  # an orderly exit would pull the memory from under the analysis


def _is_a_failure_of_ours(record: logging.LogRecord) -> bool:
    """Filters out the traceback that pygls logs where we refuse a request on purpose."""
    return not (record.exc_info and isinstance(record.exc_info[1], Refusal))
