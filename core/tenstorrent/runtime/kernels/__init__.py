"""What TTIR and TTNN ops compute. A kernel may give any NumPy type: its caller rounds to the result's."""

from irlens.core.tenstorrent.runtime.kernels import (
    elementwise,  # noqa: F401
    products,  # noqa: F401
    reductions,  # noqa: F401
    shapes,  # noqa: F401
)
from irlens.core.tenstorrent.runtime.kernels.call import KERNELS, Call, Kernel

__all__ = ["Call", "kernel_for"]


def kernel_for(name: str) -> Kernel | None:
    return KERNELS.get(name.partition(".")[2])
