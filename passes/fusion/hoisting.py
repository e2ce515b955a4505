"""Takes a part of a tensor before the reduction loop that stays within it, and puts it back afterwards."""

from xdsl.dialects import tensor
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import Rewriter

from irlens.core.fusion.coverage import coverage_of
from irlens.core.fusion.updates import Update, update_of
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.generic import create_slice
from irlens.core.ir.building.loops import hand_on, set_init
from irlens.core.ir.building.motion import ask_sizes_earlier, erase_if_dead, hoist
from irlens.core.ir.building.types import resized
from irlens.core.ir.semantics.windows import Span, Window, window_of


def hoist_tile(update: Update) -> Update:
    """The same update with only its spreading loops; the inner ones now carry just their part."""
    coverage = coverage_of(update)
    inner, part = update.carries[coverage.spreading :], coverage.window
    if not inner:
        return update
    first, whole = inner[0], inner[0].init
    is_one_tile = part == update.window and bool(update.insert.results)
    part_type = update.tile.type if is_one_tile else resized(whole.type, [span.size for span in part])
    hoist((value for span in part for value in span.values), first.loop)
    for value in (*update.insert.results, *(v for c in reversed(inner) for v in (c.argument, c.result))):
        ask_sizes_earlier(value)
    results = list(first.result.uses)
    read = create_slice(tensor.ExtractSliceOp, [whole], part, part_type)
    set_init(first.loop, first.number, Builder.before(first.loop).add(read, "tile").results[0])
    for carry in inner:
        Rewriter.replace_value_with_new_type(carry.argument, part_type)
        Rewriter.replace_value_with_new_type(carry.result, part_type)
    if is_one_tile:
        _drop_slices(update)
    else:
        _slice_within(update, part)
    put_back = Builder.after(first.loop).insert(first.result, whole, part)
    for use in results:
        use.operation.operands[use.index] = put_back
    hoisted = update_of(update.carries[0])
    assert hoisted is not None
    return hoisted


def _drop_slices(update: Update) -> None:
    last = update.carries[-1]
    for old in update.reads:
        old.results[0].replace_all_uses_with(Builder.before(old).cast(last.argument, old.results[0].type))
        erase_if_dead(old)
    hand_on(last.loop, last.number, update.tile)
    erase_if_dead(update.insert)


def _slice_within(update: Update, part: Window) -> None:
    """Along the dimensions that the part has from the tile, the tile is now all of it."""
    carried = update.carries[-1].argument
    is_kept = [span == outer for span, outer in zip(update.window, part, strict=True)]

    def replace(old: Operation, operands: list[SSAValue], result: Attribute | None) -> None:
        spans = zip(window_of(old), is_kept, strict=True)
        window = tuple(Span(0, span.size) if kept else span for span, kept in spans)
        new = create_slice(type(old), operands, window, result)
        new.location = old.location
        Rewriter.replace_op(old, new)

    for read in update.reads:
        replace(read, [carried], read.results[0].type)
    replace(update.insert, [update.tile, carried], carried.type if update.insert.results else None)
