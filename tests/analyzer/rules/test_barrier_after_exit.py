from tests.analyzer.marked import check, report


def test_a_bounds_check_that_returns():
    check("""
    __global__ void k(int n) {
      if (blockIdx.x * 64 + threadIdx.x >= n) return;
      //  ----------------------------------
      __syncthreads();
    //^^^^^^^^^^^^^^^ warning barrier-after-exit
    }
    void run() { k<<<4, 64>>>(250); }""")


def test_a_bounds_check_that_no_thread_fails():
    check("""
    __global__ void k(int n) {
      if (blockIdx.x * 64 + threadIdx.x >= n) return;
      __syncthreads();
    }
    void run() { k<<<4, 64>>>(256); }""")


def test_a_size_that_the_host_does_not_fix_is_named():
    check("""
    __global__ void k(int count) {
      if (blockIdx.x * 64 + threadIdx.x >= count) return;
      __syncthreads();
    //^^^^^^^^^^^^^^^ warning barrier-after-exit: count is
    }
    void run(int count) { k<<<(count + 63) / 64, 64>>>(count); }""")


def test_whole_blocks_may_return():
    check("""
    __global__ void k(const int* lengths, int rows) {
      if (blockIdx.x >= rows || lengths[blockIdx.x] == 0) return;
      __syncthreads();
    }
    void run(int* lengths, int rows) { k<<<100, 64>>>(lengths, rows); }""")


def test_a_return_after_the_last_barrier():
    check("""
    __global__ void k(int* out) {
      __syncthreads();
      if (threadIdx.x != 0) return;
      *out = 1;
    }
    void run(int* out) { k<<<1, 64>>>(out); }""")


def test_a_return_after_a_barrier_that_the_loop_comes_back_to():
    check("""
    __global__ void k() {
      for (int live = 32; live > 0; live /= 2) {
        __syncthreads();
      //^^^^^^^^^^^^^^^ warning barrier-after-exit
        if (threadIdx.x >= live) return;
        //  -------------------
      }
    }
    void run() { k<<<1, 64>>>(); }""")


def test_one_return_is_one_finding_for_all_later_barriers():
    check("""
    __global__ void k() {
      if (threadIdx.x >= 40) return;
      //  -----------------
      __syncthreads();
    //^^^^^^^^^^^^^^^ warning barrier-after-exit
      __syncthreads();
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_named_barrier_counts_only_those_that_stay():
    check("""
    __global__ void k() {
      if (threadIdx.x >= 64) return;
      asm volatile("bar.sync 1, 64;");
    }
    void run() { k<<<1, 128>>>(); }""")


def test_a_return_after_a_failed_assertion_is_never_taken():
    result = report("""
    __global__ void k(const int* in) {
      if (in[threadIdx.x] > 5) {
        assert(false);
        return;
      }
      __syncthreads();
    }
    void run(int* in) { k<<<1, 64>>>(in); }""")
    assert result.findings == ()
