"""Jobs behind the graphs, the diff and the device pane."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from irlens.app.jobs.opening import TextSource, text_of
from irlens.core.explain.catalog import VIEWS
from irlens.core.explain.device_run import run_on_device
from irlens.core.records.diagram import Diagram, without_actions
from irlens.core.records.explanation import Explanation, ViewRequest
from irlens.core.records.layout import Focus, Layout
from irlens.core.records.source import InputError
from irlens.views.code.diff_listing import DiffListing, list_diff

if TYPE_CHECKING:
    from irlens.core.records.diff import Diff
    from irlens.core.records.trace import Run


@dataclass(frozen=True, slots=True)
class Drawing:
    layout: Layout
    marks: dict[int, str]  # ops that were "added" or "changed"


def draw(
    view: str, request: ViewRequest, focus: Focus, earlier: TextSource | None, has_buttons: bool = True
) -> Drawing:
    """With `earlier`, what has changed since that text is marked."""
    from irlens.core.diagrams.changes import change_marks, with_removed
    from irlens.core.diagrams.layout import lay_out
    from irlens.core.explain.pictures import diagram_of
    from irlens.core.reading.changes.matching import match_ops

    diagram = diagram_of(view, request, focus)
    diagram = diagram if has_buttons else without_actions(diagram)
    if earlier is None:
        return Drawing(lay_out(diagram, focus), {})
    before = text_of(earlier)
    matching = match_ops(before, request.text)
    try:
        previous = diagram_of(view, replace(request, text=before, previous_text=None, made_by=None), focus)
    except InputError:  # the earlier step may lack the function
        previous = Diagram("")
    return Drawing(lay_out(with_removed(diagram, previous, matching), focus), change_marks(matching))


def explain(view: str, request: ViewRequest) -> Explanation:
    """Without what only the command line prints."""
    return replace(VIEWS[view].load().explain(request), data={}, lines=())


def compare(earlier: TextSource, later: TextSource) -> tuple[Diff, str, str]:
    from irlens.core.reading.changes.diff import diff_texts

    before, after = text_of(earlier), text_of(later)
    return diff_texts(before, after), before, after


def diff_listing(earlier: TextSource, later: TextSource) -> DiffListing:
    return list_diff(*compare(earlier, later))


def pair_of_layouts(
    view: str, sources: list[TextSource], requests: list[ViewRequest], focus: Focus
) -> list[Layout | str]:
    """A side that has nothing to draw says why."""

    def side(source: TextSource, request: ViewRequest) -> Layout | str:
        try:
            layout = draw(view, replace(request, text=text_of(source)), focus, None, has_buttons=False).layout
        except InputError as error:
            return error.diagnostic.message
        return layout if layout.cards else layout.empty

    return list(map(side, sources, requests))


def pair_of_runs(sources: list[TextSource], function: str | None, device: str | None) -> list[Run | str]:
    def side(source: TextSource) -> Run | str:
        try:
            return run_on_device(text_of(source), function, device)
        except InputError as error:
            return error.diagnostic.message

    return list(map(side, sources))
