// The clock. It has nothing to do with time: it moves on whenever it is read, so that a loop that waits for it ends.

namespace __cl {
constexpr unsigned long long TICKS_PER_READ = 1024;
__device__ unsigned long long ticks;
}  // namespace __cl

__device__ long long __run_clock64() { return atomicAdd(&__cl::ticks, __cl::TICKS_PER_READ); }
__device__ clock_t __run_clock() { return __run_clock64(); }
