"""What the `nvgpu` ops do."""

from irlens.core.reading.traits import Copy, Traits

TRAITS = {"device_async_copy": Traits(copy=Copy.RANGE)}
