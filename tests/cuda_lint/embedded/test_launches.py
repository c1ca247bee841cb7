"""Launches in Python reach the checker with their sizes, and with the conditions that they stand under."""

from textwrap import dedent

import pytest

from tests.cuda_lint.embedded.scripts import COPY, WITH_COPY, expect

TOO_LARGE = "  # <- error block-limit"
LIBRARIES = {
    "cupy module": f"cp.RawModule(code=SOURCE).get_function('copy')((1,), (2048,), args=(a, b, 1)){TOO_LARGE}",
    "pycuda": f"""
        from pycuda.compiler import SourceModule
        SourceModule(SOURCE).get_function('copy')(a, b, n, block=(64, 32, 1)){TOO_LARGE}""",
    "pycuda prepared": f"""
        from pycuda import compiler
        f = compiler.SourceModule(SOURCE).get_function('copy').prepare('PPi')
        f.prepared_async_call((1, 1), (2048, 1, 1), stream, a, b, n){TOO_LARGE}""",
    "cuda.core": f"""
        from cuda.core.experimental import LaunchConfig, Program, launch
        kernel = Program(SOURCE, 'c++').compile('cubin').get_kernel('copy')
        launch(stream, LaunchConfig(grid=1, block=2048), kernel, a, b, n){TOO_LARGE}""",
    "bindings": f"""
        from cuda.bindings import driver, nvrtc
        from elsewhere import ok
        status, program = nvrtc.nvrtcCreateProgram(str.encode(SOURCE), b'copy.cu', 0, [], [])
        kernel = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(ptx)), b'copy'))
        driver.cuLaunchKernel(kernel, 1, 1, 1, 2048, 1, 1, 0, 0, args.ctypes.data, 0){TOO_LARGE}""",
    "torch": f"""
        import torch
        torch.cuda._compile_kernel(SOURCE, 'copy')(grid=(1, 1, 1), block=(2048, 1, 1), args=[a, b, n]){TOO_LARGE}""",
}
WAYS = {
    "helper": f"""
        def run(kernel, *args, threads=128, **more):
            kernel((1,), (threads,), args, **more){TOO_LARGE}
        run(copy, a, b, n, threads=2048)""",
    "cache": f"""
        kernels = {{}}
        def get(name):
            if name not in kernels:
                kernels[name] = cp.RawKernel(SOURCE, name)
            return kernels[name]
        def run(a, b):
            get('copy')((1,), (2048,), (a, b, a.size)){TOO_LARGE}""",
    "lazy global": f"""
        _kernel = None
        def run(a, b):
            global _kernel
            if _kernel is None:
                _kernel = cp.RawKernel(SOURCE, 'copy')
            _kernel((1,), (2048,), (a, b, a.size)){TOO_LARGE}""",
    "classes": f"""
        class Base:
            def __init__(self, side):
                self.side = side
            @property
            def block(self):
                return self.side, self.side
        class Copier(Base):
            def __init__(self):
                super().__init__(64)
            def run(self, a, b):
                copy((1,), self.block, (a, b, a.size)){TOO_LARGE}""",
    "data class": f"""
        @dataclass
        class Config:
            threads: int = 128
        for config in [Config(), Config(threads=2048)]:
            copy((1,), (config.threads,), (a, b, n)){TOO_LARGE}""",
    "doubling": f"""
        threads = 1
        while threads < 1500:
            threads *= 2
        copy((1,), (threads,), (a, b, n)){TOO_LARGE}""",
    "partial": f"""
        import functools
        functools.partial(copy, (1,), (2048,))((a, b, n)){TOO_LARGE}""",
}
KEPT_OUT = {
    "a constant test": "threads = 2048\nif threads > 1024:\n    threads = 1024\ncopy((1,), (threads,), (a, b, n))",
    "an assertion": "def run(a, b):\n    assert a.size <= 1024\n    copy((1,), (a.size,), (a, b, a.size))",
    "an exception": """
        def run(a, b):
            if not 0 < len(a) <= 1024:
                raise ValueError
            copy((1,), (len(a),), (a, b, len(a)))""",
    "the device's limit": "copy((1,), (min(2048, cp.cuda.Device().attributes['MaxThreadsPerBlock']),), (a, b, n))",
    "a skipped trip": """
        for threads in (256, 2048):
            if threads > 1024:
                continue
            copy((1,), (threads,), (a, b, n))""",
    "an expected failure": "with pytest.raises(Exception):\n    copy((1,), (2048,), (a, b, n))",
    "a changed global": """
        THREADS = 2048
        def tune():
            global THREADS
            THREADS = best()
        def run(a, b):
            copy((1,), (THREADS,), (a, b, 1))""",
    "a changed list": "block = [2048, 1, 1]\nblock[0] //= 2\ncopy((1,), tuple(block), (a, b, n))",
    "a loop that shrinks it": "t = 4096\nwhile not fits(t):\n    t //= 2\ncopy((1,), (t,), (a, b, n))",
    "rounding by negation": "def run(a, b):\n    copy((-(-a.size // 256),), (256,), (a, b, a.size))",
    "rounding by floats": "def run(a, b):\n    copy((int(math.ceil(a.size / 256.0)),), (256,), (a, b, a.size))",
    "a probe": """
        for threads in (512, 2048):
            try:
                copy((1,), (threads,), (a, b, n))
            except Exception:
                break""",
    "a subclass": """
        class Base:
            threads = 0
            def run(self, a, b):
                copy((1,), (self.threads,), (a, b, 1))""",
    "a table that another function fills": """
        SIZES = {"blocks": 0}
        def run(a, b):
            copy((SIZES["blocks"],), (32,), (a, b, 1))
        def resize(n):
            SIZES["blocks"] = n""",
    "a table that unseen code fills": "sizes = {'t': 2048}\noverride(sizes)\ncopy((1,), (sizes['t'],), (a, b, n))",
    "a default of 0": "def run(a, b, blocks=0):\n    copy((blocks,), (32,), (a, b, 1))",
    "a count in a loop": """
        total = 0
        def count():
            global total
            total += 1
        for line in lines:
            count()
        copy((total,), (32,), (a, b, 1))""",
    "an opt-in": """
        copy.max_dynamic_shared_size_bytes = 65536
        copy((1,), (32,), (a, b, n), shared_mem=65536)""",
}


