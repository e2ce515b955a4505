"""What Triton's GPU ops do."""

from irlens.core.reading.traits import Traits

TRAITS = {"local_alloc": Traits(storage="stack"), "convert_layout": Traits(converts_layout=True)}
