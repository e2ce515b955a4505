"""What `ttg` was called at first."""

from irlens.core.reading.traits import Traits

TRAITS = {"convert_layout": Traits(converts_layout=True)}
