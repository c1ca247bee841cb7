import pytest

from tests.analyzer.marked import UNCONFIRMED, alarms, check, report


def test_a_read_of_what_another_warp_writes():
    check("""
    __global__ void k(float* data) {
      __shared__ float tile[64];
      tile[threadIdx.x] = data[threadIdx.x];
    //-----------------
      data[threadIdx.x] = tile[63 - threadIdx.x];
      //                  ^^^^^^^^^^^^^^^^^^^^^^ error shared-race: no barrier between
    }
    void run(float* data) { k<<<1, 64>>>(data); }""")


def test_a_write_over_what_another_warp_still_reads():
    check("""
    __global__ void k(float* data) {
      __shared__ float tile[64];
      int t = threadIdx.x;
      tile[t] = data[t];
      __syncthreads();
      data[t] = tile[63 - t];
      //        ^^^^^^^^^^^^ error shared-race
      tile[t] = 0;
    //-------
    }
    void run(float* data) { k<<<1, 64>>>(data); }""")


def test_the_message_names_the_element_and_the_threads():
    check("""
    __global__ void k(float* out) {
      __shared__ float grid[4][8];
      if (threadIdx.x == 70) grid[2][5] = 1;
      //                     ----------
      if (threadIdx.x == 3) *out = grid[2][5];
      //                           ^^^^^^^^^^ error shared-race: thread 3 reads grid[2][5] while thread 70
    }
    void run(float* out) { k<<<1, 128>>>(out); }""")


def test_a_thread_does_not_race_with_itself():
    check("""
    __global__ void k(float* data) {
      __shared__ float own[64][3];
      for (int i = 0; i < 3; ++i) own[threadIdx.x][i] = data[i];
      data[3 + threadIdx.x] = own[threadIdx.x][threadIdx.x % 3];
    }
    void run(float* data) { k<<<1, 64>>>(data); }""")


def test_blocks_do_not_share_their_shared_memory():
    check("""
    __global__ void k(int* out) {
      __shared__ int number;
      number = blockIdx.x;
      out[blockIdx.x] = number;
    }
    void run(int* out) { k<<<8, 1>>>(out); }""")


def test_a_fence_is_no_barrier():
    check("""
    __global__ void k(float* data) {
      __shared__ volatile float tile[64];
      tile[threadIdx.x] = data[threadIdx.x];
    //-----------------
      __threadfence_block();
      data[threadIdx.x] = tile[63 - threadIdx.x];
      //                  ^^^^^^^^^^^^^^^^^^^^^^ error shared-race
    }
    void run(float* data) { k<<<1, 64>>>(data); }""")


def test_a_race_in_the_last_block_only():
    check("""
    __global__ void k(float* out) {
      __shared__ float last;
      if (threadIdx.x == 0) last = 1;
      //                    ----
      if (blockIdx.x != gridDim.x - 1) __syncthreads();
      if (threadIdx.x == 40) out[blockIdx.x] = last;
      //                                       ^^^^ error shared-race
    }
    void run(float* out) { k<<<1000, 64>>>(out); }""")


def test_one_fault_is_one_finding_for_all_instances_and_launches():
    check("""
    template <typename T, int N>
    __global__ void k(T* data) {
      __shared__ T tile[N];
      tile[threadIdx.x] = data[threadIdx.x];
      data[threadIdx.x] = tile[N - 1 - threadIdx.x];
      //                  ^^^^^^^^^^^^^^^^^^^^^^^^^ error shared-race
    }
    void run(float* a, int* b) {
      k<float, 64><<<1, 64>>>(a);
      k<int, 128><<<1, 128>>>(b);
    }""")


def test_a_race_is_a_warning_until_it_is_reproduced():
    source = """
    __global__ void k(float* data) {
      __shared__ float tile[64];
      tile[threadIdx.x] = data[threadIdx.x];
      data[threadIdx.x] = tile[63 - threadIdx.x];
      //                  ^^^^^^^^^^^^^^^^^^^^^^ warning shared-race
    }
    void run(float* data) { k<<<1, 64>>>(data); }"""
    assert [each.evidence for each in check(source + UNCONFIRMED)] == ["static"]


