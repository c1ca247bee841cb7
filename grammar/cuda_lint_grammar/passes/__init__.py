"""One reading of a translation unit, as nvcc makes one for the host and one for the device, and how they are linked."""
