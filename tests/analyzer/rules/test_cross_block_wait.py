from tests.analyzer.marked import check


def test_a_grid_barrier_in_a_grid_that_does_not_fit():
    source = """
    __device__ unsigned arrived = 0;
    __global__ void k() {
      if (threadIdx.x == 0) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {}
        //     ^^^^^^^^^^^^^^^^^^^^^^ error cross-block-wait: 32
      }
      __syncthreads();
    }
    void run() { k<<<33, 1024>>>(); }"""
    check(source, arch="gtx980")


def test_a_grid_barrier_in_a_grid_that_just_fits():
    source = """
    __device__ unsigned arrived = 0;
    __global__ void k() {
      if (threadIdx.x == 0) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {}
        //     ^^^^^^^^^^^^^^^^^^^^^^ warning cross-block-wait
      }
      __syncthreads();
    }
    void run() { k<<<32, 1024>>>(); }"""
    check(source, arch="gtx980")


def test_a_spin_on_a_volatile_flag_of_another_block():
    check("""
    __global__ void k(volatile int* flag) {
      if (blockIdx.x == 1) *flag = 1;
      else while (*flag == 0) {}
      //          ^^^^^ warning cross-block-wait
    }
    void run(int* flag) {
      cudaMemset(flag, 0, sizeof(int));
      k<<<2, 1>>>(flag);
    }""")


def test_a_cooperative_launch_keeps_all_blocks_resident():
    check("""
    __device__ unsigned arrived = 0;
    __global__ void k() {
      if (threadIdx.x == 0) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {}
      }
      __syncthreads();
    }
    void run() { cudaLaunchCooperativeKernel((void*)k, 8, 64, nullptr); }""")


def test_a_retry_loop_waits_for_nobody():
    check("""
    __global__ void k(unsigned* product) {
      unsigned seen = 1, expected;
      do {
        expected = seen;
        seen = atomicCAS(product, expected, expected * 3);
      } while (seen != expected);
    }
    void run(unsigned* product) { k<<<100000, 32>>>(product); }""")


def test_a_wait_within_one_block():
    check("""
    __global__ void k(int* flags) {
      if (threadIdx.x == 32) atomicExch(&flags[blockIdx.x], 1);
      if (threadIdx.x == 0) while (atomicAdd(&flags[blockIdx.x], 0) == 0) {}
    }
    void run(int* flags) {
      cudaMemset(flags, 0, 100000 * sizeof(int));
      k<<<100000, 64>>>(flags);
    }""")


def test_a_grid_sync_needs_a_cooperative_launch():
    check("""
    __global__ void k() {
      auto grid = cooperative_groups::this_grid();
      grid.sync();
    //^^^^^^^^^^^ warning cross-block-wait: cooperative launch
    }
    void run() { k<<<4, 256>>>(); }""")
