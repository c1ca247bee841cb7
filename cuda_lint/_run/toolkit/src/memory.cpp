// Every form of allocation, copy and fill, in terms of the few that the simulator answers.
#include "remote.h"

using namespace __cl;

namespace {

constexpr size_t PITCH_ALIGNMENT = 512;
const Variable* variables = nullptr;

Rows rowsOf(const cudaPitchedPtr& pointer) { return {pointer.ptr, pointer.pitch, pointer.pitch * pointer.ysize}; }

cudaError_t copyBytes(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream,
                      Waiting waiting) {
  return copy({to, size}, {from, size}, {size, 1, 1}, kind, stream, waiting);
}

cudaError_t fill(Rows to, int value, cudaExtent extent, cudaStream_t stream, Waiting waiting) {
  return __clFill((void*)to.start, to.pitch, to.slicePitch, extent.width, extent.height, extent.depth, value & 0xff, 1,
                  stream, waiting);
}

const Variable* variableAt(const void* address) {
  const Variable* found = variables;
  while (found && found->address != address) found = found->next;
  return found;
}

cudaError_t copySymbol(const void* symbol, size_t offset, void* other, size_t size, cudaMemcpyKind kind, bool isTarget,
                       cudaStream_t stream, Waiting waiting) {
  char* start;
  if (const cudaError_t error = cudaGetSymbolAddress((void**)&start, symbol)) return error;
  if (kind == cudaMemcpyHostToHost || kind == (isTarget ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice)) {
    return recorded(cudaErrorInvalidMemcpyDirection);
  }
  return copyBytes(isTarget ? start + offset : other, isTarget ? other : start + offset, size, kind, stream, waiting);
}

// The hints about managed memory change nothing here.
cudaError_t hint(const void* pointer, int device) {
  cudaMemoryType type;
  if (const cudaError_t error = __clMemoryType(&type, pointer)) return error;
  if (device != 0 && device != cudaCpuDeviceId) return recorded(cudaErrorInvalidDevice);
  return recorded(type == cudaMemoryTypeManaged ? cudaSuccess : cudaErrorInvalidValue);
}

}  // namespace

// A __managed__ variable starts a page in a section of their own. This ends the last one's page.
#ifdef __APPLE__
__attribute__((used, section("__DATA,__cl_managed"), aligned(16384))) static char endOfManaged = 1;
#else
__attribute__((used, section("__cl_managed"), aligned(65536))) static char endOfManaged = 1;
#endif

Variable::Variable(const char* unit, const char* name, const volatile void* address, size_t size, bool isManaged)
    : unit(unit), name(name), address((const void*)address), size(size), next(variables) {
  variables = this;
  void* pointer;
  if (isManaged) __clVariable(&pointer, unit, name, this->address);
}

cudaError_t __cl::copy(Rows to, Rows from, cudaExtent extent, cudaMemcpyKind kind, cudaStream_t stream,
                       Waiting waiting) {
  return __clCopy(to.start, to.pitch, to.slicePitch, from.start, from.pitch, from.slicePitch, extent.width,
                  extent.height, extent.depth, kind, stream, waiting);
}

// Allocations

cudaError_t cudaMallocHost(void** pointer, size_t size) { return cudaHostAlloc(pointer, size, 0); }

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  *pitch = rounded(width, PITCH_ALIGNMENT);
  return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* to, cudaExtent extent) {
  to->xsize = extent.width, to->ysize = extent.height;
  return cudaMallocPitch(&to->ptr, &to->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* to, const void* pointer) {
  cudaMemoryType type;
  if (const cudaError_t error = __clMemoryType(&type, pointer)) return error;
  const bool isKnown = type != cudaMemoryTypeUnregistered;
  *to = {type, isKnown ? 0 : cudaInvalidDeviceId, isKnown ? (void*)pointer : nullptr,
         type == cudaMemoryTypeDevice ? nullptr : (void*)pointer};
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned) {
  cudaMemoryType type;
  if (const cudaError_t error = __clMemoryType(&type, host)) return error;
  if (type != cudaMemoryTypeHost && type != cudaMemoryTypeManaged) return recorded(cudaErrorInvalidValue);
  *device = host;
  return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t, int device, cudaStream_t) {
  return hint(pointer, device);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, int device) { return hint(pointer, device); }
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void* pointer, size_t, unsigned) { return hint(pointer, 0); }
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  *pool = cudaMemPool_t(1);
  return cudaSetDevice(device);
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return cudaSuccess; }

// Copies

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return copyBytes(to, from, size, kind, 0, SYNCHRONOUS);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyBytes(to, from, size, kind, stream, ASYNCHRONOUS);
}
cudaError_t __clLibraryCopy(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyBytes(to, from, size, kind, stream, FOR_LIBRARY);
}
cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t size) {
  return toDevice | fromDevice ? recorded(cudaErrorInvalidDevice)
                               : cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}
cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return copy({to, toPitch}, {from, fromPitch}, {width, height, 1}, kind, 0, SYNCHRONOUS);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return copy({to, toPitch}, {from, fromPitch}, {width, height, 1}, kind, stream, ASYNCHRONOUS);
}

// Fills

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return fill({to, size}, value, {size, 1, 1}, 0, SYNCHRONOUS);
}
cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return fill({to, size}, value, {size, 1, 1}, stream, ASYNCHRONOUS);
}
cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill({to, pitch}, value, {width, height, 1}, 0, SYNCHRONOUS);
}
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return fill({to, pitch}, value, {width, height, 1}, stream, ASYNCHRONOUS);
}
cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill(rowsOf(to), value, extent, 0, SYNCHRONOUS);
}
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(rowsOf(to), value, extent, stream, ASYNCHRONOUS);
}

// Variables

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  const Variable* found = variableAt(symbol);
  return found ? __clVariable(pointer, found->unit, found->name, nullptr) : __clUnknownVariable();
}
cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  const Variable* found = variableAt(symbol);
  if (found) *size = found->size;
  return found ? cudaSuccess : __clUnknownVariable();
}
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind) {
  return copySymbol(symbol, offset, (void*)from, size, kind, true, 0, SYNCHRONOUS);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  return copySymbol(symbol, offset, to, size, kind, false, 0, SYNCHRONOUS);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copySymbol(symbol, offset, (void*)from, size, kind, true, stream, ASYNCHRONOUS);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return copySymbol(symbol, offset, to, size, kind, false, stream, ASYNCHRONOUS);
}
