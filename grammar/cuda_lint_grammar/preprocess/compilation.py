"""What a compiler's command line tells the preprocessor."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from cuda_lint_ir.devices import Architecture
from cuda_lint_ir.structs import Struct

from .files import Piece
from .macros import Macro, define


class Compilation(Struct, frozen=True):
    architecture: Architecture  # of the device pass
    all_architectures: Sequence[Architecture] = ()  # that the command compiles for
    defines: Mapping[str, str] = {}
    forced_includes: Sequence[str] = ()  # the headers of `-include`
    forced_branches: Collection[Piece] = ()  # conditional branches to take whatever their conditions say
    is_cuda: bool = True  # else the host's compiler reads the file alone

    def macros(self, is_device_pass: bool) -> dict[str, Macro]:
        """The macros that nvcc defines for one of its passes, and those of `-D`."""
        capabilities = sorted({each.capability for each in (self.architecture, *self.all_architectures)})
        given = {"__CUDA_ARCH_LIST__": ",".join(str(each * 10) for each in capabilities)}
        given |= self._device_only() if is_device_pass else {}
        return {
            macro.name: macro for name, value in (given | dict(self.defines)).items() if (macro := define(name, value))
        }

    def _device_only(self) -> dict[str, str]:
        capability, suffix = self.architecture
        names = ["__CUDA_ARCH__"]
        names += ["__CUDA_ARCH_FAMILY_SPECIFIC__"] if suffix else []
        names += ["__CUDA_ARCH_SPECIFIC__"] if suffix == "a" else []
        features = {f"__CUDA_ARCH_FEAT_SM{capability}_ALL": "1"} if suffix == "a" else {}
        return dict.fromkeys(names, str(capability * 10)) | features
