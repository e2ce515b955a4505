"""What the `affine` ops do."""

from irlens.core.reading.traits import LOAD, NO_EFFECT, PURE, STORE, YIELD, Copy, Flow, Traits, reads, writes

TRAITS = {
    "apply min max delinearize_index linearize_index": PURE,
    "for": Traits(NO_EFFECT, flow=Flow.FOR),
    "parallel": Traits(NO_EFFECT, flow=Flow.PARALLEL),
    "if": Traits(NO_EFFECT, flow=Flow.CONDITION),
    "yield": YIELD,
    "load": LOAD,
    "vector_load": reads(0),
    "store": STORE,
    "vector_store": writes(1),
    "dma_start": Traits(copy=Copy.RANGE),
}
