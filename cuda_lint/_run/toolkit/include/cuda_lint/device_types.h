// The names from device libraries that the host's half of a file may still hold, as in an alias or a class's field.
#pragma once
#include <atomic>
#include <functional>

#include "../cuda_fp16.h"

typedef unsigned long long __mbarrier_t, __mbarrier_token_t;

namespace cooperative_groups {
class thread_group {};
class thread_block : public thread_group {};
class grid_group : public thread_group {};
class cluster_group : public thread_group {};
class coalesced_group : public thread_group {};
template <unsigned Size, class Parent = void> class thread_block_tile : public thread_group {};
namespace experimental {}
}  // namespace cooperative_groups

namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32; }
namespace experimental { namespace precision { struct u4; struct s4; struct b1; } }
template <class Use, int M, int N, int K, class T, class Layout = void> class fragment {};
}  // namespace wmma
}  // namespace nvcuda

namespace cuda {

namespace std { using namespace ::std; }
namespace ptx {}
namespace device { namespace experimental {} }

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };
using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

template <class T, thread_scope Scope = thread_scope_system> struct atomic : ::std::atomic<T> {
  using ::std::atomic<T>::atomic;
  using ::std::atomic<T>::operator=;
};
template <class T, thread_scope Scope = thread_scope_system> class atomic_ref { T* object; };
template <thread_scope Scope, class Completion = void> class barrier {
  unsigned long long state;

 public:
  typedef unsigned long long arrival_token;
};
template <thread_scope Scope> class latch { long long count; };
template <thread_scope Scope> class pipeline {};
template <thread_scope Scope, unsigned char Stages> class pipeline_shared_state {};
template <size_t Alignment> struct aligned_size_t { size_t value; };

template <class A, class B> constexpr auto ceil_div(A a, B b) -> decltype(a + b) { return (a + b - 1) / b; }
template <class A, class B> constexpr auto round_up(A a, B b) -> decltype(a + b) { return ceil_div(a, b) * b; }
template <class A, class B> constexpr auto round_down(A a, B b) -> decltype(a + b) { return a / b * b; }

template <class T = void> struct minimum {
  template <class U> constexpr U operator()(const U& a, const U& b) const { return b < a ? b : a; }
};
template <class T = void> struct maximum {
  template <class U> constexpr U operator()(const U& a, const U& b) const { return a < b ? b : a; }
};

}  // namespace cuda
