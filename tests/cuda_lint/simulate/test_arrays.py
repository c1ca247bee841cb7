"""Arguments, and the files that they come from and go to."""

import io
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

from cuda_lint._simulate.array_files import as_npz
from tests.cuda_lint.simulate.kernels import ENDLESS

SCALE = """
struct Window { int first, step; };
__constant__ float gain;
__global__ void scale(const float* in, float* file, Window window, float bias, bool negate) {
  float value = gain * in[window.first + threadIdx.x * window.step] + bias;
  file[threadIdx.x] = negate ? -value : value;
}"""
LAUNCH = "--grid 1 --block 4"


def outputs(path="out.npz"):
    with np.load(path) as saved:
        return {name: saved[name].tolist() for name in saved}


def test_arguments_come_from_flags_and_files_and_flags_win(simulate):
    np.save("in.npy", np.asfortranarray(np.arange(8, dtype=">f4").reshape(2, 4)))
    given = {"file": np.zeros((2, 2), np.float32), "gain": np.float32(2), "bias": np.float32(9), "negate": np.False_}
    Path("in.npz").write_bytes(as_npz(given))
    flags = "--arg in=in.npy --arg window.first=1 --arg window.step=0x2 --arg bias=.5f --arg negate=true"
    assert simulate(SCALE, f"{LAUNCH} --inputs in.npz {flags} --outputs out.npz").status == 0
    assert outputs() == {"in": [[0, 1, 2, 3], [4, 5, 6, 7]], "file": [[-2.5, -6.5], [-10.5, -14.5]], "gain": 2}


def test_made_up_buffers_are_saved_as_far_as_they_were_used(simulate):
    simulate(
        "__global__ void k(const int* a, int* b) { b[threadIdx.x] = a[threadIdx.x] + 1; }", f"{LAUNCH} --outputs o"
    )
    saved = outputs("o")
    assert (len(saved["a"]), saved["b"]) == (4, [each + 1 for each in saved["a"]])


def test_an_array_that_is_too_short_is_a_fault(simulate):
    np.save("a.npy", np.zeros(3, np.int32))
    done = simulate("__global__ void k(int* a) { a[threadIdx.x] = 1; }", f"{LAUNCH} --arg a=a.npy")
    assert (done.status, "thread 3 writes a[3], past the end of its 3 elements" in done.out) == (1, True)


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("bais=1", "'bais' is neither a parameter nor"),
        ("bias=zeros", "'bias' is neither a pointer nor"),
        ("window.step=1.5", "'window.step' takes a whole number"),
        ("window.step=4294967295", "'window.step' cannot hold"),
        ("window=3", "'window' is a struct"),
        ("in=3", "'in' is a pointer"),
        ("in=doubles.npy", "'in' takes an array of float32, not of float64"),
        ("bias=doubles.npy", "'bias' takes one number"),
        ("gain=doubles.npy", "'gain' has 4 bytes, and the array has 32"),
    ],
)
def test_a_wrong_argument_gets_the_list_of_parameters(argument, complaint, simulate):
    np.save("doubles.npy", np.zeros(4))
    done = simulate(SCALE, f"{LAUNCH} --arg {argument}")
    assert (done.status, complaint in done.err) == (2, True), done.err
    assert "scale(const float* in, float* file, Window window, float bias, bool negate)" in done.err


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def npy(array):
    whole = io.BytesIO()
    np.save(whole, array, allow_pickle=True)
    return whole.getvalue()


def npz(**arrays):
    whole = io.BytesIO()
    np.savez_compressed(whole, **arrays)
    return whole.getvalue()


GOOD = np.arange(400, dtype=np.float32)
BAD_FILES = {
    "objects.npy": (npy(np.array([Trap()])), "it holds Python objects"),
    "objects.npz": (npz(bias=np.array([Trap()])), "it holds Python objects"),
    "pickle.npy": (pickle.dumps(Trap()), "it is damaged, or not a .npy file"),
    "pickle.npz": (pickle.dumps(Trap()), "it is damaged, or not a .npz file"),
    "empty.npy": (b"", "it is damaged"),
    "short.npy": (npy(GOOD)[:-9], "it is damaged"),
    "header.npy": (npy(GOOD).replace(b"(400,)", b"(((((("), "it is damaged"),
    "huge.npy": (npy(GOOD).replace(b"(400,), }" + b" " * 14, b"(99999999999999999,), }"), "it is damaged"),
    "short.npz": (npz(bias=GOOD)[:-30], "it is damaged"),
    "scrambled.npz": (npz(bias=GOOD)[:200] + bytes(20) + npz(bias=GOOD)[220:], "it is damaged"),
    "missing.npz": (None, "no such file"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_and_no_pickle_is_loaded(name, simulate):
    contents, complaint = BAD_FILES[name]
    if contents is not None:
        Path(name).write_bytes(contents)
    done = simulate(SCALE, f"--inputs {name}" if name.endswith(".npz") else f"--arg in={name}")
    assert (done.status, f"{name}: {complaint}" in done.err) == (2, True), done.err
    assert not Path("unpickled").exists()


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--outputs k.cu", "would be lost"),
        ("--inputs in.npz --outputs in.npz", "would be lost"),
        ("--outputs new --report new", "would be lost"),
        ("--outputs notes.txt", "is left alone"),
        ("--report in.npz", "is left alone"),
        ("--outputs .", "is not a regular file"),
        ("--report nowhere/k.html", "a folder that does not exist"),
    ],
)
def test_no_file_of_the_users_is_written_over(flags, complaint, simulate, folder):
    Path("k.cu").write_text(SCALE)
    Path("notes.txt").write_text("mine")
    np.savez("in.npz", bias=1.0)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = simulate(None, flags)
    assert (done.status, complaint in done.err) == (2, True), done.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_earlier_outputs_outlive_a_run_that_does_not_finish(simulate):
    np.savez("out.npz", earlier=1)
    done = simulate(ENDLESS, f"{LAUNCH} --max-steps 1e3 --outputs out.npz")
    assert (done.status, outputs(), "out.npz was not written" in done.err) == (2, {"earlier": 1}, True)


def test_earlier_outputs_outlive_a_write_that_fails(simulate, folder, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    np.savez("out.npz", earlier=1)
    monkeypatch.setattr(os, "replace", fail)
    done = simulate(SCALE, f"{LAUNCH} --outputs out.npz")
    assert (done.status, outputs(), "no space left" in done.err) == (2, {"earlier": 1}, True)
    assert sorted(path.name for path in folder.iterdir()) == ["cuda-lint.toml", "k.cu", "out.npz"]
