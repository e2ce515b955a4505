"""Vector transfers look through casts."""

from xdsl.ir import Operation

from irlens.core.ir.folding import shapes
from irlens.core.ir.folding.folder import FOLDS, Folder

FOLDS.register("vector.transfer_read")(shapes.look_through_casts)


@FOLDS.register("vector.transfer_write")
def _write(op: Operation, folder: Folder) -> bool:
    if not shapes.look_through_casts(op, folder):
        return False
    for result in op.results:
        shapes.retype(result, op.operands[1].type)
    return True
