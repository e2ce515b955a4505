"""The head of the picture: a card for each of the costliest cases, and the call graph."""

import textwrap
from collections import defaultdict

from irlens.core.bufferization.view import wording
from irlens.core.bufferization.view.cases import Case
from irlens.core.bufferization.view.sketch import Sketch, line_badge
from irlens.core.records.bufferization import Function
from irlens.core.records.diagram import Box, Edge, Line, Node, Role

_MOST_CARDS, _MOST_CARDS_BY_LAYERS = 6, 1
_WIDTH = 54
_MOST_ARGUMENTS = 10


def draw_cases(sketch: Sketch, cases: list[Case]) -> int:
    """Gives the number of cases that got no card for lack of room."""
    explained = [case for case in cases if case.parts]
    most = _MOST_CARDS if sketch.in_sight is None else _MOST_CARDS_BY_LAYERS
    ranked = sorted(enumerate(explained, 1), key=lambda each: not sketch.shows(each[1].site))
    for rank, case in ranked[:most]:
        _draw_card(sketch, case, f"case{rank}", f"{rank}. " * (len(explained) > 1))
    return len(explained[most:])


def _draw_card(sketch: Sketch, case: Case, id: str, number: str) -> None:
    reason = case.reason.replace("`", "")
    rows = textwrap.wrap(reason.replace("line ", "line\xa0"), _WIDTH, break_on_hyphens=False)
    lines = tuple(Line(row.replace("\xa0", " "), stressed=True) for row in rows)
    lines += tuple(map(Line, textwrap.wrap(case.remedy.sentence.replace("`", ""), _WIDTH)))
    title = f"{number}{case.heading}: {case.cost}"
    # Without a site, it keeps its rank and is not sorted among the functions by line.
    sketch.add(Box(id, title, lines, case.role, badge=case.kind, tooltip=reason))
    ends = []
    for part in case.parts:
        role = case.role if part is case.parts[min(1, len(case.parts) - 1)] else Role.PLAIN
        badge = f"{'was ' * case.is_past}line {part.line}" if part.line else ""
        text = (Line(part.op, stressed=True), Line(part.text))
        node = Node(f"{id}{part.label}", part.label.capitalize(), text, role, part.site, id, badge)
        ends.append(sketch.add(node))
    if len(ends) == 3:
        definition, write, read = ends
        is_one_op = case.parts[1].line == case.parts[2].line
        when = "next iteration" if case.next_iteration else "meanwhile" if is_one_op else "later"
        sketch.join(Edge(definition, write, "would be\noverwritten", case.role))
        sketch.join(Edge(write, read, when, case.role, "dashed"))
        sketch.join(Edge(definition, read, "still needed"))
    elif len(ends) == 2:
        why = "shared by all iterations" if case.kind == "parallel" else "not writable"
        sketch.join(Edge(ends[0], ends[1], why, case.role))


def draw_calls(sketch: Sketch) -> None:
    """The functions on show that call, are called or were not analysed, and their callees."""
    survey = sketch.survey
    functions = survey.tensors.functions
    # Modules may each have a function of one name.
    named = {(survey.outline.ops[site.op].parent, each.name): site for site, each in functions.items()}
    calls = defaultdict(list)
    for site, caller in survey.tensors.shown_functions.items():
        for call in caller.calls:
            scopes = (*survey.outline.ops[site.op].ancestors(), None)
            if callee := next(filter(None, (named.get((scope, call.callee)) for scope in scopes)), None):
                calls[site, callee].append((call.site or site).line)
    involved = {site for pair in calls for site in pair}
    buffers = defaultdict(list)
    for storage in survey.memory.storages:
        if storage.kind == "argument":
            buffers[storage.site].append(f"{survey.name(storage.value)}: {wording.buffer_effects(storage)}")
    for site, function in functions.items():
        if site in involved or (site.op in survey.shown and not function.analysed):
            sketch.add(Box("calls", "Calls"))
            sketch.add(_function_node(function, f"callee{site.op}", buffers[site]))
    for (caller_site, callee), lines in calls.items():
        sketch.join(Edge(f"callee{caller_site.op}", f"callee{callee.op}", wording.on_lines(lines)))


def _function_node(function: Function, id: str, buffers: list[str]) -> Node:
    rows = [f"{each.name}: {wording.argument_effects(each)}" for each in function.arguments] + buffers
    if len(rows) > _MOST_ARGUMENTS:
        rows[_MOST_ARGUMENTS - 1 :] = [f"and {len(rows) - _MOST_ARGUMENTS + 1} more arguments"]
    is_assumed = not function.analysed or bool(function.assumed and function.arguments)
    word = function.assumed if function.analysed or function.assumed == "declaration" else "not analysed"
    return Node(
        id,
        f"@{function.name}",
        tuple(map(Line, rows)),
        Role.OPAQUE if is_assumed else Role.PLAIN,
        function.site,
        "calls",
        word if is_assumed else line_badge(function.site),
        f"@{function.name} {wording.assumption(function)}." if is_assumed else "",
    )
