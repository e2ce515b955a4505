"""What ops compute. A kernel may give any NumPy type: its caller rounds to the result's.

A TTIR op has the kernel of its name, so those that only TTIR has are here too, beside their kin.
"""

from irlens.core.tenstorrent.dialects.ttnn.values import (
    attention,
    elementwise,
    lookups,
    products,
    reductions,
    shapes,
    windows,
)

__all__ = ["attention", "elementwise", "lookups", "products", "reductions", "shapes", "windows"]
