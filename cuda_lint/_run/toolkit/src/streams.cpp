// The forms of the calls on streams, events and graphs that the simulator does not answer itself.
#include "remote.h"

using namespace __cl;

namespace {

// Captures what `issue` does on a stream, and hands that stream to `finish`.
template <class Issue, class Finish> cudaError_t captured(Issue issue, Finish finish) {
  cudaStream_t stream;
  cudaError_t error = __clBeginNode(&stream);
  if (error) return error;
  error = issue(stream);
  if (!error) error = finish(stream);
  cudaStreamDestroy(stream);
  return error;
}

cudaError_t launchNode(const cudaKernelNodeParams* node, cudaStream_t stream) {
  return launch(node->func, {node->gridDim, node->blockDim, node->sharedMemBytes, stream}, node->kernelParams);
}

}  // namespace

extern "C" bool __clUsePerThreadStreams() { return !__clSetPerThreadStreams(); }

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

// Work runs as it is issued, so a query always finds it done.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}
cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t) { return __clCheck(); }

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  const cudaError_t error = __clUpdateGraph(executable, graph);
  if (info) *info = {error ? cudaGraphExecUpdateErrorTopologyChanged : cudaGraphExecUpdateSuccess};
  return error;
}

#define ADD_NODE(call)                                           \
  return captured([&](cudaStream_t stream) { return call; }, \
                  [&](cudaStream_t stream) { return __clAddNode(stream, node, graph, after, count); })

cudaError_t cudaGraphAddEmptyNode(__CL_NEW_NODE) { ADD_NODE(cudaSuccess); }
cudaError_t cudaGraphAddKernelNode(__CL_NEW_NODE, const cudaKernelNodeParams* with) {
  ADD_NODE(launchNode(with, stream));
}
cudaError_t cudaGraphAddMemcpyNode(__CL_NEW_NODE, const cudaMemcpy3DParms* with) {
  ADD_NODE(cudaMemcpy3DAsync(with, stream));
}
cudaError_t cudaGraphAddMemcpyNode1D(__CL_NEW_NODE, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  ADD_NODE(cudaMemcpyAsync(to, from, size, kind, stream));
}
cudaError_t cudaGraphAddMemsetNode(__CL_NEW_NODE, const cudaMemsetParams* with) {
  const size_t width = with->width * with->elementSize, pitch = with->height > 1 ? with->pitch : width;
  ADD_NODE(__clFill(with->dst, pitch, 0, width, with->height, 1, with->value, with->elementSize, stream, ASYNCHRONOUS));
}
cudaError_t cudaGraphAddHostNode(__CL_NEW_NODE, const cudaHostNodeParams* with) {
  ADD_NODE(cudaLaunchHostFunc(stream, with->fn, with->userData));
}
cudaError_t cudaGraphAddChildGraphNode(__CL_NEW_NODE, cudaGraph_t child) {
  cudaGraphExec_t executable;
  if (const cudaError_t error = cudaGraphInstantiate(&executable, child)) return error;
  ADD_NODE(cudaGraphLaunch(executable, stream));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* with) {
  return captured([&](cudaStream_t stream) { return launchNode(with, stream); },
                  [&](cudaStream_t stream) { return __clReplaceNode(stream, executable, node); });
}
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* with) {
  return cudaGraphExecKernelNodeSetParams(nullptr, node, with);
}
