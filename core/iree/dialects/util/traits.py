"""What the `util` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("util", {"cmp.eq cmp.ne null": PURE})
