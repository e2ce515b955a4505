"""A layout says how threads will share a tensor, and leaves it in its buffer."""

from irlens.core.ir.bufferizable.model import IREE_MODELS, View
from irlens.core.ir.bufferizable.rewriting import RULES
from irlens.core.iree.bufferizing import passed_on

IREE_MODELS.register("iree_vector_ext.to_layout")(View)
RULES.register("iree_vector_ext.to_layout")(passed_on)
