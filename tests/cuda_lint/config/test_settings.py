import pytest

from cuda_lint._config.configuration import Overrides, configure
from cuda_lint._config.options import Build
from tests.cuda_lint.user import RACY, ROWS, UNCHECKABLE, launch_of_rows


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cuda-lint.toml", 'version = 1\nignore = ["shared-race"]'),
        ("cuda-lint.toml", 'ignore = "warp-race, shared-race"'),
        ("cuda-lint.toml", '[tool.cuda-lint]\nignore = ["shared-race"]'),
        ("cuda-lint.toml", '# Grüße\r\nignore = ["shared-race"]\r\n'.encode("utf-8-sig")),
        ("cuda-lint.toml", '# Grüße\rignore = ["shared-race"]\r'.encode("latin-1")),
        ("cuda-lint.toml", 'ignore = ["shared-race"]'.encode("utf-16")),
        ("pyproject.toml", '[project]\nname = "x"\n[tool.cuda-lint]\nignore = ["shared-race"]'),
        ("pyproject.toml", "[tool.'cuda-lint']\nignore = ['shared-race']"),
        ("pyproject.toml", '[tool]\ncuda-lint.ignore = ["shared-race"]'),
    ],
)
def test_settings_as_people_save_them(user, name, content):
    user.write({"a.cu": RACY, name: content})
    assert user.alarms() == []


def test_a_pyproject_that_is_not_for_us_is_passed_over(user):
    user.write({"lib/a.cu": RACY, "lib/pyproject.toml": "[not toml", "cuda-lint.toml": 'fail-on = "never"'})
    assert user.run().status == 0


def test_each_file_has_the_nearest_settings(user, monkeypatch):
    user.write({"a.cu": RACY, "old/deep/b.cu": RACY, "old/cuda-lint.toml": 'ignore = ["shared-race"]'})
    assert user.alarms() == user.alarms("a.cu", "old/deep/b.cu") == ["a.cu:4 shared-race"]
    monkeypatch.chdir("old/deep")
    assert user.alarms() == []


def test_the_root_is_found_from_a_file_that_is_not_saved_yet(user):
    user.write({"gpu/cuda-lint.toml": 'arch = [90]\ninclude-dirs = ["inc"]\ndefines = ["A", "B=2"]'})
    configuration = configure("gpu/src/new.cu", Overrides(Build(defines=(("B", "3"),))))
    assert configuration.root == str(user.folder / "gpu")
    assert configuration.options.build_of(str(user.folder / "gpu/src/new.cu")) == Build(
        (str(user.folder / "gpu/inc"),), (("A", "1"), ("B", "3")), ("sm_90",)
    )
    assert configure("elsewhere/new.cu").root == str(user.folder)


def test_selecting_by_flag_overrules_the_settings(user):
    user.write({"a.cu": RACY, "cuda-lint.toml": 'ignore = ["shared-race"]'})
    assert user.alarms("--select", "shared-race") == ["a.cu:4 shared-race"]


def test_severity_by_rule(user):
    settings = 'fail-on = "error"\n[severity]\nshared-race = "warning"\nnot-analyzed = "error"'
    user.write({"a.cu": RACY, "b.cu": UNCHECKABLE, "cuda-lint.toml": settings})
    assert [each["severity"] for each in user.report()["findings"]] == ["warning", "error"]
    assert (user.run("a.cu").status, user.run("b.cu").status) == (0, 1)


def test_exclude_also_applies_to_named_files(user):
    user.write({"a.cu": RACY, "vendor/lib/b.cu": RACY, "c.gen.cu": RACY})
    user.write({"cuda-lint.toml": 'exclude = ["./vendor", "*.gen.cu"]'})
    assert user.alarms() == user.alarms("a.cu", "vendor/lib/b.cu", "c.gen.cu") == ["a.cu:4 shared-race"]
    result = user.run("vendor/lib/b.cu")
    assert (result.status, result.err) == (0, "cuda-lint: the settings exclude every path that was named\n")


def test_excluded_headers_are_still_read(user):
    user.write({"a.cu": '#include "size.h"\n' + ROWS + launch_of_rows("BLOCK"), "cuda-lint.toml": 'exclude = "vendor"'})
    user.write({"vendor/size.h": "#define BLOCK dim3(64, 2)"})
    assert user.alarms() == ["a.cu:4 shared-race"]


def test_a_launch_in_the_settings_yields_to_comments_and_flags(user):
    user.write({"a.cu": ROWS + launch_of_rows(64), "cuda-lint.toml": "[launches.rows]\nblock = [64, 2]\ngrid = 1"})
    assert user.alarms() == ["a.cu:1 launch-mismatch", "a.cu:3 shared-race"]
    assert "a.cu:3 shared-race" not in user.alarms("--block", "64")
    user.write({"a.cu": "// cuda-lint: block=64\n" + ROWS + launch_of_rows(64)})
    assert user.alarms() == []


def test_a_launch_for_an_unknown_kernel_is_noticed(user):
    user.write({"a.cu": ROWS, "cuda-lint.toml": "launches.row = { block = 64 }"})
    assert user.run().err.endswith("a launch for 'row', and no kernel has that name; did you mean 'rows'?\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('fail_on = "error"', "unknown key 'fail_on'; did you mean 'fail-on'?"),
        ('select = ["shared-rase"]', "select: unknown rule 'shared-rase'; did you mean 'shared-race'?"),
        ('arch = "h10"', "arch: unknown target 'h10'; did you mean 'h100'?"),
        ('severity.warp-race = "warn"', "severity: warp-race: unknown value 'warn'; did you mean 'warning'?"),
        ("launches.k.blocks = 2", "launches: k: unknown part of a launch 'blocks'; did you mean 'block'?"),
        ("launches.k.block = [1, -2]", "launches: k: '1,-2' is not a size"),
        ("exclude = 3", "exclude: expected a list of strings, not 3"),
        ('confirm = "no"', "confirm: expected true or false, not 'no'"),
        ('baseline = "a\\u0000"', "baseline: expected a path"),
        ("version = 2\nnew-key = 1", "its version is 2, and this cuda-lint reads version 1"),
        ("ignore = [", "it is not valid TOML: "),
        ('include-dirs = ["C:\\Users"]', "it is not valid TOML: "),
    ],
)
def test_wrong_settings_name_the_file_and_the_cause(user, content, message):
    user.write({"cuda-lint.toml": content})
    assert user.complaint().startswith(f"cuda-lint.toml: {message}")
