"""Races in code that no run gets to. They are reported only where the trace leaves no other doubt."""

import pytest

from tests.analyzer.marked import alarms, describe, report

# No made-up contents have this sum, and a forced branch alone gives no more than a hint.
PROGRAM = """
__global__ void k(const int* in, int* out, int n) {
  __shared__ int tile[128], pick;
  int t = threadIdx.x, sum = 0, mix = 0;
  for (int j = 0; j < n; ++j) sum = sum * 31 + in[j], mix ^= in[j];
  if (sum != 123456789) return;
  @
}
void run(int* in, int* out, int n) { k<<<1, 64>>>(in, out, n); }
"""
FAULTY = {
    "no barrier": "tile[t] = in[t]; out[t] = tile[63 - t];",
    "a read under a further condition": "tile[t] = in[t]; if (mix == 77) out[t] = tile[63 - t];",
    "the next trip": "for (int r = 0; r < n; ++r) { tile[t] = in[r + t]; __syncthreads(); out[t] += tile[63 - t]; }",
    "a count that is cleared": "if (t == 0) pick = 0; if (in[t] == 4242) atomicAdd(&pick, 1);",
    "a count that is read": "pick = 0; __syncthreads(); if (in[t] == 4242) atomicAdd(&pick, 1); out[t] = pick;",
    "a lookup by the whole block": "tile[t] = in[t]; __syncthreads(); out[t] = tile[mix & 63]; tile[t] = 0;",
}
CORRECT = {
    "a barrier": "tile[t] = in[t]; __syncthreads(); out[t] = tile[63 - t];",
    "a barrier under an unknown condition": "tile[t] = in[t]; if (in[n] < 999) __syncthreads(); out[t] = tile[63 - t];",
    "its own element": "tile[t] = in[t]; out[t] = tile[t];",
    "another part of the array": "tile[64 + t] = in[t]; __syncthreads(); out[t] = tile[127 - t]; tile[t] = 1;",
    "a lock": (
        "if (t == 0) tile[0] = pick = 0; __syncthreads(); if (t % 32) return;"
        "while (atomicCAS(&pick, 0, 1)); __threadfence(); tile[0] += t; __threadfence(); atomicExch(&pick, 0);"
    ),
    "lanes of one warp": "tile[t] = in[t]; __syncwarp(); out[t] = tile[t ^ 1];",
    "two unknown conditions": "if (mix == 77) tile[t] = in[t]; if (in[n] == 4242) out[t] = tile[63 - t];",
    "a lookup past what is written": (
        "tile[t] = tile[64 + t] = 0; __syncthreads(); int m = mix & 63; out[t] = tile[m]; if (t < m) tile[t] = 1;"
    ),
}


@pytest.mark.parametrize("body", FAULTY.values(), ids=FAULTY)
def test_it_is_a_warning_that_was_not_replayed(body):
    result = report(PROGRAM.replace("@", body))
    found = [(each.severity, each.rule, each.evidence, each.assumptions[0]) for each in alarms(result)]
    assert found == [("warning", "shared-race", "static", "the data lets it get there")], describe(result)


@pytest.mark.parametrize("body", CORRECT.values(), ids=CORRECT)
def test_any_other_doubt_raises_no_alarm(body):
    result = report(PROGRAM.replace("@", body))
    assert not alarms(result), describe(result)


@pytest.mark.parametrize(("most", "count"), [(64, 1), (32, 0)])
def test_a_block_of_open_size_needs_room_for_a_second_warp(most, count):
    body = "if (t == 0) pick = n; out[t] = pick;"
    result = report(PROGRAM.replace("@", body).replace("<<<1, 64>>>", f"<<<1, min(n, {most})>>>"))
    assert len(alarms(result)) == count, describe(result)


@pytest.mark.parametrize("stop", ["assert(0);", "__trap();", "return;"])
@pytest.mark.parametrize("after", ["", "tile[t] = 0;"], ids=["the next trip", "the code after the loop"])
def test_a_trip_that_ends_the_thread_meets_nothing_later(stop, after):
    trip = f"tile[t] = in[r + t]; __syncthreads(); out[t] += tile[63 - t]; {stop} __syncthreads();"
    result = report(PROGRAM.replace("@", f"for (int r = in[0]; r >= 0; --r) {{ {trip} }} {after}"))
    assert not alarms(result), describe(result)


@pytest.mark.parametrize("element", ["int", "float"])
@pytest.mark.parametrize(("update", "races"), [("tile[t] = kept;", 0), ("tile[t] = kept + 1;", 1)])
def test_a_store_that_a_run_shows_to_change_nothing_is_no_race(element, update, races):
    result = report(f"""
        __global__ void k(const {element}* in, {element}* out) {{
          __shared__ {element} tile[64];
          int t = threadIdx.x;
          if (t < 32) tile[t] = in[t];
          __syncthreads();
          {element} kept = tile[t % 32];
          {update}
          __syncthreads();
          out[t] = tile[63 - t];
        }}
        void run({element}* in, {element}* out) {{ k<<<1, 64>>>(in, out); }}
    """)
    assert len(alarms(result)) == races, describe(result)


@pytest.mark.parametrize(("value", "races"), [("in[0]", 0), ("in[threadIdx.x]", 1)])
def test_a_read_of_what_every_thread_stores_alike_is_no_race(value, races):
    result = report(f"""
        __global__ void k(const int* in, int* out) {{ __shared__ int pick; pick = {value}; out[threadIdx.x] = pick; }}
        void run(int* in, int* out) {{ k<<<1, 64>>>(in, out); }}
    """)
    assert min(len(alarms(result)), 1) == races, describe(result)


@pytest.mark.parametrize(("barrier", "count"), [("", 1), ("__syncthreads();", 0)])
def test_a_table_that_each_thread_looks_up_by_its_own_data(barrier, count):
    result = report(f"""
        __global__ void k(const float* given, const float4* points, float* out, int types) {{
          extern __shared__ float table[];
          for (int at = threadIdx.x; at < types * types; at += blockDim.x) table[at] = given[at];
          {barrier}
          for (int j = 0; j < (int)points[threadIdx.x].x + (points[threadIdx.x].y > 0); ++j)
            out[threadIdx.x] += table[__float_as_int(points[j].z) * types + __float_as_int(points[j].w)];
        }}
        void run(float* given, float4* points, float* out, int types, int threads) {{
          k<<<1, threads, types * types * 4>>>(given, points, out, types);
        }}""")
    assert [each.rule for each in alarms(result)] == ["shared-race"] * count, describe(result)
