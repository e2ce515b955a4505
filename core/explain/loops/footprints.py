"""What the ops in a loop nest touch: shapes and bytes, in words."""

from xdsl.ir import SSAValue

from irlens.core.ir.semantics.index_values import Count, extents, run_count
from irlens.core.ir.semantics.nest import Nest, format_counts
from irlens.core.reading.outline import Op
from irlens.core.reading.types import shaped_type, short_type, total_bytes
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value, values_of
from irlens.core.support.phrasing import format_bytes


def footprint(nest: Nest, value: Value) -> str:
    """Such as `up to 128×64 f32 in 1 · 32 KiB`."""
    written = type_of(nest.outline, value) or ""
    shaped = shaped_type(written)
    if shaped is None or shaped.shape is None:
        return short_type(written)
    loaded = _loaded_value(nest, value) if None in shaped.shape else None
    sizes = extents(loaded) if loaded else tuple(Count(size, size) for size in shaped.shape)
    most = total_bytes([size.most for size in sizes], shaped.element)
    total = "" if most is None else f" · {format_bytes(most)}"
    space = short_type(written).partition(" in ")[2]
    words = (format_counts(sizes), short_type(shaped.element), space and f"in {space}")
    return " ".join(filter(None, words)) + total


def how_often(nest: Nest, op: Op) -> str:
    """Such as `512 times`, for one call of the function; empty where it is once or not known."""
    loaded = nest.loaded(op)
    count = run_count(loaded) if loaded else Count()
    if count.most in (None, 1):
        return ""
    return "up to " * (count.exact is None) + f"{count.most:,} times"


def _loaded_value(nest: Nest, value: Value) -> SSAValue | None:
    op = nest.loaded(value.op) if value.op else None
    if op is None or value.op is None:
        return None
    if not value.is_argument:
        return op.results[value.number] if value.number < len(op.results) else None
    for region, loaded in zip(value.op.regions, op.regions, strict=False):
        written = values_of(nest.outline).arguments(region.blocks[0]) if region.blocks else []
        if value in written and loaded.blocks and len(loaded.blocks[0].args) == len(written):
            return loaded.blocks[0].args[value.number]
    return None
