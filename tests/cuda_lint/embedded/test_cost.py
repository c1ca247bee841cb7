"""A Python project with no CUDA costs a search of its bytes, and no more."""

import os


def test_neither_the_evaluator_nor_the_checker_is_loaded(user):
    user.write({"a.py": "import numpy\ndef broken(:  # cuda-lint: nonsense", "b.ipynb": '{"cells": []}'})
    result = user.spawn(env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert result.status == 0 and "cuda_lint._batch.runner" in result.err
    assert "cuda_lint._embedded" not in result.err and "cuda_lint._analysis.pipeline" not in result.err