class TestBytes:
    def test_neighbouring_bytes_of_a_word_do_not_race(self):
        check("""
        __global__ void k(int* out) {
          __shared__ char bytes[128];
          int t = threadIdx.x;
          bytes[t % 32 * 4 + t / 32] = t;
          __syncthreads();
          out[t] = ((int*)bytes)[t % 32];
        }
        void run(int* out) { k<<<1, 128>>>(out); }""")

    def test_a_word_covers_the_last_of_its_bytes(self):
        check("""
        __global__ void k(int* out) {
          __shared__ int words[2];
          if (threadIdx.x == 0) words[0] = 1;
          //                    --------
          if (threadIdx.x == 32) *out = ((char*)words)[3];
          //                            ^^^^^^^^^^^^^^^^^ error shared-race
        }
        void run(int* out) { k<<<1, 64>>>(out); }""")

    def test_a_word_does_not_cover_the_byte_after_it(self):
        check("""
        __global__ void k() {
          __shared__ int words[2];
          if (threadIdx.x == 0) words[0] = 1;
          if (threadIdx.x == 32) ((char*)words)[4] = 2;
        }
        void run() { k<<<1, 64>>>(); }""")

    def test_a_vector_load_covers_four_elements(self):
        check("""
        __global__ void k(float4* out) {
          __shared__ __align__(16) float tile[8];
          if (threadIdx.x == 32) tile[7] = 1;
          //                     -------
          if (threadIdx.x == 0) *out = reinterpret_cast<float4*>(tile)[1];
          //                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error shared-race
        }
        void run(float4* out) { k<<<1, 64>>>(out); }""")

    def test_the_members_of_a_union_overlap(self):
        check("""
        __global__ void k(double* out) {
          __shared__ union { float narrow[64]; double wide[64]; } u;
          int t = threadIdx.x;
          u.narrow[t] = t;
          __syncthreads();
          out[t] = u.narrow[t];
          //       ^^^^^^^^^^^ error shared-race
          u.wide[t] = 0;
        //---------
        }
        void run(double* out) { k<<<1, 64>>>(out); }""")

    def test_the_members_of_a_struct_do_not(self):
        check("""
        __global__ void k() {
          __shared__ struct { char tag; short count; float sum; } cells[32];
          int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
          if (warp == 0) cells[lane].tag = 1;
          if (warp == 1) cells[lane].count = 2;
          if (warp == 2) cells[lane].sum = 3;
        }
        void run() { k<<<1, 96>>>(); }""")

    def test_bit_fields_share_their_word(self):
        check("""
        __global__ void k() {
          __shared__ struct { unsigned low : 4, high : 4; } flags;
          if (threadIdx.x == 0) flags.low = 1;
          if (threadIdx.x == 32) flags.high = 2;
          //                     ^^^^^^^^^^ error shared-race
        }
        void run() { k<<<1, 64>>>(); }""")

    def test_a_buffer_carved_in_bytes_for_elements(self):
        check("""
        __global__ void k() {
          extern __shared__ char memory[];
          int* keys = (int*)memory;
          float* values = (float*)(memory + blockDim.x);
          keys[threadIdx.x] = 1;
        //-----------------
          values[threadIdx.x] = 2;
        //^^^^^^^^^^^^^^^^^^^ error shared-race
        }
        void run() { k<<<1, 128, 128 * 8>>>(); }""")

    def test_a_buffer_carved_rightly(self):
        check("""
        __global__ void k() {
          extern __shared__ char memory[];
          int* keys = (int*)memory;
          float* values = (float*)(keys + blockDim.x);
          keys[threadIdx.x] = 1;
          values[threadIdx.x] = 2;
        }
        void run() { k<<<1, 128, 128 * 8>>>(); }""")

    def test_all_dynamic_arrays_start_at_one_address(self):
        check("""
        __global__ void k() {
          extern __shared__ int keys[];
          extern __shared__ float values[];
          keys[threadIdx.x] = 1;
        //-----------------
          values[63 - threadIdx.x] = 2;
        //^^^^^^^^^^^^^^^^^^^^^^^^ error shared-race
        }
        void run() { k<<<1, 64, 64 * 8>>>(); }""")


