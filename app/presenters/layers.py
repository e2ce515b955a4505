"""The tree of layers and the search, and the commands that move about in the layers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from irlens.app.document.workbench import Workbench
from irlens.app.jobs import layers as jobs
from irlens.app.presenters.base import Presenter
from irlens.app.presenters.graphs import GraphsPresenter
from irlens.app.worker.pool import Work
from irlens.core.records.layers import Hit, LayerRow
from irlens.views.layers import LayersPane

_TYPING_PAUSE_MS = 120


class LayersPresenter(Presenter):
    def __init__(self, bench: Workbench, pane: LayersPane, graphs: GraphsPresenter) -> None:
        super().__init__(bench)
        self.pane, self._graphs = pane, graphs
        self.has_layers = False
        self._toggled: dict[str, bool] = {}
        self._takes_first_hit = False
        self._listing = bench.workers.channel(Work.VIEWS, keep=8)
        self._searching = bench.workers.channel(Work.VIEWS, "Searching", delay_ms=_TYPING_PAUSE_MS)
        self._locating = bench.workers.channel(Work.VIEWS)
        pane.hide()
        pane.layer_chosen.connect(graphs.show_layer)
        pane.layer_entered.connect(lambda path: graphs.tab.graph.go_into(path))
        pane.layer_toggled.connect(self._toggle)
        pane.hit_chosen.connect(self._go_to)
        pane.field.textChanged.connect(self._search)
        pane.field.returnPressed.connect(self._take_hit)
        self.document.opened.connect(self._reset)
        self.document.page_changed.connect(self._search)
        self.selection.chosen.connect(self._toggled_follow_selection)
        graphs.settled.connect(self.refresh)

    def refresh(self) -> None:
        if (request := self.document.request()) is not None:
            chosen, toggled = self._chosen_path(), tuple(self._toggled.items())
            job = partial(jobs.layer_rows, request.text, request.function, toggled, self.selection.op, chosen)
            self._listing.ask(job, self._show_rows, lambda cause: self._show_rows([]))

    def _chosen_path(self) -> str | None:
        """A run's box stands for one repeat, which is the row that was clicked."""
        return self._graphs.chosen_path if self._graphs.tab.graph.chosen_box else None

    def begin_search(self) -> None:
        self.pane.show()
        self.pane.field.setFocus()
        self.pane.field.selectAll()

    def end_search(self) -> None:
        self.pane.field.clear()
        self.pane.setVisible(self.has_layers)
        self._graphs.tab.setFocus()

    def go_into_selection(self, then: Callable[[], object] | None = None) -> None:
        """The selected layer, or else the one around the selected op. `then` follows its picture."""

        def enter(path: str | None) -> None:
            if path is None:
                self.bench.remarked.emit("This op is in no layer")
            else:
                self._graphs.when_drawn = then
                self._graphs.tab.graph.go_into(path)

        page, op = self.document.page, self.selection.op
        if path := self._chosen_path():
            enter(path)
        elif page and op is not None:
            self._locating.ask(partial(jobs.layer_around, page.text, op), enter, self.remark_on)

    def add_entries(self, export: Callable[[], object], menu: QMenu) -> None:
        """To the menu of an op."""
        graph = self._graphs.tab.graph
        if self.has_layers:
            which = "this" if graph.chosen_layer else "its"
            menu.addAction(f"Go into {which} layer\tI", self.go_into_selection)
            menu.addAction(f"Export {which} layer…", partial(self.go_into_selection, export))

    def _show_rows(self, rows: list[LayerRow]) -> None:
        self.has_layers = bool(rows)
        self._toggled |= {row.path: True for row in rows if row.is_expanded}
        self.pane.show_rows(rows)
        self.pane.setVisible(self.has_layers or self.pane.field.hasFocus() or bool(self.pane.field.text()))

    def _toggle(self, path: str, is_expanded: bool) -> None:
        self._toggled[path] = is_expanded
        self.refresh()

    def _toggled_follow_selection(self) -> None:
        """A row that the user has closed opens again for an op that is chosen in it."""
        self._toggled = {path: True for path, is_expanded in self._toggled.items() if is_expanded}

    def _search(self) -> None:
        request, query = self.document.request(), self.pane.field.text().strip()
        self._takes_first_hit = False
        if request is None or not query:
            self._searching.drop()
        else:
            self._searching.ask(
                partial(jobs.search, request.text, query, request.function), self._found, self.remark_on
            )

    def _found(self, hits: list[Hit]) -> None:
        self.pane.show_hits(hits)
        is_found = any(hit.op is not None for hit in hits)
        if not is_found and not self.pane.field.hasFocus():  # the words are left from another step
            self.pane.field.clear()
        if self._takes_first_hit:
            self._finish_search()

    def _take_hit(self) -> None:
        """Enter may come before the answer."""
        self._takes_first_hit = self._searching.is_busy
        if not self._takes_first_hit:
            self._finish_search()

    def _finish_search(self) -> None:
        """The graph gets the keys, so that letters are commands again. The hits stay listed."""
        self._takes_first_hit = False
        self.pane.take_hit()
        if self.pane.hits.currentItem():
            self._graphs.tab.setFocus()

    def _go_to(self, hit: Hit) -> None:
        if hit.layer is None:
            self.selection.select(hit.op)
        else:
            self._graphs.show_layer(hit.layer)

    def _reset(self) -> None:
        self._toggled = {}
        self._listing.drop()
        self.pane.field.clear()
        self._show_rows([])
