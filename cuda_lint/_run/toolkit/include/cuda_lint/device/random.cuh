// cuRAND's XORWOW (Marsaglia, 2003) and Philox (Salmon and others, 2011) generators, with the numbers that it gives.
#include "xorwow_jumps.h"

namespace __cl {

// The second of a pair of normal numbers waits here for the next call.
struct Spares {
  int hasSingle, hasDouble;
  float single;
  double precise;
};

// These lie over the prelude's states, which have the same sizes.
struct Xorwow {
  unsigned counter, words[5];
  Spares spares;
};
struct Philox {
  uint4 counter, block;
  uint2 key;
  unsigned used;  // of the block's words
  float single;
  double precise;
  int hasSingle, hasDouble;
};
__device__ Xorwow& own(curandStateXORWOW* state) { return *(Xorwow*)state; }
__device__ Philox& own(curandStatePhilox4_32_10* state) { return *(Philox*)state; }
__device__ Spares& spares(Xorwow& state) { return state.spares; }
__device__ Philox& spares(Philox& state) { return state; }

constexpr unsigned WEYL_STEP = 362437;
constexpr int SEQUENCE_BITS = 67;  // sequences start so far apart

struct Register {
  unsigned a, b, c, d, e;
  __device__ Register next() const {
    const unsigned t = a ^ a >> 2;
    return {b, c, d, e, e ^ e << 4 ^ t ^ t << 1};
  }
};

// Moves on by `count << shift` steps: the state after a jump is the sum of the next 160 that its polynomial picks.
__device__ void jump(Xorwow& state, unsigned long long count, int shift) {
  Register now = *(Register*)state.words;
  for (; count; count >>= 1, ++shift) {
    if (!(count & 1)) continue;
    Register sum = {};
    for (int word = 0; word < 5; ++word) {
      const unsigned picks = XORWOW_JUMPS[shift][word];
      for (unsigned bit = 1; bit; bit <<= 1, now = now.next()) {
        if (picks & bit) sum = {sum.a ^ now.a, sum.b ^ now.b, sum.c ^ now.c, sum.d ^ now.d, sum.e ^ now.e};
      }
    }
    now = sum;
  }
  *(Register*)state.words = now;
}

__device__ void skip(Xorwow& state, unsigned long long sequences, unsigned long long count) {
  jump(state, sequences, SEQUENCE_BITS);
  jump(state, count, 0);
  state.counter += WEYL_STEP * unsigned(count);
}

__device__ void seed(Xorwow& state, unsigned long long seed) {
  const unsigned low = 1099087573u * (unsigned(seed) ^ 0xaad26b49u),
                 high = 2591861531u * (unsigned(seed >> 32) ^ 0xf7dcefddu);
  state = {6615241 + high + low, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
}

__device__ unsigned draw(Xorwow& state) {
  Register& words = *(Register*)state.words;
  words = words.next();
  return words.e + (state.counter += WEYL_STEP);
}

__device__ void skip(Philox& state, unsigned long long sequences, unsigned long long count) {
  unsigned long long* halves = (unsigned long long*)&state.counter;
  const unsigned long long blocks = count / 4 + (state.used + count % 4) / 4;
  halves[0] += blocks;
  halves[1] += sequences + (halves[0] < blocks);
  state.used = (state.used + count) % 4;
  uint4 block = state.counter;
  uint2 key = state.key;
  for (int round = 0; round < 10; ++round, key.x += 0x9e3779b9u, key.y += 0xbb67ae85u) {
    const unsigned long long first = 0xd2511f53ull * block.x, second = 0xcd9e8d57ull * block.z;
    block = {unsigned(second >> 32) ^ block.y ^ key.x, unsigned(second), unsigned(first >> 32) ^ block.w ^ key.y,
             unsigned(first)};
  }
  state.block = block;
}

__device__ void seed(Philox& state, unsigned long long seed) {
  state = {{}, {}, {unsigned(seed), unsigned(seed >> 32)}};
}

__device__ unsigned draw(Philox& state) {
  const unsigned drawn = ((unsigned*)&state.block)[state.used];
  if (++state.used == 4) skip(state, 0, 0);
  return drawn;
}

template <class State> __device__ float uniform(State& state) { return draw(state) * 0x1p-32f + 0x1p-33f; }
template <class State> __device__ double wide_uniform(State& state) {
  const unsigned long long low = draw(state), high = draw(state);
  return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
__device__ double precise_uniform(Xorwow& state) { return wide_uniform(state); }
__device__ double precise_uniform(Philox& state) { return draw(state) * 0x1p-32 + 0x1p-32; }

// The transform of Box and Muller.
template <class State> __device__ float2 normals(State& state) {
  const float size = sqrtf(-2 * logf(uniform(state))), angle = uniform(state) * float(2 * M_PI);
  return {size * sinf(angle), size * cosf(angle)};
}
template <class State> __device__ double2 precise_normals(State& state) {
  const double size = sqrt(-2 * log(wide_uniform(state))), angle = wide_uniform(state) * (2 * M_PI);
  return {size * sin(angle), size * cos(angle)};
}

}  // namespace __cl

#define GENERATOR template <class State> __device__
#define OWN __cl::own(state)

GENERATOR void __run_curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                                 State* state) {
  __cl::seed(OWN, seed);
  __cl::skip(OWN, sequence, offset);
}
GENERATOR void __run_skipahead(unsigned long long count, State* state) { __cl::skip(OWN, 0, count); }
GENERATOR void __run_skipahead_sequence(unsigned long long count, State* state) { __cl::skip(OWN, count, 0); }
GENERATOR unsigned __run_curand(State* state) { return __cl::draw(OWN); }
GENERATOR float __run_curand_uniform(State* state) { return __cl::uniform(OWN); }
GENERATOR double __run_curand_uniform_double(State* state) { return __cl::precise_uniform(OWN); }
GENERATOR float2 __run_curand_normal2(State* state) { return __cl::normals(OWN); }
GENERATOR double2 __run_curand_normal2_double(State* state) { return __cl::precise_normals(OWN); }
GENERATOR uint4 __run_curand4(State* state) {
  return {__cl::draw(OWN), __cl::draw(OWN), __cl::draw(OWN), __cl::draw(OWN)};
}
GENERATOR float4 __run_curand_uniform4(State* state) {
  return {__cl::uniform(OWN), __cl::uniform(OWN), __cl::uniform(OWN), __cl::uniform(OWN)};
}
GENERATOR float4 __run_curand_normal4(State* state) {
  const float2 first = __cl::normals(OWN), second = __cl::normals(OWN);
  return {first.x, first.y, second.x, second.y};
}

#define NORMAL(name, T, has, spare, pair)                        \
  GENERATOR T name(State* state) {                               \
    auto& kept = __cl::spares(OWN);                              \
    if (!(kept.has = !kept.has)) return kept.spare;              \
    const auto both = __cl::pair(OWN);                           \
    kept.spare = both.y;                                         \
    return both.x;                                               \
  }
NORMAL(__run_curand_normal, float, hasSingle, single, normals)
NORMAL(__run_curand_normal_double, double, hasDouble, precise, precise_normals)
GENERATOR float __run_curand_log_normal(State* state, float mean, float deviation) {
  return expf(mean + deviation * __run_curand_normal(state));
}
GENERATOR double __run_curand_log_normal_double(State* state, double mean, double deviation) {
  return exp(mean + deviation * __run_curand_normal_double(state));
}
