import json

import pytest

from irlens.core.records.device import Core
from irlens.core.simulator.device import load_device
from irlens.core.tenstorrent.decoding import decode_type
from irlens.core.tenstorrent.dtypes import DTYPES
from irlens.core.tenstorrent.layout import DRAM, L1, MemoryConfig, TensorSpec
from irlens.core.tenstorrent.sizes import footprint, shares, tensor_bytes
from irlens.core.tenstorrent.syntax import CURRENT, OCTOBER_2024
from support.tenstorrent import spell_type
from support.tools import case

WORMHOLE = load_device("wormhole")


def measured_spec(entry):
    kind = entry["mem"] if entry["mem"] == "interleaved" else f"{entry['mem']}_sharded"
    memory = MemoryConfig(entry["buf"], kind, tuple(entry.get("grid", (1, 1))))
    spec = TensorSpec(tuple(entry["shape"]), DTYPES[entry["dtype"]], entry["tile"], memory)
    return spec.with_shard(tuple(entry["shard"])) if "shard" in entry else spec


@pytest.mark.parametrize("syntax", [CURRENT, OCTOBER_2024], ids=["current", "2024"])
@pytest.mark.parametrize("name", ["wormhole", "blackhole"])
def test_sizes_read_from_types_are_those_of_the_real_allocator(name, syntax):
    device = load_device(name)
    for entry in json.loads(case(f"tenstorrent/allocator-{name}.json").read_text())["sizes"]:
        spec = decode_type(spell_type(measured_spec(entry), syntax, device)).spec
        assert footprint(spec, device).bytes_per_bank == entry["bytes_per_bank"], entry
        if spec.memory.is_sharded:
            assert sum(share.data_bytes for share in shares(spec, device)) == tensor_bytes(spec), entry


@pytest.mark.parametrize(
    ("shape", "dtype", "tiled", "memory", "wormhole", "blackhole"),
    [
        ((512, 1024), "bf16", True, L1, 16_384, 8_192),
        ((512, 1024), "bf16", True, DRAM, 88_064, 131_072),
        ((2, 3, 33, 65), "f32", True, L1, 4_096, 4_096),
        ((100, 33), "bf16", False, L1, 160, 128),
        ((100, 33), "bf16", False, DRAM, 864, 1_664),
        ((1000, 64), "bf16", True, MemoryConfig("l1", "height_sharded", (8, 1)), 16_384, 16_384),
        ((100, 33), "bf16", False, MemoryConfig("l1", "height_sharded", (4, 1)), 2_016, 2_048),
        ((32, 4096), "bfp_bf8", True, MemoryConfig("l1", "width_sharded", (1, 32)), 4_352, 4_352),
        ((1024, 1024), "f32", True, MemoryConfig("l1", "block_sharded", (8, 8)), 65_536, 65_536),
    ],
)
def test_measured_sizes(shape, dtype, tiled, memory, wormhole, blackhole):
    spec = TensorSpec(shape, DTYPES[dtype], tiled, memory)
    assert footprint(spec, WORMHOLE).bytes_per_bank == wormhole
    assert footprint(spec, load_device("blackhole")).bytes_per_bank == blackhole


def test_padding_of_a_published_out_of_memory_report():
    size = footprint(TensorSpec((1, 256, 3, 25281), DTYPES["bf16"], True, L1), WORMHOLE)
    assert (size.total_bytes, size.bytes_per_bank) == (414_711_808, 6_479_872)


def test_height_shards_fill_the_grid_row_by_row_and_the_last_is_short():
    spec = TensorSpec((300, 8), DTYPES["f32"], False, MemoryConfig("l1", "height_sharded", (11, 1)))
    found = shares(spec, WORMHOLE)
    assert [share.core for share in found[7:]] == [Core(7, 0), Core(0, 1), Core(1, 1), Core(2, 1)]
    assert (found[-1].rows, found[-1].data_bytes) == (range(280, 300), 640)


def test_block_shards_that_hold_nothing_are_left_out():
    spec = TensorSpec((64, 64), DTYPES["bf16"], True, MemoryConfig("l1", "block_sharded", (3, 3)))
    assert [share.core for share in shares(spec, WORMHOLE)] == [(0, 0), (1, 0), (0, 1), (1, 1)]
