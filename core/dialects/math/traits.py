"""What the `math` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("math", {"*": PURE})
