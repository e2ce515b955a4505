"""What the `vector` ops do."""

from irlens.core.reading.traits import ARITHMETIC, NO_EFFECT, PURE, Traits, reads, writes

TRAITS = {
    "*": Traits(NO_EFFECT, only_on_values=True),
    "contract outerproduct reduction multi_reduction": ARITHMETIC,
    "mask yield": PURE,
    "load maskedload expandload gather transfer_read": reads(0),
    "maskedstore compressstore scatter": writes(0),
    "store transfer_write": writes(1),
    "type_cast": Traits(NO_EFFECT, view="other"),
}
