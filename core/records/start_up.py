"""The physical devices that an IREE program finds, and what its start-up made of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from irlens.core.records.source import Diagnostic, Site


@dataclass(frozen=True, slots=True)
class PhysicalDevice:
    number: int  # among those that are present
    id: str
    formats: tuple[str, ...] = ()
    features: tuple[tuple[str, bool | int], ...] = ()  # by `category::key`

    def __str__(self) -> str:
        return f"device {self.number} ({self.id})"


Platform = tuple[PhysicalDevice, ...]


@dataclass(frozen=True, slots=True)
class Creation:
    """An executable at run time: the result of one `hal.executable.create`."""

    number: int
    executable: str
    variant: str
    device: PhysicalDevice
    constants: tuple[int, ...] = ()
    site: Site | None = None

    def __str__(self) -> str:
        return f"@{self.executable}::@{self.variant} on {self.device}"


@dataclass(frozen=True, slots=True)
class StartUp:
    platform: Platform
    devices: Mapping[str, PhysicalDevice] = field(default_factory=dict)  # by global
    executables: Mapping[str, Creation] = field(default_factory=dict)  # by global, in the order of the stores
    creations: tuple[Creation, ...] = ()
    created_later: int = 0  # by the function that ran after it
    failure: str = ""  # the program's own message
    skipped: tuple[Diagnostic, ...] = ()  # initializers that could not be run to their end

    def holders(self, creation: Creation) -> list[str]:
        """The globals that hold it. The first created it, and the others share it."""
        return [name for name, held in self.executables.items() if held.number == creation.number]
