"""The parts of the split that need no compiler."""

import pytest

from cuda_lint._run.runtime.units import template_arguments
from cuda_lint._run.split.declarations import parameter_name
from cuda_lint._run.split.description import UnitDescription
from cuda_lint._run.split.host_source import host_source
from cuda_lint._run.split.scopes import LocalNames
from cuda_lint_grammar.preprocess.tokens import lex
from cuda_lint_grammar.syntax.stream import Stream
from cuda_lint_ir.source import Source


def tokens(code):
    return Stream(lex(Source("", code), 0, len(code)))


def for_host(code):
    split = host_source(f'# 1 "a.cu"\n{code}\n', UnitDescription("a.cu", "sm_80", [], {}, []))
    return split.split('# 1 "a.cu"\n', 2)[2]


@pytest.mark.parametrize(
    "callee", ["k", "::ns::k<A<B>, (1 > 0)>", "table[i].k", "(*pointer)", "pick(1)", "p->template k<T>", "(a ? f : g)"]
)
@pytest.mark.parametrize("before", ["if (n)", "else", "return", "a > b,"])
def test_a_launch_becomes_a_call_of_its_whole_callee(before, callee):
    made = for_host(f"void f() {{ {before} {callee}<<<n >> 1, size<A<T>>>>>(x); }}")
    wanted = f"void f() {{ {before} (::__cl::Configuration(n >> 1, size<A<T>>), {callee}(x)); }}"
    assert "".join(made.split()) == "".join(wanted.split())


def test_only_what_the_host_may_name_stays_of_the_devices_functions():
    made = for_host("""
        __device__ void gone(only_on_device x) { asm("trap;"); }
        __device__ constexpr int size() { return 4; }
        __device__ int pointed_at() { return threadIdx.x; }
        struct S { __device__ S() : n(clock64()) {} __device__ void method(); int n; };
        void S::method() { __syncthreads(); }
        int sizes[size()], (*pointer)() = pointed_at;""")
    assert " ".join(made.split()) == (
        "constexpr int size() { return 4; } int pointed_at() { __builtin_trap(); } struct S { S() ; int n; }; "
        "int sizes[size()], (*pointer)() = pointed_at;"
    )
    assert made.count("\n") == 7


@pytest.mark.parametrize(
    "parameter",
    [
        "int x",
        "const T* __restrict__ x",
        "float (*x)[4]",
        "ns::A<B, 2>& x = {}",
        "Ts... x",
        "unsigned x[]",
        "struct S x",
    ],
)
def test_a_parameters_name_is_found_where_it_has_one(parameter):
    named, unnamed = tokens(parameter), tokens(parameter.replace("x", ""))
    assert (named.texts[parameter_name(named.whole)], parameter_name(unnamed.whole)) == ("x", None)


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("int a = f(1, 2), *b, c[2]; std::vector<int> d(3); a * b == c; g(e); HERE; int later;", "a b c d"),
        ("{ int gone; } for (int gone = 0;;) {} for (auto& a : all) if (auto b = f(); b && c) { HERE; }", "a b"),
        ("auto [a, b] = f(); switch (a) { case 1: int c; run([d = a](int e) { int f; HERE; }); }", "a b c d e f"),
        ("typedef float A; using B = A; constexpr int C = 2; const int D = C * 2, e = n; HERE;", "A B C D e"),
        ("auto own = wrap(HERE);", ""),
    ],
)
def test_the_local_names_in_scope(code, names):
    stream = tokens(code)
    local = LocalNames(stream.texts.index("HERE"))
    local.add_statements(stream.whole)
    assert list(local.meanings) == names.split()
    assert all((meaning.name == "VARIABLE") == name.islower() for name, meaning in local.meanings.items())


@pytest.mark.parametrize(
    "signature",
    [
        "void k(T (*)[2]) [with T = {anonymous}::A<int, ';'>; int N = -4; Ts = {int, char}; typename T::type = int]",
        "void k(T (*)[2]) [T = (anonymous namespace)::A<int, ';'>, N = -4, Ts = <int, char>]",
    ],
)
def test_both_compilers_signatures_give_the_template_arguments(signature):
    found = {head.split()[-1]: text for head, text in template_arguments(signature).items()}
    assert found == {"T": "A<int, ';'>", "N": "-4", "Ts": "int, char"}
