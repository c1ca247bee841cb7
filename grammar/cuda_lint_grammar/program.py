"""The front end's entry point: one translation unit, lowered on demand.

nvcc reads a file once for the device and once for the host, where `__CUDA_ARCH__` is not defined. Kernels come from the
first reading and host code from the second. One reading serves for both unless that macro changes what host code sees.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from functools import cached_property, partial

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import replace

from .errors import Unsupported
from .guesses import template_arguments
from .passes.architectures import Architectures
from .passes.compiler_pass import Pass, preprocessed
from .passes.exports import Exports
from .passes.influences import Influences
from .passes.linker import Linker
from .passes.survey import Survey
from .preprocess.compilation import Compilation
from .preprocess.files import Files, SourceFile
from .semantics.call_graph import LAUNCH_WORDS, called_as


class TranslationUnit:
    """Implements `cuda_lint_ir.program.Program`."""

    def __init__(self, file: SourceFile, files: Files, compilation: Compilation, is_host_only: bool = False) -> None:
        """With `is_host_only` there is no device pass, which suits a file that is read only for its calls."""
        preprocessor = preprocessed(file, files, compilation, is_device_pass=not is_host_only)
        self.implied_defines = preprocessor.implied_defines  # the `-D` flags that turn the forced branches on
        if self.implied_defines:  # they hold for the code before those branches too
            compilation = replace(compilation, defines={**compilation.defines, **self.implied_defines})
            preprocessor = preprocessed(file, files, compilation, is_device_pass=not is_host_only)
        self.device_pass = Pass(preprocessor)
        self._device_linker = Linker(self.device_pass)
        self._read_for_host = partial(preprocessed, file, files, compilation, is_device_pass=False)
        self.included = preprocessor.included  # by path, the file itself first
        self.length = len(preprocessor.tokens)
        self.problems = preprocessor.problems
        self.missing_headers = list(preprocessor.missing_headers.values())
        self.reads_architecture = not is_host_only and any(each.names_architecture for each in self.included.values())

    @cached_property
    def _host_linker(self) -> Linker:
        if self.reads_architecture:
            host = Pass(self._read_for_host())
            if host.host_view() != self.device_pass.host_view():
                return Linker(host, self._device_linker)
        return self._device_linker

    @property
    def _host(self) -> Pass:
        return self._host_linker.own

    @property
    def has_host_pass(self) -> bool:
        """Whether host code needs a reading of its own."""
        return self._host is not self.device_pass

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.device_pass, self._host)

    @cached_property
    def architectures(self) -> Architectures:
        return Architectures(self.device_pass)

    @cached_property
    def exports(self) -> Exports:
        return Exports(self.device_pass, self._host)

    @cached_property
    def influences(self) -> Influences:
        return Influences(self.device_pass, self._host)

    def link_with(self, libraries: Sequence[TranslationUnit]) -> None:
        """Lets its prototypes stand for the definitions in other units. Call it before asking for host code."""
        self._host_linker.link_with([each._host_linker for each in libraries])

    def kernels(self) -> Sequence[ir.KernelDefinition]:
        return list(self.device_pass.kernels)

    def host_roots(self, kernel: str | None = None) -> Sequence[ir.Function]:
        return self._host.roots([kernel] if kernel else None)

    def roots_through(self, functions: Collection[str], targets: Collection[str]) -> Sequence[ir.Function]:
        """The host roots that get to one of the targets, which are kernels or launchers, by one of the functions."""
        above = self._host.leading_to(functions)
        code = self._host.host_code(targets)
        roots = (each for each in (*code.spelled_roots, *code.template_roots) if called_as(*each) in above)
        return self._host.host_instances(roots, ())

    def host_launchers(self, kernel: str | None = None) -> Sequence[ir.Function]:
        launchers = (
            each
            for each in self._host.host_code([kernel] if kernel else None).functions
            if each[1].words & LAUNCH_WORDS
        )
        return self._host.host_instances(launchers, self.host_roots(kernel))

    def kernels_launched_from(self, path: str) -> list[ir.KernelDefinition]:
        """The kernels that a host function in that file may lead to, declared ones included. It lowers nothing."""
        return self.survey.kernels_launched_from(path)

    def instances(self, definition: ir.KernelDefinition) -> Sequence[ir.Function]:
        device = self.device_pass
        try:
            roots = device.roots([definition.name]) if device.is_generic(device.kernels[definition]) else ()
            return device.instances.of(device.kernels[definition], template_arguments.VARIANTS, roots)
        except Unsupported as error:
            return [_stub(definition, error)]

    def find_kernel(self, name: str, may_guess: bool = True) -> ir.Function:
        """Without `may_guess`, each template argument must be in the name or have a default."""
        plain = name.partition("<")[0].strip()
        matches = [
            (definition, path)
            for definition, (path, _) in self.device_pass.kernels.items()
            if "::".join(("", *path, definition.name)).endswith("::" + plain.removeprefix("::"))
        ]
        if not matches:
            names = sorted({each.name for each in self.device_pass.kernels})
            close = get_close_matches(plain, names, 1)
            hint = (
                f"did you mean {close[0]}?" if close else f"there are: {', '.join(names)}" if names else "there is none"
            )
            raise LookupError(f"no kernel is named {plain}; {hint}")
        definition, _ = matches[0]
        if "<" not in name:
            return self.instances(definition)[0]
        try:
            instance = self.device_pass.instances.spelled(
                self.device_pass.kernels[definition], name[name.index("<") :], may_guess
            )
        except Unsupported as error:
            raise LookupError(f"cannot read the kernel name {name}: {error.what}") from None
        if instance is None:
            raise LookupError(f"the template arguments in {name} do not fit the kernel")
        return instance.function


def _stub(definition: ir.KernelDefinition, error: Unsupported) -> ir.Function:
    """A kernel whose head could not be read."""
    span = error.span if error.span and not error.span.source.is_library else definition.span
    body = ir.Body(statements=[ir.Opaque(error.what, (), span, may_synchronize=True)])
    return ir.Function(definition.name, definition.span, lambda: body, ir.Kernel(definition, ()))
