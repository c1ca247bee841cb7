// CUB's block and warp primitives.
#include <cub/block/block_shuffle.cuh>
#include <cub/cub.cuh>
#define RANK int(threadIdx.x)

struct Running {
  int total;
  __device__ int operator()(int added) { total += added; return total - added; }
};
struct Add { __device__ int operator()(int a, int b) const { return a + b; } };
struct Subtract { __device__ int operator()(int a, int b) const { return a - b; } };
struct Differ { __device__ bool operator()(int a, int b) const { return a != b; } };
struct Before { __device__ bool operator()(int a, int b) const { return a < b; } };
__device__ int memory[1024];

__global__ void block_reductions() {  // 80 threads
  typedef cub::KeyValuePair<int, float> Entry;
  typedef cub::BlockReduce<int, 80> Reduce;
  __shared__ Reduce::TempStorage storage;
  int items[] = {RANK, 1};
  int sum = Reduce(storage).Sum(items);
  __syncthreads();
  int some = Reduce(storage).Sum(1, 37);
  Entry best = cub::BlockReduce<Entry, 80>().Reduce(Entry{RANK, float(RANK % 50)}, cub::ArgMax());
  assert(RANK || (sum == 3240 && some == 37 && best.key == 49));
}

template <cub::BlockScanAlgorithm How, int Threads> __device__ void scans() {
  typedef cub::BlockScan<int, Threads, How> Scan;
  __shared__ typename Scan::TempStorage storage;
  int one, total, items[] = {1, 2};
  Running running{100};
  Scan(storage).ExclusiveSum(1, one, total);
  assert(one == RANK && total == Threads);
  __syncthreads();
  Scan(storage).InclusiveScan(items, items, Add(), running);
  assert(items[0] == 101 + 3 * RANK && items[1] == 103 + 3 * RANK && (RANK || running.total == 100 + 3 * Threads));
  __syncthreads();
  Scan(storage).ExclusiveScan(2, one, 7, Add());
  assert(one == 7 + 2 * RANK);
}
__global__ void raking_scans() {  // 72 threads
  scans<cub::BLOCK_SCAN_RAKING, 72>();
}
__global__ void scans_by_warps() {  // 96 threads
  scans<cub::BLOCK_SCAN_WARP_SCANS, 96>();
}
__global__ void scans_in_one_warp() {  // 32 threads
  scans<cub::BLOCK_SCAN_RAKING, 32>();
}

__global__ void warp_primitives() {  // 32 threads
  __shared__ cub::WarpReduce<int, 8>::TempStorage for_reduce[4];
  __shared__ cub::WarpScan<int, 16>::TempStorage for_scan[2];
  cub::WarpReduce<int, 8> reduce(for_reduce[RANK / 8]);
  cub::WarpScan<int, 16> scan(for_scan[RANK / 16]);
  int pair[] = {1, 2}, sum = reduce.Sum(pair), most = reduce.Max(RANK), least = reduce.Min(-RANK, 2);
  int heads = reduce.HeadSegmentedSum(1, RANK % 8 == 3), tails = reduce.TailSegmentedSum(1, RANK % 8 == 3);
  assert(RANK % 8 || (sum == 24 && most == RANK + 7 && least == -RANK - 1 && heads == 3 && tails == 4));
  int up_to, before, total;
  scan.InclusiveSum(1, up_to, total);
  scan.ExclusiveSum(2, before);
  assert(up_to == RANK % 16 + 1 && total == 16 && before == RANK % 16 * 2);
  scan.ExclusiveSum(1, before, total);
  scan.ExclusiveScan(1, up_to, Add());
  assert(before == RANK % 16 && total == 16 && (before == 0 || up_to == before) && scan.Broadcast(RANK, 1) % 16 == 1);
}

__global__ void loads_and_stores() {  // 64 threads
  typedef cub::BlockLoad<int, 64, 8, cub::BLOCK_LOAD_WARP_TRANSPOSE> Load;
  typedef cub::BlockStore<int, 64, 8, cub::BLOCK_STORE_TRANSPOSE> Store;
  __shared__ union { Load::TempStorage load; Store::TempStorage store; } storage;
  int items[8];
  for (int at = 0; at < 8; ++at) items[at] = at * 64 + RANK;
  cub::StoreDirectStriped<64>(RANK, memory, items);
  __syncthreads();
  Load(storage.load).Load(memory, items, 500, -1);
  assert(items[5] == (RANK < 62 ? RANK * 8 + 5 : -1) && sizeof storage == 4 * (512 + 16) + 16);
  __syncthreads();
  Store(storage.store).Store(memory + 512, items, 100);
  __syncthreads();
  cub::LoadDirectBlocked(RANK, memory + 512, items);
  assert(items[3] == (RANK < 13 ? RANK * 8 + 3 : 0));
  cub::BlockLoad<int, 64, 8>().Load(memory, items);
  assert(items[1] == RANK * 8 + 1);
}

