"""How the checker and the command line see one translation unit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from .nodes import Function, KernelDefinition


class Program(Protocol):
    def kernels(self) -> Sequence[KernelDefinition]:
        """Every kernel that is defined, in the file and in its headers."""

    def host_roots(self, kernel: str | None = None) -> Sequence[Function]:
        """The host functions that may launch a kernel and that no other one calls.

        Given a kernel's plain name, only those that can lead to a launch of it, or to an opt-in for it.
        """

    def host_launchers(self, kernel: str | None = None) -> Sequence[Function]:
        """The host functions with a launch in their own text, for those that no root gets to."""

    def instances(self, definition: KernelDefinition) -> Sequence[Function]:
        """The kernel; for a template, its explicit instantiations, or else some with plausible arguments."""

    def find_kernel(self, name: str) -> Function:
        """The kernel named as in C++, such as `ns::sum<float, 256>`. Raises LookupError with a message for users."""
