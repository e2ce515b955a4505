"""The barriers that keep IREE from moving reshapes out of a function's body. They compute nothing."""

from irlens.core.iree.dialects.util.execute import pass_on
from irlens.core.simulator.code import OPAQUE_EXECUTION

OPAQUE_EXECUTION.register("iree_tensor_ext.compute_barrier.start", "iree_tensor_ext.compute_barrier.end")(
    pass_on
)
