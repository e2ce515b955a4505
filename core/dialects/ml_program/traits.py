"""What the `ml_program` ops do."""

from irlens.core.reading.traits import PURE, declare

declare("ml_program", {"global global_load_const": PURE})