class TestIterations:
    def test_a_tile_refilled_while_it_is_read(self):
        check("""
        __global__ void k(const float* in, float* out) {
          __shared__ float tile[64];
          for (int i = 0; i < 4; ++i) {
            tile[threadIdx.x] = in[i * 64 + threadIdx.x];
          //-----------------
            __syncthreads();
            out[threadIdx.x] += tile[63 - threadIdx.x];
            //                  ^^^^^^^^^^^^^^^^^^^^^^ error shared-race
          }
        }
        void run(float* in, float* out) { k<<<1, 64>>>(in, out); }""")

    def test_a_loop_that_runs_once_refills_nothing(self):
        check("""
        __global__ void k(const float* in, float* out, int tiles) {
          __shared__ float tile[64];
          for (int i = 0; i < tiles; ++i) {
            tile[threadIdx.x] = in[i * 64 + threadIdx.x];
            __syncthreads();
            out[threadIdx.x] += tile[63 - threadIdx.x];
          }
        }
        void run(float* in, float* out) { k<<<1, 64>>>(in, out, 1); }""")

    def test_two_buffers_need_one_barrier(self):
        check("""
        __global__ void k(const float* in, float* out, int tiles) {
          __shared__ float tile[2][64];
          for (int i = 0; i < tiles; ++i) {
            tile[i & 1][threadIdx.x] = in[i * 64 + threadIdx.x];
            __syncthreads();
            out[threadIdx.x] += tile[i & 1][63 - threadIdx.x];
          }
        }
        void run(float* in, float* out, int tiles) { k<<<1, 64>>>(in, out, tiles); }""")

    def test_a_race_in_the_last_of_many_iterations(self):
        check("""
        __global__ void k(float* out) {
          __shared__ float tile[64];
          for (int i = 0; i < 300; ++i) {
            tile[threadIdx.x] = i;
          //-----------------
            if (i != 299) __syncthreads();
            out[threadIdx.x] += tile[63 - threadIdx.x];
            //                  ^^^^^^^^^^^^^^^^^^^^^^ error shared-race
            __syncthreads();
          }
        }
        void run(float* out) { k<<<1, 64>>>(out); }""")

    def test_a_reduction_helper_called_twice(self):
        check("""
        __device__ float both_warps(float v) {
          __shared__ float part[2];
          if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = v;
          //                         ----------------------
          __syncthreads();
          return part[0] + part[1];
          //     ^^^^^^^ error shared-race
        }
        __global__ void k(float* data) {
          float first = both_warps(data[threadIdx.x]);
          data[threadIdx.x] = both_warps(first + 1);
        }
        void run(float* data) { k<<<1, 64>>>(data); }""")


class TestAtomics:
    def test_atomics_do_not_race_with_each_other(self):
        check("""
        __global__ void k(int* out) {
          __shared__ int total;
          if (threadIdx.x == 0) total = 0;
          __syncthreads();
          atomicAdd(&total, 1);
          atomicMax(&total, 3);
          __syncthreads();
          out[threadIdx.x] = total;
        }
        void run(int* out) { k<<<1, 64>>>(out); }""")

    def test_an_atomic_races_with_the_write_that_clears_it(self):
        check("""
        __global__ void k() {
          __shared__ int total;
          if (threadIdx.x == 0) total = 0;
          //                    -----
          atomicAdd(&total, 1);
        //^^^^^^^^^^^^^^^^^^^^ error shared-race
        }
        void run() { k<<<1, 64>>>(); }""")

    def test_an_atomic_races_with_a_plain_read(self):
        check("""
        __global__ void k(int* out) {
          __shared__ int total;
          if (threadIdx.x == 0) total = 0;
          __syncthreads();
          atomicAdd(&total, 1);
        //--------------------
          if (threadIdx.x == 0) *out = total;
          //                           ^^^^^ error shared-race
        }
        void run(int* out) { k<<<1, 64>>>(out); }""")

    def test_tickets_give_each_thread_its_own_slot(self):
        check("""
        __global__ void k(int* data) {
          __shared__ int kept[64], count;
          if (threadIdx.x == 0) count = 0;
          __syncthreads();
          if (data[threadIdx.x] > 0) kept[atomicAdd(&count, 1)] = threadIdx.x;
          __syncthreads();
          if (threadIdx.x < count) data[threadIdx.x] = kept[threadIdx.x];
        }
        void run(int* data) { k<<<1, 64>>>(data); }""")

    def test_a_lock_orders_what_it_guards(self):
        check("""
        __global__ void k(float* data) {
          __shared__ int lock;
          __shared__ float total;
          if (threadIdx.x == 0) lock = 0, total = 0;
          __syncthreads();
          while (atomicCAS(&lock, 0, 1) != 0) {}
          __threadfence_block();
          total += data[threadIdx.x];
          __threadfence_block();
          atomicExch(&lock, 0);
          __syncthreads();
          data[threadIdx.x] = total;
        }
        void run(float* data) { k<<<1, 64>>>(data); }""")

    def test_a_flag_hands_a_value_to_another_warp(self):
        check("""
        __global__ void k(float* data) {
          __shared__ int ready;
          __shared__ float message;
          if (threadIdx.x == 0) ready = 0;
          __syncthreads();
          if (threadIdx.x == 0) {
            while (atomicAdd(&ready, 0) == 0) {}
            __threadfence_block();
            data[0] = message;
          } else if (threadIdx.x == 32) {
            message = data[1];
            __threadfence_block();
            atomicExch(&ready, 1);
          }
        }
        void run(float* data) { k<<<1, 64>>>(data); }""")


