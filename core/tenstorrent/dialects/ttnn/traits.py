"""What the `ttnn` ops do, worked out from their rows in `facts.py`. A TTNN tensor is a buffer."""

from functools import partial

from irlens.core.reading.traits import NO_EFFECT, PURE, TRAITS, MemoryEffects, Traits, declare
from irlens.core.tenstorrent.ops import COMPUTE, CREATIONS, DEALLOCATIONS, LAYOUT_OPS, has_destination


def making_a_tensor(name: str) -> Traits:
    is_empty = name == "ttnn.empty"
    return Traits(
        NO_EFFECT,
        storage="heap" if is_empty else "tensor",
        is_empty=is_empty,
        converts_layout=name in LAYOUT_OPS,
        has_destination=partial(has_destination, name),
    )


for _name in (*(f"ttnn.{name}" for name in COMPUTE), *CREATIONS, *LAYOUT_OPS):
    if _name.startswith("ttnn."):
        TRAITS.register(_name)(making_a_tensor(_name))
TRAITS.register(*DEALLOCATIONS)(Traits(MemoryEffects(frees=(0,))))
declare("ttnn", {"get_device": PURE})
