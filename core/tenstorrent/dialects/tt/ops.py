"""What `ttcore` was called until June 2025."""

from irlens.core.tenstorrent.dialects.ttcore.ops import core_ops

OPS = list(core_ops("tt"))