__global__ void exchanges() {  // 64 threads
  typedef cub::BlockExchange<int, 64, 2> Exchange;
  typedef cub::WarpExchange<int, 2, 16> InWarp;
  __shared__ Exchange::TempStorage storage;
  __shared__ InWarp::TempStorage for_warps[4];
  int items[] = {2 * RANK, 2 * RANK + 1}, striped[2], ranks[] = {127 - 2 * RANK, 126 - 2 * RANK};
  InWarp(for_warps[RANK / 16]).BlockedToStriped(items, striped);
  assert(striped[1] == RANK / 16 * 32 + 16 + RANK % 16);
  Exchange(storage).ScatterToBlocked(items, ranks);
  __syncthreads();
  Exchange(storage).BlockedToStriped(items);
  assert(items[0] == 127 - RANK && items[1] == 63 - RANK);
}

__global__ void neighbours() {  // 40 threads
  typedef cub::BlockDiscontinuity<int, 40> Edges;
  int items[] = {2 * RANK / 3, (2 * RANK + 1) / 3}, heads[2], tails[2], moved[2] = {-1, -1};
  Edges().FlagHeadsAndTails(heads, tails, items, Differ());
  assert(heads[0] == (2 * RANK % 3 == 0) && tails[1] == (2 * RANK % 3 == 1 || RANK == 39));
  __syncthreads();
  Edges().FlagHeads(heads, items, Differ(), 0);
  __syncthreads();
  Edges().FlagTails(tails, items, Differ(), 26);
  assert((RANK || !heads[0]) && (RANK < 39 || !tails[1]));
  __syncthreads();
  cub::BlockAdjacentDifference<int, 40>().SubtractLeft(items, moved, Subtract());
  assert(moved[0] == heads[0]);
  int own[] = {2 * RANK, 2 * RANK + 1}, last;
  __shared__ cub::BlockShuffle<int, 40>::TempStorage storage;
  cub::BlockShuffle<int, 40> shuffle(storage);
  shuffle.Up(own, moved, last);
  assert((RANK == 0 || moved[0] == 2 * RANK - 1) && last == 79);
  __syncthreads();
  shuffle.Down(own, moved);
  __syncthreads();
  shuffle.Rotate(RANK, last, 3);
  assert(moved[0] == 2 * RANK + 1 && last == (RANK + 3) % 40);
}

__global__ void histograms() {  // 32 threads
  __shared__ unsigned counts[4];
  unsigned char items[] = {(unsigned char)(RANK % 4), 0};
  cub::BlockHistogram<unsigned char, 32, 2, 4, cub::BLOCK_HISTO_ATOMIC>().Histogram(items, counts);
  __syncthreads();
  assert(counts[0] == 40 && counts[3] == 8);
}

__global__ void sorts() {  // 6 threads
  float keys[3];
  int origins[3], others[3];
  for (int at = 0; at < 3; ++at) keys[at] = (origins[at] = 3 * RANK + at) % 2 ? -1.f : 2.f;
  cub::BlockRadixSort<float, 6, 3, int>().Sort(keys, origins);
  assert(keys[0] == (RANK < 3 ? -1 : 2) && origins[1] == (3 * RANK + 1) % 9 * 2 + (RANK < 3));
  for (int at = 0; at < 3; ++at) others[at] = origins[at];
  cub::BlockRadixSort<int, 6, 3>().SortDescendingBlockedToStriped(others);
  assert(others[0] == 17 - RANK && others[2] == 5 - RANK);
  __syncthreads();
  cub::BlockMergeSort<int, 6, 3>().Sort(origins, Before());
  assert(origins[2] == 3 * RANK + 2);
}

__global__ void raking_layout() {  // 128 threads
  using Layout = cub::BlockRakingLayout<int, 128>;
  __shared__ Layout::TempStorage grid;
  *Layout::PlacementPtr(grid, threadIdx.x) = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < Layout::RAKING_THREADS) assert(Layout::RakingPtr(grid, threadIdx.x)[3] == 4 * threadIdx.x + 3);
  assert(cub::WarpMask<8>(1) == 0xff00 && cub::WarpMask<32>(1) == 0xffffffff);
}
