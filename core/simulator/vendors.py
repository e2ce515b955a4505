"""What a vendor's runtime adds to a run. Each is the `VENDOR` of a subject's `vendor.py`."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module

from xdsl.ir import Operation, SSAValue

from irlens.core.reading.outline import Outline
from irlens.core.records.device import Device
from irlens.core.records.start_up import Platform, StartUp
from irlens.core.simulator.machine import Machine
from irlens.core.support.op_table import CORE


class Vendor:
    """The defaults add nothing."""

    def needs_whole_module(self, text: str) -> bool:
        return False

    def device(self, outline: Outline) -> tuple[Device, str] | None:
        """The one that the text describes, with a remark if it was corrected."""
        return None

    def begin(self, machine: Machine, platform: Platform | None) -> None:
        """Before the ops outside functions run."""

    def argument(self, machine: Machine, function: Operation, parameter: SSAValue, values: object) -> object:
        """What the entry function is given for a tensor. It is called once the ops outside have run."""
        return values

    def results(self, machine: Machine, returned: Sequence[object]) -> Sequence[object]:
        return returned

    def start_up(self, machine: Machine, earlier: StartUp | None) -> StartUp | None:
        """Asked before the entry function runs, and again after it with the first answer."""
        return earlier


@cache
def vendors() -> list[Vendor]:
    subjects = sorted(file.parent.name for file in CORE.glob("*/vendor.py"))
    return [import_module(f"irlens.core.{subject}.vendor").VENDOR for subject in subjects]
