"""Keeps the compiled engine where Numba keeps its cache.

The file is plain object code, so reading it needs no import of Numba, which would cost ten times as much as all the
rest. It starts with a hash of the code and of every source that went into it: a stale or damaged file is ignored.
"""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import cuda_lint_ir

_HERE = Path(__file__).parent
_IR_SOURCES = ("contents.py", "launch.py", "operations.py", "scalars.py", "tensors.py")
_LONGEST_WAIT = 120  # seconds
_HASH_SIZE = hashlib.sha256().digest_size


def read(target: str) -> bytes | None:
    for path in _paths(target):
        with suppress(OSError):
            contents = path.read_bytes()
            if contents[:_HASH_SIZE] == _seal(target, contents[_HASH_SIZE:]):
                return contents[_HASH_SIZE:]
    return None


def write(target: str, code: bytes) -> None:
    """Into the first folder that allows it, if any does."""
    for path in _paths(target):
        draft = path.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_seal(target, code) + code)
            draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()
        else:
            return


@contextmanager
def compile_lock(target: str) -> Iterator[None]:
    """Lets one process compile while the others wait for its result. Without the lock, each compiles for itself."""
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # a timeout is one of the former
            folder = _user_folder()
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / f"{_name(target)}.lock", timeout=_LONGEST_WAIT))
        yield


def _seal(target: str, code: bytes) -> bytes:
    return hashlib.sha256(sources_hash() + target.encode() + code).digest()


@cache
def sources_hash() -> bytes:
    sources = sorted([*_HERE.glob("*.py"), *(_HERE.parent / "engine").glob("*.py")])
    sources += [Path(cuda_lint_ir.__file__).with_name(name) for name in _IR_SOURCES]
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sources)).digest()


def _name(target: str) -> str:
    return f"cuda-lint-engine-{hashlib.sha256(os.fsencode(_HERE) + target.encode()).hexdigest()[:16]}"


def _paths(target: str) -> Iterator[Path]:
    name = f"{_name(target)}.nbo"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, name)
    else:
        yield _HERE / "__pycache__" / name
        yield _user_folder() / name


def _user_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("numba", appauthor=False, opinion=False)
