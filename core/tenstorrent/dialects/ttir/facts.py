"""One row for each op that only TTIR has. The others have the row of the TTNN op of their name."""

from irlens.core.tenstorrent.dialects.ttnn.facts import Facts, rows

TTIR: dict[str, Facts] = {
    **rows("broadcast reduce_and reduce_or squeeze unsqueeze", Facts(1)),
    "dot_general": Facts(2),
    "gather": Facts(2, row_major=(0, 1), unsigned=(1,)),
}
