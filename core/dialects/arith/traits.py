"""What the `arith` ops do."""

from irlens.core.reading.traits import ARITHMETIC, NO_EFFECT, Traits

TRAITS = {"*": ARITHMETIC, "select": Traits(NO_EFFECT, selects=True)}
