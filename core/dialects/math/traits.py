"""What the `math` ops do."""

from irlens.core.reading.traits import ARITHMETIC

TRAITS = {"*": ARITHMETIC}
