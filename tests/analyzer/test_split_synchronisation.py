"""Shared races where arriving and waiting are apart: named barriers and asynchronous copies."""

from tests.analyzer.marked import check


class TestNamedBarriers:
    def test_a_producer_arrives_and_a_consumer_waits(self):
        check("""
        __global__ void k(float* data) {
          __shared__ float row[32];
          int lane = threadIdx.x % 32;
          if (threadIdx.x < 32) {
            row[lane] = data[lane];
            asm volatile("bar.arrive 1, 64;");
          } else {
            asm volatile("bar.sync 1, 64;");
            data[32 + lane] = row[lane];
          }
        }
        void run(float* data) { k<<<1, 64>>>(data); }""")

    def test_a_write_after_the_arrival_is_not_ordered(self):
        check("""
        __global__ void k(float* data) {
          __shared__ float row[32];
          int lane = threadIdx.x % 32;
          if (threadIdx.x < 32) {
            asm volatile("bar.arrive 1, 64;");
            row[lane] = data[lane];
          //---------
          } else {
            asm volatile("bar.sync 1, 64;");
            data[32 + lane] = row[lane];
            //                ^^^^^^^^^ error shared-race
          }
        }
        void run(float* data) { k<<<1, 64>>>(data); }""")

    def test_each_half_has_its_own_barrier(self):
        check("""
        __global__ void k(float* data) {
          __shared__ float tile[128];
          int t = threadIdx.x;
          tile[t] = data[t];
        //-------
          asm volatile("bar.sync %0, 64;" ::"r"(1 + t / 64));
          data[t] = tile[t ^ 32];
          data[t] += tile[t ^ 64];
          //         ^^^^^^^^^^^^ error shared-race
        }
        void run(float* data) { k<<<1, 128>>>(data); }""")


class TestAsynchronousCopies:
    def test_a_wait_and_then_a_barrier(self):
        check("""
        __global__ void k(const float* in, float* out) {
          __shared__ float tile[64];
          int t = threadIdx.x;
          __pipeline_memcpy_async(&tile[t], &in[t], 4);
          __pipeline_commit();
          __pipeline_wait_prior(0);
          out[t] = tile[t];
          __syncthreads();
          out[t] += tile[63 - t];
        }
        void run(float* in, float* out) { k<<<1, 64>>>(in, out); }""")

    def test_a_wait_covers_only_the_threads_own_copies(self):
        check("""
        __global__ void k(const float* in, float* out) {
          __shared__ float tile[64];
          int t = threadIdx.x;
          __pipeline_memcpy_async(&tile[t], &in[t], 4);
        //--------------------------------------------
          __pipeline_commit();
          __pipeline_wait_prior(0);
          out[t] = tile[63 - t];
          //       ^^^^^^^^^^^^ error shared-race
        }
        void run(float* in, float* out) { k<<<1, 64>>>(in, out); }""")

    def test_a_barrier_does_not_wait_for_copies(self):
        check("""
        __global__ void k(const float* in, float* out) {
          __shared__ float tile[64];
          int t = threadIdx.x;
          __pipeline_memcpy_async(&tile[t], &in[t], 4);
        //--------------------------------------------
          __pipeline_commit();
          __syncthreads();
          out[t] = tile[63 - t];
          //       ^^^^^^^^^^^^ error shared-race
        }
        void run(float* in, float* out) { k<<<1, 64>>>(in, out); }""")

    def test_the_newest_group_may_still_be_in_flight(self):
        check("""
        __global__ void k(const float* in, float* out) {
          __shared__ float tile[2][64];
          int t = threadIdx.x;
          for (int i = 0; i < 2; ++i) {
            __pipeline_memcpy_async(&tile[i][t], &in[i * 64 + t], 4);
          //--------------------------------------------------------
            __pipeline_commit();
          }
          __pipeline_wait_prior(1);
          __syncthreads();
          out[t] = tile[0][63 - t];
          out[t] += tile[1][63 - t];
          //        ^^^^^^^^^^^^^^^ error shared-race
        }
        void run(float* in, float* out) { k<<<1, 64>>>(in, out); }""")

    def test_a_group_copies_and_waits_together(self):
        check("""
        #include <cooperative_groups/memcpy_async.h>
        namespace cg = cooperative_groups;
        __global__ void k(const float* in, float* out) {
          __shared__ float tile[64];
          auto block = cg::this_thread_block();
          cg::memcpy_async(block, tile, in, sizeof tile);
          cg::wait(block);
          out[threadIdx.x] = tile[63 - threadIdx.x];
        }
        void run(float* in, float* out) { k<<<1, 64>>>(in, out); }""")


def test_a_named_barrier_that_counts_too_few_threads_orders_only_some():
    check("""
    __global__ void k(float* out) {
      __shared__ float s[128];
      s[threadIdx.x] = threadIdx.x;
      asm volatile("bar.sync 1, 64;");
      out[threadIdx.x] = s[127 - threadIdx.x];
      //                 ^^^^^^^^^^^^^^^^^^^^ error shared-race
    }
    void run(float* out) { k<<<1, 128>>>(out); }""")
