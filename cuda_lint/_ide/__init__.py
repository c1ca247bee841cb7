"""All that the language server sees of cuda-lint. Nothing here knows of LSP.

The server tells a `Workspace` of each edit, and runs its two passes on one thread. The quick pass rechecks only the
kernels that an edit has probably changed. The full pass, `settle`, then brings every result up to what the command line
would report. At any point a `Snapshot` gives the results so far, as immutable data for another thread to show.
`simulate` and `compile_simulator` take long and cannot be interrupted, so the server runs them in other processes.
"""

from cuda_lint_ir.findings import Finding, Related, Severity, Status
from cuda_lint_ir.source import Location, Source

from .. import __version__
from .._errors import UsageError
from .._fixes.search import Fix, is_fixable
from .._output.notes import one_line
from .._output.terminal import counted, harmless
from .._process import prepare as prepare_process
from .._project.notebooks import cell_path, file_of
from .._stack import with_deep_stack
from .descriptions import Description, describe_finding, describe_kernel, describe_launch, describe_status
from .embedded import OpenCell, comment_marker
from .file_state import EngineMissing
from .projects import CONFIGURATION_FILES, SOURCE_SUFFIXES, working_folder
from .simulation import Page, Progress, Simulation, compile_simulator, simulate
from .snapshot import CheckedKernel, DocumentResults, Level, Notice, ReportedFinding, Snapshot
from .stating import launch_to_state
from .workspace import Workspace

__all__ = [
    "CONFIGURATION_FILES",
    "SOURCE_SUFFIXES",
    "CheckedKernel",
    "Description",
    "DocumentResults",
    "EngineMissing",
    "Finding",
    "Fix",
    "Level",
    "Location",
    "Notice",
    "OpenCell",
    "Page",
    "Progress",
    "Related",
    "ReportedFinding",
    "Severity",
    "Simulation",
    "Snapshot",
    "Source",
    "Status",
    "UsageError",
    "Workspace",
    "__version__",
    "cell_path",
    "comment_marker",
    "compile_simulator",
    "counted",
    "describe_finding",
    "describe_kernel",
    "describe_launch",
    "describe_status",
    "file_of",
    "harmless",
    "is_fixable",
    "launch_to_state",
    "one_line",
    "prepare_process",
    "simulate",
    "with_deep_stack",
    "working_folder",
]
