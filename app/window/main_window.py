"""The main window. It makes the panes and their presenters, and holds no state of its own."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QWidget

from irlens.app.window.settings import Settings, save_settings
from irlens.views.controls import action_button
from irlens.views.start_page import StartPage
from irlens.views.style import apply_theme
from irlens.views.widgets.layouts import row

if TYPE_CHECKING:
    from irlens.app.document.document import Document
    from irlens.views.code.diff_pane import DiffPane
    from irlens.views.code.ir_pane import IrPane

_LARGEST_AT_FIRST = (1760, 1040)


class MainWindow(QMainWindow):
    painted = Signal()

    def __init__(self, settings: Settings | None = None, settings_path: Path | None = None) -> None:
        """Only the frame and the start page, which can be shown at once. Without a path, nothing is saved."""
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("irlens")
        self.settings, self._settings_path = settings or Settings(), settings_path
        self.start_page = StartPage()
        self.setCentralWidget(self.start_page)
        self.menuBar().addAction(" ")  # so that nothing moves when the menus arrive
        self.resize(self.screen().availableSize().boundedTo(QSize(*_LARGEST_AT_FIRST)))
        self.restoreGeometry(QByteArray.fromBase64(self.settings.layout.get("geometry", "").encode()))

    def furnish(self) -> MainWindow:
        """Everything else. Importing and building it takes longer than starting Qt."""
        from irlens.app.document.workbench import Workbench
        from irlens.app.presenters.check import CheckPresenter
        from irlens.app.presenters.compare import ComparePresenter
        from irlens.app.presenters.costs import CostsPresenter
        from irlens.app.presenters.device import DevicePresenter
        from irlens.app.presenters.diff import DiffPresenter
        from irlens.app.presenters.findings import FindingsPresenter
        from irlens.app.presenters.graphs import GraphsPresenter
        from irlens.app.presenters.inspector import HistoryPresenter, InspectorPresenter
        from irlens.app.presenters.ir import IrPresenter
        from irlens.app.presenters.notices import NoticesPresenter
        from irlens.app.presenters.pipeline import PipelinePresenter
        from irlens.app.presenters.status import StatusPresenter
        from irlens.app.presenters.steps import StepsPresenter
        from irlens.app.presenters.sweep import SweepPresenter
        from irlens.app.presenters.toolbar import ToolbarPresenter
        from irlens.app.window.actions import Actions
        from irlens.app.window.exporting import Exporting
        from irlens.app.window.files import Files
        from irlens.app.window.panes import Panes
        from irlens.app.window.recovery import Recovery
        from irlens.app.window.review import Review
        from irlens.app.window.sessions import Sessions

        self.menuBar().clear()
        self.takeCentralWidget()
        bench = Workbench(self)
        self.bench: Workbench = bench
        self.document: Document = bench.document
        panes = Panes(self, self.start_page)
        self.panes: Panes = panes
        self.ir: IrPresenter = IrPresenter(bench, panes.ir)
        self.diff: DiffPresenter = DiffPresenter(bench, panes.diff)
        self.steps: StepsPresenter = StepsPresenter(bench, panes.steps)
        self.pipeline: PipelinePresenter = PipelinePresenter(bench, panes.toolbar.pipeline, panes.steps.list)
        self.graphs: GraphsPresenter = GraphsPresenter(
            bench, panes.graph_tabs, panes.views, lambda: self.diff.earlier
        )
        self.device: DevicePresenter = DevicePresenter(bench, panes.device)
        self.costs: CostsPresenter = CostsPresenter(bench, panes.costs)
        self.check: CheckPresenter = CheckPresenter(bench, panes.check, panes.steps.list)
        self.compare: ComparePresenter = ComparePresenter(bench, panes.compare, self.diff)
        SweepPresenter(bench, panes.sweep)
        self.notices: NoticesPresenter = NoticesPresenter(bench, panes.banners, self.pipeline.use)
        self.status: StatusPresenter = StatusPresenter(bench, self.statusBar())
        ToolbarPresenter(bench, panes.toolbar)
        FindingsPresenter(bench, panes.findings, panes.result_tabs)
        InspectorPresenter(bench, panes.inspector)
        HistoryPresenter(bench, panes.history)
        self.files: Files = Files(self)
        self.exporting: Exporting = Exporting(self)
        self.review: Review = Review(self)
        # Before the sessions, which may know better.
        self.document.input.first_read.connect(self._choose_result)
        self.sessions: Sessions = Sessions(self)
        self.recovery: Recovery = Recovery(
            self, self._settings_path and self._settings_path.with_name("unsaved")
        )
        self.actions_table: Actions = Actions(self)
        self._connect()
        self._place_buttons()
        panes.restore_layout(self.settings.layout)
        self._show_title()
        self.actions_table.update()
        return self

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
        self.files.open_dropped(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not hasattr(self, "files"):  # closed before it was furnished
            return
        if not self.files.may_discard():
            event.ignore()
            return
        self.settings.layout |= self.panes.save_layout()
        save_settings(self.settings, self._settings_path)
        self.recovery.close()
        self.bench.close()

    def _connect(self) -> None:
        panes, document, selection = self.panes, self.document, self.bench.selection
        panes.start.open_requested.connect(lambda: self.files.choose())
        panes.start.path_chosen.connect(lambda path: self.files.open_path(path))
        panes.start.example_chosen.connect(lambda name: self.files.open_example(name))
        panes.toolbar.run.clicked.connect(self.pipeline.run)
        panes.diff.gap_opened.connect(self._show_line)
        self.steps.options_requested.connect(self.pipeline.edit)
        self.pipeline.misspelled.connect(self.notices.about_spelling)
        self.diff.pin_changed.connect(self.graphs.refresh)
        selection.pointed_at.connect(panes.ir.view.reveal)
        selection.changed.connect(self._offer_inspector)
        self.sessions.changed.connect(self._show_title)
        self.diff.wanted.connect(lambda: panes.text_tabs.setCurrentWidget(panes.diff))
        panes.toolbar.check.clicked.connect(self.actions_table.named["check"].trigger)
        panes.result_tabs.currentChanged.connect(self._offer_result_commands)
        for signal in (
            document.steps_changed,
            document.page_changed,
            document.input.status_changed,
            selection.changed,
            self.bench.findings.changed,
            panes.steps.list.cursor_moved,
            panes.findings.list.selectionModel().currentChanged,
            panes.ir.editing_changed,
            self.costs.channel.changed,
            self.compare.channel.changed,
        ):
            signal.connect(self.actions_table.update)

    def _place_buttons(self) -> None:
        panes, named, menus = self.panes, self.actions_table.named, self.actions_table.menus
        panes.toolbar.set_menus(menus["File"], menus["Export"])
        panes.steps.add_buttons(*(named[name] for name in ("previous", "next", "add-pass", "remove-pass")))
        named["edit"].setIconText("Edit input")
        named["changes"].setIconText("±")
        for tabs, names in ((panes.text_tabs, ["edit"]), (panes.graph_tabs, ["changes", "enlarge"])):
            corner = QWidget()
            corner.setLayout(row(*(action_button(named[name]) for name in names), spacing=0))
            tabs.setCornerWidget(corner)
        panes.result_tabs.setCornerWidget(panes.result_tools)
        self._offer_result_commands()

    def _offer_inspector(self) -> None:
        if self.bench.selection.op is not None:
            self.panes.offer_inspector()

    def _offer_result_commands(self) -> None:
        self.actions_table.offer(self.panes.result_tools, self.panes.result_name)

    def _choose_result(self) -> None:
        """The device, if the IR may come to have buffers and the graph in sight has no findings to show."""
        text = self.document.input.text
        has_buffers = text and (self.document.pipeline.entries or "memref" in text or "ttnn." in text)
        has_findings = not has_buffers or self.graphs.tab.view.name not in ("dataflow", "loops")
        self.panes.result_tabs.setCurrentWidget(self.panes.findings if has_findings else self.panes.device)

    def _show_line(self, line: int) -> None:
        self.panes.text_tabs.setCurrentWidget(self.panes.ir)
        self.panes.ir.view.scroll_to(line, 3)

    def _show_title(self) -> None:
        file, session = self.document.input, self.sessions.file
        name = Path(session.path).name if session else file.name
        name += " •" * (file.is_modified or self.sessions.has_unsaved_work)
        self.setWindowTitle(f"{name} – irlens" if name else "irlens")
        self.panes.toolbar.show_name(name)
