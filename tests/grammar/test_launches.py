"""Host code leads to its launches, with the real template arguments."""

import pytest

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.verifier import verify
from tests.grammar.harness import launches, statements
from tests.support import lower

KERNEL = "template <class T, int N> __global__ void k(T* p) {}\n"


def launched(functions):
    """The kernels that the functions name, if they launch any."""
    for function in functions:
        verify(function)
    reached = (each for function in functions for each in walk.reachable(function)[0])
    return sorted({each.name for each in reached if each.kernel}) if launches(functions) else []


@pytest.mark.parametrize(
    "statement",
    [
        "k<float, 2><<<dim3(1, 2), {32, 2}, 0, stream>>>(p);",
        "k<float, 2> << < 1, n >> 1 >> > (p);",
        "auto pointer = &k<float, 2>; (*pointer)<<<1, 1>>>(p);",
        "void* all[] = {&p}; cudaLaunchKernel((void*)k<float, 2>, 1, 1, all, 0, stream);",
        "void* all[] = {&p}; CHECK(cudaLaunchCooperativeKernel(k<float, 2>, 1, 1, all));",
        "cudaLaunchConfig_t config = {}; config.blockDim = 32; cudaLaunchKernelEx(&config, k<float, 2>, p);",
        "cudaKernelNodeParams node = {}; node.func = (void*)k<float, 2>; cudaGraphAddKernelNode(&a, b, 0, 0, &node);",
        "std::vector<int> sizes = {32, 64}; for (int size : sizes) k<float, 2><<<1, size>>>(p);",
        "for (auto size : {32, 64}) k<float, 2><<<1, std::min({size, n, 256})>>>(p);",
        "benchmark(3, [&] { k<float, 2><<<1, 1>>>(p); });",
        "std::function<void(int)> go = [=](int size) { k<float, 2><<<1, size>>>(p); };",
        "auto go = [&]<int N>() { k<float, N><<<1, 1>>>(p); }; [&] { go.template operator()<2>(); }();",
        "try { k<float, 2><<<1, 1>>>(nonsense * * ); } catch (...) {} k<float, 2><<<1, 1>>>(p * 2);",
    ],
)
def test_every_form_of_launch(statement):
    program = lower(f"{KERNEL}void run(float* p, int n, cudaStream_t stream) {{ {statement} }}")
    assert launched(program.host_roots()) == ["k<float, 2>"]


@pytest.mark.parametrize(
    ("code", "kernels"),
    [
        (
            """template <int N, class T> void wrapper(T* p) { k<T, N><<<1, N>>>(p); }
               void run(at::Tensor t, int n) {
                 switch (n) { case 1: wrapper<1>(t.data_ptr<int>()); break; default: wrapper<8>(t.data_ptr<char>()); }
               }
               PYBIND11_MODULE(name, m) { m.def("run", &run); }""",
            ["k<char, 8>", "k<int, 1>"],
        ),
        (
            """#define CHOOSE(test, NAME, ...) [&] { \\
                 if (test) { constexpr int NAME = 1; return __VA_ARGS__(); } \\
                 else { constexpr int NAME = 0; return __VA_ARGS__(); } }()
               void run(int* p, bool b) { CHOOSE(b, kOn, [&] { k<int, kOn><<<1, 1>>>(p); }); }""",
            ["k<int, 0>", "k<int, 1>"],
        ),
        (
            """void run(torch::Tensor t) {
                 AT_DISPATCH_FLOATING_TYPES_AND_HALF(t.scalar_type(), "run", ([&] {
                   k<scalar_t, 1><<<1, 1>>>(t.data_ptr<scalar_t>());
                 }));
               }""",
            ["k<__half, 1>", "k<float, 1>"],
        ),
        (
            """void run(torch::Tensor t) {
                 AT_DISPATCH_SWITCH(t.scalar_type(), "run",
                   AT_DISPATCH_CASE(at::ScalarType::Short, [&] { k<scalar_t, 1><<<1, 1>>>(0); })
                   AT_DISPATCH_CASE(at::kDouble, [&] { k<scalar_t, 2><<<1, 1>>>(0); }));
               }""",
            ["k<double, 2>", "k<short, 1>"],
        ),
        (
            """template <class T> void wrapper(T* p) { k<T, 3><<<1, 1>>>(p); }
               template void wrapper<long>(long*);""",
            ["k<long, 3>"],
        ),
        (
            """template <class T> struct Layer { void forward(T* p); };
               template <class T> void Layer<T>::forward(T* p) { k<T, 4><<<1, 1>>>(p); }
               template struct Layer<double>;""",
            ["k<double, 4>"],
        ),
        (
            """template <class T> struct Plan { Plan(T* p) { k<T, 5><<<1, 1>>>(p); } };
               int main() {
                 thrust::device_vector<short> values(9);
                 auto* plan = new Plan<short>(thrust::raw_pointer_cast(values.data()));
               }""",
            ["k<short, 5>"],
        ),
        (
            """template <int N> void wrapper() { k<int, N><<<1, 1>>>(nullptr); }
               void (*const table[])() = {wrapper<6>, wrapper<7>};
               void run(int n) { table[n](); }""",
            ["k<int, 6>", "k<int, 7>"],
        ),
    ],
)
def test_dispatch_gives_real_arguments(code, kernels):
    program = lower(KERNEL + code)
    roots = program.host_roots()
    assert launched(roots) == kernels
    assumed = [text for root in roots for each in walk.reachable(root)[0] for text in each.assumptions]
    assert all(text.startswith("the tensors can hold") for text in assumed)
    fresh = lower(KERNEL + code)
    assert sorted(each.name for each in fresh.instances(fresh.kernels()[0])) == kernels


