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
