"""What the `ttnn` ops do, worked out from their rows in `facts.py`. A TTNN tensor is a buffer."""

from functools import partial

from irlens.core.reading.traits import NO_EFFECT, PURE, MemoryEffects, Traits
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


_MAKERS = COMPUTE | {
    name.removeprefix("ttnn.") for name in (*CREATIONS, *LAYOUT_OPS) if name.startswith("ttnn.")
}
TRAITS = {
    **{name: making_a_tensor(f"ttnn.{name}") for name in _MAKERS},
    **{name.removeprefix("ttnn."): Traits(MemoryEffects(frees=(0,))) for name in DEALLOCATIONS},
    "get_device": PURE,
}
