"""The device that a system description in the IR stands for."""

import re
from dataclasses import replace
from functools import lru_cache

from irlens.core.reading.outline import Outline
from irlens.core.records.device import Device, Memory
from irlens.core.records.source import InputError
from irlens.core.simulator.device import DEFAULT_DEVICE, load_device

_DESCRIPTION = re.compile(r"^(?:(?!//).)*?(#tt(?:core)?\.system_desc<)", re.MULTILINE)
_FIRST_CHIP = re.compile(r"\{\s*arch\s*=\s*<?(\w+)>?([^{}]*)")
_NUMBER = re.compile(r"\b(\w++)\s*=\s*(\d{1,15})(?:\s*x\s*(\d{1,15}))?")
_PLACEHOLDER_BASE = 1024  # in tt-mlir's default description of Wormhole
_MOST_CORES_A_SIDE, _MOST_BANKS = 64, 4096


@lru_cache(maxsize=4)
def device_in(outline: Outline) -> Device | None:
    """The first chip of the text's system description. What that leaves out is as on the shipped device."""
    text = outline.text
    description = _DESCRIPTION.search(text) if ".system_desc<" in text else None
    chip = description and _FIRST_CHIP.search(text, description.end())
    if not chip:
        return None
    base = load_device("blackhole" if chip[1] == "blackhole" else DEFAULT_DEVICE)
    fields = _NUMBER.findall(chip[2])
    given = {key: int(number) for key, number, _ in fields}
    grid = next(((int(rows), int(columns or 0)) for key, rows, columns in fields if key == "grid"), None)
    rows, columns = grid or (base.rows, base.columns)
    dram_size = given.get("dram_channel_size", base.dram.size)
    device = replace(
        base,
        name=f"{chip[1]} (from the IR)",
        columns=columns,
        rows=rows,
        l1=Memory(
            given.get("l1_size", base.l1.size),
            given.get("l1_unreserved_base", base.l1.reserved_base),
            given.get("noc_l1_address_align_bytes", base.l1.alignment),
        ),
        dram=Memory(
            min(dram_size, given.get("dram_unreserved_end", dram_size)),  # firmware keeps the rest
            given.get("dram_unreserved_base", base.dram.reserved_base),
            given.get("noc_dram_address_align_bytes", base.dram.alignment),
        ),
        dram_banks=given.get("num_dram_channels", base.dram_banks),
    )
    if fault := _fault(device):
        raise InputError(f"this system description has {fault}", *outline.position(chip.start()))
    return device


def _fault(device: Device) -> str | None:
    if not (0 < device.rows <= _MOST_CORES_A_SIDE and 0 < device.columns <= _MOST_CORES_A_SIDE):
        return f"a grid of {device.rows}×{device.columns} cores; each side is from 1 to {_MOST_CORES_A_SIDE}"
    if not 0 < device.dram_banks <= _MOST_BANKS:
        return f"{device.dram_banks:,} DRAM channels; there are from 1 to {_MOST_BANKS:,}"
    for name, memory in (("L1", device.l1), ("DRAM", device.dram)):
        if memory.capacity <= 0 or memory.alignment == 0:
            return f"no usable {name}: check its size, unreserved base and alignment"
    return None


def described_device(outline: Outline) -> tuple[Device, str] | None:
    """As `device_in`, with a remark if it had to be corrected."""
    device, measured = device_in(outline), load_device()
    if device is None or device.l1 != replace(measured.l1, reserved_base=_PLACEHOLDER_BASE):
        return (device, "") if device else None
    remark = (
        f"l1_unreserved_base = {_PLACEHOLDER_BASE} in the system description is tt-mlir's placeholder; "
        f"the measured {measured.l1.reserved_base:,} is used"
    )
    return replace(device, l1=measured.l1), remark


def device_for(outline: Outline, chosen: str | None) -> Device:
    """The chosen device, else the one that the IR describes, else the default."""
    described = None if chosen else described_device(outline)
    return described[0] if described else load_device(chosen)
