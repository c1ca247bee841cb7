"""Host code that is more work than one run may take."""

from cuda_lint_analyzer.launches import host
from tests.analyzer.marked import alarms, report

KERNEL = """
__global__ void reverse(float* d) {
  __shared__ float s[64];
  s[threadIdx.x] = d[threadIdx.x];
  __syncthreads();
  d[threadIdx.x] = s[63 - threadIdx.x % 64];
}
"""
BUSY = "if (n > 0) { n -= 1; }\n" * 60


def test_a_launch_past_the_limit_makes_its_kernel_partial(monkeypatch):
    monkeypatch.setattr(host, "STEPS", 100)
    [kernel] = report(
        f"{KERNEL} void run(float* d, int n) {{ reverse<<<1, 64>>>(d); {BUSY} reverse<<<1, 128>>>(d); }}"
    ).kernels
    assert (kernel.status, kernel.proved) == ("partial", False)
    assert kernel.reason == "run() is more work than the limit for host code"


def test_a_launcher_that_is_called_past_the_limit_is_run_by_itself(monkeypatch):
    monkeypatch.setattr(host, "STEPS", 100)
    result = report(f"""{KERNEL}
        void launch(float* d, bool wide) {{ if (wide) reverse<<<1, 128>>>(d); else reverse<<<1, 64>>>(d); }}
        void run(float* d, int n) {{ launch(d, false); {BUSY} launch(d, true); }}""")
    assert [each.rule for each in alarms(result)] == ["shared-out-of-bounds"]
    assert (result.kernels[0].status, result.kernels[0].proved) == ("checked", False)
