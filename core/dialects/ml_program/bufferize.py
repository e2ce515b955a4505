"""A global has a buffer of its own, which only a store may change."""

from xdsl.ir import Operation

from irlens.core.ir.bufferizable.model import MODELS, Model, ReadOnly
from irlens.core.ir.semantics.types import is_tensor

MODELS.register("ml_program.global_load", "ml_program.global_load_const")(ReadOnly)
MODELS.register("ml_program.global_store")(Model)


@MODELS.register("ml_program.global")
class Global(Model):
    def has_work(self, op: Operation) -> bool:
        return is_tensor(op.properties["type"])
