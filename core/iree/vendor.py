"""IREE's part in a run: the devices and executables that a module's initializers make."""

from dataclasses import replace
from typing import TYPE_CHECKING

from irlens.core.ir.program import Program
from irlens.core.records.start_up import Platform, StartUp
from irlens.core.records.trace import Fault
from irlens.core.simulator.device import load_device
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.run import start
from irlens.core.simulator.stop import Limits
from irlens.core.simulator.vendors import Vendor

if TYPE_CHECKING:
    from irlens.core.iree.runtime import Runtime


class Iree(Vendor):
    def needs_whole_module(self, text: str) -> bool:
        return "!hal.device" in text  # start-up looks for every device

    def begin(self, machine: Machine, platform: Platform | None) -> None:
        if platform is not None:
            _runtime(machine).platform = platform

    def start_up(self, machine: Machine, earlier: StartUp | None) -> StartUp | None:
        if not self.needs_whole_module(machine.program.outline.text):
            return earlier
        now = _runtime(machine).record()
        if earlier is None:
            return now
        if not (earlier.devices or now.creations or earlier.failure):
            return None  # an imported model names a device only to make its fences
        return replace(earlier, created_later=len(now.creations) - len(earlier.creations))


VENDOR = Iree()


def simulate_start_up(program: Program, platform: Platform | None = None) -> tuple[StartUp, Fault | None]:
    """Runs only the module's initializers, and leaves out their tensors."""
    machine = Machine(program, load_device(), False, Limits(steps=20_000_000))
    fault = start(machine, platform)
    return _runtime(machine).record(), fault


def _runtime(machine: Machine) -> "Runtime":
    from irlens.core.iree.runtime import Runtime  # late, since most runs never need it

    return machine.state(Runtime)
