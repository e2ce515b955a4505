"""What the `flow` ops do."""

from irlens.core.reading.traits import Copy, Flow, Traits

TRAITS = {"tensor.clone": Traits(copy=Copy.RANGE), "dispatch.region": Traits(flow=Flow.ONCE)}
