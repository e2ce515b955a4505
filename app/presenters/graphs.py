"""The graph tabs. Only the one in sight is drawn, and its findings are the ones listed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QTabWidget

from irlens.app.document.findings import finding_of
from irlens.app.document.workbench import Workbench
from irlens.app.jobs import views as jobs
from irlens.app.jobs.layers import OpenedLayer, focus_on_layer, focus_on_op
from irlens.app.presenters.base import Presenter
from irlens.app.worker.lane import CANCELLED
from irlens.app.worker.pool import Work
from irlens.core.records.explanation import Explanation, ViewRequest
from irlens.core.records.layout import Focus
from irlens.core.records.source import Diagnostic, Site
from irlens.views.export.picture import Picture
from irlens.views.graph.loader import SceneLoader
from irlens.views.graph.scene import GraphScene
from irlens.views.view_tab import ViewTab

_STEPPING_PAUSE_MS = 60


class GraphsPresenter(Presenter):
    settled = Signal()  # the picture in sight is of the step on show, and shows the selection
    explained = Signal()  # its findings are posted

    def __init__(
        self, bench: Workbench, tabs: QTabWidget, views: dict[str, ViewTab], earlier: Callable[[], int | None]
    ) -> None:
        super().__init__(bench)
        self.tabs, self.views, self._earlier = tabs, views, earlier
        self.colours_changes = False
        self._drawn: dict[str, tuple[str, object]] = {}  # by view: the text drawn, and which part of it
        self._drawing = bench.workers.channel(Work.VIEWS, "Drawing", keep=16, delay_ms=_STEPPING_PAUSE_MS)
        self._explaining = bench.workers.channel(Work.VIEWS, "Analysing", keep=16)
        self._exporting = bench.workers.channel(Work.VIEWS, "Drawing the picture")
        self._opening = bench.workers.channel(Work.VIEWS)
        self.when_drawn: Callable[[], object] | None = None  # called once, after the next picture
        self.chosen_path: str | None = None  # of the layer whose box was last chosen
        self._last_tab = self.tab
        self._passing: frozenset[str] = frozenset()  # the boxes that are open only for the selection
        self._is_revealing = self._wants_reveal = self._selection_was_drawn = self._is_choosing = False
        self._isolation_is_stale = False
        self._is_left_over = False  # the tab in sight was chosen for the input before this one
        self.loader = SceneLoader(self)
        for tab in views.values():
            tab.graph.site_selected.connect(self._clicked)
            tab.graph.pass_requested.connect(bench.add_pass)
            tab.graph.focus_changed.connect(self._refocused)
            tab.graph.retry_requested.connect(self.refresh)
            tab.settings_changed.connect(self.refresh)
        tabs.currentChanged.connect(self._tab_changed)
        self.document.opened.connect(self._reset)
        self.document.page_changed.connect(self._show_another)
        self.document.options_changed.connect(self.refresh)
        self.document.runner.finished.connect(self.refresh)
        self.selection.changed.connect(self._selection_changed)
        self.selection.chosen.connect(self._selection_chosen)

    @property
    def tab(self) -> ViewTab:
        return list(self.views.values())[self.tabs.currentIndex()]

    @property
    def is_current(self) -> bool:
        """Whether the picture is of the step on show, so that its ops are the selection's."""
        page, drawn = self.document.page, self._drawn.get(self.tab.view.name)
        return bool(page and drawn and drawn[0] == page.text)

    def show_view(self, name: str) -> None:
        self._is_left_over = False
        self.tabs.setCurrentWidget(self.views[name])

    def show_layer(self, path: str) -> None:
        """Opens it and the boxes on the way to it, and selects it."""

        def arrived(opened: OpenedLayer) -> None:
            self.tab.graph.chosen_box, self.chosen_path = opened.box, path
            self._choose(opened.op)
            self._open_in_passing(opened.focus)

        if request := self.document.request():
            job = partial(focus_on_layer, request.text, request.function, self._lasting_focus(), path)
            self._opening.ask(job, arrived, self.remark_on)

    def restore_selection(self, line: int, column: int, box: str | None) -> None:
        """If a layer's box was selected, nothing is opened to show the op."""
        self.tab.graph.chosen_box, self.chosen_path, self._is_choosing = box, None, box is not None
        self.selection.select_at(line, column)
        self._is_choosing = False

    def _lasting_focus(self) -> Focus:
        focus = self.tab.graph.focus_state
        return replace(focus, expanded=focus.expanded - self._passing)

    def _open_in_passing(self, focus: Focus) -> None:
        """They close again when the selection moves on, unless the user opens or closes a box first."""
        self._passing = focus.expanded - self._lasting_focus().expanded
        self.tab.graph.focus_state, self._is_revealing = focus, True
        self.refresh()

    def _refocused(self) -> None:
        self._passing = frozenset()
        self._opening.drop()
        self.refresh()

    def toggle_changes(self) -> None:
        self.colours_changes = not self.colours_changes
        self.refresh()

    def refresh(self) -> None:
        tab, request = self.tab, self.document.request()
        self._explaining.drop()
        self.loader.abandon()
        if request is None or self._isolation_is_stale:
            self._drawing.drop()
            return
        request = replace(request, settings=tab.settings)

        def arrived(drawing: jobs.Drawing) -> None:
            is_left_over, self._is_left_over = self._is_left_over, False
            if is_left_over and not drawing.layout.cards:
                self.tabs.setCurrentIndex(0)
            else:
                self.loader.load(drawing.layout, partial(show, drawing))

        def show(drawing: jobs.Drawing, scene: GraphScene) -> None:
            part = (self.document.options.module, request.function)
            keep_view = self._drawn.get(tab.view.name, ("", None))[1] == part
            if not self.is_current:
                tab.graph.select(None)  # the same index is another op in this step
            self._drawn[tab.view.name] = request.text, part
            tab.graph.set_marks(drawing.marks)
            tab.graph.show_layout(drawing.layout, keep_view, scene)
            if not drawing.layout.cards and self.document.awaits_step:
                tab.graph.show_busy("Running the pipeline…")
            is_revealing, self._is_revealing = self._is_revealing, False
            self._show_selection(reveal=not keep_view)
            if is_revealing and scene.selected:
                tab.graph.canvas.reveal(scene.selected[0])
            if then := self.when_drawn:
                self.when_drawn = None
                QTimer.singleShot(0, self, then)
            self._explaining.ask(
                partial(jobs.explain, tab.view.name, request), self._explained, self._unexplained
            )

        tab.graph.show_busy()
        self._drawing.ask(self._job(request), arrived, self._failed)

    def _job(self, request: ViewRequest, has_buttons: bool = True) -> "partial[jobs.Drawing]":
        earlier = self._earlier() if self.colours_changes else None
        source = None if earlier is None else self.document.source(earlier)
        return partial(
            jobs.draw, self.tab.view.name, request, self.tab.graph.focus_state, source, has_buttons
        )

    def make_picture(self, use: Callable[[Picture], object]) -> bool:
        """Of the graph in sight, laid out again if buttons take room in it. False if there is none."""
        scene, request = self.tab.graph.scene, self.document.request()
        if not (scene and request and self.is_current):
            return False

        def arrived(drawing: jobs.Drawing) -> None:
            plain = GraphScene(drawing.layout)
            plain.set_marks(drawing.marks)
            use(plain.picture())

        if any(card.action for card in scene.layout.cards):
            job = self._job(replace(request, settings=self.tab.settings), has_buttons=False)
            self._exporting.ask(job, arrived, self.remark_on)
        else:
            use(scene.picture())
        return True

    def _explained(self, explanation: Explanation) -> None:
        self.bench.findings.post("view", explanation.findings)
        self.tab.show_defaults(dict(explanation.defaults))
        self.explained.emit()

    def _unexplained(self, cause: Diagnostic) -> None:
        self.bench.findings.post("view", [finding_of(cause, "not analysed")])

    def _tab_changed(self) -> None:
        """The layers that are open stay so in every view."""
        self._is_left_over = False
        graph, before = self.tab.graph, self._last_tab.graph.focus_state
        graph.focus_state = graph.focus_state.with_layers_of(before)
        graph.chosen_box = self._last_tab.graph.chosen_box
        self._last_tab = self.tab
        self._show_another()

    def _show_another(self) -> None:
        self._opening.drop()
        self._wants_reveal |= self._selection_was_drawn
        self.bench.findings.post("view", ())
        self._isolation_is_stale = self.tab.graph.focus_state.isolate is not None and not self.is_current
        if self.selection.is_settled:
            self._selection_changed()
        self.refresh()

    def _selection_changed(self) -> None:
        if self._isolation_is_stale:  # it names an op of another step; the selection has followed that op
            self._isolation_is_stale = False
            self.tab.graph.focus_state = replace(self.tab.graph.focus_state, isolate=self.selection.op)
            self.refresh()
        self._show_selection(self.selection.was_chosen)

    def _show_selection(self, reveal: bool) -> None:
        if self.is_current:
            selection = self.selection
            self.tab.graph.select(selection.site, selection.ancestors, reveal, selection.others)
            if selection.is_settled:
                self._reveal()
                self.settled.emit()

    def _selection_chosen(self) -> None:
        if not self._is_choosing:
            self._opening.drop()
            self.tab.graph.chosen_box = None
            self._wants_reveal = self.selection.op is not None
            self._show_selection(reveal=True)

    def _reveal(self) -> None:
        """An op that was chosen elsewhere, or was in sight in the last step, has its layers opened."""
        graph, page, op = self.tab.graph, self.document.page, self.selection.op
        if graph.scene and graph.scene.layout.focus != graph.focus_state:
            return  # another picture is on its way
        is_wanted, self._wants_reveal = self._wants_reveal, False
        if op is not None:
            self._selection_was_drawn = is_wanted or not graph.hides_selection
        if is_wanted and page and op is not None and graph.hides_selection:
            job = partial(focus_on_op, page.text, self._lasting_focus(), op)
            self._opening.ask(job, self._open_in_passing, lambda cause: None)

    def _clicked(self, site: Site) -> None:
        if self.is_current:
            self.chosen_path = self.tab.graph.chosen_layer
            self._choose(site.op)

    def _choose(self, op: int) -> None:
        """For a choice made among the layers, which leaves them as they are."""
        self._is_choosing = True
        self.selection.select(op)
        self._is_choosing = False

    def _failed(self, cause: Diagnostic) -> None:
        self.when_drawn = None
        if cause is not CANCELLED and (layer := self.tab.graph.focus_state.layer):
            self.bench.remarked.emit(f"The layer {layer} cannot be drawn in this step")
            self.tab.graph.go_into(None)
            return
        self._drawn.pop(self.tab.view.name, None)
        self.bench.findings.post("view", ())
        if cause is CANCELLED:
            self.tab.graph.show_empty("Drawing was cancelled. Choose a function to draw less.", "Try again")
        else:
            self.tab.graph.show_error(self.document.placed(cause))

    def _reset(self) -> None:
        self._drawn, self._isolation_is_stale = {}, False
        self._is_left_over = self.tabs.currentIndex() > 0
        self._drawing.forget()
        self._opening.drop()
        self._passing, self._wants_reveal, self._selection_was_drawn = frozenset(), False, False
        for tab in self.views.values():
            tab.graph.reset_focus()
            tab.graph.show_empty("")
            tab.graph.show_busy("Waiting for the input…")
        self.refresh()
