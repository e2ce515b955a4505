"""The bytes that each copy moves in one call of its function."""

import re
from collections.abc import Sequence

from irlens.core.reading.copies import BUFFER_COPIES
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases, is_function
from irlens.core.reading.types import ShapedType, element_bytes, shaped_type
from irlens.core.reading.value_types import type_at, type_in_use
from irlens.core.reading.values import values_of
from irlens.core.records.source import InputError

_INDEX = re.compile(r"\s*(-?\d{1,18})\s*:\s*index\b")
_NUMBERS = r"\s*\(([-\d, ]+)\)"
_FORALL = re.compile(rf"\s*\([^()]*\)\s*(?:in|={_NUMBERS}\s*to){_NUMBERS}(?:\s*step{_NUMBERS})?\s*\{{")


def copied_bytes(outline: Outline, copies: Sequence[Op]) -> list[int | None]:
    """Only copies with computed sizes or loop bounds need the text loaded."""
    sizes: dict[Op, int | None] = dict.fromkeys(copies)
    pending: dict[Op, int] = {}
    for op in copies:
        moved = _moved_type(outline, op) if op.name in BUFFER_COPIES else None
        if moved and moved.bytes is not None and (runs := _plain_runs(outline, op)) is not None:
            sizes[op] = moved.bytes * runs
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


def _plain_runs(outline: Outline, op: Op) -> int | None:
    """How often the op runs, if only loops with literal bounds stand around it."""
    runs = 1
    while op.block is op.block.region.blocks[0]:
        if op.parent is None or is_function(op.parent):
            return runs
        op = op.parent
        if not (bounds := _literal_bounds(outline, op)):
            break
        for lower, upper, step in bounds:
            if step <= 0:
                return None
            runs *= max(0, -((lower - upper) // step))
    return None


def _literal_bounds(outline: Outline, loop: Op) -> list[tuple[int, ...]]:
    if loop.name == "scf.forall" and (found := _FORALL.match(outline.own_text(loop))):
        lower, upper, step = (
            [int(n) for n in re.findall(r"-?\d{1,18}", each or "")] for each in found.groups()
        )
        return list(zip(lower or [0] * len(upper), upper, step or [1] * len(upper), strict=False))
    makers = [use.value.op for use in values_of(outline).operands[loop.index][:3]]
    literals = [_INDEX.match(outline.own_text(op)) for op in makers if op and op.name == "arith.constant"]
    numbers = tuple(int(each[1]) for each in literals if each)
    return [numbers] if loop.name == "scf.for" and len(numbers) == 3 else []


def _with_trip_counts(outline: Outline, widths: dict[Op, int]) -> dict[Op, int | None]:
    from irlens.core.ir.assembly.loader import load
    from irlens.core.ir.semantics.index_sources import extent_formula
    from irlens.core.ir.semantics.index_values import run_count
    from irlens.core.ir.semantics.types import static_shape

    try:
        program = load(outline.text)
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
