"""`tile-linalg`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from xdsl.ir import Operation

from irlens.core.dialects.linalg.packing import Packing
from irlens.core.dialects.linalg.reordering import order_obstacle, overlap_obstacle
from irlens.core.dialects.linalg.tile import cut_obstacle, tiles_are_disjoint
from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.ir.semantics.labels import label_of
from irlens.core.ir.semantics.overlap import Overlap
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.tiling import Cut
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import counted, suggestion
from irlens.passes.base import Notes, Pass, option
from irlens.passes.targets import LAYER_HELP, NAMED_BY, is_named, ops_in_layer
from irlens.passes.tiling.nests import is_even, tile_packing, tile_structured

_LARGEST_SIZE = 2**62


@dataclass(frozen=True, kw_only=True)
class TileLinalg(Pass):
    """Tiles structured ops, on tensors or buffers, and packs into loops over slices."""

    sizes: tuple[int, ...] = option(help="The tile size for each loop of the op; 0 leaves it whole")
    loop: Literal["for", "forall"] = option("for", help="forall spreads the tiles over the cores")
    op: str | None = option(None, help=f"Only this op, {NAMED_BY}; else each with as many loops as sizes")
    layer: str | None = option(None, help=LAYER_HELP)

    def __post_init__(self) -> None:
        if not self.sizes or not all(0 <= size < _LARGEST_SIZE for size in self.sizes):
            raise InputError("'tile-linalg' needs sizes of 0 or more, as in sizes=32,32,0")

    def run(self, program: Program, notes: Notes) -> None:
        sizes = {loop: size for loop, size in enumerate(self.sizes) if size}
        chosen, packings = self._choose(program, notes)
        overlap = Overlap(program.module)
        races = {model.op: race for model in chosen if (race := self._race(model, sizes))}
        if races and len(races) == len(chosen):
            op, race = next(iter(races.items()))
            raise InputError.at(program.site(op), race)
        # Users first: tiling an op replaces its results, and so the operands of the ops after it.
        for model in reversed(chosen) if sizes else ():
            op, ranges = model.op, model.loop_ranges()
            cuts = {loop: Cut(size, is_even=is_even(ranges[loop], size)) for loop, size in sizes.items()}
            if op in races:
                notes.decline(op, races[op])
            elif (
                cause := cut_obstacle(model, cuts)
                or order_obstacle(model, sizes)
                or overlap_obstacle(model, overlap)
            ):
                notes.decline(op, f"`{op.name}` is not tiled: {cause}")
            else:
                tile_structured(model, sizes, self.loop == "forall")
        for packing in packings if sizes else ():
            tile_packing(packing, sizes, self.loop == "forall")
        for function, assumption in overlap.assumptions():
            notes.decline(function, assumption)

    def _choose(self, program: Program, notes: Notes) -> tuple[list[Structured], list[Packing]]:
        ops = ops_in_layer(program, self.layer)
        named = [op for op in ops if self.op is None or is_named(program, op, self.op)]
        needed = max((loop + 1 for loop, size in enumerate(self.sizes) if size), default=0)

        def suits(loops: int) -> bool:
            return loops >= needed if self.op else loops == len(self.sizes)

        chosen = [model for op in named if (model := structured(op)) and suits(len(model.iterators))]
        # Unless they are named, packs are left for fusion into the ops beside them.
        packings = [each for op in named if (each := Packing.of(op)) and suits(len(each.order))]
        packings = packings if self.op or not chosen else []
        if not chosen and not packings:
            notes.decline(None, f"nothing is tiled: no structured op {self._wanted(ops, named, needed)}")
        for op in program.module.walk():
            if is_opaque(op) and op_name(op).startswith("linalg.") and op.regions:
                notes.decline(op, f"`{op_name(op)}` is not tiled: irlens cannot read it")
        return chosen, packings

    def _wanted(self, ops: list[Operation], named: list[Operation], needed: int) -> str:
        where = f"of layer '{self.layer}' " if self.layer else ""
        if self.op is None:
            return f"{where}has {counted(len(self.sizes), 'loop')}, as many as there are sizes"
        known = {each for op in ops if structured(op) for each in (op.name, label_of(op))}
        is_short = self.op.isidentifier() and not any(map(label_of, ops))
        name = f"linalg.{self.op}" if is_short else self.op
        wanted = where + (
            f"is on line {name}" if name[:1].isdigit() else f"is {'a ' * ('linalg.' in name)}`{name}`"
        )
        if any(structured(op) or Packing.of(op) for op in named):
            return f"{wanted} with at least {counted(needed, 'loop')}"
        return wanted + ("; that op has no indexing maps to tile by" if named else suggestion(name, known))

    def _race(self, model: Structured, sizes: Mapping[int, int]) -> str | None:
        """Why the tiles of a `forall` would write the same elements."""
        name = model.op.name
        for loop in sizes if self.loop == "forall" else ():
            if model.iterators[loop] == "reduction":
                cause = f"loop {loop} is a reduction, and the cores would overwrite each other's sums"
            elif not tiles_are_disjoint(model, loop, sizes):
                cause = f"tiles along loop {loop} may write the same elements"
            else:
                continue
            return f"`{name}` is not spread over `forall`: {cause}; give that loop size 0, or use loop=for"
        return None
