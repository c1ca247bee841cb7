// CUDA's keywords, as the host's compiler sees them.
#pragma once

#ifdef __CUDACC__
// These stay in the preprocessed text, where cuda-lint looks for them and takes them out.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __constant__ __constant__
#define __managed__ __managed__
#define __shared__ __shared__
#else
#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __shared__
#endif

#define __forceinline__ inline
#define __noinline__
#define __inline_hint__
#define __grid_constant__
#define __device_builtin__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __block_size__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

// Marks a function that the simulator answers. Its definition, which passes the arguments on, is generated.
#define __CL_REMOTE

#ifdef __cplusplus
#define __CL_DEFAULT(value) = value
#define __CL_BEGIN_C extern "C" {
#define __CL_END_C }
#else
#define __CL_DEFAULT(value)
#define __CL_BEGIN_C
#define __CL_END_C
#endif

// These declare a type under its own name, in C as in C++.
#define __CL_STRUCT(name, ...) typedef struct name __VA_ARGS__ name
#define __CL_ENUM(name, ...) typedef enum name __VA_ARGS__ name
