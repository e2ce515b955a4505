"""What the `nvgpu` ops do."""

from irlens.core.reading.traits import Copy, Traits, declare

declare("nvgpu", {"device_async_copy": Traits(copy=Copy.RANGE)})
