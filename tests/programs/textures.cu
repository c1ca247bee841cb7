// Samples small textures in every mode.
#include <cstdio>
#include <cuda_runtime.h>

__global__ void line(cudaTextureObject_t image, float scale) {
  const float places[] = {-5.3f, -0.2f, 0.f, 0.5f, 0.8125f, 1.3f, 2.f, 3.75f, 4.f, 6.1f};
  for (float x : places) printf(" %.4f", tex2D<float>(image, x * scale, 0.9f * scale * (scale < 1 ? 2 : 1)));
  printf("\n");
}
__global__ void colours(cudaTextureObject_t image) {
  const float4 colour = tex1D<float4>(image, 1.5f);
  printf("%.5f %.5f %.5f %.5f\n", colour.x, colour.y, colour.z, colour.w);
}
__global__ void fetch(cudaTextureObject_t list) {
  printf("%d %d %d\n", tex1Dfetch<int>(list, -1), tex1Dfetch<int>(list, 1), tex1Dfetch<int>(list, 2));
}
__global__ void volume(cudaTextureObject_t cube) { printf("%.4f\n", tex3D<float>(cube, 1.25f, 0.75f, 1.f)); }
__global__ void paint(cudaSurfaceObject_t canvas) {
  surf2Dwrite(surf2Dread<float>(canvas, 4, 1) + 0.5f, canvas, 8, 0);
}

static cudaTextureObject_t over(cudaArray_t array, const cudaTextureDesc& how) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaTextureObject_t made;
  cudaCreateTextureObject(&made, &resource, &how, nullptr);
  return made;
}

int main() {
  float pixels[8] = {1, 2, 4, 8, 16, 32, 64, 128};
  const cudaChannelFormatDesc single = cudaCreateChannelDesc<float>(), bytes = cudaCreateChannelDesc<uchar4>();
  cudaArray_t plane, row, cube;
  cudaMallocArray(&plane, &single, 4, 2, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(plane, 0, 0, pixels, 16, 16, 2, cudaMemcpyHostToDevice);
  for (int mode = 0; mode < 16; ++mode) {
    cudaTextureDesc how = {};
    how.addressMode[0] = how.addressMode[1] = cudaTextureAddressMode(mode % 4);
    how.filterMode = cudaTextureFilterMode(mode / 4 % 2);
    how.normalizedCoords = mode / 8;
    line<<<1, 1>>>(over(plane, how), mode / 8 ? 0.25f : 1.f);
  }

  const uchar4 swatches[2] = {{0, 1, 2, 3}, {255, 128, 51, 0}};
  cudaMallocArray(&row, &bytes, 2);
  cudaMemcpy2DToArray(row, 0, 0, swatches, 8, 8, 1, cudaMemcpyHostToDevice);
  cudaTextureDesc scaled = {};
  scaled.readMode = cudaReadModeNormalizedFloat;
  colours<<<1, 1>>>(over(row, scaled));

  cudaMalloc3DArray(&cube, &single, make_cudaExtent(2, 2, 2));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(pixels, 8, 2, 2);
  copy.dstArray = cube;
  copy.extent = make_cudaExtent(2, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaTextureDesc smooth = {};
  smooth.filterMode = cudaFilterModeLinear;
  volume<<<1, 1>>>(over(cube, smooth));

  const int numbers[2] = {7, 9};
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.desc = cudaCreateChannelDesc<int>();
  resource.res.linear.sizeInBytes = sizeof numbers;
  cudaMalloc(&resource.res.linear.devPtr, sizeof numbers);
  cudaMemcpy(resource.res.linear.devPtr, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  cudaTextureDesc plain = {};
  cudaTextureObject_t list;
  cudaCreateTextureObject(&list, &resource, &plain, nullptr);
  fetch<<<1, 1>>>(list);

  cudaSurfaceObject_t canvas;
  resource = {};
  resource.res.array.array = plane;
  cudaCreateSurfaceObject(&canvas, &resource);
  paint<<<1, 1>>>(canvas);
  cudaMemcpy2DFromArray(pixels, 16, plane, 0, 0, 16, 2, cudaMemcpyDeviceToHost);
  printf("%g %s\n", pixels[2], cudaGetErrorName(cudaGetLastError()));
}
