import os

import pytest

from tests.cuda_lint.run.programs import Builder


@pytest.fixture(scope="session")
def builder(tmp_path_factory):
    """It has one cache for all tests, so that the runtime library is built once."""
    folder = tmp_path_factory.mktemp("programs").resolve()
    return Builder(folder, {**os.environ, "CUDA_LINT_CACHE_DIR": str(folder / "cache"), "CUDA_LINT_DEBUG": "1"})


@pytest.fixture
def user(user, builder, monkeypatch):
    monkeypatch.setenv("CUDA_LINT_CACHE_DIR", builder.environment["CUDA_LINT_CACHE_DIR"])
    return user
