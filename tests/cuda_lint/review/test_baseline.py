import json

import pytest

from tests.cuda_lint.user import CLEAN, RACY


@pytest.fixture
def user(user):
    user.write({"src/a.cu": RACY, "src/b.cu": RACY, "cuda-lint.toml": 'baseline = "known.json"'})
    assert user.run("--write-baseline", "known.json") == (0, "", "cuda-lint: wrote 2 findings to known.json\n")
    return user


def test_what_a_baseline_holds(user):
    document = json.loads(user.read("known.json"))
    code = "data[threadIdx.x] = tile[255 - threadIdx.x];"
    assert document["version"] == 1
    assert document["accepted"][0] == {"path": "src/a.cu", "rule": "shared-race", "kernel": "mirror", "code": code}


def test_it_survives_moved_and_reformatted_lines(user, monkeypatch):
    user.write({"src/a.cu": "\n\n" + RACY.replace("255 - threadIdx.x];", "255-threadIdx.x];  // mirrored")})
    monkeypatch.chdir("src")
    assert user.run() == (0, "Checked 2 of 2 kernels: no errors or warnings, 2 in the baseline.\n", "")


def test_new_findings_are_reported(user):
    user.write({"src/a.cu": RACY + RACY.replace("mirror", "other").replace("launch", "go"), "src/c.cu": RACY})
    assert user.alarms() == ["src/a.cu:10 shared-race", "src/c.cu:4 shared-race"]


def test_a_second_copy_of_a_known_fault_is_new(user):
    lines = RACY.splitlines(keepends=True)
    user.write({"src/a.cu": "".join([*lines[:4], "__syncthreads();\n", *lines[2:]])})
    assert user.alarms() == ["src/a.cu:7 shared-race"]


def test_writing_it_for_some_files_keeps_the_others(user):
    user.write({"src/a.cu": CLEAN})
    user.run("--write-baseline", "known.json", "src/a.cu")
    assert [each["path"] for each in json.loads(user.read("known.json"))["accepted"]] == ["src/b.cu"]


def test_it_may_be_saved_by_any_editor(user):
    user.write({"other.json": user.read("known.json").replace("\n", "\r\n").encode("utf-16"), "known.json": ""})
    assert user.alarms("--baseline", "other.json") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD", "it is not a baseline, nor valid JSON: "),
        ("[]", "it is not a baseline"),
        ('{"version": 1, "accepted": [3]}', "it is not a baseline"),
        ('{"version": 2}', "its version is 2, and this cuda-lint reads version 1"),
    ],
)
def test_a_damaged_one_is_named(user, content, message):
    user.write({"known.json": content})
    assert user.complaint().startswith(f"known.json: {message}")


def test_a_missing_one_is_named(user):
    assert user.complaint("--baseline", "no.json") == "no.json: no such file or directory; --write-baseline makes one"
    assert user.complaint("--write-baseline", "no/such.json").endswith("cannot write it: no such file or directory")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("src/a.cu", RACY),
        ("package.json", '{"name": "app", "version": "1.2.0"}'),
        ("lock.json", '{"version": 1, "packages": []}'),
        ("votes.json", '{"version": 1, "accepted": {}}'),
        ("tsconfig.json", "// with comments\n{}"),
        ("newer.json", '{"version": 2, "accepted": []}'),
    ],
)
def test_writing_it_never_replaces_another_kind_of_file(user, name, content):
    user.write({name: content})
    assert "only a baseline is replaced" in user.complaint("--write-baseline", name)
    assert user.read(name) == content


def test_writing_it_fills_an_empty_file(user):
    user.write({"known.json": ""})
    user.run("--write-baseline", "known.json")
    assert user.alarms() == []
