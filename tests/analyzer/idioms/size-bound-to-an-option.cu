// An options library keeps a pointer to the size, and fills it in later.
__global__ void clear(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
// host
int main(int argc, char** argv) {
  int blocks = 0, more = 0, counted = 0;
  float* data = dataset();
  CLI::App app;
  app.add_option("--blocks", blocks);
  std::tie(more, std::ignore) = plan(argc);
  std::for_each(argv, argv + argc, [&](char*) { ++counted; });
  app.parse(argc, argv);
  clear<<<blocks, 64>>>(data);
  clear<<<more, 64>>>(data);
  clear<<<counted, 64>>>(data);
}
