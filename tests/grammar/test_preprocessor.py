"""Macros, conditionals and includes, as the tokens that come out."""

from textwrap import dedent

import pytest

from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.preprocess.preprocessor import Preprocessor
from cuda_lint_grammar.written import written_kernels
from tests.support import Headers, lower


def expanded(text, headers=None):
    tokens = Preprocessor(Headers(headers or {}), {}).run(SourceFile("main.cu", dedent(text)))
    return " ".join(each.text for each in tokens)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("#define N 4\nN + N2", "4 + N2"),
        ("#define F(a, b) b - a\nF((1, 2), F(3, 4)) F", "4 - 3 - ( 1 , 2 ) F"),
        ("#define F (x)\nF(1)", "( x ) ( 1 )"),
        ("#define A B\n#define B A + 1\nA", "A + 1"),
        ("#define F(x) x * G\n#define G(x) F(x)\nF(2)(9)", "2 * 9 * G"),
        ("#define CAT(a, b) a##b\n#define N 1\nCAT(N, 2) CAT(, N) CAT(x, ) CAT(1, e3)", "N2 1 x 1e3"),
        ("#define CAT(a, b) a##b\n#define XCAT(a, b) CAT(a, b)\n#define N 1\nXCAT(k, N)", "k1"),
        ('#define TEXT(x) #x\nTEXT(a  +b "c\\n")', r'"a +b \"c\\n\""'),
        ("#define V(f, ...) f(__VA_ARGS__)\nV(g) V(g, 1, 2)", "g ( ) g ( 1 , 2 )"),
        ("#define V(a, ...) f(a, ##__VA_ARGS__)\nV(1) V(1, 2)", "f ( 1 ) f ( 1 , 2 )"),
        ("#define V(a, rest...) a __VA_OPT__(+ (rest))\nV(1) V(1, 2)", "1 1 + ( 2 )"),
        ("#define F(x) [x]\nF(1\n#if 0\n2\n#endif\n3)", "[ 1 3 ]"),
        ("#define N 1\nN\n#undef N\nN\n#define N 2\nN", "1 N 2"),
        ("#define N 1 /* a\nb */ + \\ \n 2 // c\nN", "1 + 2"),
        ("\n__LINE__ __COUNTER__ __COUNTER__", "2 0 1"),
        ('#define N 1\n#pragma push_macro("N")\n#undef N\nN\n#pragma pop_macro("N")\nN', "N 1"),
        ("#define __global__\n__global__", "__global__"),
        ('/* \n#define A 1\n*/ R"(\n#define A 2\n)" A', 'R"(\n#define A 2\n)" A'),
        ("1'000 '#' k<< <1, 1>> >", "1'000 '#' k <<< 1 , 1 > > >"),
    ],
)
def test_expansion(text, wanted):
    assert expanded(text) == wanted


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("N == 4 && defined N && !defined(M)", True),
        ("M", False),
        ("1 + 2 * 3 == 7 && -7 / 2 == -3 && (1 << 4 | 1) >> 4 >= 1", True),
        ("N > 3 ? 0 : 1", False),
        ("'A' == 0x41 && 010 == 8L", True),
        ("1 / 0", False),
        ("VERSION(1, 2) > 0 or not 0", True),
        ('__has_include("there.h") && !__has_include(<absent.h>)', True),
        ("IS_SET", True),
    ],
)
def test_conditions(condition, holds):
    text = f"#define N 4\n#define IS_SET defined(N)\n#if {condition}\nyes\n#else\nno\n#endif"
    assert expanded(text, {"there.h": ""}) == ("yes" if holds else "no")


def test_takes_one_branch_of_nested_conditionals():
    text = "#if 0\na\n#if 1\nb\n#else\nc\n#endif\n#elif 1\nd\n#elif 1\ne\n#else\nf\n#endif\n#ifndef X\ng"
    assert expanded(text) == "d g"


def test_reads_a_guarded_header_once():
    headers = {"once.h": "#pragma once\na", "guarded.h": "#ifndef G\n#define G\nb\n#endif", "plain.h": "c"}
    includes = '#include "once.h"\n#include <guarded.h>\n#define NAME "plain.h"\n#include NAME\n'
    assert expanded(includes * 2, headers) == "a b c c"


def test_notes_a_missing_header_and_goes_on():
    program = lower('#include "absent.h"\n#include <cub/cub.cuh>\n#include <stdio.h>\n__global__ void k() {}')
    assert [(each.name, each.span.line) for each in program.missing_headers] == [("absent.h", 1)]
    assert [each.name for each in program.kernels()] == ["k"]


def test_knows_the_target_and_the_defines():
    text = "#if __CUDA_ARCH__ >= 800\n__global__ void NAME() {}\n#endif"
    assert [each.name for each in lower(text, capability=80, defines={"NAME": "k"}).kernels()] == ["k"]
    assert lower(text, capability=75).kernels() == []


def test_a_stand_in_macro_yields_to_the_projects_own():
    text = "#ifndef CUDA_KERNEL_LOOP\n__global__ void supplies_its_own() {}\n#endif"
    assert len(lower(text).kernels()) == 1


def test_lists_kernels_in_every_branch():
    text = "#if 0\n__global__ void a() {}\n#elif FAST\n__global__ void b() {}\n#endif\n__global__ void c();"
    found = written_kernels(SourceFile("main.cu", text))
    assert [(each.name, each.is_dead, len(each.branches)) for each in found] == [("a", True, 1), ("b", False, 1)]


@pytest.mark.parametrize(
    ("header", "first", "second", "wanted"),
    [
        ("N", "#define N 1", "#define N 2", "2"),
        ("N", "", "#define N 2", "2"),
        ("N", "#define N 1", "", "N"),
        ("#define A B\nA", "", "#define B 2", "2"),
        ("#define CAT(a, b) a##b\nCAT(A, B)", "", "#define AB 2", "2"),
        ("x\n#ifdef A\ny\n#endif\nz", "#define A", "", "x z"),
        ("__COUNTER__", "", "__COUNTER__", "0 1"),
    ],
)
def test_a_shared_header_expands_by_each_units_own_macros(header, first, second, wanted):
    headers = Headers({"a.h": header})
    for before in (first, second, second):
        tokens = Preprocessor(headers, {}).run(SourceFile("main.cu", f'{before}\n#include "a.h"'))
        assert before == first or " ".join(each.text for each in tokens) == wanted


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("#pragma pack(push, 1)", "#pragma pack(pop)"),
        ('_Pragma("pack(push,1)")', '_Pragma("pack(pop)")'),
        ("#define PRAGMA(x) _Pragma(#x)\nPRAGMA(pack(1))", "PRAGMA(pack())"),
        ("__pragma(pack(push, 1))", "__pragma(pack(pop))"),
    ],
)
def test_packing_in_each_spelling(start, end):
    fields = "{ char c; int i; };"
    text = f"{start}\nstruct A {fields}\n{end}\nstruct B {fields}\n__global__ void k(A a, B b) {{}}"
    assert [each.shape.size for each in lower(text).find_kernel("k").kernel.parameters] == [5, 8]
