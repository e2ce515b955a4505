"""What the `builtin` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("builtin", {"unrealized_conversion_cast": PURE})
