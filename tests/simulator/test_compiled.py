"""The change from the un-jitted engine to the compiled one, and its cache."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cuda_lint_simulator import native
from cuda_lint_simulator.native import cache, compiler, library
from cuda_lint_simulator.replay import warm_cache
from cuda_lint_simulator.run import Mode
from cuda_lint_simulator.runtime import execution
from tests.simulator.kernels import Kernel, faults

COUNTING = """
__global__ void k(int* cells) {
  printf("once ");
  for (int i = 0; i < 2000; ++i) *cells += 1;
}"""


@pytest.fixture
def cold(tmp_path, monkeypatch):
    """An empty cache and no engine in the process. Compiling gives the code from the real cache, and is counted."""
    warm_cache()
    code = cache.read(library.target_name()) or compiler.compile_engine()
    compiles = []
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(native, "_library", None)
    monkeypatch.setattr(compiler, "compile_engine", lambda: compiles.append("compiled") or code)
    return compiles


def test_a_short_run_needs_no_compiled_engine(cold, monkeypatch):
    monkeypatch.setattr(execution, "PATIENCE", float("inf"))
    assert Kernel(COUNTING, Mode.AUTO).run(block=1).printed == "once "
    assert (cold, native.loaded()) == ([], None)


def test_a_long_run_starts_over_compiled_and_says_so(cold, monkeypatch):
    # Slices grow with the speed of the machine; fixed ones make the run as long everywhere.
    monkeypatch.setattr(execution, "LONGEST_SLICE", execution.SHORTEST_SLICE)
    monkeypatch.setattr(execution, "PATIENCE", 2.0)
    slices = iter(range(1000))
    monkeypatch.setattr(execution.time, "thread_time", lambda: next(slices))
    cells = np.zeros(1, np.int32)
    done = Kernel(COUNTING, Mode.AUTO).run(block=1, options={"on_compile": lambda: cold.append("told")}, cells=cells)
    assert (cold, done.printed, faults(done), cells[0]) == (["told", "compiled"], "once ", [], 2000)


def test_the_engine_is_compiled_once(cold, monkeypatch):
    warm_cache()
    monkeypatch.setattr(native, "_library", None)
    warm_cache()
    assert cold == ["compiled"]


@pytest.mark.parametrize("harm", ["flipped", "truncated", "stale"])
def test_a_harmed_cache_is_replaced(harm, cold, tmp_path, monkeypatch):
    warm_cache()
    (path,) = tmp_path.iterdir()
    contents = bytearray(path.read_bytes())
    if harm == "stale":
        monkeypatch.setattr(cache, "sources_hash", lambda: b"edited")
    else:
        contents[5000] ^= 1
        path.write_bytes(contents if harm == "flipped" else contents[:5000])
    monkeypatch.setattr(native, "_library", None)
    assert native.load_cached() is None
    warm_cache()
    assert (cold, list(tmp_path.iterdir())) == (["compiled"] * 2, [path])
    assert cache.read(library.target_name())


def test_a_cache_that_cannot_be_written_does_no_harm(cold, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "folder"))
    assert Kernel(COUNTING, Mode.COMPILED).run(block=1).printed == "once "


def test_a_cached_engine_runs_without_importing_numba():
    warm_cache()
    script = f"""
import sys
from cuda_lint_simulator.run import Mode
from tests.simulator.kernels import Kernel
assert "llvmlite" not in sys.modules
print(Kernel({COUNTING!r}, Mode.COMPILED).run(block=1).printed, "numba" in sys.modules)"""
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["once", "False"]


def test_who_waited_for_the_lock_takes_the_other_process_s_result(cold, monkeypatch):
    lock = cache.compile_lock

    def after_another(target):
        cache.write(target, compiler.compile_engine())
        return lock(target)

    monkeypatch.setattr(cache, "compile_lock", after_another)
    warm_cache(lambda: cold.append("told"))
    assert cold == ["compiled"]


@pytest.mark.parametrize("failing", ["compiling", "executable memory"])
def test_an_engine_that_cannot_be_loaded_says_so_once_and_runs_uncompiled(failing, cold, monkeypatch, caplog):
    def fail():
        raise OSError(f"no {failing}")

    monkeypatch.setattr(native, "_is_unavailable", False)
    monkeypatch.setattr(execution, "PATIENCE", 0)
    monkeypatch.setattr(
        *((compiler, "compile_engine") if failing == "compiling" else (library.llvm, "check_jit_execution")), fail
    )
    for _ in range(2):
        cells = np.zeros(1, np.int32)
        assert (Kernel(COUNTING, Mode.AUTO).run(block=1, cells=cells).printed, cells[0]) == ("once ", 2000)
    (message,) = caplog.messages
    assert f"no {failing}" in message and "uncompiled" in message
