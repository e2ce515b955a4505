"""Draws each memref with its views and lifetime, and the copies and ops that lead from one to another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import networkx
from xdsl.ir import Operation

from irlens.core.bufferization.view import wording
from irlens.core.bufferization.view.cases import Case
from irlens.core.bufferization.view.cost import format_size
from irlens.core.bufferization.view.memory import Copy, Storage, Touch
from irlens.core.bufferization.view.sketch import Sketch, line_badge
from irlens.core.bufferization.view.survey import Survey
from irlens.core.diagrams.metrics import elide
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.nesting import owner_of
from irlens.core.records.diagram import Edge, Line, Node, Role

_MOST_ROWS = 4
_NAME_COLUMNS, _BAR_COLUMNS, _BARS_PER_CHART = 11, 30, 20


def draw_memory(sketch: Sketch, cases: list[Case]) -> None:
    survey, memory = sketch.survey, sketch.survey.memory
    touched: defaultdict[Operation, list[tuple[Storage, Touch]]] = defaultdict(list)
    for storage in memory.storages:
        for touch in storage.touches:
            touched[touch.op].append((storage, touch))
    copies = {copy.op: copy for copy in memory.copies}
    drawn = {op: pairs for op, pairs in touched.items() if len(pairs) > 1 or op in copies}
    shown = {
        op: pairs
        for op, pairs in drawn.items()
        if any(sketch.shows(touch.site) or storage.kind == "argument" for storage, touch in pairs)
    }
    ids = {storage: f"memref{number}" for number, storage in enumerate(memory.storages)}
    for storage, id in ids.items():
        folded = [each for each in storage.touches if each.op not in drawn]
        sketch.add(_storage_node(sketch, storage, id, folded))
    sketch.ids |= {storage.value: id for storage, id in ids.items()}
    by_site = {case.site: case for case in cases}
    edges: list[Edge] = []
    for op, pairs in sorted(shown.items(), key=lambda item: (item[0] not in copies, item[1][0][1].site.op)):
        touch = pairs[0][1]
        node = _op_node(sketch, touch)
        if copy := copies.get(op):
            node = _as_copy(survey, node, copy, by_site[copy.site])
        sketch.ids[op] = sketch.add(node)
        for storage, touch in pairs:
            edges += _edges(ids[storage], node, touch, is_copy=copy is not None)
    _join_forwards(sketch, edges)
    allocated = (each for each in memory.storages if each.is_allocated and sketch.shows(each.site))
    for _, group in groupby(allocated, lambda each: survey.function_at(each.site)):
        storages = list(group)
        for start in range(0, len(storages), _BARS_PER_CHART) if len(storages) > 1 else ():
            sketch.add(_chart(sketch, storages[start : start + _BARS_PER_CHART]))


def _op_node(sketch: Sketch, touch: Touch) -> Node:
    site, role = touch.site, Role.OPAQUE if touch.assumed else Role.COMPUTE
    return Node(
        f"op{site.op}", sketch.title(touch.op), (), role, site, sketch.function_box(site), line_badge(site)
    )


def _as_copy(survey: Survey, node: Node, copy: Copy, case: Case) -> Node:
    lines = [Line(f"{survey.name(copy.source)} → {survey.name(copy.target)}"), Line(str(copy.cost), True)]
    lines += [Line("copies onto itself")] * copy.is_idle
    if origin := survey.origins.get(copy.site.op):
        why = f" ({case.kind})" if case.parts else ""
        lines.append(Line(f"{'probably ' * origin.guessed}from {origin.made_by}{why}"))
    return replace(node, lines=tuple(lines), role=case.role, tooltip=case.sentence.replace("`", ""))


def _edges(buffer: str, op: Node, touch: Touch, is_copy: bool) -> Iterator[Edge]:
    if is_copy:
        yield from [Edge(buffer, op.id, role=op.role)] * touch.reads
        yield from [Edge(op.id, buffer, role=op.role)] * touch.writes
    elif touch.writes and not touch.assumed:
        yield Edge(op.id, buffer, "updates" if touch.reads else "writes")
    else:
        yield Edge(buffer, op.id, role=Role.OPAQUE if touch.assumed else Role.MUTED, style="dashed")


def _join_forwards(sketch: Sketch, edges: list[Edge]) -> None:
    """Buffers are reused, so there are cycles. The later edge of each is the one that runs backwards."""
    flow: networkx.DiGraph[str] = networkx.DiGraph()
    for edge in edges:
        flow.add_nodes_from((edge.source, edge.target))
        closes_cycle = networkx.has_path(flow, edge.target, edge.source)
        if not closes_cycle:
            flow.add_edge(edge.source, edge.target)
        sketch.join(replace(edge, ranks=not closes_cycle))


def _storage_node(sketch: Sketch, storage: Storage, id: str, folded: list[Touch]) -> Node:
    survey, value = sketch.survey, storage.value
    size = wording.storage_size(storage)
    views = [f"view {survey.name(each)}  {survey.type(each).partition(' in ')[0]}" for each in storage.views]
    rows = [*_first(views, "views"), *_first(list(wording.touch_phrases(folded)), "kinds of use")]
    if storage.is_allocated or not rows or storage.returns or storage.frees:
        rows.append(wording.lifetime(storage))
    covered = [*map(survey.site, storage.views), *(each.site for each in folded), *storage.frees]
    return Node(
        id,
        op_name(owner_of(value)) if isinstance(value.owner, Operation) else storage.kind,
        (Line(f"{survey.name(value)}  {survey.type(value)}", True), Line(size, True), *map(Line, rows)),
        Role.PLAIN if storage.is_allocated or storage.kind == storage.space else Role.BOUNDARY,
        storage.site,
        sketch.function_box(storage.site),
        line_badge(storage.site),
        covers=tuple(site.op for site in covered if site),
    )


def _first(rows: list[str], noun: str) -> list[str]:
    if len(rows) <= _MOST_ROWS:
        return rows
    return [*rows[: _MOST_ROWS - 1], f"and {len(rows) - _MOST_ROWS + 1:,} more {noun}"]


def _held_until(survey: Survey, storage: Storage) -> int:
    if ends := [site.line for site in (*storage.frees, *storage.returns)]:
        return max(storage.last_use, *ends)
    function = survey.function_at(storage.site)
    return survey.outline.last_line(function) if function else storage.last_use


def _chart(sketch: Sketch, storages: list[Storage]) -> Node:
    """A bar for each allocation along the lines of the text."""
    survey = sketch.survey
    ends = [_held_until(survey, each) for each in storages]
    first, last = min(each.site.line for each in storages), max(ends)

    def column(line: int) -> int:
        return (line - first) * _BAR_COLUMNS // (last - first + 1)

    rows = []
    for storage, end in zip(storages, ends, strict=True):
        start = column(storage.site.line)
        needed = max(column(storage.last_use + 1), start + 1)
        bar = ("·" * start + "■" * (needed - start)).ljust(column(end + 1), "□").ljust(_BAR_COLUMNS, "·")
        name = elide(survey.name(storage.value), _NAME_COLUMNS).ljust(_NAME_COLUMNS)
        rows.append(Line(f"{name} {bar} {format_size(storage.cost.size).replace('up to ', '≤')}"))
    return Node(
        f"lifetimes{storages[0].site.op}",
        "Lifetimes",
        (*rows, Line("■ until its last use  □ held after that")),
        box=sketch.function_box(storages[0].site),
        badge=f"lines {first}–{last}",
    )
