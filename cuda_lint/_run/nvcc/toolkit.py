"""Makes the folder that stands in for NVIDIA's toolkit: our headers under all their names, and the runtime library.

It is made once for each compiler and version of cuda-lint, in the user's cache.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..._errors import UsageError
from ..._project import textfile
from ..layout import INCLUDE, SOURCES, TOOLKIT
from . import headers, tools

_REMOTE = re.compile(r"^__CL_REMOTE (\w+) (\w+)\((.*?)\);", re.MULTILINE | re.DOTALL)
_DEFAULT = re.compile(r"\s*__CL_DEFAULT\(\w+\)")
_OTHER_LIBRARIES = ("cudart_static", "cuda", "cudadevrt", "cublas", "curand")  # the runtime holds these too


class Toolkit(NamedTuple):
    compiler: str
    folder: str

    @property
    def include(self) -> str:
        return os.path.join(self.folder, "include")

    @property
    def runtime(self) -> str:
        return os.path.join(self.folder, "lib64", "runtime.o")


def prepared(compiler: str, cache_folder: str) -> Toolkit:
    """The toolkit for this compiler, which is built if the cache has none. Raises `UsageError`."""
    ours = [*Path(TOOLKIT).rglob("*.*"), Path(__file__), Path(headers.__file__), Path(compiler)]
    stamps = sorted((str(each), (status := each.stat()).st_mtime_ns, status.st_size) for each in ours)
    key = hashlib.sha256(repr((sys.executable, stamps)).encode()).hexdigest()[:16]
    toolkit = Toolkit(compiler, os.path.join(cache_folder, "toolkits", key))
    if not os.path.isfile(toolkit.runtime):
        try:
            _install(toolkit)
        except OSError as error:
            advice = "set CUDA_LINT_CACHE_DIR to a folder that can be written"
            raise UsageError(f"{cache_folder}: {textfile.cause(error)}; {advice}") from None
    return toolkit


def _install(toolkit: Toolkit) -> None:
    """Another process may be doing the same, so the folder is made aside and then renamed."""
    parent = os.path.dirname(toolkit.folder)
    os.makedirs(parent, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        draft = toolkit._replace(folder=os.path.join(scratch, "toolkit"))
        _write_headers(draft)
        _build_runtime(draft, scratch)
        nvcc = Path(draft.folder, "bin", "nvcc")
        nvcc.parent.mkdir()
        nvcc.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m cuda_lint nvcc "$@"\n')
        nvcc.chmod(0o755)
        if not os.path.isfile(toolkit.runtime):
            shutil.rmtree(toolkit.folder, ignore_errors=True)
        try:
            os.rename(draft.folder, toolkit.folder)
        except OSError:
            if not os.path.isfile(toolkit.runtime):
                raise


def _write_headers(toolkit: Toolkit) -> None:
    shutil.copytree(INCLUDE, toolkit.include)
    for name, text in headers.generated():
        path = Path(toolkit.include, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def _build_runtime(toolkit: Toolkit, scratch: str) -> None:
    sources = sorted(Path(SOURCES).glob("*.cpp"))
    declared = "".join(each.read_text() for each in sorted(Path(TOOLKIT).rglob("*.h")))
    whole = Path(scratch, "runtime.cpp")
    whole.write_text(
        f"#define CUDA_LINT_PYTHON {json.dumps(sys.executable, ensure_ascii=False)}\n"
        + "".join(f"#include <{each.name}>\n" for each in sources)
        + "".join(_remote_definitions(declared))
    )
    libraries = os.path.dirname(toolkit.runtime)
    os.mkdir(libraries)
    command = [toolkit.compiler, "-std=gnu++17", "-fPIC", "-fno-exceptions", "-w", "-I", toolkit.include, "-I", SOURCES]
    tools.run([*command, "-c", str(whole), "-o", toolkit.runtime], "the runtime library could not be built")
    tools.archive(os.path.join(libraries, "libcudart.a"), [toolkit.runtime])
    for name in _OTHER_LIBRARIES:
        os.symlink("libcudart.a", os.path.join(libraries, f"lib{name}.a"))


def _remote_definitions(declarations: str) -> Iterator[str]:
    """For each function that is declared `__CL_REMOTE`, a definition that passes its arguments to the simulator."""
    for result, name, parameters in _REMOTE.findall(declarations):
        parameters = _DEFAULT.sub("", parameters).replace("__CL_STREAM", "cudaStream_t stream")
        names = re.findall(r"(\w+)(?:,|$)", parameters) if parameters != "void" else []
        call = f'__cl::remote("{name}", {{{", ".join(f"(uint64_t){each}" for each in names)}}})'
        wrapper = "__cl::recorded" if result == "cudaError_t" else result
        yield f"{result} {name}({parameters}) {{ return {wrapper}({call}); }}\n"
