// An array is plain device memory in rows. A texture or a surface is the device address of an `Image` that describes
// one.
#include <stdlib.h>

#include "cuda_lint/device/image.h"
#include "remote.h"

using namespace __cl;

struct cudaArray {
  char* texels;
  cudaChannelFormatDesc format;
  size_t width, height, depth;
};

namespace {

size_t texelBytes(const cudaChannelFormatDesc& format) { return (format.x + format.y + format.z + format.w) / 8; }

// `x` is in bytes.
Rows rowsOf(cudaArray_const_t array, size_t x, size_t y, size_t z = 0) {
  const size_t pitch = array->width * texelBytes(array->format);
  return {array->texels + x + pitch * (y + array->height * z), pitch, pitch * array->height};
}

Rows rowsOf(cudaArray_const_t array, const cudaPitchedPtr& pointer, cudaPos at) {
  if (array) return rowsOf(array, at.x * texelBytes(array->format), at.y, at.z);
  const size_t slicePitch = pointer.pitch * pointer.ysize;
  return {(char*)pointer.ptr + at.x + pointer.pitch * at.y + slicePitch * at.z, pointer.pitch, slicePitch};
}

cudaError_t copy3D(const cudaMemcpy3DParms& with, cudaStream_t stream, Waiting waiting) {
  cudaExtent extent = with.extent;
  if (const cudaArray* array = with.dstArray ? with.dstArray : with.srcArray) extent.width *= texelBytes(array->format);
  return copy(rowsOf(with.dstArray, with.dstPtr, with.dstPos), rowsOf(with.srcArray, with.srcPtr, with.srcPos), extent,
              with.kind, stream, waiting);
}

cudaArray arrayOf(const cudaResourceDesc& resource) {
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  if (resource.resType == cudaResourceTypeArray) return *resource.res.array.array;
  if (resource.resType == cudaResourceTypePitch2D)
    return {(char*)pitched.devPtr, pitched.desc, pitched.width, pitched.height, 1};
  return {(char*)linear.devPtr, linear.desc, linear.desc.x ? linear.sizeInBytes / texelBytes(linear.desc) : 0, 1, 1};
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  *format = array->format;
  return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent, unsigned) {
  if (!texelBytes(*format) || (format->z && !format->w)) return recorded(cudaErrorInvalidChannelDescriptor);
  cudaArray made = {nullptr, *format, extent.width, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1};
  const cudaError_t error = cudaMalloc(&made.texels, made.width * made.height * made.depth * texelBytes(*format));
  if (!error) *(*array = (cudaArray*)malloc(sizeof made)) = made;
  return error;
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  const cudaError_t error = cudaFree(array ? array->texels : nullptr);
  free(array);
  return error;
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* with) { return copy3D(*with, 0, SYNCHRONOUS); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* with, cudaStream_t stream) {
  return copy3D(*with, stream, ASYNCHRONOUS);
}
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size, cudaMemcpyKind kind) {
  return cudaMemcpy((void*)rowsOf(to, x, y).start, from, size, kind);
}
cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  return cudaMemcpy(to, rowsOf(from, x, y).start, size, kind);
}
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return copy(rowsOf(to, x, y), {from, pitch}, {width, height, 1}, kind, 0, SYNCHRONOUS);
}
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(rowsOf(to, x, y), {from, pitch}, {width, height, 1}, kind, stream, ASYNCHRONOUS);
}
cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
  return copy({to, pitch}, rowsOf(from, x, y), {width, height, 1}, kind, 0, SYNCHRONOUS);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc*) {
  const cudaArray array = arrayOf(*resource);
  const cudaChannelFormatDesc& format = array.format;
  if (!texelBytes(format)) return recorded(cudaErrorInvalidChannelDescriptor);
  const bool isFloat = format.f == cudaChannelFormatKindFloat, isScaled = sampling->readMode != cudaReadModeElementType;
  const bool isFiltered = sampling->filterMode == cudaFilterModeLinear && resource->resType != cudaResourceTypeLinear;
  if (isFiltered && !isFloat && !isScaled) return recorded(cudaErrorInvalidFilterSetting);
  if (isScaled && !isFloat && format.x > 16) return recorded(cudaErrorInvalidNormSetting);

  Image image = {array.texels, rowsOf(&array, 0, 0).pitch, {int(array.width), int(array.height), int(array.depth)}};
  if (resource->resType == cudaResourceTypePitch2D) image.pitch = resource->res.pitch2D.pitchInBytes;
  image.channelBytes = format.x / 8, image.channels = texelBytes(format) / image.channelBytes;
  image.isFloat = isFloat, image.isSigned = format.f == cudaChannelFormatKindSigned, image.isScaled = isScaled;
  image.isFiltered = isFiltered, image.isNormalized = sampling->normalizedCoords != 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool repeats =
        sampling->addressMode[axis] == cudaAddressModeWrap || sampling->addressMode[axis] == cudaAddressModeMirror;
    image.addressModes[axis] = repeats && !image.isNormalized ? cudaAddressModeClamp : sampling->addressMode[axis];
  }
  memcpy(image.border, sampling->borderColor, sizeof image.border);

  // The object is ready for every stream, so the copy has one of its own to wait for.
  cudaStream_t stream;
  if (const cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)) return error;
  cudaMallocAsync((void**)texture, sizeof image, stream);
  cudaMemcpyAsync((void*)*texture, &image, sizeof image, cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
  return cudaStreamDestroy(stream);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  const cudaTextureDesc plain = {};
  return cudaCreateTextureObject(surface, resource, &plain, nullptr);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) { return cudaFree((void*)texture); }
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return cudaFree((void*)surface); }
