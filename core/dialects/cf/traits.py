"""What the `cf` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"br cond_br switch": PURE}
