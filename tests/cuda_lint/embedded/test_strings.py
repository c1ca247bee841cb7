"""A kernel is found however Python builds its string, and is shown where it is written."""

import re

import pytest

from tests.cuda_lint.embedded.scripts import MIRROR, alarms_of, expect, launching_mirror, statuses
from tests.cuda_lint.user import CHECKOUT


def template(size, kind="float", braces="{}"):
    text = MIRROR.replace("{", braces[: len(braces) // 2]).replace("}", braces[len(braces) // 2 :])
    return "'''" + text.replace("[64]", f"[{size}]").replace("float tile", f"{kind} tile") + "'''"


LINES = MIRROR.splitlines()
FORMS = {
    "plain": template(64),
    "raw": "r" + template(64),
    "bytes": f"b{template(64)}.decode()",
    "escapes": repr(MIRROR.replace("    ", "\t")).replace("_sh", r"\x5fsh"),
    "adjacent": "(" + "  # it's one line\n".join(repr(each + "\n") for each in LINES) + ")",
    "sum": "'''" + MIRROR.replace("64", "''' + str(8 * 8) + '''") + "'''",
    "f-string": "f" + template("{2 ** 6:d}", "{'float'}", "{{}}"),
    "percent": template("%d", "%s") + " % ('float', 64)",
    "percent by name": template("%(n)d") + " % dict(n=64)",
    "format": template("{0[1]}", "{kind}", "{{}}") + ".format((1, 64), kind='float')",
    "template": f"string.Template({template('${n}', '$kind')}).substitute({{'n': 64}}, kind='float')",
    "jinja": f"jinja2.Template({template('{{ n * 2 }}')}).render(n=32)",
    "replace": template("@N@") + ".replace('@N@', '64')",
    "regular expression": f"re.sub(r'\\bN\\b', '64', {template('N')})",
    "join": "'\\n'.join(each for each in [\n" + ",\n".join(map(repr, LINES)) + "] if each)",
    "dedent": f"textwrap.dedent({template(64)}).strip()",
    "lambda": f"(lambda n=64: {template('%d')} % n)()",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_race_is_an_error_at_its_own_characters(user, form):
    text = "import re, string, textwrap, jinja2  # größe\n" + launching_mirror(FORMS[form])
    user.write({"main.py": text.encode()})
    [race] = alarms_of(user.report())
    assert (race["rule"], race["severity"], race["assumptions"]) == ("shared-race", "error", [])
    marked = text.splitlines()[race["line"] - 1][race["column"] - 1 : race["end_column"] - 1]
    assert marked == "tile[63 - threadIdx.x]"


def test_crlf_and_a_byte_order_mark_change_nothing(user):
    text = launching_mirror(FORMS["plain"])
    user.write({"a.py": text.encode(), "b.py": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()})
    assert user.alarms() == ["a.py:5 shared-race", "b.py:5 shared-race"]


def test_lines_in_messages_are_the_file_s(user):
    user.write({"main.py": "\n" * 20 + launching_mirror(FORMS["plain"])})
    assert "between lines 24 and 25" in user.report()["findings"][0]["help"]


@pytest.mark.parametrize(
    "broken",
    [
        'print "started", 1',
        "try:\n    pass\nexcept OSError, error:\n    print error",
        "if True:\n\tx = 1\n        y = 2",
        "type Size[T] = int",
        "x = foo(1,",
        "def f(:\n    pass",
    ],
)
def test_code_that_does_not_parse_costs_only_itself(user, broken):
    user.write({"main.py": (broken + "\n" + launching_mirror(FORMS["plain"])).encode()})
    assert [each["severity"] for each in alarms_of(user.report())] == ["error"]


def test_an_unknown_size_is_a_guess_that_the_launch_shares(user):
    report = expect(
        user,
        '''
        import cupy as cp
        def run(data, side, ctype):
            source = f"""
            extern "C" __global__ void flip({ctype}* data) {{
                __shared__ {ctype} tile[{side}][{side} + 1];
                tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * {side} + threadIdx.x];
                {ctype} other = ({ctype}) tile[threadIdx.x][threadIdx.y]; // <- warning shared-race
                data[threadIdx.y * {side} + threadIdx.x] = other;
            }}"""
            cp.RawKernel(source, "flip")((1,), (side, side), (data,))
        ''',
    )
    assert statuses(report) == {"flip": "checked"}
    assert sorted(report["findings"][0]["assumptions"]) == ["ctype is float", "the undefined SIDE is 16"]


def test_a_guessed_size_breaks_no_limit(user):
    expect(
        user,
        """
        import cupy as cp
        def run(data, n):
            source = 'extern "C" __global__ void k(float* a) { __shared__ float s[%d]; }' % n
            cp.RawKernel(source, "k")((1,), (n, n, 16), (data,))
        """,
    )


def test_unknown_code_makes_the_kernel_partial(user):
    report = expect(
        user,
        '''
        import cupy as cp
        def make(preamble, step):
            return cp.RawKernel(preamble + """
            extern "C" __global__ void k(float* a) {
                a[threadIdx.x] = 0;
                """ + step + """;
            }""", "k")
        ''',
    )
    assert report["kernels"][0]["reason"] == "the code that Python puts in for step (line 7)"


def test_both_arms_of_a_branch_are_compiled(user):
    expect(
        user,
        """
        import cupy as cp
        def run(data, is_safe):
            lines = ['extern "C" __global__ void k(float* a) { __shared__ float s[64];', "s[threadIdx.x] = 1;"]
            if is_safe:
                lines.append("__syncthreads();")
            lines.append("a[threadIdx.x] = s[63 - threadIdx.x]; }")  # <- error shared-race
            cp.RawKernel("\\n".join(lines), "k")((1,), (64,), (data,))
        """,
    )


def test_a_loop_unrolls_the_source(user):
    expect(
        user,
        """
        import cupy as cp
        source = 'extern "C" __global__ void k(float* a) { __shared__ float s[40];'
        source += 's[threadIdx.x] = 0; __syncthreads();\\n'
        for k in range(-1, 40):
            source += f"a[threadIdx.x] += s[{k + 1}];\\n"  # <- error shared-out-of-bounds
        cp.RawKernel(source + "}", "k")((1,), (40,), (cp.ones(40, "f"),))
        """,
    )


@pytest.mark.parametrize(
    ("library", "loop"),
    [
        ("jinja2", "{% for k in range(n) %}{% set j = k * 2 %}{% if k %}a[0] += s[{{ j }}];{% endif %}{% endfor %}"),
        ("mako.template", "% for k in range(n):\n% if not k:\n% else:\na[0] += s[${k * 2}];\n% endif\n% endfor"),
    ],
)
def test_a_template_s_statements_are_run(user, library, loop):
    source = f'extern "C" __global__ void k(float* a) {{ __shared__ float s[4]; s[2] = 0;\n{loop}\n}}'
    launch = "cp.RawKernel(Template(source).render(n={}), 'k')((1,), (1,), (a,))"
    for n, rules in (2, []), (3, ["shared-out-of-bounds"]):
        user.write({"a.py": f"from {library} import Template\nsource = {source!r}\n{launch.format(n)}"})
        assert [each["rule"] for each in user.report()["findings"]] == rules


def test_a_guessed_type_is_not_held_against_an_array_s_size(user):
    source = 'extern "C" __global__ void k(%s* a) { a[threadIdx.x] = 0; }'
    expect(user, f"cp.RawKernel({source!r} % c_name('h'), 'k')((1,), (32,), (cp.ones(32, 'h'),))")


def test_flags_define_macros(user):
    source = template("SIZE").replace("    data[", "    __syncthreads();\n    data[")
    user.write({"main.py": launching_mirror(f"{source}, options=('-D SIZE=%d' % 32,), name=").replace("=, ", "=")})
    assert [each["rule"] for each in alarms_of(user.report())] == ["shared-out-of-bounds"]


@pytest.mark.parametrize(
    "use",
    [
        "PROMPT = 'Find the bug in this kernel: ' + {}",
        "def f():\n    {}",
        "import re\nre.findall('x', {})",
        "print({})",
    ],
)
def test_a_string_that_is_not_compiled_gives_no_alarm(user, use):
    user.write({"main.py": ("import cupy\n" + use.format(FORMS["plain"]) + "\n").encode()})
    assert user.alarms() == []


def test_a_string_that_goes_out_of_sight_is_checked_on_an_assumption(user):
    user.write({"main.py": f"import cupy, helpers\nhelpers.build({template('{{size}}')})\n".encode()})
    [race] = alarms_of(user.report())
    assert race["severity"] == "warning" and "the string is compiled as it is written" in race["assumptions"]


def test_a_file_with_no_means_to_compile_is_left_alone(user):
    user.write({"main.py": f"import parser\nparser.parse({FORMS['plain']})\n".encode()})
    assert user.report()["kernels"] == []


def test_nothing_is_run(user):
    user.write({"main.py": "import helper\nopen('ran', 'w')\n" + launching_mirror("helper.SOURCE")})
    user.write({"helper.py": f"open('ran', 'w')\nSOURCE = {FORMS['plain']}".encode()})
    assert user.alarms() == ["helper.py:5 shared-race"]
    assert not (user.folder / "ran").exists()


@pytest.mark.parametrize(
    "endless",
    [
        "x = 9 ** 9 ** 9",
        "s = 'ab'\nwhile len(s):\n    s += s",
        "s = 'ab'\nwhile True:\n    s = f'{s}{s}'\n    if not s: break",
        "s = 'ab'\nfor _ in range(99):\n    s = ''.join([s, s])",
        "s = 'ab'\nfor _ in range(99):\n    s = '%s%s' % (s, s)",
        "t = (1,)\nfor _ in range(99):\n    t += t",
        "def f(n): return f(n) + f(n)\nf(1)",
        "x = [0] * 10**12",
    ],
)
def test_code_that_would_not_end_is_cut_off(user, endless):
    user.write({"main.py": (endless + "\n" + launching_mirror(FORMS["plain"])).encode()})
    assert [each["rule"] for each in alarms_of(user.report())] == ["shared-race"]


def test_the_manual_s_example(user):
    page = (CHECKOUT / "docs" / "python-projects.md").read_text(encoding="utf-8")
    script, shown = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    user.write({"mirror.py": script.encode()})
    assert user.run("--format", "concise").out == shown
