// Reads of textures, and reads and writes of surfaces, as ordinary accesses to the memory behind them.
#include "image.h"

namespace __cl {

enum { WRAP, CLAMP, MIRROR, BORDER };

// The texel that a position means on one axis, or -1 for the border.
__device__ int wrapped(const Image& image, int axis, int at) {
  const int size = image.sizes[axis], mode = image.addressModes[axis];
  if (at >= 0 && at < size) return at;
  if (mode == BORDER) return -1;
  if (mode == CLAMP) return at < 0 ? 0 : size - 1;
  const int period = mode == WRAP ? size : 2 * size, place = (at % period + period) % period;
  return place < size ? place : period - 1 - place;
}

__device__ char* row(const Image& image, int y, int z) { return image.texels + image.pitch * (y + image.sizes[1] * z); }

template <class T> __device__ T channel(const Image& image, int x, int y, int z, int number) {
  if (number >= image.channels) return T(number == 3);
  if ((x | y | z) < 0) return T(image.border[number]);
  const char* at = row(image, y, z) + (long(x) * image.channels + number) * image.channelBytes;
  if (image.channelBytes == 4) return *(const T*)at;
  if (image.isFloat) return T(__half2float(*(const __half*)at));
  const int bits = 8 * image.channelBytes;
  const int raw = bits == 8 ? *(const unsigned char*)at : *(const unsigned short*)at;
  const int value = image.isSigned ? raw << (32 - bits) >> (32 - bits) : raw;
  if (!image.isScaled) return T(value);
  return T(fmaxf(float(value) / float((1 << (bits - image.isSigned)) - 1), -1.f));
}

// A GPU's weights have eight bits after the point.
__device__ float eight_bits(float value) { return floorf(value * 256.f + 0.5f) / 256.f; }

// Where a coordinate falls: the texels on either side, and the weight of the second.
struct Between {
  int first, second;
  float weight;
};

__device__ Between between(const Image& image, int axis, float place) {
  if (image.isNormalized) place *= image.sizes[axis];
  if (!image.isFiltered) return {wrapped(image, axis, __float2int_rd(place)), 0, 0.f};
  const float fixed = eight_bits(place - 0.5f);
  const int first = __float2int_rd(fixed);
  return {wrapped(image, axis, first), wrapped(image, axis, first + 1), fixed - first};
}

__device__ Between exactly(int at) { return {at, 0, 0.f}; }
__device__ Between layer(const Image& image, int at) { return exactly(min(max(at, 0), image.sizes[2] - 1)); }

template <class T> __device__ T blend(const Image& image, Between x, Between y, Between z, int number) {
  if (!image.isFiltered) return channel<T>(image, x.first, y.first, z.first, number);
  const float both = eight_bits(x.weight * y.weight);
  float sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const bool right = corner & 1, below = corner & 2, behind = corner & 4;
    const float in_plane = right   ? (below ? both : x.weight - both)
                           : below ? y.weight - both
                                   : 1 - x.weight - y.weight + both;
    const float weight = in_plane * (behind ? z.weight : 1 - z.weight);
    if (weight == 0) continue;
    sum += weight * channel<float>(image, right ? x.second : x.first, below ? y.second : y.first,
                                   behind ? z.second : z.first, number);
  }
  return T(sum);
}

template <class T> __device__ T sample(const Image& image, Between x, Between y, Between z) {
  if constexpr (std::is_class_v<T>) {
    T texel;
    typedef decltype(texel.x) Channel;
    for (int number = 0; number < int(sizeof(T) / sizeof(Channel)); ++number) {
      ((Channel*)&texel)[number] = blend<Channel>(image, x, y, z, number);
    }
    return texel;
  } else {
    return blend<T>(image, x, y, z, 0);
  }
}

// The address of a surface's bytes, or null where the access is dropped. `x` is in bytes.
__device__ char* spot(const Image& image, int size, int x, int y, int z, int mode) {
  const int width = image.sizes[0] * image.channels * image.channelBytes;
  const int column = min(max(x, 0), width - size), line = min(max(y, 0), image.sizes[1] - 1);
  const int slice = min(max(z, 0), image.sizes[2] - 1);
  const bool isInside = column == x && line == y && slice == z;
  if (!isInside && mode == cudaBoundaryModeTrap) __trap();
  return isInside || mode == cudaBoundaryModeClamp ? row(image, line, slice) + column : nullptr;
}

}  // namespace __cl

#define UNWRAP(...) __VA_ARGS__
#define AXIS(number, place) __cl::between(image, number, place)
#define NONE __cl::exactly(0)
#define TEXTURE(name, parameters, ...)                                                    \
  template <class T> __device__ T name(cudaTextureObject_t texture, UNWRAP parameters) { \
    const __cl::Image& image = *(const __cl::Image*)texture;                              \
    return __cl::sample<T>(image, __VA_ARGS__);                                           \
  }                                                                                       \
  template <class T> __device__ void name(T* texel, cudaTextureObject_t texture, UNWRAP parameters) { \
    const __cl::Image& image = *(const __cl::Image*)texture;                              \
    *texel = __cl::sample<T>(image, __VA_ARGS__);                                         \
  }

TEXTURE(__run_tex1Dfetch, (int x), __cl::exactly(x < image.sizes[0] ? x : -1), NONE, NONE)
TEXTURE(__run_tex1D, (float x), AXIS(0, x), NONE, NONE)
TEXTURE(__run_tex2D, (float x, float y), AXIS(0, x), AXIS(1, y), NONE)
TEXTURE(__run_tex3D, (float x, float y, float z), AXIS(0, x), AXIS(1, y), AXIS(2, z))
TEXTURE(__run_tex1DLayered, (float x, int z), AXIS(0, x), NONE, __cl::layer(image, z))
TEXTURE(__run_tex2DLayered, (float x, float y, int z), AXIS(0, x), AXIS(1, y), __cl::layer(image, z))

#define SPOT(...) (T*)__cl::spot(*(const __cl::Image*)surface, sizeof(T), __VA_ARGS__, mode)
#define SURFACE_PARAMETERS(parameters) cudaSurfaceObject_t surface, UNWRAP parameters, int mode = cudaBoundaryModeTrap
#define SURFACE(read, write, parameters, ...)                                         \
  template <class T> __device__ T read(SURFACE_PARAMETERS(parameters)) {              \
    const T* at = SPOT(__VA_ARGS__);                                                  \
    return at ? *at : T();                                                            \
  }                                                                                   \
  template <class T> __device__ void read(T* texel, SURFACE_PARAMETERS(parameters)) { \
    const T* at = SPOT(__VA_ARGS__);                                                  \
    *texel = at ? *at : T();                                                          \
  }                                                                                   \
  template <class T> __device__ void write(T texel, SURFACE_PARAMETERS(parameters)) { \
    if (T* at = SPOT(__VA_ARGS__)) *at = texel;                                       \
  }

SURFACE(__run_surf1Dread, __run_surf1Dwrite, (int x), x, 0, 0)
SURFACE(__run_surf2Dread, __run_surf2Dwrite, (int x, int y), x, y, 0)
SURFACE(__run_surf3Dread, __run_surf3Dwrite, (int x, int y, int z), x, y, z)
SURFACE(__run_surf2DLayeredread, __run_surf2DLayeredwrite, (int x, int y, int z), x, y, z)
