"""One dispatch in the inspector: its tile sizes, its memory, and why its neighbours are apart."""

from collections.abc import Iterator

from irlens.core.iree.dispatches.kernels import Dispatch
from irlens.core.iree.dispatches.launches import Crossing, Launch
from irlens.core.iree.dispatches.reasons import judge
from irlens.core.iree.dispatches.survey import Survey, survey_of
from irlens.core.iree.dispatches.tile_sizes import tile_lines
from irlens.core.iree.view.dispatches import wording
from irlens.core.reading.kernel_findings import buffer_in_words
from irlens.core.reading.outline import Op
from irlens.core.records.diagram import Role
from irlens.core.records.inspection import Link, Row, Section
from irlens.core.support.phrasing import format_bytes

_MOST_LINKS = 6


def describe(text: str, op: Op) -> Iterator[Section]:
    survey = survey_of(text)
    launch = next((each for each in survey.launches if each.op is op), None)
    dispatch = launch.dispatch if launch else survey.dispatch_around(op)
    if dispatch is None:
        return
    leads = launch is not None or op is dispatch.op
    yield Section("Dispatch", tuple(_rows(survey, dispatch)), leads=leads)
    for each in [launch] if launch else survey.launches_of[dispatch][:1]:
        rows = [_neighbour(survey, "from", one.producer, one) for one in each.inputs]
        rows += [_neighbour(survey, "to", one.consumer, one) for one in each.outputs]
        yield Section("Why its neighbours are apart", tuple(rows), leads=leads)


def _rows(survey: Survey, dispatch: Dispatch) -> Iterator[Row]:
    def link(op: Op, words: str = "") -> Link:
        return Link(words or f"line {op.line}", survey.outline.site(op))

    yield Row(dispatch.short_name, wording.ops_in_words(dispatch), links=(link(dispatch.op, "body"),))
    if launches := survey.launches_of[dispatch]:
        yield Row("launched", links=tuple(link(each.op) for each in launches[:_MOST_LINKS]))
    holder, sizes = dispatch.tiling
    if sizes:
        first, *rest = tile_lines(sizes)
        yield Row("tile sizes", first, tuple(rest), (link(holder),))
    for kind, usage in dispatch.usages.items():
        buffers = usage.buffers[:_MOST_LINKS]
        links = tuple(link(each.op, buffer_in_words(each).replace("`", "")) for each in buffers)
        yield Row(kind, usage.in_words(), links=links, role=Role.BAD if usage.fits is False else Role.PLAIN)


def _neighbour(survey: Survey, side: str, other: Launch, crossing: Crossing) -> Row:
    boundary = judge(crossing)
    return Row(
        side,
        f"{format_bytes(crossing.bytes)}; fusing is {boundary.verdict}",
        (boundary.reason.replace("`", ""),),
        (Link(wording.title_of(other.dispatch), survey.outline.site(other.op)),),
        wording.ROLES[boundary.verdict],
    )
