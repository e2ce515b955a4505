"""The rules that tensors and buffers share: sizes that become static, and casts that fold away."""

from collections.abc import Sequence

from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import DenseArrayBase, MemRefType, NoneAttr, TensorType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from irlens.core.ir.assembly.syntax import segment_sizes
from irlens.core.ir.building.editing import redirect
from irlens.core.ir.building.types import resized
from irlens.core.ir.folding.folder import Folder
from irlens.core.ir.semantics.constants import folded, integer_of, made_by
from irlens.core.ir.semantics.index_formulas import Unknown
from irlens.core.ir.semantics.index_sources import extent_formula, updated_value
from irlens.core.ir.semantics.memref_layouts import Layout, Size
from irlens.core.ir.semantics.windows import Index, Span, Window, kept_dims, window_of
from irlens.core.ir.types import shape_of
from irlens.core.ir.verbatim import TextLayout
from irlens.core.reading.traits import traits_of

CASTS = ("tensor.cast", "memref.cast")


def facts_of(type: Attribute) -> tuple[Size, ...] | None:
    """The sizes, and a buffer's offset and strides. None without a rank or with an unknown layout."""
    if isinstance(type, TensorType):
        return Layout.of(type).shape
    if not isinstance(type, MemRefType) or isinstance(type.layout, TextLayout):
        return None
    layout = Layout.of(type)
    return *layout.sizes, layout.offset, *layout.strides


def _paired(first: Attribute, second: Attribute) -> list[tuple[Size, Size]] | None:
    ours, theirs = facts_of(first), facts_of(second)
    if ours is None or theirs is None or getattr(first, "encoding", 0) != getattr(second, "encoding", 0):
        return None
    return list(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else None


def can_cast(source: Attribute, result: Attribute) -> bool:
    pairs = _paired(source, result)
    return pairs is not None and all(a == b or None in (a, b) for a, b in pairs)


def says_as_much(precise: Attribute, vague: Attribute) -> bool:
    pairs = _paired(precise, vague)
    return pairs is not None and all(b in (a, None) for a, b in pairs)


def uncast(value: SSAValue) -> SSAValue:
    """What the value was before a cast that only lost knowledge."""
    cast = made_by(value, *CASTS)
    return cast.operands[0] if cast and says_as_much(cast.operands[0].type, value.type) else value


def new_cast(value: SSAValue, type: Attribute) -> Operation:
    kind = tensor.CastOp if isinstance(value.type, TensorType) else memref.CastOp
    return kind.create(operands=[value], result_types=[type])


def cast_before(op: Operation, value: SSAValue, type: Attribute, folder: Folder) -> SSAValue:
    return value if value.type == type else folder.add(new_cast(value, type), op)


def retype(value: SSAValue, type: Attribute) -> None:
    """Gives a result or a block argument a more precise type. Its users get it through a cast."""
    if value.type == type:
        return
    old, owner = value.type, value.owner
    name, value = value.name_hint, Rewriter.replace_value_with_new_type(value, type)
    value.name_hint = name
    cast = new_cast(value, old)
    redirect(value, cast.results[0])
    cast.operands = [value]
    if isinstance(owner, Operation):
        cast.location = owner.location
    Rewriter.insert_op(
        cast, InsertPoint.after(owner) if isinstance(owner, Operation) else InsertPoint.at_start(owner)
    )


def look_through_casts(op: Operation, folder: Folder) -> bool:
    """For an op whose results do not depend on the exact types of its operands."""
    operands = list(map(uncast, op.operands))
    if is_changed := operands != list(op.operands):
        op.operands = operands
    return is_changed


def fold_cast(op: Operation, folder: Folder) -> bool:
    source, wanted = op.operands[0], op.results[0].type
    if source.type == wanted:
        return folder.replace(op, source)
    inner = made_by(source, op.name)
    if inner and (inner.operands[0].type == wanted or can_cast(inner.operands[0].type, wanted)):
        op.operands = inner.operands
        return True
    return False


def fold_dim(op: Operation, folder: Folder) -> bool:
    shaped, dim = op.operands[0], integer_of(op.operands[1])
    if dim is None or not 0 <= dim < len(shape_of(shaped)):
        return False
    formula = extent_formula(shaped, dim)
    if formula == Unknown((shaped, dim)):
        return False
    if isinstance(formula, int):
        return folder.replace(op, formula)
    if isinstance(shaped.owner, Operation) and traits_of(shaped.owner.name).takes_sizes:
        return folder.replace(op, shaped.owner.operands[shape_of(shaped)[:dim].count(None)])
    if maker := made_by(shaped, "tensor.extract_slice", "memref.subview"):
        return folder.replace(op, window_of(maker)[kept_dims(maker)[dim]].size)
    earlier = updated_value(shaped)
    if earlier is None or type(earlier.type) is not type(shaped.type):
        return False
    op.operands[0] = earlier
    return True


def fold_rank(op: Operation, folder: Folder) -> bool:
    is_ranked = isinstance(op.operands[0].type, TensorType | MemRefType)
    return is_ranked and folder.replace(op, len(shape_of(op.operands[0])))


def static_size(size: Index) -> Index:
    """A negative size is undefined when it runs, but invalid in a type."""
    number = integer_of(size)
    return size if number is None or number < 0 else number


def fold_allocation(op: Operation, folder: Folder) -> bool:
    """Constant sizes of an op whose operands are its dynamic sizes go into its type."""
    result, given = op.results[0], iter(op.operands)
    shape = shape_of(result)
    if len(op.operands) != shape.count(None) or not isinstance(
        getattr(result.type, "layout", NoneAttr()), NoneAttr
    ):
        return False
    if any(facts_of(value.type) is not None for value in op.operands):
        return False  # a tensor to copy
    sizes = [static_size(next(given)) if size is None else size for size in shape]
    dynamic = [size for size in sizes if not isinstance(size, int)]
    if len(dynamic) == len(op.operands):
        return False
    op.operands = dynamic
    if isinstance(segments := op.properties.get("operandSegmentSizes"), DenseArrayBase):
        op.properties["operandSegmentSizes"] = segment_sizes((len(dynamic), *segments.get_values()[1:]))
    retype(op.results[0], resized(result.type, sizes))
    return True


def static_window(op: Operation) -> Window:
    """The op's window with its constants as numbers."""
    return tuple(Span(static_size(x.offset), static_size(x.size), folded(x.stride)) for x in window_of(op))


def is_in_bounds(window: Window, shape: Sequence[Size]) -> bool:
    """MLIR rejects a slice whose numbers leave its source, even in code that never runs."""
    for span, extent in zip(window, shape, strict=True):
        offset, size, stride = span.offset, span.size, span.stride
        if extent is not None and isinstance(offset, int):
            last = (
                offset + (size - 1) * stride if isinstance(size, int) and isinstance(stride, int) else offset
            )
            if not (0 <= offset < extent and 0 <= last < extent):
                return False
    return True


def is_whole(op: Operation, shaped: SSAValue) -> bool:
    return all(span.is_all_of(shaped, dim) for dim, span in enumerate(window_of(op)))
