"""What the `tensor` ops do."""

from irlens.core.reading.traits import NO_EFFECT, PURE, Traits

TRAITS = {
    "*": PURE,
    "empty": Traits(NO_EFFECT, is_empty=True),
    "pack unpack": Traits(NO_EFFECT, converts_layout=True),
}
