"""Reads a command line of nvcc."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from cuda_lint_ir.structs import Struct, field

from ..._config.compiler_flags import MOST_OPTIONS_FILES, holds_toolkit_headers, list_items
from ..._errors import UsageError, suggestion
from ..._project import textfile


class Step(Enum):
    """The last step to take."""

    PREPROCESS = auto()
    COMPILE = auto()
    DEVICE_LINK = auto()
    ARCHIVE = auto()
    LINK = auto()
    RUN = auto()
    VERSION = auto()


class Language(Enum):
    CUDA = "cu"
    CPP = "c++"
    C = "c"


_LANGUAGES = {".cu": Language.CUDA, ".c": Language.C} | dict.fromkeys((".cpp", ".cc", ".cxx", ".C"), Language.CPP)
_LINKED = re.compile(r".*\.(?:o|obj|a|lib|dylib|so(?:\.\d+)*)", re.DOTALL)
# Our runtime stands in for these. A program that needs more of one is refused at its header.
_TOOLKIT_LIBRARY = re.compile(r"cu(?:da|dart|dadevrt|blas|blasLt|rand|fft|sparse|solver|libos|dnn)(?:_static)?|nv\w+")

# Each flag's short form, and its long one.
_SWITCHES = """
    c:compile dc:device-c dw:device-w dlink:device-link link:link lib:lib run:run E:preprocess V:version shared:shared
    M:generate-dependencies MM:generate-nonsystem-dependencies MD:generate-dependencies-with-compile
    MMD:generate-nonsystem-dependencies-with-compile MP:generate-dependency-targets g:debug pg:profile
    w:disable-warnings v:verbose noeh:no-exceptions
    ptx:ptx cubin:cubin fatbin:fatbin cuda:cuda optix-ir:optix-ir ltoir:ltoir
    G:device-debug lineinfo:generate-line-info use_fast_math:use_fast_math m64:m64 dlto:dlink-time-opt lto:lto
    extended-lambda:extended-lambda expt-extended-lambda:expt-extended-lambda restrict:restrict keep:keep
    expt-relaxed-constexpr:expt-relaxed-constexpr save-temps:save-temps res-usage:resource-usage
    src-in-ptx:source-in-ptx extra-device-vectorization:extra-device-vectorization nodlink:no-device-link
    allow-unsupported-compiler:allow-unsupported-compiler err-no:display-error-number no-compress:no-compress
    forward-unknown-to-host-compiler:forward-unknown-to-host-compiler forward-unknown-opts:forward-unknown-opts
    forward-unknown-to-host-linker:forward-unknown-to-host-linker objtemp:objdir-as-tempdir
    Wno-deprecated-gpu-targets:Wno-deprecated-gpu-targets Wno-deprecated-declarations:Wno-deprecated-declarations
    Wreorder:Wreorder Wdefault-stream-launch:Wdefault-stream-launch Wmissing-launch-bounds:Wmissing-launch-bounds
    Wext-lambda-captures-this:Wext-lambda-captures-this
"""
_WITH_VALUES = """
    o:output-file odir:output-directory x:x std:std O:optimize ccbin:compiler-bindir optf:options-file
    I:include-path isystem:system-include include:pre-include D:define-macro U:undefine-macro l:library L:library-path
    Xcompiler:compiler-options Xlinker:linker-options MF:dependency-output MT:dependency-target-name
    default-stream:default-stream run-args:run-args ftemplate-depth:ftemplate-depth
    arch:gpu-architecture code:gpu-code gencode:generate-code rdc:relocatable-device-code m:machine t:threads
    Xptxas:ptxas-options Xnvlink:nvlink-options Xarchive:archive-options Xcudafe:Xcudafe Xfatbin:Xfatbin Xcicc:Xcicc
    maxrregcount:maxrregcount ftz:ftz prec-div:prec-div prec-sqrt:prec-sqrt fmad:fmad dopt:dopt Werror:Werror
    cudart:cudart cudadevrt:cudadevrt keep-dir:keep-dir diag-suppress:diag-suppress diag-warn:diag-warn
    diag-error:diag-error split-compile:split-compile compress-mode:compress-mode Ofc:Ofast-compile
    ftemplate-backtrace-limit:ftemplate-backtrace-limit static-global-template-stub:static-global-template-stub
