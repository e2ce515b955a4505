"""Draws each memref with its views and lifetime, and the copies and ops that lead from one to another."""

from collections import defaultdict
from itertools import groupby

from xdsl.ir import Operation

from irlens.core.analyses.buffers import wording
from irlens.core.analyses.buffers.cases import Case
from irlens.core.analyses.buffers.cost import format_size
from irlens.core.analyses.buffers.memory import Storage, Touch
from irlens.core.analyses.buffers.sketch import Sketch, line_badge
from irlens.core.analyses.buffers.survey import Survey
from irlens.core.analyses.buffers.tensors import owner_of
from irlens.core.diagrams.metrics import elide
from irlens.core.engine.opaque import op_name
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
    ids = {storage: f"memref{number}" for number, storage in enumerate(memory.storages)}
    for storage, id in ids.items():
        sketch.add(
            _storage_node(sketch, storage, id, [each for each in storage.touches if each.op not in drawn])
        )
    by_site = {case.site: case for case in cases}
    for op, pairs in drawn.items():
        site, is_assumed = pairs[0][1].site, pairs[0][1].assumed
        lines, role, tooltip = [], Role.OPAQUE if is_assumed else Role.COMPUTE, ""
        if copy := copies.get(op):
            case = by_site[site]
            role, tooltip = case.role, case.sentence.replace("`", "")
            lines = [
                Line(f"{survey.name(copy.source)} → {survey.name(copy.target)}"),
                Line(str(copy.cost), True),
            ]
            if origin := survey.origins.get(site.op):
                why = f" ({case.kind})" if case.parts else ""
                lines.append(Line(f"{'probably ' * origin.guessed}from {origin.made_by}{why}"))
        box = sketch.function_box(site)
        id = sketch.add(
            Node(f"op{site.op}", op_name(op), tuple(lines), role, site, box, line_badge(site), tooltip)
        )
        for storage, touch in pairs:
            if copy:
                for edge in [Edge(ids[storage], id, role=role)] * touch.reads + [
                    Edge(id, ids[storage], role=role)
                ] * touch.writes:
                    sketch.join(edge)
            elif is_assumed:
                sketch.join(Edge(ids[storage], id, role=Role.OPAQUE, style="dashed"))
            elif touch.writes:
                sketch.join(Edge(id, ids[storage], "updates" if touch.reads else "writes"))
            else:
                sketch.join(Edge(ids[storage], id, role=Role.MUTED, style="dashed"))
    allocated = (each for each in memory.storages if each.is_allocated)
    for _, group in groupby(allocated, lambda each: survey.function_at(each.site)):
        storages = list(group)
        for start in range(0, len(storages), _BARS_PER_CHART) if len(storages) > 1 else ():
            sketch.add(_chart(sketch, storages[start : start + _BARS_PER_CHART]))


def _storage_node(sketch: Sketch, storage: Storage, id: str, folded: list[Touch]) -> Node:
    survey, value = sketch.survey, storage.value
    size = str(storage.cost) if storage.is_allocated else format_size(storage.cost.size)
    views = [f"view {survey.name(each)}  {survey.type(each)}" for each in storage.views]
    rows = [*_first(views, "views"), *_first(list(wording.touch_phrases(folded)), "kinds of use")]
    if storage.is_allocated or not rows or storage.returns:
        rows.append(wording.lifetime(storage))
    covered = (
        [survey.site(each) for each in storage.views] + [each.site for each in folded] + [*storage.frees]
    )
    return Node(
        id,
        "argument" if storage.kind == "argument" else op_name(owner_of(value)),
        (Line(f"{survey.name(value)}  {survey.type(value)}", True), Line(size, True), *map(Line, rows)),
        Role.MEMORY if storage.is_allocated else Role.BOUNDARY,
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
    return survey.outline.last_line(survey.outline.ops[function.op]) if function else storage.last_use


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
        bar = ("·" * start + "█" * (needed - start)).ljust(column(end + 1), "░").ljust(_BAR_COLUMNS, "·")
        name = elide(survey.name(storage.value), _NAME_COLUMNS).ljust(_NAME_COLUMNS)
        rows.append(Line(f"{name} {bar} {format_size(storage.cost.size).replace('up to ', '≤')}"))
    return Node(
        f"lifetimes{storages[0].site.op}",
        "Lifetimes",
        (*rows, Line("█ until its last use  ░ held after that")),
        box=sketch.function_box(storages[0].site),
        badge=f"lines {first}–{last}",
    )
