import pytest

from cuda_lint._analysis.pipeline import check_file
from cuda_lint._analysis.units import Units
from cuda_lint._config.configuration import configure
from cuda_lint._project.project import Project
from cuda_lint._review.review import review
from tests.cuda_lint.user import CLEAN, RACY, ROWS, UNCHECKABLE, launch_of_rows

IGNORE = "cuda-lint: ignore[shared-race] the tests want it so"


def beside(text, line, comment):
    lines = text.split("\n")
    lines[line - 1] += f"  {comment}"
    return "\n".join(lines)


def above(text, line, comment):
    lines = text.split("\n")
    return "\n".join([*lines[: line - 1], comment, *lines[line - 1 :]])


@pytest.mark.parametrize(
    "text",
    [
        beside(RACY, 4, f"// {IGNORE}"),
        beside(RACY, 3, f"/* {IGNORE} */"),
        beside(RACY, 4, f"// the mirror // {IGNORE}"),
        above(RACY, 4, f"  // {IGNORE}\n  // and more of the reason\n"),
        above(RACY, 1, f"/**\n * {IGNORE}\n */"),
    ],
    ids=["beside", "other access", "after a comment", "above", "whole kernel"],
)
def test_a_comment_suppresses_a_finding(user, text):
    user.write({"a.cu": text})
    assert user.run() == (0, "Checked 1 of 1 kernels: no errors or warnings, 1 suppressed.\n", "")


def test_a_string_is_no_comment(user):
    user.write({"a.cu": beside(RACY, 4, f'const char* note = "// {IGNORE}";')})
    assert user.alarms() == ["a.cu:4 shared-race"]


def test_a_suppression_is_for_its_own_line_and_rule(user):
    user.write({"a.cu": beside(RACY, 2, f"// {IGNORE}"), "b.cu": beside(RACY, 4, "// cuda-lint: ignore[warp-mask] no")})
    assert user.alarms() == [
        *("a.cu:2 unused-suppression", "a.cu:4 shared-race", "b.cu:4 shared-race", "b.cu:4 unused-suppression")
    ]


def test_a_suppression_is_not_called_unused_where_its_finding_could_be_hidden(user):
    user.write({"a.cu": beside(UNCHECKABLE, 5, f"// {IGNORE}"), "b.cu": beside(CLEAN, 5, f"// {IGNORE}")})
    assert user.alarms() == ["b.cu:5 unused-suppression"]
    assert user.alarms("--ignore", "shared-race") == user.alarms("--grid", "1", "b.cu") == []


def test_a_suppression_in_a_helper_counts_all_its_callers(user):
    helper = f"__device__ float peek(float* s) {{ return s[255 - threadIdx.x]; }}  // {IGNORE}\n"
    caller = '#include "peek.h"\n' + RACY.replace("tile[255 - threadIdx.x]", "peek(tile)")
    user.write({"include/peek.h": helper, "src/a.cu": caller})
    assert user.alarms() == user.alarms("include") == user.alarms("include/peek.h") == []
    user.write({"src/a.cu": above(caller, 5, "__syncthreads();")})
    assert user.alarms() == user.alarms("include/peek.h") == ["include/peek.h:1 unused-suppression"]


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("ignore[shared-rase] why", "unknown rule 'shared-rase'; did you mean 'shared-race'?"),
        ("ignore[shared-race]", "this suppression gives no reason"),
        ("ignore[] why", "this suppression names no rule"),
        ("ignroe[shared-race] why", "cannot read 'ignroe[shared-race] why'; write ignore[RULE] and the reason"),
        ("blocks=256", "unknown part of a launch 'blocks'; did you mean 'block'?"),
        ("block=16x16", "'16x16' is not a size"),
        ("block 256", "cannot read 'block 256'; write block=SIZE"),
    ],
)
def test_a_wrong_comment_is_a_warning(user, comment, message):
    user.write({"a.cu": above(RACY, 1, f"// cuda-lint: {comment}")})
    result = user.run("--format", "concise")
    assert result.status == 1
    assert result.out.startswith(f"a.cu:1:4: warning[invalid-comment]: {message}")


@pytest.mark.parametrize("comment", ["// cuda-lint: block=(64, 2) grid=1", "/* cuda-lint: grid=1, block=64,2 */\n"])
def test_a_comment_states_a_launch(user, comment):
    user.write({"a.cu": f"{comment}\n{ROWS}{launch_of_rows(64)}"})
    [mismatch, finding] = user.report()["findings"]
    assert mismatch["rule"] == "launch-mismatch"
    assert (finding["rule"], finding["witness"]["block"]) == ("shared-race", [64, 2, 1])


def test_a_launch_that_is_not_above_a_kernel_is_a_warning(user):
    user.write({"a.cu": above(above(CLEAN, 7, "// cuda-lint: block=64"), 2, "// cuda-lint: block=64")})
    assert user.alarms() == ["a.cu:2 invalid-comment", "a.cu:8 invalid-comment"]


def test_comments_count_before_they_are_saved(user):
    user.write({"a.cu": RACY})
    path = str(user.folder / "a.cu")
    configuration = configure(path)
    project = Project(configuration.root, {path: beside(RACY, 4, f"// {IGNORE}")})
    seen = review(configuration, project, [check_file(Units(project, configuration.options), path)])
    assert (seen.findings, seen.suppressed) == ([], 1)
