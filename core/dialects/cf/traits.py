"""What the `cf` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("cf", {"br cond_br switch": PURE})
