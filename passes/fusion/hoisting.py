"""Takes a tile before the reduction loops that stay on it, and puts it back after them."""

from xdsl.dialects import tensor
from xdsl.rewriter import Rewriter

from irlens.core.building.builder import Builder
from irlens.core.building.generic import create_slice
from irlens.core.building.loops import hand_on, set_init
from irlens.core.building.motion import ask_sizes_earlier, erase_if_dead, hoist
from irlens.core.fusion.updates import Update, update_of


def hoist_tile(update: Update, spreading: int) -> Update:
    """The same update with only its `spreading` outer loops; the inner ones now carry just the tile."""
    inner, window, tile_type = update.carries[spreading:], update.window, update.tile.type
    if not inner:
        return update
    first = inner[0]
    hoist(update.insert.operands[2:], first.loop)
    for value in (update.insert.results[0], *(v for c in reversed(inner) for v in (c.argument, c.result))):
        ask_sizes_earlier(value)
    whole, results = first.init, list(first.result.uses)
    read = create_slice(tensor.ExtractSliceOp, [whole], window, tile_type)
    set_init(first.loop, first.number, Builder.before(first.loop).add(read, "tile").results[0])
    for carry in inner:
        Rewriter.replace_value_with_new_type(carry.argument, tile_type)
        Rewriter.replace_value_with_new_type(carry.result, tile_type)
    for old in update.reads:
        tile = Builder.before(old).cast(inner[-1].argument, old.results[0].type)
        old.results[0].replace_all_uses_with(tile)
        erase_if_dead(old)
    hand_on(inner[-1].loop, inner[-1].number, update.tile)
    erase_if_dead(update.insert)
    put_back = Builder.after(first.loop).insert(first.result, whole, window)
    for use in results:
        use.operation.operands[use.index] = put_back
    hoisted = update_of(update.carries[0])
    assert hoisted is not None
    return hoisted
