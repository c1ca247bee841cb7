"""The package as users get it. Its dependencies are borrowed from this environment, which spares the downloads."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.cuda_lint.run.programs import HAS_COMPILER
from tests.cuda_lint.user import CHECKOUT, CLEAN, RACY

DEPENDENCIES = sysconfig.get_path("purelib")
PUBLISHED = ["cuda_lint", "ir", "grammar", "analyzer", "simulator", "editor-plugin/cuda_lint_server"]
PIP = [sys.executable, "-m", "pip", "--quiet"]
ALONE = ["--no-deps", "--no-build-isolation"]


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in PUBLISHED:
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, folder)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "All")
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_works_outside_the_checkout(user, repository, tmp_path, origin):
    source, target = f"git+{repository.as_uri()}", tmp_path / "installed"
    if origin == "wheel":
        subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", tmp_path, repository], check=True)
        [source] = tmp_path.glob("*.whl")
    subprocess.run([*PIP, "install", *ALONE, "--target", target, source], check=True)
    user.write({"a.cu": RACY})

    def output(*words):
        # -S keeps the editable install of the checkout out of sight.
        command = [sys.executable, "-S", "-m", "cuda_lint", *words]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(target), DEPENDENCIES])}
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE).stdout

    def findings(command):
        found = json.loads(output(command, "a.cu", "--format", "json"))["findings"]
        return [(each["rule"], each["evidence"]) for each in found]

    assert findings("check") == findings("simulate") == [("shared-race", "simulated")]
    assert list(target.glob("*/cuda-lint*"))
    if origin == "wheel" and HAS_COMPILER:
        assert output("run", CHECKOUT / "examples/programs/primes.cu") == b"168 primes below 1000\n"


def test_the_hook_refuses_a_racy_commit_and_passes_the_fixed_one(user, repository, tmp_path):
    environment = {
        **os.environ,
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
        "PYTHONPATH": DEPENDENCIES,
        "PIP_NO_DEPS": "1",
        "PIP_IGNORE_INSTALLED": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the other way round
    }

    def try_commit(files):
        user.write(files)
        git(user.folder, "add", ".")
        command = [sys.executable, "-m", "pre_commit", "try-repo", repository, "cuda-lint"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    git(user.folder, "init")
    refused = try_commit({"Mirror.CU": RACY, "plain.h": "int f();", "notes.txt": RACY})
    assert refused.returncode == 1, refused.stdout
    assert refused.stdout.count("error[shared-race]") == 1
    assert " --> Mirror.CU:4:23" in refused.stdout
    passed = try_commit({"Mirror.CU": CLEAN})
    assert passed.returncode == 0, passed.stdout
    assert "Checked 1 of 1 kernels: no errors or warnings, 1 proved." in passed.stdout
