// Structs leave in coalesced words, some of which are only padding.
struct Best { double value; int index; };
__global__ void stage(const double* in, Best* out) {
  __shared__ Best best[64];
  int t = threadIdx.x;
  best[t].value = in[t];
  best[t].index = t;
  __syncthreads();
  for (int i = t; i < 64 * sizeof(Best) / 4; i += 64) ((int*)out)[i] = ((int*)best)[i];
}
// host
void run(double* in, Best* out) { stage<<<1, 64>>>(in, out); }