def test_a_launcher_that_no_root_calls_directly_keeps_its_real_arguments():
    code = """template <int N> void wrapper() { k<int, N><<<1, 1>>>(nullptr); }
              void run() { registry.add("nine", &wrapper<9>); }"""
    assert "wrapper<9>" in [each.name for each in lower(KERNEL + code).host_launchers()]


def test_arguments_that_nothing_gives_are_named_as_guesses():
    program = lower(KERNEL)
    function = program.instances(program.kernels()[0])[0]
    assert function.is_guessed
    assert function.assumptions == ["the template argument T is float", "the template argument N is 16"]


@pytest.mark.parametrize("head", ['#define KERNEL extern "C" __global__ void\nKERNEL', "MY_GLOBAL void"])
def test_a_macro_may_hide_the_word_global(head):
    assert [each.name for each in lower(f"{head} k(int* p) {{ p[threadIdx.x] = 1; }}").kernels()] == ["k"]


def test_a_launch_from_the_device_is_no_host_launch():
    program = lower("__global__ void child(int* p) {} __global__ void parent(int* p) { child<<<1, 1>>>(p); }")
    assert [type(each) for each in statements(program.find_kernel("parent"))] == [ir.Opaque]


def test_finds_a_kernel_by_its_name_in_cpp():
    program = lower(f"namespace outer {{ {KERNEL} }}")
    assert program.find_kernel("outer::k<unsigned, 2 * 4>").name == "outer::k<unsigned int, 8>"
    with pytest.raises(LookupError, match="did you mean k"):
        program.find_kernel("kk")
    with pytest.raises(LookupError, match="do not fit"):
        program.find_kernel("k<1, 2>")


def test_an_opt_in_alone_makes_a_root():
    program = lower(f"""{KERNEL}
        void configure() {{ cudaFuncSetAttribute(k<int, 1>, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16); }}
        void unrelated() {{}}""")
    assert [each.name for each in program.host_roots()] == ["configure"]


def test_a_dispatch_is_lowered_only_as_far_as_it_is_followed():
    program = lower(f"""{KERNEL}
        #define EITHER(flag, NAME, ...) [&] {{ \\
          if (flag) {{ constexpr int NAME = 1; return __VA_ARGS__(); }} \\
          else {{ constexpr int NAME = 0; return __VA_ARGS__(); }} }}()
        void run(int* p, bool a, bool b) {{
          EITHER(a, A, [&] {{ EITHER(b, B, [&] {{ k<int, 2 * A + B><<<1, 1>>>(p); }}); }});
        }}""")
    (root,) = program.host_roots()
    assert root.body and not any(each.kernel for each in program.device_pass.unit.instances)
    assert launched([root]) == [f"k<int, {number}>" for number in range(4)]


def test_a_type_parameter_that_is_named_after_a_type_is_guessed_to_be_it():
    program = lower("template <class half2> __global__ void k(half2* p) { p->x = p->y; }")
    assert program.find_kernel("k").name == "k<__half2>"


def test_a_test_fixture_from_a_missing_header_costs_no_launch():
    program = lower(f"{KERNEL}TEST_F(Suite, Case) {{ k<int, 1><<<this->blocks, 32>>>(0); }}")
    assert [each.block[0].value for each in launches(program.host_roots())] == [32]


def test_a_library_does_not_launch_for_sharing_a_name():
    program = lower(f"""{KERNEL}
        namespace json {{
          struct Value {{ void write(); void dump() {{ write(); }} }};
          void Value::write() {{ dump(); }}
        }}
        struct Pair {{ __host__ __device__ void reset() {{ write(); }} __host__ __device__ void write() {{}} }};
        namespace gpu {{ struct Model {{ void write() {{ k<int, 1><<<1, 1>>>(0); }} }}; }}
        namespace app {{ struct Job {{ gpu::Model model; void step() {{ model.write(); }} }}; }}
        namespace cli {{ void start(app::Job job) {{ job.step(); }} }}""")
    assert [each.name for each in program.host_roots()] == ["cli::start"]
    assert launched(program.host_roots()) == ["k<int, 1>"]


def test_a_guessed_type_is_the_one_that_the_kernel_asserts():
    program = lower("template <class T> __global__ void k(T* p) { static_assert(std::is_same<T, half>::value); }")
    assert program.find_kernel("k").name == "k<__half>"
