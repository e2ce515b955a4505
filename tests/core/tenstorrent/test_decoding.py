from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlens.core.reading.scanner import outline_of
from irlens.core.records.source import InputError
from irlens.core.simulator.device import load_device
from irlens.core.tenstorrent.decoding import decode_memory_config, decode_type
from irlens.core.tenstorrent.dtypes import DTYPES
from irlens.core.tenstorrent.layout import DRAM, HOST, L1, MemoryConfig, TensorSpec
from irlens.core.tenstorrent.sizes import footprint
from irlens.core.tenstorrent.spelling import spell_request
from irlens.core.tenstorrent.syntax import CURRENT, OCTOBER_2024, syntax_of
from irlens.core.tenstorrent.system import device_in
from irlens.core.tenstorrent.system_spelling import spell_system
from support.tenstorrent import spell_type

DEVICE = load_device()
OLD = replace(OCTOBER_2024, encoding="ttnn_layout", memory_config="shard shape")
PERIODS = [
    OCTOBER_2024,
    replace(OCTOBER_2024, encoding="bare kind"),
    OLD,
    replace(CURRENT, has_core_ranges=False),
]
SHARDED = [
    MemoryConfig("l1", f"{kind}_sharded", grid) for kind, grid in (("height", (9, 1)), ("block", (3, 2)))
]
SPECS = st.builds(
    TensorSpec,
    st.lists(st.integers(1, 300), max_size=4).map(tuple),
    st.sampled_from([dtype for dtype in DTYPES.values() if not dtype.is_block_float]),
    st.booleans(),
    st.sampled_from([HOST, DRAM, L1, *SHARDED]),
)


@pytest.mark.parametrize("syntax", PERIODS)
@given(spec=SPECS)
def test_what_is_spelled_decodes_to_the_same(spec, syntax):
    assert decode_type(spell_type(spec, syntax, DEVICE)).spec == spec
    assert (
        decode_memory_config(spell_request(spec, syntax, DEVICE)["memory_config"], spec.memory) == spec.memory
    )


def test_a_padded_block_sharded_tensor_is_spelled_as_tt_mlir_does():
    spec = TensorSpec((2, 70, 256), DTYPES["bf16"], True, SHARDED[1])
    assert spell_type(spec, CURRENT, DEVICE) == (
        "tensor<2x70x256xbf16, #ttnn.ttnn_layout<(d0, d1, d2) -> (d0 * 96 + d1, d2), <3x2>, "
        "memref<2x4x!ttcore.tile<32x32, bf16>, #ttnn.buffer_type<l1>>, <block_sharded>, "
        "core_ranges = <[#ttnn.core_range<(0,0), (1,2)>]>>>"
    )
    assert footprint(spec, DEVICE).bytes_per_bank == 16_384


@pytest.mark.parametrize(
    "type",
    [
        "tensor<?x4xf32>",
        "tensor<4xcomplex<f32>>",
        "tensor<4xf32, #ttcore.metal_layout<undef, l1>>",
        "memref<4xf32>",
    ],
)
def test_types_outside_the_model(type):
    assert decode_type(type) is None


def test_the_period_is_told_by_code_and_not_by_comments():
    assert syntax_of('// #tt.layout<\n%0 = "ttir.exp"(%x)') == CURRENT
    assert syntax_of('// ttcore.device\n%0 = tensor.empty()\n"ttir.exp"(%x, %0)') == OCTOBER_2024


def test_a_system_description_gives_the_device():
    text = f"\n#d = {spell_system(load_device(), OCTOBER_2024)}"
    device = device_in(outline_of(text.replace("grid = 8x8", "grid = 7x8")))
    assert (device.columns, device.rows, device.l1.reserved_base, device.dram_banks) == (
        8,
        7,
        load_device().l1.reserved_base,
        12,
    )
    with pytest.raises(InputError, match=r"2:\d+: error: this system description has no usable L1"):
        device_in(outline_of(text.replace("l1_size = 1499136", "l1_size = 16")))


@pytest.mark.parametrize("syntax", [OCTOBER_2024, CURRENT])
def test_a_written_description_reads_back(syntax):
    device = load_device("blackhole")
    assert replace(device_in(outline_of(f"#d = {spell_system(device, syntax)}")), name="blackhole") == device
