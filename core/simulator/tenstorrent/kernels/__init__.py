"""What TTIR and TTNN ops compute. A kernel may give any NumPy type: its caller rounds to the result's."""

from irlens.core.simulator.tenstorrent.kernels import elementwise, products, reductions, shapes  # noqa: F401
from irlens.core.simulator.tenstorrent.kernels.call import KERNELS, Call, Kernel

__all__ = ["Call", "kernel_for"]


def kernel_for(name: str) -> Kernel | None:
    return KERNELS.get(name.partition(".")[2])
