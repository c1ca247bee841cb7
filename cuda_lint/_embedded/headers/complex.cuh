// Stands for CuPy's <cupy/complex.cuh> and PyCUDA's <pycuda-complex.hpp>, which both copy Thrust's complex numbers.
#pragma once
using thrust::complex;
namespace pycuda {
using thrust::complex;
}
