// cuRAND's device interface. Each call reads and advances its state, but the numbers are not cuRAND's own.
// provides: curand\w* skipahead\w* __cl_advance

// The sizes are the real ones, since states are often kept in arrays and in shared memory.
#define STATE(name, Word, bytes) \
  struct name { unsigned position, sequence; Word rest[(bytes - 8) / sizeof(Word)]; }; \
  typedef name name##_t;
STATE(curandStateXORWOW, long, 48) STATE(curandStateMRG32k3a, long, 48) STATE(curandStatePhilox4_32_10, long, 64)
STATE(curandStateSobol32, int, 140) STATE(curandStateScrambledSobol32, int, 140)
STATE(curandStateSobol64, long, 536) STATE(curandStateScrambledSobol64, long, 536) STATE(curandStateMtgp32, long, 4112)
typedef curandStateXORWOW curandState, curandState_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

template <class State> void curand_init(long long seed, long long sequence, long long offset, State* state) {
  state->position = offset;
  state->sequence = seed * 0x9e3779b1 + sequence;
}
template <class T, class State> void curand_init(T* directions, long long offset, State* state) {
  curand_init(*directions, 0, offset, state);
}
template <class T, class State> void curand_init(T* directions, long long scramble, long long offset, State* state) {
  curand_init(*directions, scramble, offset, state);
}
template <class State> void skipahead(long long count, State* state) { state->position += count; }
template <class State> void skipahead_sequence(long long count, State* state) { state->sequence += count; }
template <class State> void skipahead_subsequence(long long count, State* state) { state->sequence += count; }

template <class State> unsigned long __cl_advance(State* state) {
  return (unsigned long)state->sequence << 32 | state->position++;
}
// A whole block shares this one, and its threads wait for each other in every call.
unsigned long __cl_advance(curandStateMtgp32* state) {
  unsigned long key = (unsigned long)state->sequence << 32 | state->position + __cl_rank();
  __cl_barrier();
  if (__cl_rank() == 0) state->position += blockDim.x * blockDim.y * blockDim.z;
  __cl_barrier();
  return key;
}

template <class State> unsigned curand(State* state) { return __cl_data<unsigned>("cuRAND", __cl_advance(state)); }
template <class State> uint4 curand4(State* state) { return __cl_data<uint4>("cuRAND", __cl_advance(state)); }
template <class State> unsigned curand_poisson(State* state, double) { return curand(state); }
template <class State, class Table> unsigned curand_discrete(State* state, Table) { return curand(state); }

// A uniform number is in (0, 1], which keeps an index that is scaled from it in range.
#define UNIFORM(T) ((curand(state) * 0x9e3779b1 >> 8) + T(1)) * T(0x1p-24)
template <class State> float curand_uniform(State* state) { return UNIFORM(float); }
template <class State> double curand_uniform_double(State* state) { return UNIFORM(double); }
template <class State> double2 curand_uniform2_double(State* state) { return {UNIFORM(double), UNIFORM(double)}; }
template <class State> float4 curand_uniform4(State* state) {
  return {UNIFORM(float), UNIFORM(float), UNIFORM(float), UNIFORM(float)};
}
#define DRAW(name, T) template <class State> T name(State* state, ...) { \
    return __cl_data<T>("cuRAND", __cl_advance(state)); \
  }
#define DISTRIBUTION(name) \
  DRAW(name, float) DRAW(name##2, float2) DRAW(name##4, float4) DRAW(name##_double, double) \
  DRAW(name##2_double, double2)
DISTRIBUTION(curand_normal) DISTRIBUTION(curand_log_normal)
