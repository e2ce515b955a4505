"""The window's state as a session, and a session's view state put back into the window."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from irlens.app.pipeline import Entry
from irlens.app.session.record import Session, ViewState
from irlens.core.explain.catalog import FIGURES
from irlens.core.records.layout import Focus
from irlens.passes.pipeline import parse_pipeline

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace


class SessionState(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace, self._document = workspace, workspace.document
        self._coming: ViewState | None = None  # until its step is on show
        self._document.opened.connect(self._give_up)
        self._document.input.first_read.connect(self._show_result)
        workspace.bench.selection.indexed.connect(self._select)

    def capture(self) -> Session:
        """Without the input's content and the device, which take reading."""
        workspace, document, options = self._workspace, self._document, self._document.options
        passes = document.pipeline.unplanned.entries
        if all(entry.enabled for entry in passes):  # a named pipeline stays as short as it was typed
            passes = tuple(map(Entry, parse_pipeline(document.pipeline.text)))
        return Session(
            document.input.name,
            "",
            passes,
            document.start if document.log and passes else None,
            options.engine,
            None,
            options.module,
            options.function,
            dict(pair for tab in workspace.panes.views.values() for pair in tab.settings),
            workspace.panes.notes.toPlainText(),
            self._view(),
            options.arrays,
        )

    def show(self, view: ViewState) -> None:
        """Call it once the input is being opened."""
        workspace, panes = self._workspace, self._workspace.panes
        self._coming = view
        workspace.graphs.colours_changes = view.changes
        figure = view.figure if view.figure in FIGURES else None
        focus = Focus(frozenset(view.closed_layers), frozenset(view.open_layers), None, view.layer, figure)
        for tab in panes.views.values():
            tab.graph.focus_state = focus
        workspace.diff.pin(view.pinned)
        panes.text_tabs.setCurrentWidget(panes.diff if view.diff else panes.ir)

    def _view(self) -> ViewState:
        workspace, panes, site = self._workspace, self._workspace.panes, self._workspace.bench.selection.site
        if self._coming and not self._document.page:
            return self._coming
        focus = Focus().with_layers_of(workspace.graphs.tab.graph.focus_state)
        view = ViewState(
            self._document.index,
            workspace.graphs.tab.view.name,
            panes.result.name,
            workspace.text_pane is panes.diff,
            workspace.diff.pinned,
            workspace.graphs.colours_changes,
            layer=focus.layer,
            open_layers=tuple(sorted(focus.expanded)),
            closed_layers=tuple(sorted(focus.collapsed)),
            figure=focus.figure,
            selected_layer=workspace.graphs.tab.graph.chosen_box,
        )
        return replace(view, line=site.line, column=site.column) if site else view

    def _show_result(self) -> None:
        panes = self._workspace.panes
        if self._coming and self._coming.result in panes.tabs:
            panes.result_tabs.setCurrentWidget(panes.tabs[self._coming.result])

    def _select(self) -> None:
        view, page = self._coming, self._document.page
        if view and page and (page.index == view.step or not self._document.runner.is_running):
            is_there = page.index == view.step
            if is_there and view.line:
                self._workspace.graphs.restore_selection(view.line, view.column or 0, view.selected_layer)
            if is_there or self._document.index != view.step:
                self._coming = None

    def _give_up(self) -> None:
        self._coming = None
