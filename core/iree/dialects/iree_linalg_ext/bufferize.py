"""These ops are in destination-passing style."""

from irlens.core.ir.bufferizable.model import IREE_MODELS
from irlens.core.ir.bufferizable.rewriting import RULES
from irlens.core.iree.bufferizing import DestinationStyle, in_place

IREE_MODELS.register("iree_linalg_ext.*")(DestinationStyle)
RULES.register("iree_linalg_ext.*")(in_place)
