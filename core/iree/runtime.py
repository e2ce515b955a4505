"""What IREE's runtime keeps while the simulator runs a module: devices, executables and globals."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from xdsl.ir import Operation

from irlens.core.iree.choices import Choice
from irlens.core.iree.default_platform import default_platform
from irlens.core.iree.inventory import DeviceGlobal, Inventory, symbol_name
from irlens.core.iree.platform import ID_QUERY, answer
from irlens.core.records.source import Diagnostic
from irlens.core.records.start_up import Creation, PhysicalDevice, Platform, StartUp
from irlens.core.simulator.calls import Calls
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.stop import Stop, Unknown, unsupported

_NOT_FOUND = 18


class Runtime:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.globals: dict[Operation, object] = {}  # those that have been set, in that order
        self.skipped: list[Diagnostic] = []
        self._creations: list[Creation] = []
        self._looked_up: dict[tuple[PhysicalDevice, str], Creation] = {}
        self._failure = ""

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self._machine.program)

    @cached_property
    def platform(self) -> Platform:
        """Assign it before the run to replace the default."""
        return default_platform(self.inventory)

    def fail(self, status: int, message: str) -> Stop:
        self._failure = message or f"status {status}"
        cause = f"fails with status {status}{message and ': '}{message}"
        return Stop("assertion", cause, cores=(), status=status)

    def resolve(self, device: DeviceGlobal) -> None:
        """Sets a device global from its attribute, as the initializer that IREE makes of it would."""
        found = next(filter(None, map(self.find, device.choices)), None)
        if found is None:
            raise self.fail(_NOT_FOUND, f"{not_found_message(device.name)} {device.attribute}")
        self.globals[device.op] = found

    def find(self, choice: Choice) -> object:
        if choice.kind == "fallback":
            fallback = self.inventory.devices.get(choice.name)
            return fallback and self.globals.get(fallback.op)
        if choice.kind == "other":
            raise unsupported(f"{choice.name} is not a target, an ordinal or a fallback")
        return find_physical(self.platform, choice)

    def create(
        self, op: Operation, device: object, executable: str, variant: str, constants: Sequence[int]
    ) -> Creation:
        numbers, site = tuple(+each for each in constants), self._machine.program.site(op)
        creation = Creation(len(self._creations), executable, variant, physical(device), numbers, site)
        self._creations.append(creation)
        return creation

    def look_up(self, op: Operation, device: object, name: str) -> Creation:
        """A lookup that no cache has replaced yet creates its executable when a device first needs it."""
        key = physical(device), name
        if key not in self._looked_up:
            self._looked_up[key] = self._create_first_fitting(op, *key)
        return self._looked_up[key]

    def _create_first_fitting(self, op: Operation, device: PhysicalDevice, name: str) -> Creation:
        def run(block: Operation) -> tuple[Any, ...]:
            return self._machine.state(Calls).call(block, *[device] * len(block.regions[0].blocks[0].args))

        if name not in self.inventory.executables:
            raise unsupported(f"@{name} is no executable")
        for variant in self.inventory.executables[name].variants:
            if variant.format in device.formats and (variant.condition is None or run(variant.condition)[0]):
                constants = [value for block in variant.constant_blocks for value in run(block)]
                return self.create(op, device, name, variant.name, constants)
        raise Stop("assertion", f"finds no variant of @{name} that {device} supports", cores=())

    def record(self) -> StartUp:
        """The state so far."""
        named = {symbol_name(op): value for op, value in self.globals.items()}
        return StartUp(
            self.platform,
            {name: value for name, value in named.items() if isinstance(value, PhysicalDevice)},
            {name: value for name, value in named.items() if isinstance(value, Creation)},
            tuple(self._creations),
            failure=self._failure,
            skipped=tuple(self.skipped),
        )


def not_found_message(device: str) -> str:
    """How the program's own error begins."""
    return f"HAL device `{device}` not found or unavailable:"


def find_physical(platform: Platform, choice: Choice) -> PhysicalDevice | None:
    """The device that a target, an alias or an ordinal means."""
    fitting = list(platform)
    if choice.kind != "ordinal":
        named = (each for each in platform if answer(each, ID_QUERY, choice.id_pattern))
        fitting = [each for each in named if not choice.formats or set(choice.formats) & set(each.formats)]
    return fitting[choice.ordinal] if choice.ordinal < len(fitting) else None


def physical(device: object) -> PhysicalDevice:
    if isinstance(device, Unknown):
        device.refuse()
    if not isinstance(device, PhysicalDevice):
        raise Stop("undefined", "is given a null device", cores=())
    return device
