"""What the `func` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"constant return": PURE}
