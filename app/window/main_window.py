"""The main window. It starts as menus and the start page, and gets its panes when idle or when needed."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QStackedWidget, QWidget

from irlens.app.window.actions import Actions
from irlens.app.window.settings import Settings, save_settings
from irlens.views.start_page import StartPage
from irlens.views.style import apply_theme
from irlens.views.widgets.layouts import column

if TYPE_CHECKING:
    from irlens.app.document.document import Document
    from irlens.app.document.workbench import Workbench
    from irlens.app.presenters.check import CheckPresenter
    from irlens.app.presenters.compare import ComparePresenter
    from irlens.app.presenters.costs import CostsPresenter
    from irlens.app.presenters.device import DevicePresenter
    from irlens.app.presenters.diff import DiffPresenter
    from irlens.app.presenters.graphs import GraphsPresenter
    from irlens.app.presenters.ir import IrPresenter
    from irlens.app.presenters.notices import NoticesPresenter
    from irlens.app.presenters.pipeline import PipelinePresenter
    from irlens.app.presenters.status import StatusPresenter
    from irlens.app.presenters.steps import StepsPresenter
    from irlens.app.window.exporting import Exporting
    from irlens.app.window.files import Files
    from irlens.app.window.panes import Panes
    from irlens.app.window.recovery import Recovery
    from irlens.app.window.review import Review
    from irlens.app.window.sessions import Sessions
    from irlens.views.code.diff_pane import DiffPane
    from irlens.views.code.ir_pane import IrPane

_LARGEST_AT_FIRST = (1760, 1040)
_STATUS_PADDING = 10  # room for the Cancel button
_LATE_PACKAGES = ("irlens.app.jobs", "irlens.app.document", "irlens.app.presenters", "irlens.app.window")


class MainWindow(QMainWindow):
    painted = Signal()
    furnished = Signal()

    # These exist once it is furnished.
    bench: Workbench
    document: Document
    panes: Panes
    ir: IrPresenter
    diff: DiffPresenter
    steps: StepsPresenter
    pipeline: PipelinePresenter
    graphs: GraphsPresenter
    device: DevicePresenter
    costs: CostsPresenter
    check: CheckPresenter
    compare: ComparePresenter
    notices: NoticesPresenter
    status: StatusPresenter
    files: Files
    exporting: Exporting
    review: Review
    sessions: Sessions
    recovery: Recovery

    def __init__(self, settings: Settings | None = None, settings_path: Path | None = None) -> None:
        """Without a path, nothing is saved."""
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("irlens")
        self.settings, self._settings_path = settings or Settings(), settings_path
        self.is_furnished = False
        self._furnishing = self._furnishing_steps()
        self._idle = QTimer(self)
        self._idle.timeout.connect(lambda: next(self._furnishing, None))
        self.start_page, self.pages, self.banner_column = StartPage(), QStackedWidget(), column()
        self.pages.addWidget(self.start_page)
        body = QWidget()
        body.setLayout(column(self.banner_column, self.pages, grow=self.pages))
        self.setCentralWidget(body)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(self.fontMetrics().height() + _STATUS_PADDING)
        self.start_page.open_requested.connect(lambda: self.furnish().files.choose())
        self.start_page.path_chosen.connect(lambda path: self.furnish().files.open_path(path))
        self.start_page.example_chosen.connect(lambda name: self.furnish().files.open_example(name))
        self.actions_table: Actions = Actions(self)
        self.resize(self.screen().availableSize().boundedTo(QSize(*_LARGEST_AT_FIRST)))
        self.restoreGeometry(QByteArray.fromBase64(self.settings.layout.get("geometry", "").encode()))

    def furnish(self) -> MainWindow:
        """Adds whatever is still missing."""
        while not self.is_furnished:
            next(self._furnishing)
        return self

    def furnish_when_idle(self) -> None:
        self._idle.start()

    def _furnishing_steps(self) -> Iterator[None]:
        """All this takes longer than starting Qt, so clicks and keys get a turn between the steps."""
        from pkgutil import iter_modules

        for package in _LATE_PACKAGES:
            for module in iter_modules(import_module(package).__path__, f"{package}."):
                import_module(module.name)
                yield
        from irlens.app.window.furnishing import furnish

        yield from furnish(self, self._settings_path and self._settings_path.with_name("unsaved"))
        self._idle.stop()
        self.is_furnished = True
        self.actions_table.update()
        self.furnished.emit()
        yield

    @property
    def text_pane(self) -> IrPane | DiffPane:
        return self.panes.diff if self.panes.text_tabs.currentWidget() is self.panes.diff else self.panes.ir

    @property
    def is_busy(self) -> bool:
        """False once every pane in sight is filled."""
        return (
            self.bench.is_busy or self.panes.ir.is_loading or self.diff.is_busy or self.graphs.loader.is_busy
        )

    def toggle_diff(self) -> None:
        self.panes.show_text(self.panes.ir if self.panes.diff.isVisible() else self.panes.diff)

    def find_text(self) -> None:
        self.panes.enlarge_graph(False)
        self.text_pane.find_bar.begin()

    def toggle_pin(self) -> None:
        self.diff.pin(self.document.index if self.diff.pinned is None else None)
        self.panes.show_text(self.panes.diff)

    def edit_input(self) -> None:
        self.panes.show_text(self.panes.ir)
        self.ir.toggle_editing()

    def write_notes(self) -> None:
        self.panes.show_notes()
        self.panes.notes.setFocus()

    def cancel(self) -> None:
        """Backs out of the nearest thing: a search, editing, work, a field, a large graph, the selection."""
        if self.text_pane.find_bar.isVisible():
            self.text_pane.find_bar.dismiss()
        elif self.panes.ir.is_editing and self.panes.ir.view.hasFocus():
            self.panes.ir.set_editing(False)
        elif self.panes.notes.hasFocus() or self.focusWidget() in self.graphs.tab.editors.values():
            self.panes.steps.setFocus()
        elif self.bench.workers.activities:
            self.bench.workers.cancel()
        elif isinstance(self.focusWidget(), QLineEdit):
            self.panes.steps.search.clear()
            self.panes.steps.setFocus()
        elif self.panes.is_enlarged:
            self.panes.enlarge_graph(False)
        else:
            self.bench.selection.select(None)

    def set_theme(self, mode: str) -> None:
        self.settings.theme = mode
        apply_theme(mode)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        is_usable = any(url.isLocalFile() for url in data.urls()) or (data.hasText() and not data.hasUrls())
        if is_usable and event.source() is None:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.furnish().files.open_dropped(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.is_furnished:
            self._idle.stop()
            return
        if not self.files.may_discard():
            event.ignore()
            return
        self.settings.layout |= self.panes.save_layout()
        save_settings(self.settings, self._settings_path)
        self.recovery.close()
        self.bench.close()
