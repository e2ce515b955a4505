"""TTIR. Its tensors take device memory once they have a layout."""

from irlens.core.simulator.code import EXECUTION
from irlens.core.tenstorrent.dialects.ttnn.execute import tensor_op

EXECUTION.register("ttir.*")(tensor_op)