class TestEqualWrites:
    @pytest.mark.parametrize("value", ["1", "n", "blockIdx.x", "in[blockIdx.x]", "threadIdx.x / 64"])
    def test_writes_of_one_value_do_not_race(self, value):
        check(f"""
        __global__ void k(const int* in, int* out, int n) {{
          __shared__ int common;
          common = {value};
          __syncthreads();
          out[blockIdx.x * 64 + threadIdx.x] = common;
        }}
        void run(int* in, int* out, int n) {{ k<<<2, 64>>>(in, out, n); }}""")

    def test_writes_of_different_values_do(self):
        check("""
        __global__ void k() {
          __shared__ int common;
          common = threadIdx.x / 32;
        //^^^^^^ error shared-race
        }
        void run() { k<<<1, 64>>>(); }""")

    def test_an_increment_by_every_thread_is_no_equal_write(self):
        check("""
        __global__ void k(int* out) {
          __shared__ int count;
          count = 0;
          __syncthreads();
          count++;
        //^^^^^ error shared-race
          __syncthreads();
          out[threadIdx.x] = count;
        }
        void run(int* out) { k<<<1, 64>>>(out); }""")


def test_each_block_of_a_switch_on_its_index_is_run():
    check("""
    __global__ void k(float* out) {
      __shared__ float s[64];
      int t = threadIdx.x;
      switch (blockIdx.x) {
        case 0: s[t] = 0; break;
        case 1: s[t] = 1; break;
        case 2: s[t] = 2; break;
        case 3: s[t] = t; out[t] = s[63 - t]; break;
        //                         ^^^^^^^^^ error shared-race
        case 4: s[t] = 4; break;
      }
    }
    void run(float* out) { k<<<5, 64>>>(out); }""")


BIT_FIELDS = """
struct Flags {{ {members} }};
__global__ void k(int value) {{
  __shared__ Flags flags[32];
  int t = threadIdx.x;
  if (t < 32) flags[t].first = value;
  else flags[t - 32].second = value;
}}
void run() {{ k<<<1, 64>>>(1); }}"""


@pytest.mark.parametrize(
    ("members", "rules"),
    [
        # nvcc 13.0 emits ld.shared.u32 and st.shared.u32 for the bit field, so the char can be lost.
        ("char first; unsigned second : 9;", ["shared-race"]),
        ("unsigned first : 4, second : 4;", ["shared-race"]),
        ("unsigned first : 4; unsigned : 0; unsigned second : 4;", []),
    ],
)
def test_a_bit_field_is_written_with_its_whole_word(members, rules):
    assert [each.rule for each in alarms(report(BIT_FIELDS.format(members=members)))] == rules


def test_an_unseen_barrier_excuses_only_the_race_that_it_lies_in():
    source = """
        __global__ void k(float* x) {
          __shared__ float a[64], b[64];
          a[threadIdx.x] = x[threadIdx.x];
          block_sync();
          b[threadIdx.x] = a[63 - threadIdx.x];
          x[threadIdx.x] = b[63 - threadIdx.x];
          //               ^^^^^^^^^^^^^^^^^^^ error shared-race
        }
        void run(float* x) { k<<<1, 64>>>(x); }
    """
    check(source, status="partial")


def test_unseen_barriers_in_two_arms_may_pair_up():
    source = """
        __global__ void k(float* x) {
          __shared__ float a[32];
          if (threadIdx.x < 32) {
            named_barrier_wait(1);
            x[threadIdx.x] = a[threadIdx.x];
          } else {
            a[threadIdx.x - 32] = 1;
            named_barrier_arrive(1);
          }
        }
        void run(float* x) { k<<<1, 64>>>(x); }
    """
    check(source, status="partial")


def test_a_scatter_races_with_the_fill_of_a_static_array_wherever_a_guess_puts_it():
    check("""
        __global__ void k(int* x, int step) {
          __shared__ int owner[4096];
          for (int i = threadIdx.x; i < 4096; i += 256) owner[i] = -1;
          const int at = (threadIdx.x * 16 + step + 33) % 4096;
          if (at) owner[at] = threadIdx.x;
          //      ^^^^^^^^^ warning shared-race
          __syncthreads();
          x[threadIdx.x] = owner[threadIdx.x];
        }
        void run(int* x, int step) { k<<<1, 256>>>(x, step); }
    """)


def test_an_array_that_is_aligned_by_an_unseen_helper_is_still_followed():
    check("""
        #include "missing.h"
        __global__ void k(float* x) {
          extern __shared__ char pool[];
          float* a = (float*)util::alignTo((size_t)(pool + 3), sizeof(float));
          a[threadIdx.x] = x[threadIdx.x];
          x[threadIdx.x] = a[63 - threadIdx.x];
          //               ^^^^^^^^^^^^^^^^^^^ warning shared-race: rounds up to a multiple
        }
        void run(float* x) { k<<<1, 64, 512>>>(x); }
    """)


def test_a_stand_in_for_the_barrier_in_a_build_without_cuda_is_passed_over():
    check("""
    namespace portable {
    #ifndef WITH_CUDA
    inline void __syncthreads() {}
    #endif
    __global__ void k(int* out) {
      __shared__ int tile[64];
      tile[threadIdx.x] = out[threadIdx.x];
      __syncthreads();
      out[threadIdx.x] = tile[63 - threadIdx.x];
    }
    }""")
