"""What the `util` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"cmp.eq cmp.ne null": PURE}
