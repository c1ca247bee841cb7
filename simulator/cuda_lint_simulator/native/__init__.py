"""The engine, compiled by Numba. Importing this package is cheap: its modules are imported when they are needed."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .library import Library

_lock = threading.Lock()
_library: Library | None = None
_is_unavailable = False  # it could not be compiled or loaded in this process


def loaded() -> Library | None:
    return _library


def is_unavailable() -> bool:
    return _is_unavailable


def load_cached() -> Library | None:
    """Loads the engine if that needs no compiling, and no waiting for another thread that is compiling it."""
    if not _library and _lock.acquire(blocking=False):
        try:
            _load(lambda target: None)
        finally:
            _lock.release()
    return _library


def load(on_compile: Callable[[], None] | None = None) -> Library | None:
    """Loads the engine, and first compiles it unless it is cached. None where this system allows neither."""
    with _lock:
        _load(lambda target: _compile(target, on_compile))
        return _library


def _load(make_code: Callable[[str], bytes | None]) -> None:
    global _library, _is_unavailable
    if _library or _is_unavailable:
        return
    try:
        from . import cache, library

        library.check_executable_memory()
        target = library.target_name()
        if code := cache.read(target) or make_code(target):
            _library = library.Library(code)
    except Exception as error:  # LLVM and Numba fail in many ways, and the uncompiled engine gives the same results
        import logging

        _is_unavailable = True
        cause = str(error).strip().partition("\n")[0]
        logging.getLogger(__name__).warning(
            "cuda-lint: the simulator runs uncompiled, which is much slower: %s: %s", type(error).__name__, cause
        )


def _compile(target: str, on_compile: Callable[[], None] | None) -> bytes:
    from . import cache

    with cache.compile_lock(target):
        if code := cache.read(target):
            return code
        if on_compile:
            on_compile()
        from .compiler import compile_engine

        code = compile_engine()
        cache.write(target, code)
        return code


def warm_cache(on_compile: Callable[[], None] | None = None) -> None:
    """Compiles the engine unless it is cached, and loads it. Runs on other threads go on meanwhile."""
    load(on_compile)
