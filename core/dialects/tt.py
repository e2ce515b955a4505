"""What `ttcore` was called until June 2025."""

from irlens.core.dialects.ttcore import core_ops

OPS = list(core_ops("tt"))
