"""What the `arith` ops do."""

from irlens.core.reading.traits import NO_EFFECT, PURE, Traits, declare

declare("arith", {"*": PURE, "select": Traits(NO_EFFECT, selects=True)})
