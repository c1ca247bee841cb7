"""`cuda-lint run` and `cuda-lint nvcc`, as users call them."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from cuda_lint._config import rule_pages
from cuda_lint._run.nvcc import driver
from tests.cuda_lint.run.programs import needs_compiler
from tests.cuda_lint.user import COMMAND, posix_only

ECHO = """\
#include "step.h"
__global__ void add(int* value) { *value += STEP; }
int main(int count, char** words) {
  int* value;
  cudaMallocManaged(&value, sizeof(int));
  if (scanf("%d", value) != 1) *value = 0;
  add<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  printf("%d %s\\n", *value, words[count - 1]);
  return count - 1;
}
"""
PROJECT = {
    "Makefile": """\
        app: main.o libsums.a link.o
        \t$(NVCC) $^ -o $@ -lcudart
        libsums.a: twice.o sum.o
        \t$(NVCC) -lib $^ -o $@
        link.o: twice.o sum.o
        \t$(NVCC) -dlink $^ -o $@
        %.o: %.cu
        \t$(NVCC) -gencode arch=compute_75,code=sm_75 -O2 -Xcompiler -Wall,-Wextra,-Werror -MMD -dc $<
        main.o: main.c
        \t$(NVCC) -c $<
    """,
    "twice.cu": "__device__ int calls = 10;\n__device__ int twice(int n) { return atomicAdd(&calls, 1), 2 * n; }\n",
    "sum.cu": """\
        extern __device__ int calls;
        __device__ int twice(int);
        __global__ void add(int* total) { atomicAdd(total, twice(threadIdx.x)); }
        extern "C" int sum(int* total) {
          add<<<1, 4>>>(total);
          int count;
          cudaMemcpyFromSymbol(&count, calls, sizeof count);
          return count;
        }
    """,
    "main.c": """\
        #include <cuda_runtime.h>
        #include <stdio.h>
        int sum(int* total);
        int main(void) {
          int *total, count;
          struct cudaDeviceProp device;
          cudaGetDeviceProperties(&device, 0);
          cudaMallocManaged((void**)&total, sizeof(int), cudaMemAttachGlobal);
          count = sum(total);
          printf("%d %d on %d.%d\\n", *total, count, device.major, device.minor);
        }
    """,
}


@needs_compiler
def test_the_program_keeps_its_streams_arguments_and_status(user):
    user.write({"a b/é.cu": b"\xef\xbb\xbf" + ECHO.replace("\n", "\r\n").encode(), "include/step.h": ""})
    words = ["run", "a b/é.cu", "--findings", "f.json", "-I", "include", "-DSTEP=2", "--", "-x", "--seed"]
    assert user.spawn(*words, input="40") == (2, "42 --seed\n", "")
    saved = json.loads(user.read("f.json"))
    assert (saved["findings"], [each["name"] for each in saved["kernels"]]) == ([], ["add"])
    assert sorted(os.listdir()) == [".git", "a b", "f.json", "include"]


@needs_compiler
def test_a_program_is_built_again_only_when_a_file_has_changed(user, monkeypatch):
    builds, compile = [], driver.Driver.compile
    monkeypatch.setattr(driver.Driver, "compile", lambda *arguments: builds.append(compile(*arguments)))
    user.write({"a.cu": ECHO.replace("scanf", "0 && scanf"), "step.h": "#define STEP 1\n"})
    assert ([user.run("run", "a.cu").out for _ in range(2)], len(builds)) == (["1 a\n"] * 2, 1)
    user.write({"step.h": "#define STEP 2\n"})
    assert user.run("run", "a.cu").out == "2 a\n"


@needs_compiler
@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_builds_a_program_that_runs_without_its_sources(user):
    user.write(PROJECT)
    subprocess.run(["make", "-s", "-j2", f"NVCC={shlex.join(COMMAND)} nvcc"], check=True)
    assert user.read("sum.d").startswith("sum.o: sum.cu")
    for name in PROJECT:
        os.remove(name)
    assert subprocess.run(["./app"], capture_output=True, text=True, check=True).stdout == "12 14 on 7.5\n"


@needs_compiler
def test_the_examples_of_stream_race_with_the_settings_and_the_report(user):
    user.write({"bad.cu": rule_pages.STREAM_RACE.bad, "good.cu": rule_pages.STREAM_RACE.good})
    assert user.run("run", "good.cu") == (0, "42", "")
    faulty = user.run("run", "bad.cu", "--report", "report.html")
    assert faulty.status == 1 and faulty.err.startswith(
        "error[stream-race]: the host uses value[0] while the kernel twice"
    )
    assert "twice" in user.read("report.html")
    user.write({"cuda-lint.toml": 'version = 1\nignore = ["stream-race"]\n'})
    assert user.run("run", "bad.cu") == (0, "42", "")


@needs_compiler
@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("#include <cufft.h>\nint main() {}", "cuda-lint does not support cuFFT"),
        ("#include <cuda_fp4.h>\nint main() {}", "cuda-lint does not support cuda_fp4.h"),
        ("#include <cuda/atomic>\nint main() { cuda::stream_ref s; }", "cuda-lint does not support cuda::stream_ref"),
        ("int main() { cudaIpcOpenEventHandle(0, 0); }", "cuda-lint does not support cudaIpcOpenEventHandle"),
        ("__global__ void k() {\n  int a;\n}\nint main() { k<<<1, 1>>>(); oops }", "a.cu:4:"),
        ("__global__ void k() {}\nint main() { k<<<1, 1>>(); }", "a.cu:2: this launch has no '>>>'"),
    ],
)
def test_a_failed_build_names_the_cause(user, code, said):
    user.write({"a.cu": code})
    result = user.run("run", "a.cu")
    assert result.status == 2 and said in result.err


@posix_only
def test_with_no_compiler_it_says_how_to_get_one(user, monkeypatch):
    user.write({"a.cu": "int main() {}"})
    for name in ("PATH", "NVCC_CCBIN", "CUDAHOSTCXX"):
        monkeypatch.setenv(name, "")
    assert "needs g++ or clang++, and neither was found; " in user.complaint("run", "a.cu")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run", "there is no file to build"),
        ("run b.cu", "b.cu: no such file"),
        ("run a.cu -c", "these flags make no program"),
        ("run a.cu --findings a.cu", "would be lost"),
        ("run a.cu --sead 1", "unknown flag '--sead'"),
        ("nvcc a.cu --extended-lamda", "did you mean '--extended-lambda'?"),
        ("nvcc a.cu -ptx", "-ptx is not supported"),
        ("nvcc a.cu -o", "-o needs a value"),
        ("nvcc a.txt", "add '-x cu'"),
    ],
)
def test_a_wrong_call_gets_one_line(user, words, said):
    user.write({"a.cu": "int main() {}", "a.txt": ""})
    assert said in user.complaint(*words.split())
