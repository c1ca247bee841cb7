// Stands for the headers of CuPy and PyCUDA whose names the prelude already has.
