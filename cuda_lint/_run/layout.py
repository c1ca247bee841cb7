"""Where our headers and the source of the runtime library are."""

import os

TOOLKIT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "toolkit")
INCLUDE = os.path.join(TOOLKIT, "include")
SOURCES = os.path.join(TOOLKIT, "src")
DEVICE_LIBRARIES = os.path.join(INCLUDE, "cuda_lint", "device")  # the headers that the simulator's front end reads
STUB_FILE = "<kernel>"  # what debugging information says of the code that stands in for a kernel
