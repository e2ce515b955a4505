"""What the `llvm` ops do."""

from irlens.core.reading.traits import Copy, Traits

TRAITS = {"alloca": Traits(storage="stack"), "intr.memcpy intr.memmove": Traits(copy=Copy.RANGE)}
