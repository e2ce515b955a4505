"""Draws loops as nested boxes around what they slice, allocate, copy and compute."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from irlens.core.diagrams import op_wording as wording
from irlens.core.explain.dataflow.carrying import initial_values
from irlens.core.explain.loops.footprints import footprint, how_often
from irlens.core.ir.semantics.nest import Nest, NestedLoop, format_counts
from irlens.core.iree.dispatches.tile_sizes import tile_lines, tile_sizes_of
from irlens.core.reading.accesses import may_write
from irlens.core.reading.kinds import role_of
from irlens.core.reading.outline import Op
from irlens.core.reading.values import values_of
from irlens.core.records.diagram import Box, Edge, Line, Node, Role
from irlens.core.support.phrasing import at_most

_DATA_OPS = re.compile(
    r"\.(\w*_slice|subview|alloc\w*|empty|copy|pad|transfer_\w+|contract|call|tensor\.(load|store)|\w*pack)$"
)
_STORES = ("insert_slice", "transfer_write", "tensor.store")
_ROW_LENGTH = 3
_MAX_LINES = 6


class NestPicture:
    def __init__(self, nest: Nest) -> None:
        self.nest, self.outline, self.values = nest, nest.outline, values_of(nest.outline)
        self.nodes: list[Node] = []
        self.boxes: list[Box] = []
        self._inside: dict[Op, str | None] = {}  # the box for what stands in an op
        self._items: dict[str | None, list[tuple[str, str]]] = {}  # each box's content: kind and id
        holders = {outer for op in nest.loops for outer in op.ancestors()}
        others: dict[str, list[Op]] = {}
        for op in nest.ops:
            box = self._inside.get(op.parent) if op.parent else None
            self._inside[op] = box
            if (loop := nest.loops.get(op)) and loop.is_implicit:
                self._add_implicit(loop, box)
                self._inside[op] = None
            elif loop:
                self._inside[op] = self._add_loop(loop, box)
            elif op in holders and op.name != "builtin.module":
                title, condition = wording.box_heading(self.outline, op)
                self._inside[op] = self._add_box(op, "", title, [condition], Role.PLAIN, box)
            elif box and _DATA_OPS.search(op.name):
                self._add_data_op(op, box)
            elif box and not op.regions:
                others.setdefault(box, []).append(op)
        for box, ops in others.items():
            if box not in self._items:
                self._add_scalar_work(box, ops)

    @property
    def edges(self) -> list[Edge]:
        """Invisible ones that keep the order of the text, with like ops side by side."""
        edges = []
        for items in self._items.values():
            runs = [[name for _, name in run] for _, run in groupby(items, key=lambda item: item[0])]
            rows = [run[at : at + _ROW_LENGTH] for run in runs for at in range(0, len(run), _ROW_LENGTH)]
            for upper, lower in pairwise(rows):
                edges += [Edge(source, target, style="invisible") for source in upper for target in lower]
        return edges

    def _add_loop(self, loop: NestedLoop, parent: str | None) -> str:
        op, role = loop.op, role_of(loop.op.name)
        verb = "shares" if role is Role.PARALLEL else "carries"
        carried = [
            f"{verb} {each.name}: {footprint(self.nest, each)}" for each in initial_values(self.outline, op)
        ]
        lines = [wording.box_heading(self.outline, op)[1], *carried]
        trips = format_counts(loop.trips)
        return self._add_box(op, "", op.name, lines, role, parent, f"{trips} trip{'s' * (trips != '1')}")

    def _add_implicit(self, loop: NestedLoop, box: str | None) -> None:
        op, title = loop.op, wording.title_of(self.outline, loop.op)
        for kind, group in groupby(enumerate(loop.iterators), key=lambda pair: pair[1]):
            dims = [dim for dim, _ in group]
            heading = f"{kind} " + ", ".join(f"d{dim}" for dim in dims)
            trips = format_counts(tuple(loop.trips[dim] for dim in dims))
            role = Role.REDUCTION if kind == "reduction" else Role.PARALLEL
            box = self._add_box(op, f"d{dims[0]}", heading, [], role, box, trips)
        lines = [wording.body_summary(self.outline, op)] if op.regions else []
        for use in self.values.operands[op.index]:
            side = "out" if may_write(self.outline, use) else "in "
            lines.append(f"{side} {use.value.name}: {footprint(self.nest, use.value)}")
        self._add_node(op, title, lines, Role.COMPUTE, box)
        tiles = (
            Line(f"tiles: {each}", stressed=True) for each in tile_lines(tile_sizes_of(self.outline, op))
        )
        self.nodes[-1] = replace(self.nodes[-1], lines=(*self.nodes[-1].lines, *tiles))

    def _add_data_op(self, op: Op, box: str) -> None:
        results = self.values.results[op.index]
        operands = [use.value for use in self.values.operands[op.index]]
        is_store = op.name.endswith(_STORES)
        tile = operands[:1] if is_store or not results else results[:1]
        lines = [footprint(self.nest, value) for value in tile]
        if len(operands) > 1 and (is_store or op.name.endswith(".copy")):
            lines.insert(0, f"{operands[0].name} → {operands[1].name}")
        elif results:
            source = f" of {operands[0].name}" if operands and role_of(op.name) is Role.VIEW else ""
            lines.insert(0, wording.result_names(self.outline, op) + source)
        self._add_node(op, op.name, lines, role_of(op.name), box)

    def _add_scalar_work(self, box: str, ops: list[Op]) -> None:
        names = list(dict.fromkeys(op.name for op in ops if role_of(op.name) is not Role.BOUNDARY))
        if names:
            self._add_node(ops[0], "body", names, Role.PLAIN, box, tuple(op.index for op in ops[1:]))

    def _add_box(
        self, op: Op, part: str, title: str, lines: list[str], role: Role, parent: str | None, badge: str = ""
    ) -> str:
        name = f"box{op.index}{part}"
        self.boxes.append(Box(name, title, _lines(lines), role, self.outline.site(op), parent, badge))
        if parent:
            self._items.setdefault(parent, []).append((name, name))
        return name

    def _add_node(
        self, op: Op, title: str, lines: list[str], role: Role, box: str | None, covers: tuple[int, ...] = ()
    ) -> None:
        name, badge = f"op{op.index}", "" if role is Role.VIEW else how_often(self.nest, op)
        self.nodes.append(
            Node(name, title, _lines(lines), role, self.outline.site(op), box, badge, covers=covers)
        )
        self._items.setdefault(box, []).append((op.name, name))


def _lines(texts: list[str]) -> tuple[Line, ...]:
    return tuple(map(Line, at_most(_MAX_LINES, filter(None, texts))))
