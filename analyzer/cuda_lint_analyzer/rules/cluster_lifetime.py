from .rule import Rule

RULE = Rule(
    name="cluster-lifetime",
    summary="A block touches the shared memory of another that may not have started, or may have exited.",
    explanation="""
        The blocks of a cluster can reach each other's shared memory, but a block has its own only while it runs. So
        the cluster must sync before the first such access, and no block may end until it knows that the last one is
        over. That holds for remote arrivals at an mbarrier and for multicast copies too.

        A rank that the cluster does not have is reported here as well. The simulator finds these, so `--no-confirm`
        leaves them out.
    """,
    bad="""
        #include <cooperative_groups.h>
        __global__ void __cluster_dims__(2, 1, 1) swap(float* data) {
          __shared__ float tile[128];
          auto cluster = cooperative_groups::this_cluster();
          int t = threadIdx.x, i = blockIdx.x * 128 + t;
          tile[t] = data[i];
          cluster.sync();
          data[i] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[t];
        }
        void run(float* data) { swap<<<2, 128>>>(data); }
    """,
    good="""
        #include <cooperative_groups.h>
        __global__ void __cluster_dims__(2, 1, 1) swap(float* data) {
          __shared__ float tile[128];
          auto cluster = cooperative_groups::this_cluster();
          int t = threadIdx.x, i = blockIdx.x * 128 + t;
          tile[t] = data[i];
          cluster.sync();
          data[i] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1)[t];
          cluster.sync();
        }
        void run(float* data) { swap<<<2, 128>>>(data); }
    """,
)
