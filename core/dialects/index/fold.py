"""Folds the `index` dialect, with the rules of `arith`."""

from xdsl.ir import Operation

from irlens.core.dialects.arith.fold import integer_cast, integer_result
from irlens.core.dialects.index.ops import BINARY
from irlens.core.ir.folding.folder import FOLDS, Folder

FOLDS.register("index.casts", "index.castu")(integer_cast)


@FOLDS.register(*(f"index.{name}" for name in BINARY.split()))
def _binary(op: Operation, folder: Folder) -> bool:
    result = integer_result(f"{op.name.removeprefix('index.')}i", op)
    return result is not None and folder.replace(op, result)
