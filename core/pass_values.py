"""Values worth trying for a pass option."""

import re

from irlens.core.records.steps import PassSpec

_NUMBERS = re.compile(r"\d{1,9}(?:,\d{1,9})*")
_FACTORS = (0.25, 0.5, 1, 2, 4)


def nearby_values(spec: PassSpec, option: str) -> list[str]:
    """Numbers from a quarter to four times the present ones, or both values of a flag; else none."""
    value = dict(spec.options).get(option, "")
    if value in (None, "true", "false"):
        return ["false", "true"]
    if value is None or not _NUMBERS.fullmatch(value):
        return []
    numbers = [int(each) for each in value.split(",")]
    scaled = (",".join(str(each and max(1, int(each * factor))) for each in numbers) for factor in _FACTORS)
    return list(dict.fromkeys(scaled))
