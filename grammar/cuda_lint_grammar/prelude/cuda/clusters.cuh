// The intrinsics of thread block clusters.
// provides: __cluster_(barrier_\w+|(map|query)_shared_rank) __cluster(Dim|Idx|RelativeBlock(Idx|Rank)|SizeInBlocks)
// provides: __clusterGridDimInClusters

#define AXES(name) { return {__ptx_##name##_x(), __ptx_##name##_y(), __ptx_##name##_z()}; }
dim3 __clusterDim() AXES(cluster_nctaid)
dim3 __clusterRelativeBlockIdx() AXES(cluster_ctaid)
dim3 __clusterGridDimInClusters() AXES(nclusterid)
dim3 __clusterIdx() AXES(clusterid)
unsigned __clusterRelativeBlockRank() { return __ptx_cluster_ctarank(); }
unsigned __clusterSizeInBlocks() { return __ptx_cluster_nctarank(); }

void __cluster_barrier_arrive() { __cl_group_arrive(true, __cl_cluster_scope); }
void __cluster_barrier_arrive_relaxed() { __cl_group_arrive(false, __cl_cluster_scope); }
void __cluster_barrier_wait() { __cl_group_wait(__cl_cluster_scope); }
void* __cluster_map_shared_rank(const void* address, unsigned rank) { return __cl_map_shared(address, rank); }
unsigned __cluster_query_shared_rank(const void* address) {
  return __cl_shared_rank(address, __ptx_cluster_ctarank());
}
