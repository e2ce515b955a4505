"""What the `iree_codegen` ops do."""

from irlens.core.reading.traits import PURE, reads, writes

TRAITS = {"load_from_buffer": reads(0), "store_to_buffer": writes(1), "index_hint": PURE}
