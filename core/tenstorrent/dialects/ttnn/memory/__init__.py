"""The rules for what each op takes on the device. Importing this registers them."""

from irlens.core.tenstorrent.dialects.ttnn.memory import (  # noqa: F401
    attention,
    convolution,
    elementwise,
    matmul,
    moves,
    norms,
    pooling,
    rearranging,
    reductions,
)
from irlens.core.tenstorrent.runtime.scratch import scratch_of

__all__ = ["scratch_of"]
