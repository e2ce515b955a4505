"""What the `index` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"*": PURE}
