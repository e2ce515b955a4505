"""What the `memref` ops do."""

from irlens.core.reading.traits import (
    LOAD,
    NO_EFFECT,
    PURE,
    STORE,
    YIELD,
    Copy,
    Flow,
    MemoryEffects,
    Traits,
    writes,
)

TRAITS = {
    "alloc": Traits(NO_EFFECT, storage="heap", takes_sizes=True),
    "alloca": Traits(NO_EFFECT, storage="stack", takes_sizes=True),
    "get_global": Traits(NO_EFFECT, storage="global"),
    "realloc": Traits(MemoryEffects(reads=(0,), frees=(0,)), storage="heap"),
    "dealloc": Traits(MemoryEffects(frees=(0,))),
    "load": LOAD,
    "store": STORE,
    "prefetch": writes(0),  # as in MLIR, so that it stays where it is
    "atomic_rmw": Traits(MemoryEffects(reads=(1,), writes=(1,))),
    "generic_atomic_rmw": Traits(MemoryEffects(reads=(0,), writes=(0,))),
    "copy": Traits(MemoryEffects(reads=(0,), writes=(1,)), copy=Copy.WHOLE),
    "dma_start": Traits(copy=Copy.RANGE),
    "cast assume_alignment": Traits(NO_EFFECT, view="same"),
    "subview view reinterpret_cast collapse_shape expand_shape transpose": Traits(NO_EFFECT, view="other"),
    "memory_space_cast extract_strided_metadata": Traits(NO_EFFECT, view="other"),
    "reshape": Traits(MemoryEffects(reads=(1,)), view="other"),  # its shape is in a buffer
    "dim rank extract_aligned_pointer_as_index distinct_objects atomic_yield": PURE,
    "alloca_scope": Traits(NO_EFFECT, flow=Flow.ONCE),
    "alloca_scope.return": YIELD,
}
