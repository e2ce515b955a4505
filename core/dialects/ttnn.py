"""TTNN: calls into Tenstorrent's op library. Those that are not listed load as opaque ops.

None is pure, since each allocates its result and a later op may free it.
"""

from irlens.core.dialects.ttcore import op_class
from irlens.core.dialects.ttir import SoftmaxOp
from irlens.core.tenstorrent.ops import COMPUTE, CREATIONS, DEALLOCATIONS, LAYOUT_OPS

_NAMES = {*(f"ttnn.{name}" for name in COMPUTE), *CREATIONS, *DEALLOCATIONS, *LAYOUT_OPS, "ttnn.get_device"}

OPS = [
    op_class("ttnn.softmax", base=SoftmaxOp),
    *(op_class(name) for name in sorted(_NAMES - {"ttnn.softmax", "ttir.to_layout"})),
]
