"""What the `linalg` ops do."""

from irlens.core.reading.traits import NO_EFFECT, PURE, Copy, MemoryEffects, Traits, writes

_INTO_SECOND = MemoryEffects(reads=(0,), writes=(1,))

TRAITS = {
    "*": Traits(destination_style=True),
    "copy": Traits(destination_style=True, copy=Copy.WHOLE),
    "generic": Traits(destination_style=True, copy=Copy.IF_IDENTITY),
    "index": Traits(NO_EFFECT, is_loop_index=True),
    "yield init_tensor": PURE,
    "winograd_filter_transform winograd_input_transform winograd_output_transform": PURE,
    "softmax": Traits(_INTO_SECOND),
    "pack unpack": Traits(_INTO_SECOND, converts_layout=True),
    "fill_rng_2d": writes(3),
}
