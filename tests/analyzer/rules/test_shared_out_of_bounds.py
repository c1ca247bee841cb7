from tests.analyzer.marked import check


def test_a_block_larger_than_the_array():
    check("""
    __global__ void k() {
      __shared__ int tile[64];
      tile[threadIdx.x] = 1;
    //^^^^^^^^^^^^^^^^^ error shared-out-of-bounds: tile[64]
    }
    void run() { k<<<1, 65>>>(); }""")


def test_a_block_as_large_as_the_array():
    check("""
    __global__ void k() {
      __shared__ int tile[64];
      tile[threadIdx.x] = 1;
    }
    void run() { k<<<1, 64>>>(); }""")


def test_an_index_before_the_start():
    check("""
    __global__ void k(int* data) {
      __shared__ int tile[64];
      int t = threadIdx.x;
      tile[t] = data[t];
      __syncthreads();
      data[t] = tile[t - 1];
      //        ^^^^^^^^^^^ error shared-out-of-bounds: tile[-1]
    }
    void run(int* data) { k<<<1, 64>>>(data); }""")


def test_a_pointer_into_the_middle_takes_negative_indices():
    check("""
    __global__ void k() {
      __shared__ int tile[64];
      int* middle = tile + 32;
      middle[(int)threadIdx.x - 32] = 1;
    }
    void run() { k<<<1, 64>>>(); }""")


def test_the_first_row_may_index_the_whole_array():
    check("""
    __global__ void k() {
      __shared__ int tile[8][8];
      (&tile[0][0])[threadIdx.x] = 1;
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_vector_that_hangs_over_the_end():
    check("""
    __global__ void k() {
      __shared__ __align__(16) float tile[30];
      ((float4*)tile)[threadIdx.x] = make_float4(0, 0, 0, 0);
    //^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error shared-out-of-bounds
    }
    void run() { k<<<1, 8>>>(); }""")


def test_a_launch_that_gives_no_dynamic_memory():
    check("""
    __global__ void k() {
      extern __shared__ int tile[];
      tile[threadIdx.x] = 1;
    //^^^^^^^^^^^^^^^^^ error shared-out-of-bounds
    }
    void run() { k<<<1, 64>>>(); }""")


def test_dynamic_memory_sized_for_a_smaller_type():
    check("""
    template <typename T>
    __global__ void k() {
      extern __shared__ char memory[];
      ((T*)memory)[threadIdx.x] = 1;
    //^^^^^^^^^^^^^^^^^^^^^^^^^ error shared-out-of-bounds
    }
    void run() { k<double><<<1, 64, 64 * sizeof(float)>>>(); }""")


def test_dynamic_memory_of_unknown_size_has_no_end():
    check("""
    __global__ void k() {
      extern __shared__ int tile[];
      tile[threadIdx.x + 1000] = 1;
    }
    void run(size_t bytes) { k<<<1, 64, bytes>>>(); }""")


def test_an_index_from_data_is_only_a_hint():
    check("""
    __global__ void k(const int* labels) {
      __shared__ int seen[4];
      seen[labels[threadIdx.x]] = 1;
    //^^^^^^^^^^^^^^^^^^^^^^^^^ info shared-out-of-bounds: labels
    }
    void run(int* labels) { k<<<1, 64>>>(labels); }""")


def test_elements_for_bytes_overrun_at_every_size():
    check("""
    __global__ void k(float* data, int n) {
      extern __shared__ float row[];
      for (int i = threadIdx.x; i < n; i += blockDim.x) row[i] = data[i];
      //                                                ^^^^^^ warning shared-out-of-bounds: n is
    }
    void run(float* data, int n) { k<<<1, 64, n>>>(data, n); }""")
