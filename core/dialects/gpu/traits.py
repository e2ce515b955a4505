"""What the `gpu` ops do."""

from irlens.core.reading.traits import Copy, MemoryEffects, Traits

TRAITS = {
    "alloc": Traits(storage="heap"),
    "dealloc": Traits(MemoryEffects(frees=(-1,))),
    "memcpy": Traits(MemoryEffects(reads=(-1,), writes=(-2,)), copy=Copy.WHOLE_TO_FIRST),
}
