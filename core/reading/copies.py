"""Which ops do nothing but copy one whole buffer into another."""

import re

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.traits import Copy, traits_of
from irlens.core.reading.types import split_list
from irlens.core.reading.values import values_of

_MAPS = re.compile(r"indexing_maps\s*=\s*\[(.*?>)\s*\]", re.DOTALL)


def is_buffer_copy(outline: Outline, op: Op) -> bool:
    traits = traits_of(op.name)
    if traits.destination_style and op.start != op.name_start:  # it has results, so it is on tensors
        return False
    return _only_copies(outline, op) if traits.copy is Copy.IF_IDENTITY else traits.copies_whole


def _only_copies(outline: Outline, op: Op) -> bool:
    """Whether it yields its one input, indexed as its output is. A transpose has the same body."""
    body = list(op.children())
    if len(body) != 1 or not (maps := _MAPS.search(expand_aliases(outline, outline.own_text(op)))):
        return False
    indexings = ["".join(each.split()) for each in split_list(maps[1])]
    if len(indexings) != 2 or indexings[0] != indexings[1]:
        return False
    values = values_of(outline)
    return [use.value for use in values.operands[body[0].index]] == values.arguments(body[0].block)[:1]
