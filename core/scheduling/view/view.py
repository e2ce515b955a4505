"""The Schedule view."""

from math import ceil, sqrt

from irlens.core.records.diagram import AddPass, Diagram, Line, Node, Role
from irlens.core.records.explanation import Explanation, Finding, Mark, ViewRequest
from irlens.core.scheduling.choices import Candidate
from irlens.core.scheduling.view.survey import Planned, Survey, survey_of
from irlens.core.scheduling.view.wording import (
    BOUND_ROLES,
    BOUND_WORDS,
    figures_in_words,
    memory_in_words,
    pin,
    tiles_in_words,
    time_in_words,
)
from irlens.core.support.phrasing import counted, format_time

_EMPTY = "This step has no tiles yet. Fit to device chooses them, in its step `form-groups`."
_NOTE = "Times are lower bounds for the tiles as chosen; the Device pane measures the steps as they are."
_MOST_MARKS = 6


def explain(request: ViewRequest) -> Explanation:
    survey = survey_of(request.text, request.function)
    data = {
        "groups": [_data(group) for group in survey.groups],
        "least_ns": survey.least_ns if survey.groups else None,
        "unspread": [{"line": site.line, "name": name, "reason": why} for site, name, why in survey.unspread],
    }
    findings = [
        Finding("not spread", Role.WARNING, f"`{name}` is not spread over the cores: {why}.", (Mark(site),))
        for site, name, why in survey.unspread
    ]
    findings += map(_finding, sorted(survey.groups, key=lambda group: -(group.least_ns or 0)))
    return Explanation(data, (_summary(survey),) if findings else (_EMPTY,), tuple(findings))


def draw(request: ViewRequest) -> Diagram:
    survey = survey_of(request.text, request.function)
    nodes = [_node(group, survey.least_ns) for group in survey.groups]
    nodes += (
        Node(f"op{site.op}", name, (Line("stays on one core"),), Role.WARNING, site, tooltip=why)
        for site, name, why in survey.unspread
    )
    if not nodes:
        return Diagram("Schedule", empty=_EMPTY.replace("`", ""))
    nodes.sort(key=lambda node: node.site.op if node.site else 0)
    rows = ceil(len(nodes) / round(sqrt(len(nodes) / 2)))
    columns = tuple(tuple(node.id for node in nodes[at : at + rows]) for at in range(0, len(nodes), rows))
    legend = [(role, f"{BOUND_WORDS[bound]}-bound") for bound, role in BOUND_ROLES.items()]
    legend.append((Role.WARNING, "not spread"))
    note = f"{_summary(survey)} {_NOTE}"
    return Diagram("Schedule", tuple(nodes), legend=tuple(legend), columns=columns, note=note)


def _summary(survey: Survey) -> str:
    count = counted(sum(len(group.roots) for group in survey.groups), "group")
    time = "is not known" if survey.least_ns is None else f"is {format_time(survey.least_ns)}"
    left = f", without {counted(len(survey.unspread), 'op')} left on one core" * bool(survey.unspread)
    return f"{count} of {counted(len(survey.groups), 'kind')}; their least time {time}{left}."


def _node(group: Planned, total_ns: float | None) -> Node:
    chosen, repeats = group.decision.chosen, len(group.roots)
    others = len(group.ops) // repeats - 1
    share = f"{(group.least_ns or 0) / total_ns:.0%}" if total_ns else ""
    lines = (
        Line(group.root.removeprefix("linalg.") + f" with {counted(others, 'op')}" * (others > 0)),
        *(Line(f"in {group.layer}"),) * bool(group.layer),
        *map(Line, tiles_in_words(chosen.schedule).split("; ")),
        Line(f"{counted(chosen.cores, 'core')}, {time_in_words(chosen)}", stressed=True),
        Line(memory_in_words(chosen)),
    )
    return Node(
        group.name,
        group.name + f" ×{repeats}" * (repeats > 1),
        lines,
        BOUND_ROLES.get(chosen.bound, Role.PLAIN),
        group.roots[0],
        badge=" ".join(filter(None, ("pinned" * group.decision.is_pinned, share))),
        tooltip=group.decision.limit,
        covers=group.ops,
    )


def _finding(group: Planned) -> Finding:
    chosen, repeats = group.decision.chosen, f", {len(group.roots)} times" * (len(group.roots) > 1)
    sentence = f"`{group.name}`{repeats}: {tiles_in_words(chosen.schedule)}; {figures_in_words(chosen)}."
    action: AddPass | None = pin(group.name, None) if group.decision.is_pinned else None
    kind = "pinned" if action else f"{BOUND_WORDS.get(chosen.bound, '?')}-bound"
    marks = tuple(map(Mark, group.roots[:_MOST_MARKS]))
    return Finding(kind, BOUND_ROLES.get(chosen.bound, Role.PLAIN), sentence, marks, action=action)


def _data(group: Planned) -> dict[str, object]:
    def figures(candidate: Candidate) -> dict[str, object]:
        names = ("cores", "least_ns", "bound", "l1_bytes", "dram_bytes")
        return {"tiles": str(candidate.schedule)} | {name: getattr(candidate, name) for name in names}

    return {
        "name": group.name,
        "root": group.root,
        "lines": [site.line for site in group.roots],
        **figures(group.decision.chosen),
        "pinned": group.decision.is_pinned,
        "limit": group.decision.limit,
        "runners_up": list(map(figures, group.decision.runners_up)),
    }
