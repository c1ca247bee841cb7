from .rule import Rule

RULE = Rule(
    name="barrier-misuse",
    summary="An mbarrier or a named barrier does not get the arrivals or the bytes that it expects.",
    explanation="""
        A phase of an mbarrier, or of a `cuda::barrier` or a block's `cuda::pipeline`, ends when it has had as many
        arrivals as it was initialised with, and exactly the bytes that it was told to expect. If that never happens
        the kernel hangs, and the finding says who waits, what the phase still lacks, and where the other threads are.
        A wait for the wrong parity ends that way too.

        The rule also covers a barrier that is used before its initialisation is certain, a named barrier whose count
        is no multiple of 32 or differs between its threads, and a cluster's barrier whose arrivals and waits do not
        alternate. An arrival that might as well count for the phase before is a warning.

        The simulator finds these, so `--no-confirm` leaves them out.
    """,
    bad="""
        #include <cuda/barrier>
        __global__ void mirror(float* data) {
          __shared__ float tile[128];
          __shared__ cuda::barrier<cuda::thread_scope_block> filled;
          int t = threadIdx.x;
          if (t == 0) init(&filled, 256);
          __syncthreads();
          tile[t] = data[t];
          filled.arrive_and_wait();
          data[t] = tile[127 - t];
        }
        void run(float* data) { mirror<<<1, 128>>>(data); }
    """,
    good="""
        #include <cuda/barrier>
        __global__ void mirror(float* data) {
          __shared__ float tile[128];
          __shared__ cuda::barrier<cuda::thread_scope_block> filled;
          int t = threadIdx.x;
          if (t == 0) init(&filled, 128);
          __syncthreads();
          tile[t] = data[t];
          filled.arrive_and_wait();
          data[t] = tile[127 - t];
        }
        void run(float* data) { mirror<<<1, 128>>>(data); }
    """,
)
