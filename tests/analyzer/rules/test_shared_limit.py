import pytest

from tests.analyzer.marked import alarms, check, report

OPTED_IN = """
__global__ void k() {}
void run() {
  cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, KIB * 1024);
  k<<<1, 32, KIB * 1024>>>();
}"""


def test_48_kib_need_no_opt_in():
    check("""
    __global__ void k() {}
    void run() {
      k<<<1, 32, 49152>>>();
      k<<<1, 32, 49153>>>();
    //^^^^^^^^^^^^^^^^^^^ error shared-limit
    }""")


def test_static_and_dynamic_memory_add_up():
    check("""
    __device__ void helper() {
      __shared__ float table[8192];
      table[threadIdx.x] = 0;
    }
    __global__ void k() { helper(); }
    void run() {
      k<<<1, 32, 16384>>>();
      k<<<1, 32, 16388>>>();
    //^^^^^^^^^^^^^^^^^^^ error shared-limit
    }""")


def test_the_opt_in_becomes_the_limit():
    check("""
    __global__ void k() {}
    void run() {
      cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
      k<<<1, 32, 2048>>>();
    //^^^^^^^^^^^^^^^^^^ error shared-limit
    }""")


def test_an_opt_in_is_for_one_instance():
    check("""
    template <typename T> __global__ void k() {}
    void run() {
      cudaFuncSetAttribute(k<float>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
      k<float><<<1, 32, 60000>>>();
      k<double><<<1, 32, 60000>>>();
    //^^^^^^^^^^^^^^^^^^^^^^^^^^^ error shared-limit
    }""")


@pytest.mark.parametrize(("arch", "most"), [("sm_61", 48), ("t4", 64), ("sm_86", 99), ("a100", 163), ("h100", 227)])
def test_each_device_has_its_most(arch, most):
    assert alarms(report(f"#define KIB {most}{OPTED_IN}", arch=arch)) == []
    over = alarms(report(f"#define KIB {most + 1}{OPTED_IN}", arch=arch))
    assert [(each.rule, each.severity) for each in over] == [("shared-limit", "error")]


@pytest.mark.parametrize(("kib", "severities"), [(64, []), (227, ["warning"]), (228, ["error"])])
def test_with_no_target_it_is_an_error_only_if_every_current_device_refuses(kib, severities):
    assert [each.severity for each in alarms(report(f"#define KIB {kib}{OPTED_IN}"))] == severities


def test_of_several_targets_the_one_that_refuses_is_named():
    [finding] = alarms(report(f"#define KIB 128{OPTED_IN}", arch=("sm_80", "sm_86", "sm_90")))
    assert "sm_86" in finding.message


def test_an_opt_in_made_once_in_another_function():
    check("""
    __global__ void k() {}
    void prepare() { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000); }
    void run() { k<<<1, 32, 60000>>>(); }""")


def test_an_opt_in_may_stand_in_another_file():
    check("""
    #include "kernel.cuh"
    void run() { k<<<1, 32, 60000>>>(); }
    //- kernel.cuh
    inline __global__ void k() {}
    //- setup.cu
    #include "kernel.cuh"
    void prepare() { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000); }""")


def test_a_size_that_follows_from_a_half():
    check("""
    __global__ void k() {}
    void run() { k<<<1, 32, 30000 * sizeof(nv_half)>>>(); }
    //           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error shared-limit: 60000 bytes""")


def test_one_instance_that_fits_does_not_excuse_another():
    check("""
    template <int N> __global__ void k() {}
    template <int N> void launch(bool wanted) { if (wanted) k<N><<<1, 32, N * 1024>>>(); }
    //                                                      ^^^^^^^^^^^^^^^^^^^^^^^^^ warning shared-limit
    void run(bool wanted) { launch<16>(wanted); launch<64>(wanted); }""")
