// Stands for CuPy's <cupy/carray.cuh> and <cupy/float16.cuh>, as far as raw kernels use them.
#pragma once
typedef __half float16;
