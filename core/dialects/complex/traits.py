"""What the `complex` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("complex", {"*": PURE})
