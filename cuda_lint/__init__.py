"""Finds barrier, race and launch faults in CUDA code, with no GPU.

Only the names in `__all__` are public. Each is loaded when it is first used, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cuda_lint_simulator.tensor_maps import tensor_map

    from ._api import Finding, KernelStatus, Place, Proof, Report, check
    from ._simulate.module import SimulationError, load, loads
    from ._simulate.statistics import Counts, Statistics

__version__ = "0.1.0"
__all__ = [
    "Counts",
    "Finding",
    "KernelStatus",
    "Place",
    "Proof",
    "Report",
    "SimulationError",
    "Statistics",
    "__version__",
    "check",
    "load",
    "loads",
    "tensor_map",
]

_MODULES = dict.fromkeys(("Finding", "KernelStatus", "Place", "Proof", "Report", "check"), "._api")
_MODULES |= dict.fromkeys(("SimulationError", "load", "loads"), "._simulate.module")
_MODULES |= dict.fromkeys(("Counts", "Statistics"), "._simulate.statistics")
_MODULES["tensor_map"] = "cuda_lint_simulator.tensor_maps"


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of ours

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)
