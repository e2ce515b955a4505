"""The shapes, layouts and memory spaces that memref's ops need."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from xdsl.dialects.builtin import NoneAttr, StridedLayoutAttr
from xdsl.ir import Operation

from irlens.core.dialects.memref.ops import ATOMIC_KINDS
from irlens.core.dialects.tensor.verify import dimension, regrouped_shape, reshape, slice_shape
from irlens.core.ir.assembly.symbol_tables import symbol_named
from irlens.core.ir.assembly.verifying import (
    Problems,
    Size,
    Type,
    castable_shapes,
    permutation,
    rule,
    same_elements,
    shaped,
    sizes_in,
    spell_shape,
    type_of,
    typed,
)
from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.verbatim import differ
from irlens.core.reading.types import compatible

typed("memref.load", "memref index ->")
typed("memref.store", "_ memref index ->")
typed("memref.dealloc memref.rank", "anymemref ->")
typed("memref.extract_aligned_pointer_as_index", "anymemref -> index")
rule("memref.dim", "anymemref index -> index")(dimension)


def _placing(memref: Type) -> tuple[Size, ...] | None:
    """The offset, then the strides; None for no rank, or a layout that is not written as strides."""
    if not memref.is_ranked or not isinstance(memref.whole.layout, NoneAttr | StridedLayoutAttr):
        return None
    layout = Layout.of(memref.whole)
    return layout.offset, *layout.strides


def _is_contiguous(memref: Type) -> bool:
    return not memref.is_ranked or not isinstance(memref.whole.layout, StridedLayoutAttr)


def _same_space(source: Type, result: Type) -> Problems:
    spaces = [each.whole.memory_space for each in (source, result)]
    if differ(*spaces) and not any(str(each).startswith("0 :") for each in spaces):
        yield f"needs one memory space, but has {source} and {result}"


def _misplaced(result: Type, expected: Sequence[Size]) -> str:
    offset = "?" if expected[0] is None else expected[0]
    strides = spell_shape(expected[1:])
    return f"has {result} for its result, but strided<{strides}, offset: {offset}> is expected"


def _placed(result: Type, expected: Sequence[Size]) -> Problems:
    """The stride of a dimension of one element says nothing, and versions of MLIR differ on it."""
    if (found := _placing(result)) and 0 not in result.shape:
        wanted = [
            None if size == 1 else each for each, size in zip(expected, (0, *result.shape), strict=True)
        ]
        if not compatible(found, wanted):
            yield _misplaced(result, expected)


@rule("memref.alloc memref.alloca", "index -> memref")
def _allocate(op: Any, *types: Type) -> Problems:
    if isinstance(layout := types[-1].whole.layout, StridedLayoutAttr | NoneAttr):
        open_ = [*layout.get_strides(), layout.get_offset()] if isinstance(layout, StridedLayoutAttr) else []
        if len(op.symbol_operands) != open_.count(None):
            yield f"is given {len(op.symbol_operands)} symbols for the layout of {types[-1]}"


@rule("memref.subview", "memref index -> memref")
def _subview(op: Operation, source: Type, *types: Type) -> Problems:
    result = types[-1]
    yield from slice_shape(op, source, result)
    yield from _same_space(source, result)
    if _placing(source) is None or (found := _placing(result)) is None:
        return
    offsets, sizes, steps = (sizes_in(op, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    ones = [dim for dim, size in enumerate(sizes) if size == 1]
    views = [
        Layout.of(source.whole).sliced(offsets, sizes, steps, dropped)
        for dropped in combinations(ones, source.rank - result.rank)
    ]
    options = [(view.offset, *view.strides) for view in views if view.shape == result.shape]
    # Older versions of MLIR leave open what newer ones work out, but none claims more than is known.
    if not any(all(a is None or a == b for a, b in zip(found, each, strict=True)) for each in options):
        yield _misplaced(result, options[0])


@rule("memref.cast", "anymemref -> anymemref")
def _cast(op: Operation, source: Type, result: Type) -> Problems:
    yield from same_elements(source, result)
    yield from castable_shapes(source, result)
    yield from _same_space(source, result)
    if not source.is_ranked and not result.is_ranked:
        yield "cannot cast between two unranked memrefs"
    if known := _placing(source):
        yield from _placed(result, known)


@rule("memref.memory_space_cast", "anymemref -> anymemref")
def _space_cast(op: Operation, source: Type, result: Type) -> Problems:
    yield from same_elements(source, result)
    yield from shaped("result", result, source.shape)
    if _placing(source) != _placing(result):
        yield f"may change only the memory space, but casts {source} to {result}"


@rule("memref.copy", "anymemref ->")
def _copy(op: Operation, source: Type, target: Type) -> Problems:
    return same_elements(source, target)


@rule("memref.collapse_shape memref.expand_shape", "memref index -> memref")
def _regroup(op: Any, source: Type, *types: Type) -> Problems:
    result = types[-1]
    yield from regrouped_shape(op, source, result)
    yield from _same_space(source, result)
    if _placing(source) is None:
        return
    groups = numbers_of(op, "reassociation")
    layout = Layout.of(source.whole)
    made = (layout.expanded if "expand" in op.name else layout.collapsed)(result.shape, groups)
    if made:
        yield from _placed(result, (made.offset, *made.strides))
    elif None not in (*source.shape, *layout.strides) and 0 not in source.shape:
        yield f"collapses dimensions of {source} that are not contiguous"


@rule("memref.reinterpret_cast", "anymemref index -> memref")
def _reinterpret(op: Operation, source: Type, *types: Type) -> Problems:
    result = types[-1]
    offsets, sizes, strides = (sizes_in(op, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    yield from same_elements(source, result)
    yield from _same_space(source, result)
    if len(offsets) != 1 or len(strides) != result.rank:
        yield f"needs one offset, and a stride for each dimension of {result}"
    yield from shaped("result", result, sizes, loosely=True)
    yield from _placed(result, (*offsets, *strides))


@rule("memref.transpose", "memref -> memref")
def _transpose(op: Any, source: Type, result: Type) -> Problems:
    order = [getattr(each, "position", -1) for each in op.properties["permutation"].data.results]
    yield from permutation("map", order, source.rank)
    yield from same_elements(source, result)
    yield from shaped("result", result, (source.shape[dim] for dim in order))
    if known := _placing(source):
        yield from _placed(result, (known[0], *(known[1 + dim] for dim in order)))


@rule("memref.reshape", "anymemref memref -> anymemref")
def _reshape(op: Operation, source: Type, sizes: Type, result: Type) -> Problems:
    yield from reshape(op, source, sizes, result)
    if not _is_contiguous(result):
        yield f"needs a result without a layout, not {result}"


@rule("memref.view memref.realloc", "memref index -> memref")
def _view(op: Operation, source: Type, *types: Type) -> Problems:
    result, is_view = types[-1], op.name == "memref.view"
    yield from _same_space(source, result)
    if source.rank != 1 or not _is_contiguous(result) or (is_view and str(source.element) != "i8"):
        yield f"cannot make {result} from {source}"
    if (given := len(op.operands) - 1 - is_view) != result.shape.count(None):
        yield f"is given {given} sizes for {result}"
    if not is_view:
        yield from same_elements(source, result)
        yield from shaped("result", result, [None], loosely=True)


@rule("memref.extract_strided_metadata", "memref -> memref index")
def _metadata(op: Operation, source: Type, base: Type, *numbers: Type) -> Problems:
    yield from same_elements(source, base)
    yield from shaped("base", base, ())
    if len(numbers) != 1 + 2 * source.rank:
        yield f"gives an offset, {source.rank} sizes and {source.rank} strides for {source}"


@rule("memref.prefetch memref.generic_atomic_rmw", "memref index ->")
def _at_indices(op: Any, memref: Type, *_: Type) -> Problems:
    if len(op.indices) != memref.rank:
        yield f"has {len(op.indices)} indices for {memref}"


@rule("memref.alloca_scope", "->")
def _scope(op: Operation, *_: Type) -> Problems:
    last = op.regions[0].block.last_op
    if last and last.name == "memref.alloca_scope.return" and last.operand_types != op.result_types:
        yield "has to return a value of the type of each result"


@rule("memref.assume_alignment", "memref ->")
def _alignment(op: Any, *_: Type) -> Problems:
    if (alignment := op.properties["alignment"].value.data) <= 0 or alignment.bit_count() != 1:
        yield f"needs a power of 2, not {alignment}"


@rule("memref.atomic_rmw", "scalar memref index -> scalar")
def _atomic(op: Any, value: Type, target: Type, *types: Type) -> Problems:
    yield from same_elements(value, target, types[-1])
    kind = ATOMIC_KINDS[op.properties["kind"].value.data]
    if kind != "assign" and kind.endswith("f") != (value.number == "float"):
        yield f"cannot do {kind} on {value}"


@rule("memref.global", "->")
def _global(op: Any) -> Problems:
    declared, value = type_of(op.properties["type"]), op.properties.get("initial_value")
    if declared.kind != "memref" or not declared.is_ranked or None in declared.shape:
        yield f"needs a memref of a static shape, not {declared}"
    if hasattr(value, "type") and declared.number != "unknown":
        yield from shaped("initial value", type_of(value.type), declared.shape)
        yield from same_elements(declared, type_of(value.type))


@rule("memref.get_global", "-> memref")
def _get_global(op: Any, result: Type) -> Problems:
    if None in result.shape:
        yield f"needs a static shape, not {result}"
    found = symbol_named(op, op.properties["name"].string_value())
    if found and found.name == "memref.global" and differ(found.properties["type"], result.whole):
        yield f"has {result} for a global of {found.properties['type']}"
