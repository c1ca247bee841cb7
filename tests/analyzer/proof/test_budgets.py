"""A proof that runs out of its budget is no proof, and says why."""

from cuda_lint_analyzer.proof import prover
from cuda_lint_analyzer.proof.solver import Solver
from cuda_lint_analyzer.trace import tracer
from tests.analyzer.marked import report

ROWS = """
template <int> __global__ void k(float* x, int width) {
  extern __shared__ float rows[];
  for (int i = threadIdx.x; i < width; i += 32) rows[threadIdx.y * width + i] = x[i];
  __syncthreads();
  x[threadIdx.y * 32 + threadIdx.x] = rows[0];
}
void run(float* x, int width) { LAUNCHES }
"""


def kernel(launches):
    text = "".join(f"k<{each}><<<1, dim3(32, 4), 16 * width>>>(x, width);" for each in range(launches))
    [found] = report(ROWS.replace("LAUNCHES", "assert(width > 0);" + text)).kernels
    return found


def test_the_solvers_work_is_limited_for_a_kernel(monkeypatch):
    assert kernel(1).proved
    monkeypatch.setattr(prover, "_MOST_EFFORT", 0)
    assert kernel(1).proof.reason == "more work for the solver than the limit"


def test_it_gives_up_early_on_launches_that_cannot_all_fit(monkeypatch):
    assert kernel(40).proved
    proved = []
    run = prover._Prover.run
    monkeypatch.setattr(prover._Prover, "run", lambda self: proved.append(self) or run(self))
    monkeypatch.setattr(tracer, "_KERNEL_STEPS", 4000)
    assert kernel(40).proof.reason == "its 40 launches are more work than the limit for a proof"
    assert len(proved) == tracer._SAMPLE


def test_the_solver_is_not_asked_about_a_fault_that_a_run_shows(monkeypatch):
    asked = []
    model_of = Solver.model_of
    monkeypatch.setattr(Solver, "model_of", lambda *args: asked.append(args) or model_of(*args))
    result = report("""
        __global__ void k(float* x) {
          __shared__ float s[64];
          s[threadIdx.x] = x[threadIdx.x];
          x[threadIdx.x] = s[63 - threadIdx.x];
        }
        void run(float* x) { k<<<1, 64>>>(x); }
    """)
    assert [each.rule for each in result.findings] == ["shared-race"]
    assert "accesses on lines 3 and 4 may race" in result.kernels[0].proof.reason
    assert not asked


NESTED = """
#include <cuda_pipeline.h>
template <int DEPTH, bool WAITS> __global__ void k(const float* x, float* y, int n) {
  __shared__ float tile[64];
  float sum = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < DEPTH; ++j)
      for (int part = 0; part < 2; ++part) {
        __pipeline_memcpy_async(&tile[threadIdx.x], &x[j * 64 + threadIdx.x], 4);
        __pipeline_commit();
        __pipeline_wait_prior(WAITS ? 0 : 1);
        __syncthreads();
        sum += tile[63 - threadIdx.x];
        __syncthreads();
      }
  y[threadIdx.x] = sum;
}
void run(float* x, float* y, int n) { k<40, true><<<1, 64>>>(x, y, n); k<50, SECOND><<<1, 64>>>(x, y, n); }
"""


def test_a_loop_settles_sooner_in_the_next_instance(monkeypatch):
    traces, trace_of = [], tracer.trace_of
    monkeypatch.setattr(tracer, "trace_of", lambda *args: traces.append(trace_of(*args)) or traces[-1])
    assert report(NESTED.replace("SECOND", "true")).kernels[0].proved
    assert traces[1].steps < 0.7 * traces[0].steps


def test_an_instance_that_differs_from_its_precedent_is_judged_by_itself():
    assert not report(NESTED.replace("SECOND", "false")).kernels[0].proved
