"""What the Schedule view adds to the inspector."""

from collections.abc import Iterator

from irlens.core.reading.scanner import outline_of
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Row, Section
from irlens.core.scheduling.choices import Candidate
from irlens.core.scheduling.view.survey import Planned, survey_of
from irlens.core.scheduling.view.wording import figures_in_words, pin, tiles_in_words
from irlens.core.support.phrasing import as_sentence


def sections(request: ViewRequest, op_index: int) -> Iterator[Section]:
    ops = outline_of(request.text).ops
    survey = survey_of(request.text, None)
    for cause in (cause for site, _, cause in survey.unspread if site.op == op_index):
        yield Section("Schedule", (Row("not spread", notes=(as_sentence(cause),), role=Role.WARNING),))
    for group in survey.groups:
        around = (
            outer.index for site in group.roots for outer in ops[site.op].ancestors() if "scf." in outer.name
        )
        if op_index in group.ops or op_index in around:
            yield from _sections(group)


def _sections(group: Planned) -> Iterator[Section]:
    decision, chosen = group.decision, group.decision.chosen
    notes = [figures_in_words(chosen), decision.limit]
    notes += [f"It holds for {len(group.roots)} equal groups."] * (len(group.roots) > 1)
    label, action = ("pinned", pin(group.name, None)) if decision.is_pinned else ("chosen", None)
    row = Row(label, tiles_in_words(chosen.schedule), tuple(notes), role=Role.GOOD, action=action)
    yield Section(f"Tiles of {group.name}", (row,), leads=True)
    rows = []
    for each in decision.runners_up:
        tiles, action = tiles_in_words(each.schedule), pin(group.name, each.schedule)
        rows.append(Row(_against(each, chosen), tiles, (figures_in_words(each),), action=action))
    yield Section("Runners-up", tuple(rows), leads=True)


def _against(other: Candidate, chosen: Candidate) -> str:
    if other.least_ns is None or not chosen.least_ns:
        return ""
    return "as fast" if other.least_ns == chosen.least_ns else f"{other.least_ns / chosen.least_ns - 1:+.1%}"
