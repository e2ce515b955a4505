"""What the `ttir` ops do. Nearly all only compute values."""

from irlens.core.reading.traits import NO_EFFECT, UNKNOWN, Traits
from irlens.core.tenstorrent.dialects.ttnn.traits import making_a_tensor
from irlens.core.tenstorrent.ops import IN_PLACE

TRAITS = {
    "*": Traits(NO_EFFECT, only_on_values=True),
    **{name.partition(".")[2]: UNKNOWN for name in IN_PLACE},
    # Two of these differ, even on the same operands.
    "empty": Traits(NO_EFFECT, storage="tensor", is_empty=True),
    "rand dropout": Traits(NO_EFFECT, storage="tensor"),
    "to_layout": making_a_tensor("ttir.to_layout"),
}
