"""What decides the findings for a file, once flags, settings and build files have been combined."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from msgspec.structs import asdict

from cuda_lint_ir.devices import Device, device_named
from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.structs import Struct, field


class Build(Struct, frozen=True):
    """How one file is compiled."""

    include_folders: tuple[str, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()
    targets: tuple[str, ...] = ()  # names for `devices.device_named`; none means the default
    forced_includes: tuple[str, ...] = ()  # the headers of `-include`: a path, or a name to look for

    def over(self, other: Build) -> Build:
        """Both together. This one has the last word."""
        return Build(
            tuple(dict.fromkeys((*self.include_folders, *other.include_folders))),
            tuple((dict(other.defines) | dict(self.defines)).items()),
            self.targets or other.targets,
            tuple(dict.fromkeys((*other.forced_includes, *self.forced_includes))),
        )

    @property
    def devices(self) -> list[Device]:
        """The targets. The one that is compiled for the newest architecture comes first."""
        found = map(device_named, self.targets)
        return sorted(found, key=lambda each: (each.architecture.features, each.capability), reverse=True)


def _carry_on() -> None:
    pass


class Options(Struct, frozen=True):
    build: Build = Build()  # from the flags and the settings
    found_build: Callable[[str], Build] | None = None  # what the build files say of a file
    launch: StatedLaunch = field(default_factory=StatedLaunch)  # from the flags: it overrules all others
    launches: Mapping[str, StatedLaunch] = field(default_factory=dict)  # from the settings, by kernel
    kernel: str | None = None  # the only one to check, perhaps with template arguments
    confirm: bool = True
    large_sizes: bool = False  # arrays of over 2^31 elements really occur
    check_cancelled: Callable[[], None] = _carry_on  # it raises to end the work

    @property
    def key(self) -> str:
        """Equal for options that give equal results with the same build files."""
        return repr(asdict(self) | {"found_build": None, "check_cancelled": None})

    def build_of(self, path: str) -> Build:
        return self.build.over(self.found_build(path)) if self.found_build else self.build


def plain_kernel_name(name: str) -> str:
    """`sum` for `ns::sum<float, 256>`."""
    return name.partition("<")[0].rpartition("::")[2].strip()
