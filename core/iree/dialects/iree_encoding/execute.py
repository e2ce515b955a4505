"""An encoding says how a tensor will be laid out, and leaves its elements as they are."""

from irlens.core.iree.dialects.util.execute import pass_on
from irlens.core.simulator.code import OPAQUE_EXECUTION

OPAQUE_EXECUTION.register("iree_encoding.set_encoding", "iree_encoding.unset_encoding")(pass_on)
