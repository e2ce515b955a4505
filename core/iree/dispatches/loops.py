"""The loops of a structured op and how they index its operands, read from its text."""

import re
from dataclasses import dataclass

from irlens.core.dialects.linalg.table import ROWS
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.types import element_count, shaped_type, split_list
from irlens.core.reading.value_types import type_in_use
from irlens.core.reading.values import values_of

_MAPS = re.compile(r"(?<![\w.])indexing_maps\s*=\s*\[([^\]]*)\]")
_MAP = re.compile(r"affine_map<\s*\(([^)]*)\)\s*->\s*\((.*?)\)\s*>(?=\s*(?:,\s*affine_map|$))", re.S)
_WORD = re.compile(r"[A-Za-z_]\w*")

Index = tuple[int, ...]  # the loops that one subscript depends on


@dataclass(frozen=True, slots=True)
class Loops:
    sizes: tuple[int | None, ...]
    operands: tuple[tuple[Index, ...], ...]  # the last is an output

    @property
    def iterations(self) -> int | None:
        return element_count(self.sizes)

    @property
    def reduces(self) -> bool:
        return bool(self.unused_by(-1))

    def unused_by(self, operand: int) -> list[int]:
        """The loops of more than one trip in which the operand's element stays the same."""
        used = {loop for index in self.operands[operand] for loop in index}
        return [loop for loop, size in enumerate(self.sizes) if loop not in used and size != 1]

    def slides_over(self, operand: int) -> bool:
        return any(sum(self.sizes[loop] != 1 for loop in index) > 1 for index in self.operands[operand])

    def transposes(self, operand: int) -> bool:
        ours, theirs = (
            [index[0] for index in self.operands[each] if index and self.sizes[index[0]] != 1]
            for each in (operand, -1)
        )
        return ours != theirs and sorted(ours) == sorted(theirs)


def loops_of(outline: Outline, op: Op) -> Loops | None:
    """None for an op that is not structured, or whose name alone implies its maps and has no row."""
    uses = values_of(outline).operands[op.index]
    written = _MAPS.search(outline.own_text(op)) if op.dialect == "linalg" else None
    maps = _MAP.findall(expand_aliases(outline, written[1]).strip()) if written else []
    operands: list[tuple[Index, ...]] = []
    if maps:
        names = split_list(maps[0][0])
        for _, results in maps:
            words = map(_WORD.findall, split_list(results))
            operands.append(tuple(tuple(names.index(w) for w in each if w in names) for each in words))
    elif row := ROWS.get(op.name):
        names = list(row.loops)
        for number, letters in enumerate(row.operands):
            slid = [
                (each, each.upper()) if not number and each in row.window else (each,) for each in letters
            ]
            operands.append(tuple(tuple(map(names.index, each)) for each in slid))
    if not operands or len(operands) != len(uses):
        return None
    sizes: list[int | None] = [None] * len(names)
    for use, indices in zip(uses, operands, strict=True):
        shaped = shaped_type(expand_aliases(outline, type_in_use(outline, use) or ""))
        for index, size in zip(indices, (shaped and shaped.shape) or (), strict=False):
            if len(index) == 1 and size is not None:
                sizes[index[0]] = min(size, sizes[index[0]] or size)  # a strided read spans more
    return Loops(tuple(sizes), tuple(operands))
