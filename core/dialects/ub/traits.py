"""What the `ub` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"poison": PURE}
