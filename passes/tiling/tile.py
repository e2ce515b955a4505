"""`tile-linalg`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.linalg.reordering import order_obstacle, overlap_obstacle
from irlens.core.dialects.linalg.tile import StructuredTile, cut_obstacle, tiles_are_disjoint
from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import remove
from irlens.core.ir.building.loops import hand_on, new_for, new_forall, store_tile, terminator
from irlens.core.ir.building.motion import erase_if_dead, hoist, is_invariant
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.ir.semantics.index_values import constant_value
from irlens.core.ir.semantics.labels import label_of
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.overlap import Overlap
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.semantics.windows import Index, Span
from irlens.core.ir.tiling import Cut
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import counted, suggestion
from irlens.passes.base import Notes, Pass, option
from irlens.passes.targets import NAMED_BY, is_named

_LARGEST_SIZE = 2**62


@dataclass(frozen=True, kw_only=True)
class TileLinalg(Pass):
    """Tiles structured ops, on tensors or buffers, into loops over slices."""

    sizes: tuple[int, ...] = option(help="The tile size for each loop of the op; 0 leaves it whole")
    loop: Literal["for", "forall"] = option("for", help="forall spreads the tiles over the cores")
    op: str | None = option(None, help=f"Only this op, {NAMED_BY}; else each with as many loops as sizes")

    def __post_init__(self) -> None:
        if not self.sizes or not all(0 <= size < _LARGEST_SIZE for size in self.sizes):
            raise InputError("'tile-linalg' needs sizes of 0 or more, as in sizes=32,32,0")

    def run(self, program: Program, notes: Notes) -> None:
        sizes = {loop: size for loop, size in enumerate(self.sizes) if size}
        chosen, overlap = self._choose(program, notes), Overlap(program.module)
        races = {op: race for op, model in chosen if (race := self._race(op, model, sizes))}
        if races and len(races) == len(chosen):
            op, race = next(iter(races.items()))
            raise InputError.at(program.site(op), race)
        # Users first: tiling an op replaces its results, and so the operands of the ops after it.
        for op, model in reversed(chosen) if sizes else ():
            ranges = model.loop_ranges()
            cuts = {loop: Cut(size, is_even=_is_even(ranges[loop], size)) for loop, size in sizes.items()}
            if op in races:
                notes.decline(op, races[op])
            elif (
                cause := cut_obstacle(model, cuts)
                or order_obstacle(model, sizes)
                or overlap_obstacle(model, overlap)
            ):
                notes.decline(op, f"`{op.name}` is not tiled: {cause}")
            else:
                _tile(op, model, sizes, self.loop == "forall")
        for function, assumption in overlap.assumptions():
            notes.decline(function, assumption)

    def _choose(self, program: Program, notes: Notes) -> list[tuple[Operation, Structured]]:
        found = [(op, model) for op in program.module.walk() if (model := structured(op))]
        needed = max((loop + 1 for loop, size in enumerate(self.sizes) if size), default=0)
        if self.op is None:
            chosen = [(op, model) for op, model in found if len(model.iterators) == len(self.sizes)]
            wanted = f"has {counted(len(self.sizes), 'loop')}, as many as there are sizes"
        else:
            named = [(op, model) for op, model in found if is_named(program, op, self.op)]
            chosen = [(op, model) for op, model in named if len(model.iterators) >= needed]
            name = f"linalg.{self.op}" if re.fullmatch(r"[a-z]\w*[a-z]", self.op) else self.op
            wanted = (
                f"is on line {name}" if name[:1].isdigit() else f"is {'a ' * ('linalg.' in name)}`{name}`"
            )
            if named:
                wanted += f" with at least {counted(needed, 'loop')}"
            elif any(is_named(program, op, self.op) for op in program.module.walk()):
                wanted += "; that op has no indexing maps to tile by"
            else:
                wanted += suggestion(name, {each for op, _ in found for each in (op.name, label_of(op))})
        if not chosen:
            notes.decline(None, f"nothing is tiled: no structured op {wanted}")
        for op in program.module.walk():
            if is_opaque(op) and op_name(op).startswith("linalg.") and op.regions:
                notes.decline(op, f"`{op_name(op)}` is not tiled: irlens cannot read it")
        return chosen

    def _race(self, op: Operation, model: Structured, sizes: Mapping[int, int]) -> str | None:
        """Why the tiles of a `forall` would write the same elements."""
        for loop in sizes if self.loop == "forall" else ():
            if model.iterators[loop] == "reduction":
                cause = f"loop {loop} is a reduction, and the cores would overwrite each other's sums"
            elif not tiles_are_disjoint(model, loop, sizes):
                cause = f"tiles along loop {loop} may write the same elements"
            else:
                continue
            return f"`{op.name}` is not spread over `forall`: {cause}; give that loop size 0, or use loop=for"
        return None


def _tile(op: Operation, model: Structured, sizes: Mapping[int, int], is_parallel: bool) -> None:
    whole, build = StructuredTile.whole(op, model), Builder.before(op)
    extents = {loop: _constant_if_known(whole.loop_size(build, loop)) for loop in sizes}
    inits = [output for output in model.outputs if isinstance(output.type, TensorType)]
    nest: list[Operation] = []
    spans: dict[int, Span] = {}
    for loops in [list(sizes)] if is_parallel else [[loop] for loop in sizes]:
        uppers, steps = [extents[loop] for loop in loops], [sizes[loop] for loop in loops]
        made = (
            new_forall(build, uppers, steps, inits)
            if is_parallel
            else new_for(build, uppers[0], steps[0], inits)
        )
        for number, result in enumerate(made.results if nest else ()):
            hand_on(nest[-1], number, result)
        nest.append(made)
        build, inits = Builder.before(terminator(made), op), list(as_loop(made).carried)
        for carried in inits:
            carried.name_hint = "out" if is_parallel else "acc"
        for loop, variable in zip(loops, as_loop(made).induction_variables, strict=True):
            variable.name_hint = _variable_name(model, loop)
            spans[loop] = Span(variable, _tile_size(build, variable, sizes[loop], extents[loop]))

    if inits:
        whole = whole.with_outputs(inits)
    tiled = whole.restricted(build, spans).emit_op(build)
    for number, result in enumerate(tiled.results):
        window = whole.window(build, len(model.inputs) + number, spans)
        store_tile(nest[-1], number, result, window)
        nest[0].results[number].name_hint, result.name_hint = result.name_hint, None
        op.results[number].replace_all_uses_with(nest[0].results[number])
    remove(op)
    _tidy(nest)


def _constant_if_known(index: Index) -> Index:
    known = constant_value(index)
    return index if known is None else known


def _is_even(extent: Index | None, size: int) -> bool:
    return isinstance(extent, int) and (extent % size == 0 or extent < size)


def _tile_size(build: Builder, offset: SSAValue, size: int, extent: Index) -> Index:
    if isinstance(extent, int) and _is_even(extent, size):
        return min(size, extent)
    return build.minimum(lambda start, end: (size, end - start), offset, extent)


def _variable_name(model: Structured, loop: int) -> str:
    kind = model.iterators[loop]
    letters = "kqrst" if kind == "reduction" else "ijlmn"
    return letters[list(model.iterators[:loop]).count(kind) % len(letters)]


def _tidy(nest: list[Operation]) -> None:
    """Sizes are asked for where a slice needs them, but belong outside the loops."""
    for inner in list(nest[-1].regions[0].block.ops):
        if inner.name in ("tensor.dim", "memref.dim") and is_invariant(inner.results, nest[0]):
            hoist(inner.results, nest[0])
        if inner.name.startswith("affine.") or inner.name.endswith(".dim"):
            erase_if_dead(inner)
