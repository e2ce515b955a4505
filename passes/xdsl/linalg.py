"""What xDSL's passes on linalg get wrong."""

from typing import Any

from xdsl.dialects.builtin import AnyFloat, MemRefType, ShapedType
from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.ir import Operation
from xdsl.utils.type import get_element_type_or_self as element_of

from irlens.core.dialects.linalg.reordering import order_obstacle, overlap_obstacle
from irlens.core.dialects.linalg.tile import cut_obstacle
from irlens.core.ir.assembly.causes import XDSL_FAILURES
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.overlap import Overlap
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.tiling import Cut
from irlens.passes.xdsl.mending import Attempt, guards, mends


def _misread(model: Structured) -> str | None:
    """xDSL has its own idea of each named op, which ignores some of MLIR's attributes."""
    op = model.op
    if not isinstance(op, LinalgStructuredOperation):
        return "xDSL does not know its loops"
    try:
        maps = tuple(each.data for each in op.get_indexing_maps())
        iterators = tuple(each.data.value for each in op.get_iterator_types())
    except XDSL_FAILURES:
        return "xDSL does not know its loops"
    if (maps, iterators) != (model.indexing_maps, model.iterators):
        return "xDSL would give it other indexing maps than it has"
    if any(inner.name == "linalg.index" and inner.parent is not model.body for inner in op.walk()):
        return "it has a `linalg.index` in a nested region"
    return None


@guards("convert-linalg-to-loops", "LowerLinalgStructuredOpPattern", "linalg.*")
@guards("linalg-generalize-named-ops", "GeneralizeNamedOpPattern", "linalg.*")
def _by_its_maps(op: Operation, overlap: Overlap) -> str | None:
    model = structured(op)
    return _misread(model) if model else None


@guards("test-linalg-tiling", "TileLinalgFromAttributePattern", "linalg.*")
def _tile(op: Any, overlap: Overlap) -> str | None:
    model, given = structured(op), op.attributes.get("test_tile_sizes")
    if not model or given is None or not isinstance(op, LinalgStructuredOperation):
        return None
    if any(isinstance(each, ShapedType) and not each.has_static_shape() for each in op.operand_types):
        return "the pass takes only static shapes"
    sizes = {loop: size for loop, size in enumerate(given.get_values()[: len(model.iterators)]) if size}
    cause = _misread(model) or cut_obstacle(model, {loop: Cut(size) for loop, size in sizes.items()})
    return cause or order_obstacle(model, sizes) or overlap_obstacle(model, overlap)


@guards("linalg-fuse-multiply-add", "FuseMultiplyAddPass", "linalg.mul")
def _fuse_multiply_add(op: Operation, overlap: Overlap) -> str | None:
    users = [use.operation for result in op.results for use in result.uses]
    sums = [user for user in users if user.name == "linalg.add"]
    types = [type_ for each in (op, *sums) for type_ in each.operand_types]
    if sums and not all(
        isinstance(each, ShapedType) and each.get_num_dims() == 1 and isinstance(element_of(each), AnyFloat)
        for each in types
    ):
        return "the pass takes only floats in one dimension"
    return None


@guards("test-vectorize-matmul", "VectorizeMatmulOp", "linalg.matmul")
def _vectorize(op: Any, overlap: Overlap) -> str | None:
    if all(isinstance(each, MemRefType) for each in op.operand_types):
        elements = {each.element_type for each in op.operand_types}
        if len(elements) > 1 or not isinstance(elements.pop(), AnyFloat):
            return "the pass takes only floats of one type"
        if any(Layout.of(each).strides[-1] != 1 for each in op.operand_types[1:]):
            return "its rows may not be contiguous"
        if any(overlap.possible(each, op.operands[2]) for each in op.operands[:2]):
            return "its output may overlap an input"
    return None


@guards("convert-linalg-to-memref-stream", "ConvertGenericOpPattern", "linalg.generic")
def _to_stream(op: Operation, overlap: Overlap) -> str | None:
    model = structured(op)
    if model and None in model.loop_ranges():
        return "the pass takes only static shapes"
    if model and list(model.iterators) != sorted(model.iterators):
        return "the pass needs the parallel loops before the reductions"
    if any(inner.name == "linalg.index" for inner in op.walk()):
        return "a stream has no `linalg.index`"
    return overlap_obstacle(model, overlap) if model else None


@mends("convert-linalg-to-memref-stream", "ConvertYieldOpPattern", "linalg.yield")
def _stream_yield(attempt: Attempt) -> None:
    """xDSL would change it in the ops that stay, too."""
    if attempt.op.parent_op().name == "memref_stream.generic":
        attempt.rewrite()
