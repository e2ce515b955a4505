"""Imports, exports and barriers of tensors are left to Stream."""

from irlens.core.ir.bufferizable.model import IREE_MODELS
from irlens.core.iree.bufferizing import OnTheHost

IREE_MODELS.register("hal.*")(OnTheHost)
