"""Drops needless copies, and gives structured ops their operands' static sizes."""

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from irlens.core.ir.folding import shapes
from irlens.core.ir.folding.folder import FOLDS, Folder
from irlens.core.ir.semantics.buffer_views import same_view
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.types import shape_of


@FOLDS.register("linalg.*")
def _structured(op: Operation, folder: Folder) -> bool:
    precise = list(map(shapes.uncast, op.operands))
    may_copy, has_casts = op.name in ("linalg.generic", "linalg.copy"), precise != list(op.operands)
    model = structured(op) if may_copy or has_casts else None
    if model and may_copy and _needless_copy(model, folder):
        return True
    return bool(model and has_casts and _take_static_operands(model, precise, folder))


def _needless_copy(model: Structured, folder: Folder) -> bool:
    """A `linalg.copy` between tensors stays: it is how a program asks for a buffer of its own."""
    op, end = model.op, model.body.first_op
    if end is None or end.next_op:
        return False
    if "reduction" in model.iterators or not model.indexing_maps[0].is_projected_permutation():
        return False
    if len(set(model.indexing_maps)) != 1 or not all(x.owner is model.body for x in end.operands):
        return False
    sources: list[SSAValue] = [op.operands[model.body.args.index(value)] for value in end.operands]
    if not op.results:
        return all(map(same_view, sources, model.outputs)) and folder.replace(op)
    is_plain = op.name == "linalg.generic" and [source.type for source in sources] == list(op.result_types)
    return is_plain and folder.replace(op, *sources)


def _take_static_operands(model: Structured, precise: list[SSAValue], folder: Folder) -> bool:
    op = model.op
    sizes: dict[AffineExpr, int | None] = {}
    for operand, indexing in zip(precise, model.indexing_maps, strict=True):
        for result, size in zip(indexing.results, shape_of(operand), strict=False):
            is_given = isinstance(result, AffineDimExpr) and size is not None
            if is_given and sizes.setdefault(result, size) != size:
                return False  # undefined if it runs, but invalid if the types say so
    op.operands = precise
    for value, output in zip(op.results, precise[len(model.inputs) :], strict=False):
        shapes.retype(value, output.type)
    return True
