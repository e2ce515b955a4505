"""What the `ml_program` ops do."""

from irlens.core.reading.traits import PURE

TRAITS = {"global global_load_const": PURE}
