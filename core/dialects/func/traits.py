"""What the `func` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("func", {"constant return": PURE})
