// What a texture or a surface object points at. The host fills it in, and `textures.cuh` reads it.
#pragma once

namespace __cl {

struct Image {
  char* texels;
  unsigned long pitch;  // of a row, in bytes
  int sizes[3];         // in texels
  int channels, channelBytes;
  int isFloat, isSigned;
  int isScaled;  // integers are read as floats from -1 or 0 to 1
  int isFiltered, isNormalized;
  int addressModes[3];
  float border[4];
};

}  // namespace __cl
