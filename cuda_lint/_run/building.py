"""`cuda-lint nvcc`, and the build that `cuda-lint run` starts with."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cuda_lint_ir.structs import replace

from .. import __version__
from .._batch.cache import default_folder as cache_folder
from .._config import compiler_flags
from .._config.configuration import Configuration, configure
from .._config.options import Build
from .._errors import UsageError
from .nvcc import arguments, toolkit, tools
from .nvcc.arguments import Invocation, Step
from .nvcc.cache import ProgramCache, prerequisites
from .nvcc.driver import VERSION, Driver


def configuration_for(invocation: Invocation) -> Configuration:
    """That of the project that the first input is in."""
    return configure(invocation.inputs[0])


def _build_for(invocation: Invocation, configuration: Configuration, targets: tuple[str, ...] = ()) -> Build:
    """The command's own flags, over the project's settings. `targets` overrule both."""
    own = compiler_flags.read(["nvcc", *invocation.words], os.getcwd(), root=os.sep)
    return replace(own, targets=targets or own.targets).over(configuration.options.build)


def prepared_toolkit(compiler: str | None = None) -> toolkit.Toolkit:
    return toolkit.prepared(tools.find_compiler(compiler), cache_folder())


@contextmanager
def _showing_diagnostics() -> Iterator[None]:
    try:
        yield
    except tools.BuildError as error:
        sys.stderr.write(error.diagnostics)
        raise


@contextmanager
def built_program(
    invocation: Invocation, configuration: Configuration, targets: tuple[str, ...], meanwhile: Callable[[], None]
) -> Iterator[str]:
    """The path of the program, which is built unless it is in the cache. It writes nothing in the user's folders."""
    with tempfile.TemporaryDirectory(prefix="cuda-lint-") as scratch:
        with _showing_diagnostics():
            kit, build = prepared_toolkit(invocation.compiler), _build_for(invocation, configuration, targets)
            cache = ProgramCache(cache_folder(), (invocation.words, build, kit, __version__))
            if not (program := cache.get()):
                program = os.path.join(scratch, "program")
                driver, objects = Driver(invocation, build, kit, scratch), _objects_in(scratch, invocation)
                driver.compile(objects, lambda target: ["-MMD", "-MF", f"{target}.d"], meanwhile, program)
                rules = (os.fsdecode(Path(f"{each}.d").read_bytes()) for each in objects)
                included = (path for rule in rules for path in prerequisites(rule))
                cache.put(program, {*invocation.inputs, *included, *driver.files_read, *invocation.files_read})
        yield program


def _objects_in(folder: str, invocation: Invocation) -> list[str]:
    return [os.path.join(folder, f"{number}.o") for number, _ in enumerate(invocation.sources)]


def nvcc(words: Sequence[str]) -> int:
    """Does what nvcc would for these words, and gives the exit status. Raises `UsageError`."""
    invocation = arguments.parse(words)
    if invocation.step is Step.VERSION:
        release = ".".join(map(str, VERSION))
        print(f"nvcc: cuda-lint {__version__}, which builds for its simulator")
        print(f"Cuda compilation tools, release {release}, V{release}.0")
        return 0
    with tempfile.TemporaryDirectory(prefix="cuda-lint-") as scratch, _showing_diagnostics():
        build = _build_for(invocation, configuration_for(invocation))
        output = _make(invocation, Driver(invocation, build, prepared_toolkit(invocation.compiler), scratch), scratch)
    if invocation.step is Step.RUN:
        os.execv(os.path.abspath(output), [output, *invocation.run_arguments])
    return 0


def _make(invocation: Invocation, driver: Driver, scratch: str) -> str:
    """Takes the steps, and gives the path of the last thing that it made."""
    step, sources = invocation.step, invocation.sources
    default = {Step.DEVICE_LINK: "a_dlink.o", Step.ARCHIVE: "a.a"}.get(step, "a.out")
    output = os.path.join(invocation.output_folder, invocation.output or default)
    if os.path.exists(output) and any(os.path.samefile(output, each) for each in invocation.inputs):
        raise UsageError(f"{output} is both an input and the output, and would be lost")
    if step in (Step.PREPROCESS, Step.COMPILE) and invocation.output and len(sources) > 1:
        raise UsageError("-o names one file, and there are several sources to compile")
    objects = _objects_in(scratch, invocation)
    if step is Step.COMPILE:
        own = (os.path.join(invocation.output_folder, f"{Path(each).stem}.o") for each in sources)
        objects = [output] * len(sources) if invocation.output else list(own)

    def dependency_flags(target: str) -> list[str]:
        """The compiler would name the rule and its file after the preprocessed text."""
        flags, made = invocation.dependency_flags, target if step is Step.COMPILE else output
        defaults = {"-MT": made, "-MF": str(Path(made).with_suffix(".d"))}
        missing = [word for flag, value in defaults.items() if flag not in flags for word in (flag, value)]
        return [*flags, *missing] if {"-MD", "-MMD"} & set(flags) else []

    if step is Step.PREPROCESS:
        for source in sources:
            driver.preprocess(source, output if invocation.output else None)
    elif step is Step.DEVICE_LINK:
        driver.compile_nothing(output)
    else:
        driver.compile(objects, dependency_flags, lambda: None, output if step in (Step.LINK, Step.RUN) else None)
    if step is Step.ARCHIVE:
        tools.archive(output, driver.linked(objects), invocation.is_verbose)
    return output
