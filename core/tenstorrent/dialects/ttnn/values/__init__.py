"""What ops compute. A kernel may give any NumPy type: its caller rounds to the result's.

A TTIR op has the kernel of its name, so those that only TTIR has are here too, beside their kin.
"""

from irlens.core.tenstorrent.dialects.ttnn.values import elementwise, products, reductions, shapes

__all__ = ["elementwise", "products", "reductions", "shapes"]
