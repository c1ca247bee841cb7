// The program's end of the connection to the simulator. `runtime/connection.py` describes the messages.
#pragma once
#include <stdint.h>

#include <initializer_list>

#include "cuda_runtime.h"
#include "cuda_lint/library.h"
#include "cuda_lint/stubs.h"

namespace __cl {

// Has the simulator answer a call, and does what it asks for meanwhile. Every argument travels as 64 bits.
int remote(const char* name, std::initializer_list<uint64_t> arguments);

// Keeps an error for cudaGetLastError, and returns it.
cudaError_t recorded(int error);

// What the simulator reads to make a launch.
struct Launch {
  const Kernel* kernel;
  uint64_t grid[3], block[3], cluster[3], sharedBytes, isCooperative;
  const void* arguments;  // each one's size as 8 bytes, and then its bytes
  uint64_t argumentBytes;
};

// The limits that depend on the target.
struct Limits {
  char name[64];
  uint64_t major, minor, sms, blocksPerSm, threadsPerSm, registersPerSm, registersPerBlock;
  uint64_t sharedPerBlock, sharedOptIn, sharedPerSm, memory;
};

struct KernelLimits {
  uint64_t staticShared, dynamicShared, threads, architecture;
};

// Rows of bytes: `pitch` apart within a slice, and slices `slicePitch` apart.
struct Rows {
  const void* start;
  uint64_t pitch, slicePitch;
};

// A matrix of cuBLAS as it is stored, by columns, and what is done to it before use.
struct Matrix {
  const void* start;
  int64_t type, op, rows, columns, ld, stride;
};

enum Waiting { ASYNCHRONOUS, SYNCHRONOUS, FOR_LIBRARY };

cudaError_t copy(Rows to, Rows from, cudaExtent extent, cudaMemcpyKind kind, cudaStream_t stream, Waiting waiting);
cudaError_t launch(const void* kernel, const cudaLaunchConfig_t& configuration, void** arguments);

}  // namespace __cl

extern "C" {

__CL_REMOTE cudaError_t __clUnit(const char* description);
__CL_REMOTE cudaError_t __clCheck(void);
__CL_REMOTE cudaError_t __clLimits(__cl::Limits* limits);
__CL_REMOTE cudaError_t __clSetPerThreadStreams(void);
__CL_REMOTE cudaError_t __clMemoryType(cudaMemoryType* type, const void* pointer);
__CL_REMOTE cudaError_t __clCopy(const void* to, size_t toPitch, size_t toSlicePitch, const void* from,
                                 size_t fromPitch, size_t fromSlicePitch, size_t width, size_t height, size_t depth,
                                 cudaMemcpyKind kind, cudaStream_t stream, __cl::Waiting waiting);
__CL_REMOTE cudaError_t __clFill(void* to, size_t pitch, size_t slicePitch, size_t width, size_t height, size_t depth,
                                 unsigned value, unsigned valueBytes, cudaStream_t stream, __cl::Waiting waiting);
__CL_REMOTE cudaError_t __clVariable(void** pointer, const char* unit, const char* name, const void* managed);
__CL_REMOTE cudaError_t __clUnknownVariable(void);
__CL_REMOTE cudaError_t __clLaunch(const __cl::Launch* launch, cudaStream_t stream);
__CL_REMOTE cudaError_t __clKernelLimits(__cl::KernelLimits* limits, const __cl::Kernel* kernel);
__CL_REMOTE cudaError_t __clOptIn(const __cl::Kernel* kernel, int sharedBytes);
__CL_REMOTE cudaError_t __clOccupancy(int* blocks, const __cl::Kernel* kernel, int threads, size_t sharedBytes);
__CL_REMOTE cudaError_t __clCombine(const __cl::Matrix* operands, bool isSum, int count, cudaDataType type,
                                    const void* alpha, const void* beta, bool areOnDevice, cudaStream_t stream);
__CL_REMOTE cudaError_t __clSummarize(const __cl::Matrix* operands, int summary, void* result, bool isOnDevice,
                                      cudaStream_t stream);
// A node is made by capturing one call on a stream that exists only for that.
__CL_REMOTE cudaError_t __clBeginNode(cudaStream_t* stream);
__CL_REMOTE cudaError_t __clAddNode(cudaStream_t stream, cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count);
__CL_REMOTE cudaError_t __clReplaceNode(cudaStream_t stream, cudaGraphExec_t executable, cudaGraphNode_t node);
__CL_REMOTE cudaError_t __clUpdateGraph(cudaGraphExec_t executable, cudaGraph_t graph);

}
