"""What the `complex` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"*": PURE}
