"""What the `iree_encoding` ops do."""

from irlens.core.reading.traits import Traits

TRAITS = {"set_encoding unset_encoding": Traits(converts_layout=True)}
