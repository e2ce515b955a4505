"""What the `bufferization` ops do."""

from irlens.core.reading.traits import NO_EFFECT, PURE, Copy, MemoryEffects, Traits, reads, writes

TRAITS = {
    "alloc_tensor": Traits(NO_EFFECT, storage="tensor", takes_sizes=True),
    "clone": Traits(MemoryEffects(reads=(0,)), storage="heap", copy=Copy.WHOLE),
    "dealloc": Traits(MemoryEffects(frees="memrefs")),
    "dealloc_tensor": Traits(MemoryEffects(frees=(0,))),
    "materialize_in_destination": writes(1),
    "to_buffer to_memref": PURE,
    "to_tensor": reads(0),
}
