from tests.analyzer.marked import alarms, check, report


def test_an_unwritten_element_is_stored():
    check("""
    __global__ void k(int* data) {
      __shared__ int tile[64];
      int t = threadIdx.x;
      if (t < 63) tile[t] = data[t];
      __syncthreads();
      data[t] = tile[63 - t];
      //        ^^^^^^^^^^^^ error shared-uninitialized: tile[63]
    }
    void run(int* data) { k<<<1, 64>>>(data); }""")


def test_an_unwritten_element_is_read_and_dropped():
    check("""
    __global__ void k(int* data) {
      __shared__ int tile[64];
      int t = threadIdx.x;
      if (t < 63) tile[t] = data[t];
      __syncthreads();
      int v = tile[63 - t];
      data[t] = t > 0 ? v : 0;
    }
    void run(int* data) { k<<<1, 64>>>(data); }""")


def test_an_unwritten_element_is_an_address():
    check("""
    __global__ void k(int* out) {
      __shared__ int where;
      out[where] = 1;
      //  ^^^^^ error shared-uninitialized
    }
    void run(int* out) { k<<<1, 1>>>(out); }""")


def test_a_flag_that_is_set_but_never_cleared():
    result = report("""
    __global__ void k(int* out, int n) {
      __shared__ bool found;
      if (threadIdx.x == n) found = true;
      __syncthreads();
      if (found) out[threadIdx.x] = 1;
    }
    void run(int* out) { k<<<1, 64>>>(out, 100); }""")
    assert [(each.severity, each.rule, each.line) for each in alarms(result)] == [("error", "shared-uninitialized", 5)]


def test_a_counter_that_is_never_cleared():
    check("""
    __global__ void k(int* out) {
      __shared__ int count;
      atomicAdd(&count, 1);
    //^^^^^^^^^^^^^^^^^^^^ error shared-uninitialized
      __syncthreads();
      if (threadIdx.x == 0) *out = count;
    }
    void run(int* out) { k<<<1, 64>>>(out); }""")


def test_the_value_is_followed_through_shared_memory():
    check("""
    __global__ void k(const int* in, int* out) {
      __shared__ int part[64];
      int t = threadIdx.x;
      part[t] = in[t];
      for (int s = 32; s > 0; s /= 2) {
        __syncthreads();
        if (t < s) part[t] += part[t + s];
        //                    ^^^^^^^^^^^ error shared-uninitialized
      }
      if (t == 0) *out = part[0];
    }
    void run(int* in, int* out) { k<<<1, 48>>>(in, out); }""")


def test_zero_times_an_unwritten_float_may_be_nan():
    check("""
    __global__ void k(const float* in, float* out, int n) {
      __shared__ float tile[32];
      int t = threadIdx.x;
      if (t < n) tile[t] = in[t];
      out[t] = (t < n ? 1.f : 0.f) * tile[t];
      //                             ^^^^^^^ error shared-uninitialized
    }
    void run(float* in, float* out) { k<<<1, 32>>>(in, out, 20); }""")


def test_a_guessed_size_that_picks_the_writer_gives_no_error():
    result = report("""
    __global__ void k(float* out, int channels) {
      __shared__ float total;
      if (threadIdx.x == channels - 1) total = out[threadIdx.x];
      __syncthreads();
      out[threadIdx.x] = total;
    }
    void run(float* out, int channels) { k<<<1, 32>>>(out, channels); }""")
    assert "error" not in [each.severity for each in result.findings]


def test_a_word_whose_halves_are_both_replaced():
    check("""
    __global__ void k(unsigned* out) {
      __shared__ unsigned words[64];
      unsigned t = threadIdx.x, word = (words[t] & 0xffff0000u) | t;
      out[t] = (word & 0xffffu) | t << 16;
    }
    void run(unsigned* out) { k<<<1, 64>>>(out); }""")
