"""What the `flow` ops do."""

from irlens.core.reading.traits import Copy, Flow, Traits, declare

declare("flow", {"tensor.clone": Traits(copy=Copy.RANGE), "dispatch.region": Traits(flow=Flow.ONCE)})
