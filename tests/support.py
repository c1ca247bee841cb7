"""Turns CUDA text into a program, with no files."""

from textwrap import dedent

from cuda_lint_grammar.preprocess.compilation import Compilation
from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.program import TranslationUnit
from cuda_lint_ir.devices import Architecture


class Headers:
    def __init__(self, texts):
        self.files = {name: SourceFile(name, dedent(text)) for name, text in texts.items()}

    def include(self, name, includer, angled):
        return self.files.get(name)


def lower(text, headers=None, capability=90, defines=None, suffix=""):
    compilation = Compilation(Architecture(capability, suffix), defines=defines or {})
    return TranslationUnit(SourceFile("main.cu", dedent(text)), Headers(headers or {}), compilation)
