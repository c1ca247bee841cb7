// What our Thrust, CUB and cuRAND need of the runtime beyond its public calls.
#pragma once
#include "../cuda_runtime_api.h"

extern "C" {

// A copy that takes its place in the stream like any other work, and whose bytes are there at once. The program does
// not count as having waited for the stream.
cudaError_t __clLibraryCopy(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream);

// Ends the run, since the program needs what `what` names.
__CL_REMOTE cudaError_t __clRefuse(const char* what);

}
