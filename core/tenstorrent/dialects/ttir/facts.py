"""One row for each op that only TTIR has. The others have the row of the TTNN op of their name."""

from irlens.core.tenstorrent.dialects.ttnn.facts import TTNN
from irlens.core.tenstorrent.facts import Facts, rows

TTIR: dict[str, Facts] = {
    **rows("broadcast reduce_and reduce_or squeeze unsqueeze", Facts(1)),
    "dot_general": Facts(2),
    **rows("get_dimension_size index index_select pooling reverse", Facts(1)),
    "convolution": TTNN["conv2d"],
    "upsample2d": TTNN["upsample"],
}
