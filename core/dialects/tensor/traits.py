"""What the `tensor` ops do."""

from irlens.core.reading.traits import NO_EFFECT, PURE, Traits

TRAITS = {
    "*": PURE,
    "empty": Traits(NO_EFFECT, is_empty=True, takes_sizes=True),
    "extract": Traits(NO_EFFECT, element="load"),
    "insert": Traits(NO_EFFECT, element="store"),
    "pack unpack": Traits(NO_EFFECT, converts_layout=True),
}
