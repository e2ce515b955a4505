"""What an op's menu offers: tiles for that op alone, and the runners-up of its group."""

from collections.abc import Iterator

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.records.diagram import AddPass
from irlens.core.records.explanation import Choice, ViewRequest
from irlens.core.scheduling.view.survey import survey_of
from irlens.core.scheduling.view.wording import pin, tiles_in_words, time_in_words
from irlens.core.support.phrasing import counted

_TILE = "Tile this op"


def choices(request: ViewRequest, op_index: int) -> Iterator[Choice]:
    outline = outline_of(request.text)
    if outline.ops[op_index].dialect != "linalg":
        return
    yield from _tilings(request, outline, outline.ops[op_index])
    for group in (each for each in survey_of(request.text, None).groups if op_index in each.ops):
        for each in (group.decision.chosen, *group.decision.runners_up):
            words = f"{tiles_in_words(each.schedule)}\t{time_in_words(each)}"
            action = pin(group.name, each.schedule)
            yield Choice(words, action, f"Pin {group.name}", each is group.decision.chosen)


def _tilings(request: ViewRequest, outline: Outline, op: Op) -> Iterator[Choice]:
    # Imported late: the menu of any other op opens without loading xDSL.
    from irlens.core.ir import live
    from irlens.core.scheduling.single import tilings_of
    from irlens.core.simulator.device import load_device

    site, loaded = outline.site(op), live.shared(request.text).op_at(op.index)
    is_alone = sum(each.line == op.line and each.dialect == "linalg" for each in outline.ops) == 1
    place = str(site.line) if is_alone else f"{site.line}:{site.column}"
    for sizes, split in tilings_of(loaded, load_device(request.device)) if loaded else ():
        spelled = ",".join(map(str, sizes))
        action = AddPass(f"tile-linalg{{op={place} sizes={spelled}{' loop=forall' * bool(split)}}}", _TILE)
        where = f"over {counted(split.cores, 'core')}\t{time_in_words(split)}" if split else "in a loop"
        yield Choice(f"{spelled} {where}", action, _TILE)
