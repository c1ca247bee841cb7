// The states of cuRAND's generators in kernels. The host needs only their sizes.
#pragma once
#include "cuda_runtime.h"

__CL_STRUCT(curandStateXORWOW, { long long words[6]; });
typedef struct __align__(16) curandStatePhilox4_32_10 { long long words[8]; } curandStatePhilox4_32_10;
typedef curandStateXORWOW curandState, curandState_t, curandStateXORWOW_t;
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;
