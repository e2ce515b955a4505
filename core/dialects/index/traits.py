"""What the `index` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("index", {"*": PURE})
