"""What `--fix` and `--diff` do after a check."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial

from cuda_lint_ir.structs import Struct

from .._batch.check import Check, CheckedPart, Outcome
from .._batch.selection import Problem
from .._fixes.rewriting import Rewrite
from .._fixes.rounds import mend
from .._output.terminal import Style, counted, harmless, painter
from .._project import textfile
from .._project.paths import portable, shown_path

_DIFF_STYLES = {"+": Style.GOOD, "-": Style.ERROR, "@": Style.INFO}


class Fixed(Struct, frozen=True):
    outcome: Outcome  # of the files as they now are on disk
    rewrites: list[Rewrite]
    fixes: int

    def tally(self, verb: str) -> str:
        return f"{verb} {counted(self.fixes, 'finding')} in {counted(len(self.rewrites), 'file')}."


def fix(check: Check, outcome: Outcome, writes: bool, on_progress: Callable[[int, int], None]) -> Fixed:
    """Fixes the findings of a check, and writes the files if asked to.

    The fixes in a project were verified together, so none is written if one of its files has changed.
    """
    parts: list[CheckedPart] = []
    problems: list[Problem] = []
    rewrites: list[Rewrite] = []
    read_only: list[str] = []
    is_read_only = textfile.is_read_only if writes else lambda _: False
    fixes = 0
    for checked in outcome.parts:
        mended = mend(checked, partial(check.check_part, checked.part), is_read_only, on_progress)
        read_only += mended.read_only
        own = []
        try:
            for path, text in sorted(mended.checked.project.unsaved.items()):
                own.append(Rewrite(path, checked.project.text(path), text))
            for rewrite in own if writes else ():
                path = rewrite.path
                rewrite.write()
        except (textfile.UnreadableFile, OSError) as error:
            problems.append(Problem(path, f"it was not fixed: {textfile.cause(error)}"))
            parts.append(checked)
        else:
            parts.append(mended.checked if writes else checked)
            rewrites += own
            fixes += mended.fixes
    outcome = check.outcome(parts)
    outcome.problems += problems
    outcome.remarks += (f"{shown_path(path)}: it was not fixed: it is read-only" for path in read_only)
    return Fixed(outcome, rewrites, fixes)


def print_diffs(rewrites: list[Rewrite], colour: str) -> None:
    """Prints the changes as a patch. Into a file or a pipe it goes byte for byte, so that it applies."""
    paint = painter(sys.stdout, colour)
    for rewrite in rewrites:
        diff = rewrite.diff(portable(rewrite.path, os.getcwd()))
        if not sys.stdout.isatty() and colour != "always":
            sys.stdout.buffer.write(diff)
            continue
        for line in diff.decode(errors="replace").removesuffix("\n").split("\n"):
            shown = harmless(line.removesuffix("\r").expandtabs(4))
            print(paint(shown, _DIFF_STYLES[line[0]]) if line[:1] in _DIFF_STYLES else shown)
