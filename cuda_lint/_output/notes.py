"""What is said of a finding besides its message."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from cuda_lint_ir.findings import Evidence, Finding

from .._batch.check import Entry
from .._project.paths import shown_line, shown_path
from .terminal import listed


def one_line(finding: Finding) -> str:
    """A finding's message with its assumptions."""
    assumed = finding.assumptions
    return f"{finding.message}, assuming that {listed(assumed)}" if assumed else finding.message


def notes(finding: Finding) -> Iterator[str]:
    yield from (f"assuming that {each}" for each in finding.assumptions)
    origin = f" ({shown_line(finding.launched_at)})" if finding.launched_at else ""
    if witness := finding.witness:
        how = "reproduced in the simulator" if finding.evidence is Evidence.SIMULATED else "found, but not reproduced,"
        yield f"{how} with {witness.kernel}{witness.launch}{origin}"
    elif finding.evidence is Evidence.COMPUTED:
        yield "computed from the sizes in the host code"
    if finding.help:
        yield f"help: {finding.help}"


def replay_command(entry: Entry, flags: Sequence[str]) -> str | None:
    """The command that simulates a finding's launch. `flags` are those of this check that it needs too."""
    at = entry.finding.location
    if entry.finding.witness is None:
        return None
    home = shown_path(entry.home)
    place = str(at.line) if at.path == entry.home else shown_line(at)
    words = ["cuda-lint", "simulate", os.path.join(".", home) if home.startswith("-") else home, "--finding", place]
    return " ".join(map(quoted, [*words, *flags]))


def quoted(word: str) -> str:
    """As one word of a shell's command."""
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:=\\/-]+", word) else '"' + word.replace('"', '\\"') + '"'
