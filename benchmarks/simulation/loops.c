// What each kernel computes, as one would write it for a CPU. All take the same arguments.

void product(const float* in, float* out, int n, int launches) {
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += in[row * n + k] * in[k * n + column];
      out[row * n + column] = sum;
    }
}

void reduction(const float* in, float* out, int n, int launches) {
  for (int block = 0; block < n / 256; ++block) {
    float sum = 0;
    for (int i = 0; i < 256; ++i) sum += in[block * 256 + i];
    out[block] = sum;
  }
}

void stencil(const float* in, float* out, int n, int launches) {
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < n; ++column) {
      const float* at = in + (row + 1) * (n + 2) + column + 1;
      out[row * n + column] = at[-(n + 2)] + at[n + 2] + at[-1] + at[1] - 4 * at[0];
    }
}

void collatz(const int* in, int* out, int n, int launches) {
  for (int i = 0; i < n; ++i) {
    int steps = 0;
    for (unsigned value = in[i]; value != 1; ++steps) value = value % 2 ? 3 * value + 1 : value / 2;
    out[i] = steps;
  }
}

// It is given floats: gcc converts each half by a call, which would flatter the simulator.
void gemm(const float* in, float* out, int n, int launches) { product(in, out, n, launches); }

void accumulate(const float* in, float* out, int n, int launches) {
  while (launches--)
    for (int i = 0; i < n; ++i) out[i] += in[i];
}
