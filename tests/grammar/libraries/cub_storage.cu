// The sizes that nvcc 13.0 gives for CUB's temporary storage.
#define HAS(bytes, ...) assert(sizeof(cub::__VA_ARGS__::TempStorage) == bytes);

__global__ void sizes() {
  HAS(33, BlockReduce<char, 512, cub::BLOCK_REDUCE_WARP_REDUCTIONS>)
  HAS(768, BlockReduce<double, 96, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>)
  HAS(384, BlockReduce<int3, 32, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>)
  HAS(16896, BlockReduce<float4, 1024, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>)
  HAS(2560, BlockReduce<float4, 128, cub::BLOCK_REDUCE_RAKING>)
  HAS(192, BlockScan<char, 128, cub::BLOCK_SCAN_RAKING>)
  HAS(368, BlockScan<int, 48, cub::BLOCK_SCAN_RAKING>)
  HAS(64, BlockScan<short, 16, cub::BLOCK_SCAN_WARP_SCANS>)
  HAS(96, BlockScan<float4, 96, cub::BLOCK_SCAN_WARP_SCANS>)
  HAS(288, BlockScan<float4, 16, cub::BLOCK_SCAN_WARP_SCANS>)
  HAS(1536, BlockDiscontinuity<float4, 48>)
  HAS(24576, BlockDiscontinuity<int3, 1024>)
  HAS(1536, BlockDiscontinuity<double, 96>)
  HAS(4096, BlockDiscontinuity<short, 1024>)
  HAS(2048, BlockDiscontinuity<char, 1024>)
  HAS(3072, BlockAdjacentDifference<float4, 96>)
  HAS(64, BlockAdjacentDifference<char, 32>)
  HAS(1536, BlockAdjacentDifference<double, 96>)
  HAS(16384, BlockAdjacentDifference<double, 1024>)
  HAS(2304, BlockAdjacentDifference<int3, 96>)
  HAS(16, BlockShuffle<char, 16>)
  HAS(256, BlockShuffle<float4, 16>)
  HAS(384, BlockShuffle<int, 96>)
  HAS(64, BlockShuffle<int, 16>)
  HAS(576, BlockShuffle<int3, 48>)
  HAS(1, WarpReduce<char, 32>)
  HAS(360, WarpReduce<double, 24>)
  HAS(1, WarpReduce<short, 8>)
  HAS(22, WarpReduce<char, 7>)
  HAS(104, WarpReduce<double, 7>)
  HAS(11, WarpScan<char, 7>)
  HAS(160, WarpScan<int, 24>)
  HAS(44, WarpScan<int, 7>)
  HAS(1, WarpScan<double, 32>)
  HAS(80, WarpScan<short, 24>)
  HAS(320, BlockExchange<short, 96, 5, true>)
  HAS(8448, BlockExchange<int, 128, 16, false>)
  HAS(272, BlockExchange<char, 32, 8, true>)
  HAS(1280, BlockExchange<double, 96, 5, true>)
  HAS(1584, BlockExchange<short, 96, 8, false>)
  HAS(1, BlockLoad<int, 512, 2, cub::BLOCK_LOAD_DIRECT>)
  HAS(2112, BlockLoad<double, 32, 8, cub::BLOCK_LOAD_TRANSPOSE>)
  HAS(256, BlockLoad<double, 128, 1, cub::BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>)
  HAS(1056, BlockLoad<short, 96, 16, cub::BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>)
  HAS(1, BlockLoad<int, 32, 16, cub::BLOCK_LOAD_DIRECT>)
  HAS(3184, BlockStore<short, 96, 16, cub::BLOCK_STORE_WARP_TRANSPOSE>)
  HAS(1, BlockStore<short, 96, 8, cub::BLOCK_STORE_DIRECT>)
  HAS(1072, BlockStore<int, 512, 8, cub::BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED>)
  HAS(1, BlockStore<short, 512, 5, cub::BLOCK_STORE_DIRECT>)
  HAS(176, BlockStore<char, 32, 5, cub::BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED>)
  HAS(18528, BlockRadixSort<short, 512, 1, double>)
  HAS(4640, BlockRadixSort<double, 128, 2, double>)
  HAS(33792, BlockRadixSort<double, 512, 8>)
  HAS(3840, BlockRadixSort<int, 96, 5, double>)
  HAS(67680, BlockRadixSort<double, 512, 8, cub::NullType, 6>)
  HAS(4100, BlockMergeSort<int, 512, 2>)
  HAS(257, BlockMergeSort<char, 128, 2>)
  HAS(8200, BlockMergeSort<char, 512, 2, double>)
  HAS(2052, BlockMergeSort<int, 512, 1>)
  HAS(520, BlockMergeSort<double, 32, 2>)
  HAS(1, BlockHistogram<unsigned char, 96, 16, 16, cub::BLOCK_HISTO_ATOMIC>)
  HAS(1, BlockHistogram<unsigned char, 32, 8, 256, cub::BLOCK_HISTO_ATOMIC>)
  HAS(4640, BlockHistogram<unsigned char, 128, 1, 256, cub::BLOCK_HISTO_SORT>)
  HAS(18528, BlockHistogram<unsigned char, 512, 2, 16, cub::BLOCK_HISTO_SORT>)
  HAS(4640, BlockHistogram<unsigned char, 128, 8, 256, cub::BLOCK_HISTO_SORT>)
  HAS(1, WarpExchange<int, 8, 8, cub::WARP_EXCHANGE_SHUFFLE>)
  HAS(66, WarpExchange<short, 1, 32>)
  HAS(268, WarpExchange<int, 8, 8>)
  HAS(164, WarpExchange<int, 5, 8>)
  HAS(2120, WarpExchange<double, 8, 32>)
  HAS(136, WarpMergeSort<double, 2, 8>)
  HAS(41, WarpMergeSort<char, 5, 8>)
  HAS(1288, WarpMergeSort<double, 5, 32>)
  HAS(514, WarpMergeSort<short, 8, 32>)
  HAS(328, WarpMergeSort<double, 5, 8>)
  HAS(134, WarpLoad<short, 8, cub::WARP_LOAD_TRANSPOSE, 8>)
  HAS(1060, WarpLoad<int, 8, cub::WARP_LOAD_TRANSPOSE, 32>)
  HAS(65, WarpLoad<char, 2, cub::WARP_LOAD_TRANSPOSE, 32>)
  HAS(264, WarpLoad<double, 1, cub::WARP_LOAD_TRANSPOSE, 32>)
  HAS(161, WarpLoad<char, 5, cub::WARP_LOAD_TRANSPOSE, 32>)
  HAS(82, WarpStore<short, 5, cub::WARP_STORE_TRANSPOSE, 8>)
  HAS(136, WarpStore<double, 2, cub::WARP_STORE_TRANSPOSE, 8>)
  HAS(1060, WarpStore<int, 8, cub::WARP_STORE_TRANSPOSE, 32>)
  HAS(2120, WarpStore<double, 8, cub::WARP_STORE_TRANSPOSE, 32>)
  HAS(17, WarpStore<char, 2, cub::WARP_STORE_TRANSPOSE, 8>)
  HAS(264288, BlockRadixRank<512, 8, false>)
  HAS(288, BlockRadixRank<32, 1, false>)
  HAS(800, BlockRadixRank<96, 1, false>)
  HAS(66080, BlockRadixRank<128, 8, false>)
  HAS(4640, BlockRadixRank<128, 4, false>)
  HAS(2144, BlockRadixRankMatch<512, 1, false>)
  HAS(1568, BlockRadixRankMatch<128, 5, false>)
  HAS(160, BlockRadixRankMatch<32, 5, false>)
  HAS(2144, BlockRadixRankMatch<512, 4, false>)
  HAS(544, BlockRadixRankMatch<128, 1, false>)
}

__global__ void exchange_by_shuffle() {  // 32 threads
  using Exchange = cub::WarpExchange<int, 4, 4, cub::WARP_EXCHANGE_SHUFFLE>;
  __shared__ Exchange::TempStorage storage;
  int lane = threadIdx.x % 4, items[4] = {lane * 4, lane * 4 + 1, lane * 4 + 2, lane * 4 + 3};
  Exchange(storage).BlockedToStriped(items, items);
  for (int at = 0; at < 4; ++at) assert(items[at] == at * 4 + lane);
}

__global__ void time_sliced_exchange() {  // 64 threads
  using Exchange = cub::BlockExchange<int, 64, 2, true>;
  __shared__ Exchange::TempStorage storage;
  int rank = threadIdx.x, items[2] = {rank * 2, rank * 2 + 1};
  Exchange(storage).BlockedToStriped(items);
  assert(items[0] == rank && items[1] == 64 + rank);
}

__global__ void explicit_item_count() {  // 64 threads
  using Reduce = cub::BlockReduce<int, 64, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Reduce::TempStorage storage;
  int items[2] = {1, 2}, total = Reduce(storage).Sum<2>(items);
  assert(threadIdx.x || total == 192);
}