"""


def _spellings(table: str) -> dict[str, str]:
    pairs = [each.split(":") for each in table.split()]
    return {spelling: short for short, long in pairs for spelling in (f"-{short}", f"--{long}", f"--{short}")}


_SWITCH_NAMES, _VALUE_NAMES = _spellings(_SWITCHES), _spellings(_WITH_VALUES)
_JOINED = re.compile(r"-(isystem|[IDULlO])(.+)|-(t)(\d+)", re.DOTALL)
_FOR_HOST = re.compile(r"-(?:[Wfm].+|g\w+|pthread|rdynamic|pedantic|pipe)")  # as CMake has nvcc pass them on
_STEPS = {"E": Step.PREPROCESS, "M": Step.PREPROCESS, "MM": Step.PREPROCESS, "V": Step.VERSION, "run": Step.RUN}
_STEPS |= {"c": Step.COMPILE, "dc": Step.COMPILE, "dw": Step.COMPILE, "dlink": Step.DEVICE_LINK, "lib": Step.ARCHIVE}
_GPU_CODE = frozenset({"ptx", "cubin", "fatbin", "cuda", "optix-ir", "ltoir"})


class Invocation(Struct):
    words: Sequence[str]
    step: Step = Step.LINK
    inputs: list[str] = field(default_factory=list)
    output: str | None = None
    output_folder: str = ""
    language: Language | None = None  # of every source, from `-x`
    standard: str = "c++17"
    compiler: str | None = None
    is_shared: bool = False
    is_verbose: bool = False
    preprocessor_flags: list[str] = field(default_factory=list)
    dependency_flags: list[str] = field(default_factory=list)
    compiler_flags: list[str] = field(default_factory=list)  # for every step, the link included
    linker_flags: list[str] = field(default_factory=list)
    run_arguments: list[str] = field(default_factory=list)
    options_files: list[str] = field(default_factory=list)

    def language_of(self, path: str) -> Language | None:
        """None for an object or a library."""
        return None if _LINKED.fullmatch(path) else self.language or _LANGUAGES.get(os.path.splitext(path)[1])

    @property
    def sources(self) -> list[str]:
        return [each for each in self.inputs if self.language_of(each)]

    @property
    def files_read(self) -> list[str]:
        """The options files, and the archives that `-l` finds in the folders of `-L`."""
        folders, names = ([each[2:] for each in self.linker_flags if each.startswith(flag)] for flag in ("-L", "-l"))
        archives = (os.path.join(folder, f"lib{name}.a") for folder in folders for name in names)
        return [*self.options_files, *filter(os.path.isfile, archives)]


def parse(words: Sequence[str]) -> Invocation:
    """Reads nvcc's arguments. Flags that only steer the making of GPU code change nothing. Raises `UsageError`."""
    invocation = Invocation(words)
    for name, value in _flags(words, invocation.options_files):
        _apply(invocation, name, value)
    if not invocation.inputs and invocation.step is not Step.VERSION:
        raise UsageError("there is no file to build")
    for path in invocation.inputs:
        if not os.path.isfile(path):
            raise UsageError(f"{path}: {'it is a folder' if os.path.isdir(path) else 'no such file'}")
        if not invocation.language_of(path) and not _LINKED.fullmatch(path):
            raise UsageError(f"{path} is no source, object or library; to read it as CUDA, add '-x cu'")
    return invocation


def _flags(words: Sequence[str], opened: list[str]) -> Iterator[tuple[str, str]]:
    """Each flag's short name with its value. An input has no name."""
    remaining = iter(words)
    for word in remaining:
        flag, has_value, value = word.partition("=")
        if word.startswith("@"):
            name, value = "optf", word[1:]
        elif not word.startswith("-"):
            name, value = "", word
        elif word in _SWITCH_NAMES:
            name = _SWITCH_NAMES[word]
        elif flag in _VALUE_NAMES:
            name, given = _VALUE_NAMES[flag], value if has_value else next(remaining, None)
            if given is None:
                raise UsageError(f"{word} needs a value")
            value = given
        elif joined := _JOINED.fullmatch(word):
            name, value = joined[1] or joined[3], joined[2] or joined[4]
        elif _FOR_HOST.fullmatch(word):
            name, value = "host", word
        else:
            raise UsageError(f"unknown flag '{flag}'{suggestion(flag, [*_SWITCH_NAMES, *_VALUE_NAMES])}")
        if name != "optf":
            yield name, value
            continue
        for path in list_items(value):
            yield from _flags(_words_in(path, opened), opened)


def _words_in(path: str, opened: list[str]) -> list[str]:
    opened.append(path)
    if len(opened) > MOST_OPTIONS_FILES:
        raise UsageError(f"{path}: options files name each other without end")
    try:
        return shlex.split(textfile.read(path))
    except (textfile.UnreadableFile, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None


def _apply(invocation: Invocation, name: str, value: str) -> None:
    """Macros and targets are left to `compiler_flags.read`, which the checker shares."""
    invocation.step = _STEPS.get(name, invocation.step)
    items = list_items(value)
    match name:
        case "":
            invocation.inputs.append(value)
        case "o":
            invocation.output = value
        case "odir":
            invocation.output_folder = value
        case "x":
            if value not in [each.value for each in Language]:
                raise UsageError(f"-x takes c, c++ or cu, and not '{value}'")
            invocation.language = Language(value)
        case "std":
            invocation.standard = "c++11" if value == "c++03" else value
        case "ccbin":
            invocation.compiler = value
        case "shared":
            invocation.is_shared = True
        case "v":
            invocation.is_verbose = True
        case "I" | "isystem":
            own = (each for each in items if not holds_toolkit_headers(each))
            invocation.preprocessor_flags += (word for each in own for word in (f"-{name}", each))
        case "include" | "U":
            invocation.preprocessor_flags += (word for each in items for word in (f"-{name}", each))
        case "default-stream":
            invocation.preprocessor_flags += ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"] * (value == "per-thread")
        case "M" | "MM" | "MD" | "MMD" | "MP" | "MF" | "MT":
            invocation.dependency_flags += filter(None, [f"-{name}", value])
        case "O" | "g" | "pg" | "w":
            invocation.compiler_flags.append(f"-{name}{value}")
        case "noeh":
            invocation.compiler_flags.append("-fno-exceptions")
        case "ftemplate-depth":
            invocation.compiler_flags.append(f"-{name}={value}")
        case "host":
            invocation.compiler_flags.append(value)
        case "Xcompiler":
            invocation.compiler_flags += (word for each in items for word in each.strip("\"'").split())
        case "Xlinker":
            invocation.linker_flags += (part for each in items for word in each.split() for part in ("-Xlinker", word))
        case "L" | "l":
            kept = (each for each in items if name == "L" or not _TOOLKIT_LIBRARY.fullmatch(each))
            invocation.linker_flags += (f"-{name}{each}" for each in kept)
        case "run-args":
            invocation.run_arguments += items
        case _ if name in _GPU_CODE:
            raise UsageError(f"-{name} is not supported, since no code is made for a GPU")
