"""A device as the attributes with which tt-mlir describes one."""

from irlens.core.records.device import Device
from irlens.core.tenstorrent.dtypes import DTYPES
from irlens.core.tenstorrent.syntax import Syntax

_TILE_SIZES = "[4x16, 16x16, 32x16, 4x32, 16x32, 32x32]"
_DRAM_PAGE_2024 = 8192


def spell_system(device: Device, syntax: Syntax) -> str:
    is_2024 = syntax.core == "tt"
    dtypes = [name for name in DTYPES if name != "i1" and not (is_2024 and name == "si32")]
    chip = {
        "arch": "<blackhole>" if device.name.startswith("blackhole") else "<wormhole_b0>",
        "grid": f"{device.rows}x{device.columns}",
        **({} if is_2024 else {"coord_translation_offsets": "18x18"}),
        "l1_size": device.l1.size,
        "num_dram_channels": device.dram_banks,
        "dram_channel_size": device.dram.size,
        "noc_l1_address_align_bytes": device.l1.alignment,
        "pcie_address_align_bytes": device.dram.alignment,
        "noc_dram_address_align_bytes": device.dram.alignment,
        "l1_unreserved_base": device.l1.reserved_base,
        "erisc_l1_unreserved_base": 1024,
        "dram_unreserved_base": device.dram.reserved_base,
        "dram_unreserved_end": device.dram.size,
        **({"physical_cores": _physical_cores(device)} if is_2024 else {}),
        "supported_data_types": f"[{', '.join(f'<{name}>' for name in dtypes)}]",
        "supported_tile_sizes": _TILE_SIZES,
        **({} if is_2024 else _newer_keys(device)),
    }
    cpus = "" if is_2024 else '[{role = host, target_triple = "x86_64-pc-linux"}], '
    fields = ", ".join(f"{key} = {value}" for key, value in chip.items())
    return f"#{syntax.core}.system_desc<{cpus}[{{{fields}}}], [0], [{3 if is_2024 else 1} : i32], [0x0x0x0]>"


def _physical_cores(device: Device) -> str:
    workers = ", ".join(f"{core.y}x{core.x}" for core in device.cores)
    banks = ", ".join(f"{device.rows + bank % 3}x{bank // 3}" for bank in range(device.dram_banks))
    return f"{{worker = [{workers}] dram = [{banks}]}}"


def _newer_keys(device: Device) -> dict[str, object]:
    """irlens models none of these; tt-mlir's parser wants them all the same."""
    workers = f"[{', '.join(f'({core.y}, {core.x})' for core in device.cores[: device.dram_banks])}]"
    return {
        "dst_physical_size_tiles": 16,
        "num_cbs": 32,
        "num_compute_threads": 1,
        "num_datamovement_threads": 2,
        "dram_grid": f"1x{device.dram_banks}",
        "dram_bank_to_logical_worker_noc0": workers,
        "dram_bank_to_logical_worker_noc1": workers,
    }


def spell_device(device: Device, syntax: Syntax) -> str:
    """The maps take an element to its chip, its core or bank, and its offset there."""
    grid, banks = f"{device.rows}x{device.columns}", device.dram_banks
    if syntax.has_destinations:
        inputs, page, base = "(d0, d1)[s0, s1]", str(_DRAM_PAGE_2024), ""
        shard = f"(d0 floordiv s0) * {device.columns} + d1 floordiv s1"
        within = "(d0 mod s0) * s1 + d1 mod s1"
        offset = f"(({shard}) * (s1 * s0) + {within})"
        l1_map = f"{inputs} -> (0, d0 floordiv s0, d1 floordiv s1, {within})"
    else:
        inputs, page, base = "(d0, d1, d2)[s0, s1, s2, s3, s4, s5, s6]", "s4", " + s5"
        offset = "((d0 * s1 + d1) * (s2 * (s3 * s6)) + d2)"
        l1_map = "(d0, d1, d2)[s0] -> (0, d0, d1, d2 + s0)"
    number = f"({offset} floordiv {page})"
    address = f"({number} floordiv {banks}) * {page} + {offset} mod {page}{base}"
    if syntax.core == "tt":
        grids = f"workerGrid = #tt.grid<{grid}, (d0, d1) -> (0, d0, d1)>"
    else:
        maps = (
            "virt_to_physical_map = (d0, d1) -> (0, d0, d1), physical_to_virt_map = (d0, d1, d2) -> (d1, d2)"
        )
        grids = f"workerGrid = #ttcore.grid<{grid}, {maps}>, dramGrid = #ttcore.grid<1x{banks}>"
    dram_map = f"{inputs} -> (0, 0, {number} mod {banks}, {address})"
    fields = f"{grids}, l1Map = {l1_map}, dramMap = {dram_map}, meshShape = 1x1, chipIds = [0]"
    return f"#{syntax.core}.device<{fields}>"
