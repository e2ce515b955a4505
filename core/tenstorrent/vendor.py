"""Tenstorrent's part in a run: the device that the IR describes, and tensors that have a layout."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xdsl.ir import Operation, SSAValue

from irlens.core.reading.outline import Outline
from irlens.core.records.device import Device
from irlens.core.simulator.device import load_device
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.vendors import Vendor
from irlens.core.tenstorrent.runtime.runtime import Runtime
from irlens.core.tenstorrent.system import device_in

_PLACEHOLDER_BASE = 1024  # in tt-mlir's default description of Wormhole


class Tenstorrent(Vendor):
    def device(self, outline: Outline) -> tuple[Device, str] | None:
        device, measured = device_in(outline), load_device()
        if device is None or device.l1 != replace(measured.l1, reserved_base=_PLACEHOLDER_BASE):
            return (device, "") if device else None
        remark = (
            f"l1_unreserved_base = {_PLACEHOLDER_BASE} in the system description is tt-mlir's placeholder; "
            f"the measured {measured.l1.reserved_base:,} is used"
        )
        return replace(device, l1=measured.l1), remark

    def argument(self, machine: Machine, function: Operation, parameter: SSAValue, values: Any) -> object:
        return machine.state(Runtime).argument(function, parameter, values)

    def results(self, machine: Machine, returned: Sequence[object]) -> Sequence[object]:
        return machine.state(Runtime).hand_back(returned)


VENDOR = Tenstorrent()
