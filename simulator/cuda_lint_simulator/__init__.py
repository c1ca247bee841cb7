"""The SIMT simulator: IR and a launch to results and observed faults.

`replay` confirms the checker's claims, and `run` runs a whole launch and gives the records in `results`. Behind them,
`bytecode` translates the kernel, `engine` is the machine, `native` compiles that with Numba, and `runtime` drives it.
"""
