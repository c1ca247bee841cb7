import pytest

from tests.analyzer.marked import check


def test_the_largest_size_that_is_asserted_must_fit_the_array():
    check("""
    __global__ void k(float* data, int n) {
      assert(n <= 1024);
      __shared__ float row[1000];
      for (int i = threadIdx.x; i < n; i += 256) row[i] = data[i];
      //                                         ^^^^^^ warning shared-out-of-bounds: n is 1024
    }
    void run(float* data, int n) { k<<<1, 256>>>(data, n); }""")


def test_an_array_that_fits_the_asserted_size_raises_no_alarm():
    check("""
    __global__ void k(float* data, int n) {
      assert(1000 >= n);
      __shared__ float row[1000];
      for (int i = threadIdx.x; i < n; i += 256) row[i] = data[i];
    }
    void run(float* data, int n) { k<<<1, 256>>>(data, n); }""")


def test_a_size_that_another_assertion_rules_out_is_not_held_against_the_array():
    check("""
    __global__ void k(float* data, int n) {
      assert(n < 4096);
      __shared__ float row[1000];
      assert(n * sizeof(float) <= sizeof(row));
      for (int i = threadIdx.x; i < n; i += 256) row[i] = data[i];
    }
    void run(float* data, int n) { k<<<1, 256>>>(data, n); }""")


def test_an_asserted_range_holds_an_offset_that_makes_two_stores_meet():
    check("""
    __global__ void k(int* out, int gap) {
      assert(gap > 0 && gap < 5000);
      out[threadIdx.x] = 1;
    //----------------
      out[gap + threadIdx.x] = 2;
    //^^^^^^^^^^^^^^^^^^^^^^ warning global-race: gap is 63
    }
    void run(int* out, int gap) { k<<<1, 64>>>(out, gap); }""")


def test_an_asserted_range_that_keeps_the_stores_apart_raises_no_alarm():
    check("""
    __global__ void k(int* out, int gap) {
      assert(gap >= 64 && gap < 5000);
      out[threadIdx.x] = 1;
      out[gap + threadIdx.x] = 2;
    }
    void run(int* out, int gap) { k<<<1, 64>>>(out, gap); }""")


def test_an_offset_with_no_asserted_floor_is_left_to_the_caller():
    check("""
    __global__ void k(int* out, int gap) {
      assert(gap < 5000);
      out[threadIdx.x] = 1;
      out[gap + threadIdx.x] = 2;
    }
    void run(int* out, int gap) { k<<<1, 64>>>(out, gap); }""")


@pytest.mark.parametrize(
    "host",
    [
        "if (n <= 512) k<512><<<1, 256>>>(data, n); else k<4096><<<1, 256>>>(data, n);",
        "k<512><<<1, 256>>>(data, std::min(n, 512));",
        "if (n > 512) return; k<512><<<1, 256>>>(data, n);",
    ],
)
def test_a_size_that_the_host_never_hands_over_is_not_tried(host):
    check(f"""
    template <int ROOM> __global__ void k(float* data, int n) {{
      assert(n <= 4096);
      __shared__ float row[ROOM];
      for (int i = threadIdx.x; i < n; i += 256) row[i] = data[i];
    }}
    void run(float* data, int n) {{ {host} }}""")
