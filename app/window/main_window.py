"""The main window. It starts as menus and the start page, and gets its workspace when idle or when needed."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from irlens.app.window.actions import Actions
from irlens.app.window.settings import Settings, save_settings
from irlens.views.start_page import StartPage
from irlens.views.style import apply_theme
from irlens.views.widgets.layouts import column

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace

_LARGEST_AT_FIRST = (1760, 1040)
_STATUS_PADDING = 10  # room for the Cancel button
_LATE_PACKAGES = ("irlens.app.jobs", "irlens.app.document", "irlens.app.presenters", "irlens.app.window")


class MainWindow(QMainWindow):
    painted = Signal()
    built = Signal()

    def __init__(self, settings: Settings | None = None, settings_path: Path | None = None) -> None:
        """Without a path, nothing is saved."""
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("irlens")
        self.settings, self._settings_path = settings or Settings(), settings_path
        self._workspace: Workspace | None = None
        self._building = self._build()
        self._idle = QTimer(self)
        self._idle.timeout.connect(lambda: next(self._building, None))
        self.start_page, self.pages, self.banner_column = StartPage(), QStackedWidget(), column()
        self.pages.addWidget(self.start_page)
        body = QWidget()
        body.setLayout(column(self.banner_column, self.pages, grow=self.pages))
        self.setCentralWidget(body)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(self.fontMetrics().height() + _STATUS_PADDING)
        self.start_page.open_requested.connect(lambda: self.workspace.files.choose())
        self.start_page.path_chosen.connect(lambda path: self.workspace.files.open_path(path))
        self.start_page.example_chosen.connect(lambda name: self.workspace.files.open_example(name))
        self.actions_table: Actions = Actions(self)
        self.resize(self.screen().availableSize().boundedTo(QSize(*_LARGEST_AT_FIRST)))
        self.restoreGeometry(QByteArray.fromBase64(self.settings.layout.get("geometry", "").encode()))

    @property
    def workspace(self) -> Workspace:
        """Whatever is still missing of it is built at once."""
        while self._workspace is None:
            next(self._building)
        return self._workspace

    def build_when_idle(self) -> None:
        self._idle.start()

    def _build(self) -> Iterator[None]:
        """All this takes longer than starting Qt, so clicks and keys get a turn between the steps."""
        from pkgutil import iter_modules

        for package in _LATE_PACKAGES:
            for module in iter_modules(import_module(package).__path__, f"{package}."):
                import_module(module.name)
                yield
        from irlens.app.window.workspace import build_workspace

        unsaved_folder = self._settings_path and self._settings_path.with_name("unsaved")
        self._workspace = yield from build_workspace(self, unsaved_folder)
        self._idle.stop()
        self.built.emit()
        yield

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
        self.workspace.files.open_dropped(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._workspace is None:
            self._idle.stop()
        elif self._workspace.close():
            save_settings(self.settings, self._settings_path)
        else:
            event.ignore()
