"""Builds the programs in tests/programs, each once."""

import json
import os
import shutil
import subprocess

import pytest

from tests.cuda_lint.user import CHECKOUT, COMMAND

PROGRAMS = CHECKOUT / "tests" / "programs"
HAS_COMPILER = os.name == "posix" and bool(shutil.which("g++") or shutil.which("clang++"))
needs_compiler = pytest.mark.skipif(not HAS_COMPILER, reason="needs g++ or clang++")


class Builder:
    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment

    def built(self, name):
        program = self.folder / name
        if not program.exists():
            words = ["nvcc", "-arch=sm_90", "--extended-lambda", PROGRAMS / f"{name}.cu", "-lcublas", "-o", program]
            subprocess.run([*COMMAND, *words], env=self.environment, cwd=self.folder, check=True)
        return program

    def run(self, name, *arguments):
        """The finished process, and the findings that it saved."""
        environment = {**self.environment, "CUDA_LINT_RUN_FLAGS": "--findings findings.json"}
        command = [self.built(name), *arguments]
        done = subprocess.run(command, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=300)
        saved = self.folder / "findings.json"
        assert saved.exists() and saved.stat().st_size, done.stderr
        return done, json.loads(saved.read_text())["findings"]
