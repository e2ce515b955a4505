"""What the `builtin` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"unrealized_conversion_cast": PURE}
