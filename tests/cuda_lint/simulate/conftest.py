import json
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest

from cuda_lint._cli.commands import run


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def findings(self):
        return [(each["severity"], each["rule"], each["line"]) for each in self.json["findings"]]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty project, as the working directory."""
    (tmp_path / "cuda-lint.toml").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_LINT_DEBUG", "1")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return tmp_path


@pytest.fixture
def simulate(folder, capsys):
    """Writes the source to `k.cu` and runs the command on it. The flags are split at spaces."""

    def simulate(source, flags="", name="k.cu"):
        if source is not None:
            Path(name).write_text(dedent(source), encoding="utf-8")
        return Done(run(["simulate", name, *flags.split()]), *capsys.readouterr())

    return simulate
