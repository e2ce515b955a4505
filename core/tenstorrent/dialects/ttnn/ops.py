"""TTNN: calls into Tenstorrent's op library. There are hundreds, and nearly all are in generic form."""

from irlens.core.tenstorrent.dialects.ttcore.ops import op_class
from irlens.core.tenstorrent.dialects.ttir.ops import SoftmaxOp

OPS = [op_class("ttnn.softmax", base=SoftmaxOp)]
fallback_op = op_class
