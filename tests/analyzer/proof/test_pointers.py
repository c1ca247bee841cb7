"""A proof must not take a value for uniform, or an access for global, because it lost track of a pointer."""

import pytest

from tests.analyzer.marked import report

UNPROVABLE = {
    "two arrays of the thread's that take turns": """
        int a[2] = {t, t}, b[2] = {t, t}, *now = a, *next = b;
        for (int i = 0; i < n; i++) { int* old = now; now = next + i % 2; next = old - (i + 1) % 2; }
        if (*now > 5) __syncthreads();""",
    "a shared address in an object whose own address is lost": """
        struct { float* p; } box = {s}, *many[2] = {&box, &box};
        many[n & 1] = &box;
        many[(n >> 1) & 1]->p[0] = t;""",
}


def is_proved(body):
    source = f"""
        __global__ void k(const bool* mask, int n) {{ __shared__ float s[64]; int t = threadIdx.x; s[t] = 0; {body} }}
        void run(const bool* mask, bool has_mask, int n) {{ k<<<4, 64>>>(has_mask ? mask : nullptr, n); }}"""
    return report(source).kernels[0].proved


@pytest.mark.parametrize("name", UNPROVABLE)
def test_a_lost_pointer_hides_no_fault(name):
    assert not is_proved(UNPROVABLE[name])


def test_a_load_through_a_pointer_that_may_be_null_is_uniform():
    assert is_proved("if (mask) mask += blockIdx.x; if (!mask || *mask) __syncthreads();")
