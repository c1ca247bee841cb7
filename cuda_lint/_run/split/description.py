"""The description of a translation unit that its object file carries, from which the simulator reads its device code.

It holds the text of every file, so a program runs as it was built, whatever has become of its sources.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence

from msgspec import to_builtins

from cuda_lint_grammar.passes.compiler_pass import preprocessed
from cuda_lint_grammar.preprocess.compilation import Compilation
from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.preprocess.preprocessor import Preprocessor
from cuda_lint_ir.devices import device_named
from cuda_lint_ir.structs import Struct, field

from ... import __version__
from ..._errors import UsageError
from ..._project import textfile
from .lambdas import Lambda


class UnitDescription(Struct):
    path: str
    target: str
    include_folders: Sequence[str]
    defines: dict[str, str]
    forced_includes: Sequence[str]
    texts: dict[str, str] = field(default_factory=dict)  # by path
    lambdas: list[Lambda] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)  # those of our headers with device code that the host included
    has_variable_templates: bool = False  # of the device; the host cannot tell us the addresses of their instances

    def read_sources(self) -> None:
        """Takes in the text of each file that the device's pass reads."""

        def read(path: str) -> str | None:
            try:
                return self.texts.setdefault(path, textfile.read(path)) if os.path.isfile(path) else None
            except textfile.UnreadableFile as error:
                raise UsageError(f"{path}: {error}") from None

        self._preprocess(read)

    def preprocessed(self) -> Preprocessor:
        """The device's pass over the texts."""
        return self._preprocess(self.texts.get)

    def _preprocess(self, read: Callable[[str], str | None]) -> Preprocessor:
        compilation = Compilation(device_named(self.target).architecture, (), self.defines, self.forced_includes)
        main = SourceFile(self.path, read(self.path) or "")
        return preprocessed(main, _Headers(self.include_folders, read), compilation, is_device_pass=True)

    def encoded(self) -> str:
        return json.dumps({"version": __version__, **to_builtins(self)}, separators=(",", ":"))

    @staticmethod
    def decoded(text: bytes) -> UnitDescription:
        fields = json.loads(text)
        if (version := fields.pop("version")) != __version__:
            raise UsageError(
                f"{fields['path']} was built by cuda-lint {version}, and this is {__version__}: rebuild it"
            )
        return UnitDescription(**fields | {"lambdas": [Lambda(**each) for each in fields["lambdas"]]})


class _Headers:
    """Finds headers as a compiler does. The checker also guesses at them, since it may lack the build's flags."""

    def __init__(self, folders: Sequence[str], read: Callable[[str], str | None]) -> None:
        self._folders = folders
        self._read = read
        self._files: dict[str, SourceFile] = {}

    def include(self, name: str, includer: str, angled: bool) -> SourceFile | None:
        for folder in self._folders if angled else (os.path.dirname(includer), *self._folders):
            path = os.path.normpath(os.path.join(folder, name))
            if path not in self._files and (text := self._read(path)) is not None:
                self._files[path] = SourceFile(path, text)
            if path in self._files:
                return self._files[path]
        return None
