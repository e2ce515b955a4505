"""What the `scf` ops do."""

from irlens.core.reading.traits import NO_EFFECT, PURE, YIELD, Flow, Traits

TRAITS = {
    "for": Traits(NO_EFFECT, flow=Flow.FOR),
    "while": Traits(NO_EFFECT, flow=Flow.WHILE),
    "forall foreach_thread": Traits(NO_EFFECT, flow=Flow.FORALL),
    "parallel": Traits(NO_EFFECT, flow=Flow.PARALLEL),
    "if index_switch": Traits(NO_EFFECT, flow=Flow.CONDITION),
    "execute_region forall.in_parallel": Traits(NO_EFFECT, flow=Flow.ONCE),
    "yield condition reduce": YIELD,
    "reduce.return": PURE,
}
