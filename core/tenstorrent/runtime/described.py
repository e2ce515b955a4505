"""The device that a run takes from the IR."""

from dataclasses import replace

from irlens.core.reading.outline import Outline
from irlens.core.records.device import Device
from irlens.core.simulator.device import load_device
from irlens.core.tenstorrent.system import device_in

_PLACEHOLDER_BASE = 1024  # in tt-mlir's default description of Wormhole


def described_device(outline: Outline) -> tuple[Device, str]:
    """That of the system description, else the default; and a remark if it was corrected."""
    device, measured = device_in(outline), load_device()
    if device is None or device.l1 != replace(measured.l1, reserved_base=_PLACEHOLDER_BASE):
        return device or measured, ""
    remark = (
        f"l1_unreserved_base = {_PLACEHOLDER_BASE} in the system description is tt-mlir's placeholder; "
        f"the measured {measured.l1.reserved_base:,} is used"
    )
    return replace(device, l1=measured.l1), remark