@pytest.mark.parametrize("script", [*LIBRARIES.values(), *WAYS.values()], ids=[*LIBRARIES, *WAYS])
def test_a_launch_is_followed(user, script):
    expect(user, WITH_COPY + dedent(script))


@pytest.mark.parametrize("guard", KEPT_OUT)
def test_a_bad_size_that_the_script_keeps_out_gives_no_alarm(user, guard):
    expect(user, WITH_COPY + dedent(KEPT_OUT[guard]))


def test_a_test_against_an_unseen_limit_is_an_assumption(user):
    script = "if 2048 <= limits.threads():\n    copy((1,), (2048,), (a, b, n))  # <- warning block-limit"
    [finding] = expect(user, WITH_COPY + script)["findings"]
    assert finding["assumptions"] == ["the test of limits.threads() lets this launch happen"]


def test_an_unknown_size_has_its_python_name(user):
    user.write({"main.py": WITH_COPY + "def run(a, b):\n    copy((1,), (a.shape[1],), (a, b, a.shape[1]))"})
    [finding] = user.report()["findings"]
    assert "a.shape[1]" in finding["assumptions"][0]


def test_template_arguments_come_from_the_name(user):
    expect(
        user,
        '''
        import cupy as cp
        module = cp.RawModule(code="""
        template <class T, int N> __global__ void fill(T* a) {
            __shared__ T s[N];
            s[threadIdx.x] = a[threadIdx.x]; // <- error shared-out-of-bounds
        }""", name_expressions=[f"fill<{t}, 32>" for t in ("float", "int")])
        def run(a):
            module.get_function(f"fill<{c_name(a.dtype)}, 32>")((1,), (64,), (a,))
        ''',
    )


def test_a_cu_file_that_python_reads_is_checked_with_its_launches(user):
    kernel = """
        extern "C" __global__ void fill(float* a) {
            __shared__ float s[%(size)d];
            s[threadIdx.x] = a[threadIdx.x]; // <- error shared-out-of-bounds
        }"""
    script = """
        import cupy as cp, pathlib
        source = (pathlib.Path(__file__).parent / "kernels" / "fill.cu").read_text() % {"size": 32}
        cp.RawKernel(source, "fill")((1,), (64,), (cp.ones(64, "f"),))"""
    report = expect(user, kernel, "kernels/fill.cu", {"main.py": script})
    assert [each["path"] for each in report["kernels"]] == ["kernels/fill.cu"]
    assert user.alarms("main.py") == user.alarms("kernels/fill.cu") == ["kernels/fill.cu:4 shared-out-of-bounds"]


def test_a_kernel_is_launched_from_the_module_that_imports_it(user):
    library = f'import cupy\nkernel = cupy.RawKernel("""{COPY}""", "copy")\n'
    script = f"from package.kernels import kernel\nkernel((1,), (2048,), (a, b, n)){TOO_LARGE}"
    expect(user, script, others={"package/kernels.py": library.encode()})


def test_a_change_in_another_module_is_not_hidden_by_the_cache(user):
    user.write({"main.py": WITH_COPY + "from sizes import T\ncopy((1,), (T,), (a, b, n))", "sizes.py": "T = 32"})
    assert user.alarms() == []
    user.write({"sizes.py": "T = 2048"})
    assert user.alarms() == ["main.py:10 block-limit"]


@pytest.mark.parametrize(
    ("array", "elements"),
    [
        ("cp.zeros((9, 10), dtype=cp.float32)", 90),
        ("cp.asarray(np.random.rand(90)).astype('f')", 90),
        ("torch.ones(10, 10, dtype=torch.half).cuda().data_ptr()", 50),
        ("cp.empty_like(cp.arange(0, 180, 2, dtype=np.int32)).data.ptr", 90),
        ("cp.zeros(200, 'f')[100:]", None),
        ("cp.zeros(10, 'f').repeat(10)", None),
        ("cp.zeros(50)", None),
    ],
)
def test_an_array_s_size_bounds_the_kernel_s_accesses(user, array, elements):
    user.write({"main.py": f"{WITH_COPY}import numpy as np, torch\ncopy((1,), (128,), ({array}, b, 100))"})
    found = [(each["severity"], each["message"].partition(" has ")[2].split()[0]) for each in user.report()["findings"]]
    assert found == ([("error", str(elements))] if elements else [])


@pytest.mark.parametrize("use", ["", "b.fill(1)", "b[:] = 1", "b += 1", "load(out=b)", "copy((1,), (32,), (b, a, 32))"])
def test_an_empty_array_is_unwritten_until_it_is_used(user, use):
    user.write({"main.py": f"{WITH_COPY}b = cp.empty(32, 'f')\n{use}\ncopy((1,), (32,), (a, b, 32))"})
    assert [each["rule"] for each in user.report()["findings"]] == ([] if use else ["global-uninitialized"])
