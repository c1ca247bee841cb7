"""Runs whole CUDA programs with no GPU. `docs/run.md` is the manual.

`split/` parts a `.cu` file as nvcc does. `nvcc/` has the user's C++ compiler build the host's half against the headers
and the small library in `toolkit/`. That library passes each CUDA call on to `runtime/`, in the program's parent
process, which keeps the device's state and runs the kernels on the simulator.

No other part of cuda-lint builds or runs a user's code.
"""
