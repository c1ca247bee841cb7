"""The base of our records. Dataclasses take a tenth of a short check to define, and are far slower to make."""

from typing import TYPE_CHECKING

from msgspec import Struct, field

if TYPE_CHECKING:
    from dataclasses import replace  # only for this one does mypy check the fields' names and types
else:
    from msgspec.structs import replace

__all__ = ["Struct", "field", "replace"]
