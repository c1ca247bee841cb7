// libcu++'s wrappers of the PTX instructions for mbarriers, bulk copies, clusters and fences.
// provides cuda::ptx: (sem|scope|space|op)_\w+ n32_t __cl_\w+ barrier_cluster_(arrive|wait) getctarank (st|red)_async
// provides cuda::ptx: mbarrier_(init|arrive(_expect_tx|_no_complete)?|expect_tx|(test|try)_wait(_parity)?)
// provides cuda::ptx: cp_(reduce_)?async_bulk(_tensor)? cp_async_bulk_(commit_group|wait_group(_read)?)
// provides cuda::ptx: cp_async_mbarrier_arrive(_noinc)? fence(_mbarrier_init|_proxy_(async|alias|tensormap_generic))?
// provides cuda::ptx: get_sreg_(laneid|lanemask_\w+|n?clusterid_[xyz]|cluster_n?cta(id_[xyz]|rank))

namespace cuda::ptx {

// A scope and an operation are numbered as in the IR.
template <int> struct sem_t {};
template <int> struct scope_t {};
template <int> struct space_t {};
template <int> struct op_t {};
template <int N> using n32_t = std::integral_constant<int, N>;
#define TAG(kind, name, number) \
  typedef kind##_t<number> kind##_##name##_t; \
  constexpr kind##_##name##_t kind##_##name{};
TAG(sem, relaxed, 0) TAG(sem, acquire, 1) TAG(sem, release, 2) TAG(sem, acq_rel, 3) TAG(sem, sc, 4) TAG(sem, weak, 5)
TAG(scope, cta, 0) TAG(scope, cluster, 1) TAG(scope, gpu, 2) TAG(scope, sys, 3)
TAG(space, global, 0) TAG(space, cluster, 1) TAG(space, shared, 2)
TAG(op, add, 1) TAG(op, min, 2) TAG(op, max, 3) TAG(op, inc, 4) TAG(op, dec, 5)
TAG(op, and_op, 6) TAG(op, or_op, 7) TAG(op, xor_op, 8)

#define BARRIER unsigned long* barrier
#define ORDERED template <int S, int C>
#define ORDER sem_t<S>, scope_t<C>
#define PLACED template <int S, int C, int P>
#define PLACE sem_t<S>, scope_t<C>, space_t<P>
void mbarrier_init(BARRIER, unsigned count) { __cl_split_init(barrier, count); }
unsigned long mbarrier_arrive(BARRIER, unsigned count = 1) { return __cl_split_arrive(barrier, count); }
unsigned long mbarrier_arrive_no_complete(BARRIER, unsigned count) { return __cl_split_arrive(barrier, count); }
PLACED unsigned long mbarrier_arrive(PLACE, BARRIER, unsigned count = 1) { return __cl_split_arrive(barrier, count); }
PLACED void mbarrier_expect_tx(PLACE, BARRIER, unsigned bytes) { __cl_split_expect(barrier, bytes); }
PLACED unsigned long mbarrier_arrive_expect_tx(PLACE, BARRIER, unsigned bytes) {
  __cl_split_expect(barrier, bytes);
  return __cl_split_arrive(barrier, 1);
}
#define TEST(name) \
  bool mbarrier_##name(BARRIER, unsigned long phase, ...) { return __cl_split_test(barrier, phase); } \
  ORDERED bool mbarrier_##name(ORDER, BARRIER, unsigned long phase, ...) { return __cl_split_test(barrier, phase); }
TEST(test_wait) TEST(try_wait) TEST(test_wait_parity) TEST(try_wait_parity)
void cp_async_mbarrier_arrive(BARRIER) { __cl_async_bind(barrier); }
void cp_async_mbarrier_arrive_noinc(BARRIER) {
  __cl_async_bind(barrier);
  __cl_split_arrive(barrier, 1);
}

// A type's number among those of a tensor map.
template <class T> constexpr int __cl_element = std::is_signed_v<T> + (sizeof(T) == 8 ? 4 : 2);
#define ELEMENT(T, number) template <> constexpr int __cl_element<T> = number;
ELEMENT(__half, 6) ELEMENT(float, 7) ELEMENT(double, 8) ELEMENT(__nv_bfloat16, 9)

#define SPACES space_t<To>, space_t<From>
template <int To, int From>
void cp_async_bulk(SPACES, void* target, const void* source, unsigned size, BARRIER = nullptr, unsigned ranks = 0) {
  __cl_bulk_copy(target, source, size, barrier, ranks, 0, 0);
}
template <int To, int From, int Op, class T>
void cp_reduce_async_bulk(SPACES, op_t<Op>, T* target, const void* source, unsigned size, BARRIER = nullptr) {
  __cl_bulk_copy(target, source, size, barrier, 0, Op, __cl_element<T>);
}
#define AT(axis) (axis < N ? position[axis < N ? axis : 0] : 0)
#define POSITION AT(0), AT(1), AT(2), AT(3), AT(4)
template <int To, size_t N> void cp_async_bulk_tensor(space_t<To>, space_global_t, void* tile, const void* map,
                                                      const int (&position)[N], BARRIER, unsigned ranks = 0) {
  __cl_copy_tensor(tile, map, barrier, ranks, 0, POSITION);
}
template <size_t N>
void cp_async_bulk_tensor(space_global_t, space_shared_t, const void* map, const int (&position)[N], const void* tile) {
  __cl_copy_tensor(tile, map, nullptr, 0, 0, POSITION);
}
template <int Op, size_t N> void cp_reduce_async_bulk_tensor(space_global_t, space_shared_t, op_t<Op>, const void* map,
                                                             const int (&position)[N], const void* tile) {
  __cl_copy_tensor(tile, map, nullptr, 0, Op, POSITION);
}
void cp_async_bulk_commit_group() { __cl_bulk_commit(); }
template <int Newest> void cp_async_bulk_wait_group(n32_t<Newest>) { __cl_bulk_wait(Newest, false); }
template <int Newest> void cp_async_bulk_wait_group_read(n32_t<Newest>) { __cl_bulk_wait(Newest, true); }

template <class T, class Value> void st_async(T* target, const Value& value, BARRIER) {
  T values[sizeof(value) / sizeof(T)];
  memcpy(values, &value, sizeof(values));
  __cl_async_store(target, values, sizeof(values), barrier, 0, 0, 0);
}
template <int Op, class T> void red_async(op_t<Op>, T* target, typename __cl_same<T>::type value, BARRIER) {
  __cl_async_store(target, &value, sizeof(T), barrier, 0, Op, __cl_element<T>);
}

void barrier_cluster_arrive(sem_release_t = {}) { __cluster_barrier_arrive(); }
void barrier_cluster_arrive(sem_relaxed_t) { __cluster_barrier_arrive_relaxed(); }
void barrier_cluster_wait(...) { __cluster_barrier_wait(); }
unsigned getctarank(space_cluster_t, const void* address) { return __cluster_query_shared_rank(address); }

ORDERED void fence(ORDER) { __cl_fence(C < __cl_device_scope ? C : __cl_device_scope); }
void fence_proxy_async(...) { __cl_proxy_fence(); }
void fence_mbarrier_init(...) {}
void fence_proxy_alias() {}
void fence_proxy_tensormap_generic(...) {}

#define REGISTER(name) unsigned get_sreg_##name() { return __ptx_##name(); }
#define AXES(name) REGISTER(name##_x) REGISTER(name##_y) REGISTER(name##_z)
AXES(clusterid) AXES(nclusterid) AXES(cluster_ctaid) AXES(cluster_nctaid)
REGISTER(cluster_ctarank) REGISTER(cluster_nctarank) REGISTER(lanemask_eq)
REGISTER(lanemask_lt) REGISTER(lanemask_le) REGISTER(lanemask_gt) REGISTER(lanemask_ge)
unsigned get_sreg_laneid() { return __cl_lane(); }

}  // namespace cuda::ptx
