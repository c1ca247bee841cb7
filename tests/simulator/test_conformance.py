"""The simulator against results recorded on a real GPU."""

import json
from pathlib import Path

import numpy as np
import pytest

from cuda_lint_ir.devices import DEVICES
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_simulator.results import Ending
from cuda_lint_simulator.run import simulate
from cuda_lint_simulator.tensor_maps import encoded
from tests.support import lower

CASES = sorted(path.parent for path in Path(__file__).with_name("conformance").glob("*/launch.json"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_matches_the_recording(case, mode):
    stated = json.loads((case / "launch.json").read_text())
    kernel = lower((case / "kernel.cu").read_text(), suffix="a").find_kernel(stated["kernel"])
    launch = Launch(Dim3(*stated["grid"]), Dim3(*stated["block"]), stated["shared_bytes"])
    with np.load(case / "inputs.npz") as inputs, np.load(case / "expected.npz") as outputs:
        arguments, expected = dict(inputs), dict(outputs)
    for name, each in stated.get("tensor_maps", {}).items():
        given = (each[key] for key in ("type", "sizes", "strides", "box", "steps", "swizzle", "fill"))
        arguments |= {f"{name}.{path}": value for path, value in encoded(arguments[f"{name}.address"], *given).items()}
    done = simulate(kernel, launch, arguments, device=DEVICES["sm_90"], mode=mode)
    assert (done.refusal, done.faults, done.ending) == (None, (), Ending.FINISHED)
    for name, wanted in expected.items():
        got = done.buffers[name].contents()
        if stated["rtol"] and wanted.dtype.kind == "f":
            np.testing.assert_allclose(got, wanted, rtol=stated["rtol"], err_msg=name)
        else:
            np.testing.assert_array_equal(got, wanted, err_msg=name, strict=True)
            assert wanted.dtype.kind != "f" or (np.signbit(got) == np.signbit(wanted))[wanted == 0].all(), name
