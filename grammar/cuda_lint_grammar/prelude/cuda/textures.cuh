// Textures and surfaces. Their contents are not modelled: a read gives a value that depends on its coordinates alone.
// provides: cuda(Texture|Surface)Object_t CU(tex|surf)Object texture surface cudaTextureType\w+ cudaSurfaceType\w+
// provides: cudaReadMode\w+ cudaTextureReadMode cudaBoundaryMode\w+ tex([123]D|Cubemap)\w* surf([123]D|Cubemap)\w+
// provides: __cl_texel

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t, CUtexObject, CUsurfObject;
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
#define SHAPES(kind) enum { kind##1D = 1, kind##2D, kind##3D, kind##Cubemap = 0x0c, kind##1DLayered = 0xf1, \
    kind##2DLayered, kind##CubemapLayered = 0xfc };
SHAPES(cudaTextureType) SHAPES(cudaSurfaceType)

// The references of CUDA 11 and earlier.
template <class T, int Shape = 1, cudaTextureReadMode Mode = cudaReadModeElementType> struct texture {
  int normalized, filterMode, addressMode[3];
};
template <class T, int Shape = 1> struct surface {};

// What a reference gives: small integers are scaled to floats on request.
template <class T, cudaTextureReadMode Mode> struct __cl_texel { typedef T type; };
#define SCALED(T, Float) template <> struct __cl_texel<T, cudaReadModeNormalizedFloat> { typedef Float type; };
#define VECTORS(name) SCALED(name##1, float1) SCALED(name##2, float2) SCALED(name##4, float4)
SCALED(char, float) SCALED(signed char, float) SCALED(unsigned char, float) SCALED(short, float)
SCALED(unsigned short, float) VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort)

#define FETCH(name, parameters, ...) \
  template <class T> T name(cudaTextureObject_t object, UNWRAP parameters, ...) { \
    return __cl_data<T>("a texture", object, __VA_ARGS__); \
  } \
  template <class T> void name(T* texel, cudaTextureObject_t object, UNWRAP parameters, ...) { \
    *texel = __cl_data<T>("a texture", object, __VA_ARGS__); \
  } \
  template <class T, int Shape, cudaTextureReadMode Mode> \
  typename __cl_texel<T, Mode>::type name(const texture<T, Shape, Mode>&, UNWRAP parameters, ...) { \
    return __cl_data<typename __cl_texel<T, Mode>::type>("a texture", __VA_ARGS__); \
  }
#define UNWRAP(...) __VA_ARGS__
#define FILTERED(name, ...) FETCH(name, __VA_ARGS__) FETCH(name##Lod, __VA_ARGS__) FETCH(name##Grad, __VA_ARGS__)
FETCH(tex1Dfetch, (int x), x)
FETCH(tex2Dgather, (float x, float y), x, y)
FILTERED(tex1D, (float x), x)
FILTERED(tex2D, (float x, float y), x, y)
FILTERED(tex3D, (float x, float y, float z), x, y, z)
FILTERED(texCubemap, (float x, float y, float z), x, y, z)
FILTERED(tex1DLayered, (float x, int layer), x, layer)
FILTERED(tex2DLayered, (float x, float y, int layer), x, y, layer)
FILTERED(texCubemapLayered, (float x, float y, float z, int layer), x, y, z, layer)

// A write touches nothing that is checked. It takes one value from the surface, so that no simulation passes over it.
#define ACCESS(name, parameters, ...) \
  template <class T, class Surface> T name##read(const Surface&, UNWRAP parameters, ...) { \
    return __cl_data<T>("a surface", __VA_ARGS__); \
  } \
  template <class T, class Surface> void name##read(T* texel, const Surface&, UNWRAP parameters, ...) { \
    *texel = __cl_data<T>("a surface", __VA_ARGS__); \
  } \
  template <class T, class Surface> void name##write(T texel, const Surface&, UNWRAP parameters, ...) { \
    int unmodelled = __cl_data<int>("a surface", __VA_ARGS__); \
  }
ACCESS(surf1D, (int x), x)
ACCESS(surf2D, (int x, int y), x, y)
ACCESS(surf1DLayered, (int x, int layer), x, layer)
ACCESS(surf3D, (int x, int y, int z), x, y, z)
ACCESS(surf2DLayered, (int x, int y, int layer), x, y, layer)
ACCESS(surfCubemap, (int x, int y, int face), x, y, face)
ACCESS(surfCubemapLayered, (int x, int y, int face), x, y, face)
