"""Small scripts and notebooks with CUDA in them."""

import json
import re
from textwrap import dedent

# It races in a block of more than one warp, and overruns `tile` in one of more than 64 threads.
MIRROR = """\
extern "C" __global__ void mirror(float* data) {
    __shared__ float tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    data[threadIdx.x] = tile[63 - threadIdx.x];
}
"""
COPY = """\
extern "C" __global__ void copy(float* out, const float* in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i];
}
"""
WITH_COPY = f'import math\nimport cupy as cp\nSOURCE = """{COPY}"""\ncopy = cp.RawKernel(SOURCE, "copy")\n'


def launching_mirror(source):
    """A CuPy script that compiles the expression `source`."""
    return f'import cupy as cp\nkernel = cp.RawKernel({source}, "mirror")\nkernel((1,), (64,), (cp.ones(64, "f"),))\n'


def notebook(*cells):
    """A cell that starts with `md:` is Markdown."""
    made = [
        {
            "cell_type": "markdown" if each.startswith("md:") else "code",
            "metadata": {},
            "source": dedent(each).splitlines(keepends=True),
        }
        for each in cells
    ]
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1) + "\n"


def expect(user, text, name="main.py", others=None):
    """Checks a file whose lines end in `<- SEVERITY RULE` wherever an alarm is due, and gives the report."""
    text = dedent(text)
    user.write({**(others or {}), name: re.sub(r"(?m) *(?:#|//) <- .*", "", text).encode()})
    report = user.report()
    marks = ((number, re.search(r"<- (.*)", line)) for number, line in enumerate(text.splitlines(), 1))
    alarms = {(each["line"], f"{each['severity']} {each['rule']}") for each in alarms_of(report)}
    assert alarms == {(number, mark[1]) for number, mark in marks if mark}, report["findings"]
    return report


def alarms_of(report):
    return [each for each in report["findings"] if each["severity"] != "info"]


def statuses(report):
    return {each["name"]: each["status"] for each in report["kernels"]}
