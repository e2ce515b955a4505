"""The window's widgets and where they stand. Those in the tabs of results and ops register themselves."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QPlainTextEdit, QSplitter, QTabWidget, QWidget

from irlens.app.document.workbench import Workbench
from irlens.app.presenters.registry import PANES, PanePresenter, PaneType
from irlens.core.explain.catalog import VIEW_KEYS, VIEWS
from irlens.views.code.diff_pane import DiffPane
from irlens.views.code.ir_pane import IrPane
from irlens.views.controls import icon_button
from irlens.views.layers import LayersPane
from irlens.views.steps.pane import StepsPane
from irlens.views.toolbar import Toolbar
from irlens.views.view_tab import ViewTab
from irlens.views.widgets.banner import Banner
from irlens.views.widgets.focus_mark import FocusMark
from irlens.views.widgets.layouts import row
from irlens.views.widgets.tabs import OverflowTabs
from irlens.views.widgets.text import plain_label

if TYPE_CHECKING:
    from irlens.app.window.main_window import MainWindow

Registered = TypeVar("Registered", bound=PanePresenter)
_Area = Qt.DockWidgetArea
_FINDINGS_SHARE, _LARGE_SHARE = 19, 30  # percent of the window's height
_LARGE_AT_LEAST = 270  # pixels, below which the plot of L1 cannot be read
_STEPS_WIDTH, _INSPECTOR_WIDTH = 232, 250
_FEW_STEPS = 7
_UNLIMITED = (1 << 24) - 1  # Qt's largest size
_LAYOUT_VERSION = 2  # raise it when docks come or go


class Panes:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._is_arranged = self._inspector_waits = self._has_findings = self._side_was_moved = False
        self._inspector_width = _INSPECTOR_WIDTH
        self._results_height: int | None = None  # while only its tabs are shown, the height to go back to
        self._before_enlarging: QByteArray | None = None
        self.presenters: dict[str, PanePresenter] = {}  # of the registered panes
        self.tabs: dict[str, QWidget] = {}  # their widgets

    def __getitem__(self, kind: type[Registered]) -> Registered:
        return next(each for each in self.presenters.values() if isinstance(each, kind))

    def build(self, bench: Workbench) -> Iterator[None]:
        """It pauses where the event loop may take a turn."""
        self._bench = bench
        self.toolbar: Toolbar = Toolbar()
        self.steps: StepsPane = StepsPane()
        self.layers: LayersPane = LayersPane()
        yield
        self.ir: IrPane = IrPane()
        self.diff: DiffPane = DiffPane()
        yield
        self.views: dict[str, ViewTab] = {name: ViewTab(view) for name, view in VIEWS.items()}
        for pane in PANES:
            yield
            self.presenters[pane.name] = presenter = pane.presenter(bench)
            self.tabs[pane.name] = presenter.widget
        self._make_small_panes()
        yield
        self._place()

    def _make_small_panes(self) -> None:
        self.notes = QPlainTextEdit(placeholderText="Saved with the session, and printed in the report.")
        self.notes.setAccessibleName("Notes")
        self.notes.setTabChangesFocus(True)
        self.notes.setAcceptDrops(False)  # a dropped file is for the window to open
        self.notes.document().setDocumentMargin(10)
        self.banners = {
            topic: Banner() for topic in ("recovery", "consent", "error", "spelling", "file", "steps")
        }
        self.result_tools, self.result_buttons = QWidget(), row(margins=(0, 0, 4, 0), spacing=0)
        self.result_tools.setLayout(self.result_buttons)

    def _place(self) -> None:
        """From the outside in, since Qt styles all that a widget holds anew whenever it gets a parent."""
        window = self._window
        self.text_tabs, self.graph_tabs = QTabWidget(), OverflowTabs()
        self.op_tabs, self.result_tabs = QTabWidget(), QTabWidget()
        self._tab_groups = (self.text_tabs, self.graph_tabs, self.op_tabs, self.result_tabs)
        self.centre = QSplitter()
        self.docks: dict[str, QDockWidget] = {}
        # The docks belong to an inner window, so that the start page can take the place of them all.
        self.desk = QMainWindow()
        self.desk.setWindowFlags(Qt.WindowType.Widget)
        window.pages.addWidget(self.desk)
        self.desk.setCentralWidget(self.centre)
        self.desk.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        for tabs in (self.text_tabs, self.graph_tabs):
            self.centre.addWidget(tabs)
        self._side = side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        side.splitterMoved.connect(lambda: setattr(self, "_side_was_moved", True))
        self._add_dock("Steps", side, _Area.LeftDockWidgetArea)
        for pane_at_side in (self.steps, self.layers):
            side.addWidget(pane_at_side)
        self.fit_steps(0)
        self._add_dock("Inspector", self.op_tabs, _Area.RightDockWidgetArea)
        self._add_dock("Notes", self.notes, _Area.RightDockWidgetArea)
        self._add_dock("Results", self.result_tabs, _Area.BottomDockWidgetArea)
        self.docks["Notes"].hide()
        _fill(self.text_tabs, {"IR": self.ir, "Diff": self.diff})
        _fill(self.graph_tabs, {tab.view.title: tab for tab in self.views.values()})
        for pane in PANES:
            tabs, title = self.op_tabs if pane.area == "op" else self.result_tabs, pane.name.capitalize()
            _fill(tabs, {title: self.tabs[pane.name]})
            self.presenters[pane.name].counted.connect(partial(_show_count, tabs, tabs.count() - 1, title))
        for number, view in enumerate(VIEWS.values()):
            self.graph_tabs.setTabToolTip(number, f"{view.question} ({VIEW_KEYS.get(view.name, 'no key')})")
        self._initial_state = self.desk.saveState()
        for banner in self.banners.values():
            window.banner_column.addWidget(banner)
        self.toolbar.hide()
        window.addToolBar(self.toolbar)
        self.result_tabs.currentChanged.connect(lambda: self._make_room_for_result())
        FocusMark(
            window, {self.steps: self.steps.title, **{tabs: tabs.tabBar() for tabs in self._tab_groups}}
        )

    @property
    def shows_desk(self) -> bool:
        return self._window.pages.currentWidget() is self.desk

    @property
    def result(self) -> PaneType:
        """The one in front."""
        return next(pane for pane in PANES if self.tabs[pane.name] is self.result_tabs.currentWidget())

    def show_desk(self, shown: bool) -> None:
        self._window.pages.setCurrentWidget(self.desk if shown else self._window.start_page)
        self.toolbar.setVisible(shown)
        if shown and not self._is_arranged:
            self.reset_layout()

    @property
    def is_enlarged(self) -> bool:
        return self._before_enlarging is not None

    def enlarge_graph(self, enlarged: bool) -> None:
        """Gives the graph all the room but the step list's, or puts the other panes back."""
        before = self._before_enlarging
        if enlarged and before is None:
            self._before_enlarging = self.desk.saveState()
            for title in self.docks.keys() - {"Steps"}:
                self.docks[title].hide()
            self.graph_tabs.currentWidget().setFocus()
        elif not enlarged and before is not None:
            self._before_enlarging = None
            self.desk.restoreState(before)
        self.text_tabs.setVisible(not enlarged)

    def show_text(self, pane: QWidget) -> None:
        self.enlarge_graph(False)
        self.text_tabs.setCurrentWidget(pane)

    def offer_inspector(self) -> None:
        """It waits for a selection, unless the user has hidden it."""
        if self._inspector_waits and not self.is_enlarged:
            self._inspector_waits = False
            self.docks["Inspector"].show()
            self.desk.resizeDocks(
                [self.docks["Inspector"]], [self._inspector_width], Qt.Orientation.Horizontal
            )

    def withdraw_inspector(self) -> None:
        if self.docks["Inspector"].isVisible():
            self._inspector_width, self._inspector_waits = self.docks["Inspector"].width(), True
            self.docks["Inspector"].hide()

    def fit_steps(self, count: int) -> None:
        """Many steps get more of the side than the layers, until the user divides it."""
        if not self._side_was_moved:
            self._side.setSizes([4000, 6000] if count <= _FEW_STEPS else [6800, 3200])

    def fit_findings(self, has_findings: bool) -> None:
        """While an empty list is in front, only the tabs of the results are shown."""
        self._has_findings, dock, tabs = has_findings, self.docks["Results"], self.result_tabs
        was_shrunk = self._results_height is not None
        is_empty = self.result.name == "findings" and not has_findings
        if is_empty and not was_shrunk:
            is_chosen = dock.isVisible() and dock.height() != self._large_height
            self._results_height = dock.height() if is_chosen else 0
            tabs.setFixedHeight(tabs.tabBar().sizeHint().height() + 1)
        elif was_shrunk and not is_empty:
            height = max(self._results_height or 0, self._findings_height)
            tabs.setMinimumHeight(0)
            tabs.setMaximumHeight(_UNLIMITED)
            self._results_height = None
            self.desk.resizeDocks([dock], [height], Qt.Orientation.Vertical)

    def focus_next(self) -> None:
        in_front = (self.steps, self.layers, *(tabs.currentWidget() for tabs in self._tab_groups))
        panes = [pane for pane in in_front if pane.isVisible()]
        focus = self._window.focusWidget()
        now = next((n for n, pane in enumerate(panes) if focus and pane.isAncestorOf(focus)), -1)
        panes[(now + 1) % len(panes)].setFocus()

    def toggle_history(self) -> None:
        is_shown = self.tabs["history"].isVisible()
        self.show_pane("inspector" if is_shown else "history")
        (self.steps if is_shown else self.tabs["history"]).setFocus()

    def show_pane(self, name: str) -> None:
        is_result = self.result_tabs.indexOf(self.tabs[name]) >= 0
        self.enlarge_graph(False)
        if not is_result:
            self.offer_inspector()
        self.docks["Results" if is_result else "Inspector"].show()
        (self.result_tabs if is_result else self.op_tabs).setCurrentWidget(self.tabs[name])

    def show_notes(self) -> None:
        self.enlarge_graph(False)
        if (dock := self.docks["Notes"]).isHidden():
            dock.show()
            self.desk.resizeDocks([dock], [self._window.height() // 5], Qt.Orientation.Vertical)

    def reset_layout(self) -> None:
        width, docks = self._window.width(), self.docks
        self.enlarge_graph(False)
        self._is_arranged, self._inspector_waits = True, self._bench.selection.op is None
        self.desk.restoreState(self._initial_state)
        for title, dock in docks.items():
            dock.setVisible(title != "Notes" or bool(self.notes.toPlainText()))
        sides = [max(_STEPS_WIDTH, width * 14 // 100), max(_INSPECTOR_WIDTH, width * 17 // 100)]
        self._inspector_width = sides[1]
        self.desk.resizeDocks([docks["Steps"], docks["Inspector"]], sides, Qt.Orientation.Horizontal)
        self.desk.resizeDocks([docks["Results"]], [self._findings_height], Qt.Orientation.Vertical)
        docks["Inspector"].setVisible(not self._inspector_waits)
        self.centre.setSizes([4500, 5500])
        self._make_room_for_result()

    def save_layout(self) -> dict[str, str]:
        self.enlarge_graph(False)
        states = {"geometry": self._window.saveGeometry()}
        if self._is_arranged:
            states |= {"docks": self.desk.saveState(_LAYOUT_VERSION), "centre": self.centre.saveState()}
        layout = {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}
        return layout | {"inspector": "waits" if self._inspector_waits else ""}

    def restore_layout(self, layout: dict[str, str]) -> None:
        docks, centre = (QByteArray.fromBase64(layout.get(name, "").encode()) for name in ("docks", "centre"))
        self._inspector_waits = layout.get("inspector") == "waits"
        self._is_arranged = self.desk.restoreState(docks, _LAYOUT_VERSION) and self.centre.restoreState(
            centre
        )

    @property
    def _findings_height(self) -> int:
        return self._window.height() * _FINDINGS_SHARE // 100

    @property
    def _large_height(self) -> int:
        return max(self._window.height() * _LARGE_SHARE // 100, _LARGE_AT_LEAST)

    def _make_room_for_result(self) -> None:
        self.fit_findings(self._has_findings)
        dock, needed = self.docks["Results"], self._large_height
        if self.result.name == "findings":
            if dock.height() == needed:  # so the user has not chosen it
                self.desk.resizeDocks([dock], [self._findings_height], Qt.Orientation.Vertical)
        elif not (dock.isVisible() and dock.height() >= needed):
            self.desk.resizeDocks([dock], [needed], Qt.Orientation.Vertical)

    def _add_dock(self, title: str, pane: QWidget, area: Qt.DockWidgetArea) -> None:
        self.docks[title] = dock = QDockWidget(title)
        dock.setObjectName(title.lower())
        self.desk.addDockWidget(area, dock)
        dock.setWidget(pane)
        dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetClosable | QDockWidget.DockWidgetFeature.DockWidgetMovable
        )
        heading = QWidget()
        if pane in (self.op_tabs, self.notes):
            close = icon_button("close", f"Hide the {title.lower()}", dock.hide)
            if isinstance(pane, QTabWidget):
                pane.setCornerWidget(close)
            else:
                heading.setLayout(row(plain_label(title, "muted"), None, close, margins=(14, 1, 4, 1)))
        dock.setTitleBarWidget(heading)


def _show_count(tabs: QTabWidget, place: int, title: str, count: int) -> None:
    tabs.setTabText(place, f"{title} ({count:,})" if count else title)


def _fill(tabs: QTabWidget, panes: dict[str, QWidget]) -> None:
    tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for title, pane in panes.items():
        tabs.addTab(pane, title)
