"""The bytes that each copy moves in one call of its function."""

from collections.abc import Sequence

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases, is_function
from irlens.core.reading.traits import traits_of
from irlens.core.reading.types import ShapedType, element_bytes, shaped_type
from irlens.core.reading.value_types import type_at, type_in_use
from irlens.core.reading.values import values_of
from irlens.core.records.source import InputError


def copied_bytes(outline: Outline, copies: Sequence[Op]) -> list[int | None]:
    """Only copies with computed sizes, or inside loops and conditions, need the text loaded."""
    sizes: dict[Op, int | None] = dict.fromkeys(copies)
    pending: dict[Op, int] = {}
    for op in copies:
        moved = _moved_type(outline, op) if traits_of(op.name).copies_whole else None
        if moved and moved.bytes is not None and _runs_once(op):
            sizes[op] = moved.bytes
        elif moved and moved.shape is not None and (width := element_bytes(moved.element)):
            pending[op] = width
    return list((sizes | _with_trip_counts(outline, pending) if pending else sizes).values())


def _moved_type(outline: Outline, op: Op) -> ShapedType | None:
    """Of the two buffers' types, the one that says more."""
    written = [type_in_use(outline, use) for use in values_of(outline).operands[op.index]]
    if not any(written):  # `%a, %b : A to B`
        own = outline.own_text(op)
        written = [type_at(own, own.find(":") + 1), type_at(own, own.rfind(" to ") + 4)]
    types = [found for each in written if each and (found := shaped_type(expand_aliases(outline, each)))]
    return min(types, key=lambda each: each.bytes is None, default=None)


def _runs_once(op: Op) -> bool:
    return op.block is op.block.region.blocks[0] and (op.parent is None or is_function(op.parent))


def _with_trip_counts(outline: Outline, widths: dict[Op, int]) -> dict[Op, int | None]:
    from irlens.core.ir import live
    from irlens.core.ir.semantics.index_sources import extent_formula
    from irlens.core.ir.semantics.index_values import run_count
    from irlens.core.ir.types import static_shape

    try:
        program = live.shared(outline.text)
    except InputError:
        return {}
    sizes: dict[Op, int | None] = {}
    for op, width in widths.items():
        loaded = program.op_at(op.index)
        for buffer in loaded.operands if loaded else ():
            if loaded and sizes.get(op) is None and (shape := static_shape(buffer.type)) is not None:
                elements = run_count(loaded, [extent_formula(buffer, dim) for dim in range(len(shape))]).exact
                sizes[op] = elements and elements * width
    return sizes
