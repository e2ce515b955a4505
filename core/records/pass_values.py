"""Values worth trying for a pass option, and the passes that make their L1 peaks mean something."""

import re
from collections.abc import Sequence

from irlens.core.records.steps import PassSpec

_NUMBERS = re.compile(r"\d{1,9}(?:,\d{1,9})*")
_FACTORS = (0.25, 0.5, 1, 2, 4)
_MOST_LEVELS = 8
_NAME_AN_OP = ("producer", "consumer", "op")  # a number there is a line
_INTO_L1 = (
    PassSpec("one-shot-bufferize", (("bufferize-function-boundaries", None),)),
    PassSpec("promote-to-l1"),
    PassSpec("buffer-deallocation"),
)


def nearby_values(spec: PassSpec, option: str) -> list[str]:
    """Numbers from a quarter to four times the present ones, the first levels, or a flag's two values."""
    value = dict(spec.options).get(option, "")
    if value in (None, "true", "false"):
        return ["false", "true"]
    if value is None or option in _NAME_AN_OP or not _NUMBERS.fullmatch(value):
        return []
    numbers = [int(each) for each in value.split(",")]
    if option == "level":
        return [str(level) for level in range(1, min(max(numbers[0] + 1, 3), _MOST_LEVELS) + 1)]
    scaled = (",".join(str(each and max(1, int(each * factor))) for each in numbers) for factor in _FACTORS)
    return list(dict.fromkeys(scaled))


def passes_into_l1(passes: Sequence[PassSpec]) -> list[PassSpec]:
    """What has to follow a pipeline that tiles or fuses, for its tiles to be staged in L1."""
    names = {spec.name for spec in passes}
    has_tiles = any(name.startswith(("tile-", "fuse-")) for name in names)
    if not has_tiles or "promote-to-l1" in names:
        return []
    return [spec for spec in _INTO_L1 if spec.name not in names]
