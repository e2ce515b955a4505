"""Tenstorrent's part in a run: the device that the IR describes, and tensors that have a layout."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from irlens.core.reading.outline import Outline
from irlens.core.records.device import Device
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.vendors import Vendor
from irlens.core.tenstorrent.runtime.runtime import Runtime
from irlens.core.tenstorrent.system import described_device


class Tenstorrent(Vendor):
    def device(self, outline: Outline) -> tuple[Device, str] | None:
        return described_device(outline)

    def argument(self, machine: Machine, function: Operation, parameter: SSAValue, values: Any) -> object:
        return machine.state(Runtime).argument(function, parameter, values)

    def results(self, machine: Machine, returned: Sequence[object]) -> Sequence[object]:
        return machine.state(Runtime).hand_back(returned)


VENDOR = Tenstorrent()
