"""What `ttg` was called at first."""

from irlens.core.reading.traits import Traits, declare

declare("triton_gpu", {"convert_layout": Traits(converts_layout=True)})
