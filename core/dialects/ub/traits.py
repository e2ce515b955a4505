"""What the `ub` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("ub", {"poison": PURE})
