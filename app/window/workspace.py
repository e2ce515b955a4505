"""All that a window has besides its menus and its start page: the document, the panes and what joins them."""

from __future__ import annotations

from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from irlens.app.document.document import Document
from irlens.app.document.workbench import Workbench
from irlens.app.presenters.check import CheckPresenter
from irlens.app.presenters.costs import CostsPresenter
from irlens.app.presenters.device import DevicePresenter
from irlens.app.presenters.diff import DiffPresenter
from irlens.app.presenters.findings import FindingsPresenter
from irlens.app.presenters.graphs import GraphsPresenter
from irlens.app.presenters.inquiry import Inquiry
from irlens.app.presenters.ir import IrPresenter
from irlens.app.presenters.layers import LayersPresenter
from irlens.app.presenters.notices import NoticesPresenter
from irlens.app.presenters.op_menu import OpMenu
from irlens.app.presenters.pipeline import PipelinePresenter
from irlens.app.presenters.status import StatusPresenter
from irlens.app.presenters.steps import StepsPresenter
from irlens.app.presenters.toolbar import ToolbarPresenter
from irlens.app.window.exporting import Exporting
from irlens.app.window.files import Files
from irlens.app.window.panes import Panes
from irlens.app.window.recovery import Recovery
from irlens.app.window.review import Review
from irlens.app.window.sessions import Sessions
from irlens.app.window.settings import Settings
from irlens.core.records.steps import PassSpec
from irlens.views.code.diff_pane import DiffPane
from irlens.views.code.ir_pane import IrPane
from irlens.views.controls import action_button
from irlens.views.findings import FindingsPane

if TYPE_CHECKING:
    from irlens.app.window.main_window import MainWindow


def build_workspace(window: MainWindow, unsaved_folder: Path | None) -> Generator[None, None, Workspace]:
    """In steps short enough not to be felt."""
    bench, panes = Workbench(window), Panes(window)
    yield from panes.build(bench)
    yield
    workspace = Workspace(window, bench, panes, unsaved_folder)
    yield
    window.actions_table.bind(workspace)
    _connect(workspace)
    _place_buttons(workspace)
    panes.restore_layout(window.settings.layout)
    workspace.set_wrapping(bool(window.settings.layout.get("wrap")))
    _show_title(workspace)
    return workspace


class Workspace:
    def __init__(
        self, window: MainWindow, bench: Workbench, panes: Panes, unsaved_folder: Path | None
    ) -> None:
        self.window: MainWindow = window
        self.settings: Settings = window.settings
        self.bench: Workbench = bench
        self.document: Document = bench.document
        self.panes: Panes = panes
        self.ir: IrPresenter = IrPresenter(bench, panes.ir)
        self.diff: DiffPresenter = DiffPresenter(bench, panes.diff)
        self.steps: StepsPresenter = StepsPresenter(bench, panes.steps)
        self.pipeline: PipelinePresenter = PipelinePresenter(bench, panes.toolbar.pipeline, panes.steps.list)
        self.graphs: GraphsPresenter = GraphsPresenter(
            bench, panes.graph_tabs, panes.views, lambda: self.diff.earlier
        )
        self.layers: LayersPresenter = LayersPresenter(bench, panes.layers, self.graphs)
        graphs = (tab.graph for tab in panes.views.values())
        self.op_menu: OpMenu = OpMenu(bench, panes.ir.view, panes.tabs["device"], *graphs)
        self.notices: NoticesPresenter = NoticesPresenter(bench, panes.banners, self.pipeline.use)
        self.status = StatusPresenter(bench, window.statusBar())
        ToolbarPresenter(bench, panes.toolbar)
        # The registered panes that exports and reports draw on.
        self.findings: FindingsPane = panes[FindingsPresenter].pane
        self.device: DevicePresenter = panes[DevicePresenter]
        self.costs: CostsPresenter = panes[CostsPresenter]
        self.check: CheckPresenter = panes[CheckPresenter]
        self.files: Files = Files(self)
        self.exporting: Exporting = Exporting(self)
        self.review: Review = Review(self)
        # Before the sessions, which may know better.
        self.document.input.first_read.connect(partial(_choose_result, self))
        self.sessions: Sessions = Sessions(self)
        self.recovery: Recovery = Recovery(self, unsaved_folder)

    @property
    def text_pane(self) -> IrPane | DiffPane:
        return self.panes.diff if self.panes.text_tabs.currentWidget() is self.panes.diff else self.panes.ir

    @property
    def is_busy(self) -> bool:
        """False once every pane in sight is filled."""
        return (
            self.bench.is_busy or self.panes.ir.is_loading or self.diff.is_busy or self.graphs.loader.is_busy
        )

    def fit_to_device(self) -> None:
        """Tenstorrent's ops get a place in memory and no tiles, so their result is on the device."""
        from irlens.core.tenstorrent.flow import mentions_tenstorrent

        text = self.document.page.text if self.document.page else ""
        self.pipeline.end_with(PassSpec("fit-to-device"))
        if mentions_tenstorrent(text):
            self.panes.show_pane("device")
        else:
            self.graphs.show_view("schedule")

    def toggle_diff(self) -> None:
        self.panes.show_text(self.panes.ir if self.panes.diff.isVisible() else self.panes.diff)

    def find_text(self) -> None:
        self.panes.enlarge_graph(False)
        self.text_pane.find_bar.begin()

    def set_wrapping(self, wraps: bool) -> None:
        self.settings.layout["wrap"] = "on" * wraps
        for pane in (self.panes.ir, self.panes.diff):
            pane.view.set_wrapping(wraps)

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
        elif self.panes.layers.field.hasFocus() or self.panes.layers.field.text():
            self.layers.end_search()
        elif self.panes.ir.is_editing and self.panes.ir.view.hasFocus():
            self.panes.ir.set_editing(False)
        elif self.panes.notes.hasFocus() or self.window.focusWidget() in self.graphs.tab.editors.values():
            self.panes.steps.setFocus()
        elif self.bench.workers.activities:
            self.bench.workers.cancel()
        elif isinstance(self.window.focusWidget(), QLineEdit):
            self.panes.steps.search.clear()
            self.panes.steps.setFocus()
        elif self.panes.is_enlarged:
            self.panes.enlarge_graph(False)
        else:
            self.bench.selection.select(None)

    def close(self) -> bool:
        """False if the user would rather keep working."""
        if not self.files.may_discard():
            return False
        self.settings.layout |= self.panes.save_layout()
        self.recovery.close()
        self.bench.close()
        return True


def _connect(workspace: Workspace) -> None:
    panes, document, selection = workspace.panes, workspace.document, workspace.bench.selection
    actions = workspace.window.actions_table
    workspace.device.csv_requested.connect(workspace.exporting.save_ops)
    panes.toolbar.run.clicked.connect(workspace.pipeline.run)
    panes.diff.gap_opened.connect(partial(_show_line, panes))
    workspace.steps.options_requested.connect(workspace.pipeline.edit)
    workspace.pipeline.misspelled.connect(workspace.notices.about_spelling)
    workspace.diff.pin_changed.connect(workspace.graphs.refresh)
    selection.pointed_at.connect(panes.ir.view.reveal)
    selection.changed.connect(partial(_offer_inspector, workspace))
    selection.chosen.connect(lambda: panes.withdraw_inspector() if selection.op is None else None)
    export_graph = partial(workspace.exporting.choose_file, "graph")
    workspace.op_menu.contributors.append(actions.add_op_entries)
    workspace.op_menu.contributors.append(partial(workspace.layers.add_entries, export_graph))
    panes.presenters["findings"].counted.connect(partial(_count_findings, workspace))
    workspace.graphs.explained.connect(lambda: panes.fit_findings(bool(workspace.bench.findings.all)))
    document.steps_changed.connect(
        lambda: panes.fit_steps(max(len(document.steps), len(document.pipeline.entries)))
    )
    workspace.sessions.changed.connect(partial(_show_title, workspace))
    workspace.diff.wanted.connect(lambda: panes.text_tabs.setCurrentWidget(panes.diff))
    panes.toolbar.fit.clicked.connect(actions.named["fit-to-device"].trigger)
    panes.toolbar.check.clicked.connect(actions.named["check"].trigger)
    panes.result_tabs.currentChanged.connect(actions.offer_result_buttons)
    for signal in (
        document.steps_changed,
        document.page_changed,
        document.input.status_changed,
        selection.changed,
        workspace.bench.findings.changed,
        workspace.graphs.settled,
        panes.steps.list.cursor_moved,
        workspace.findings.list.selectionModel().currentChanged,
        panes.ir.editing_changed,
        *(each.channel.changed for each in panes.presenters.values() if isinstance(each, Inquiry)),
    ):
        signal.connect(actions.update)


def _offer_inspector(workspace: Workspace) -> None:
    """Not for a layer's box, which would move away between the two clicks that open it."""
    if workspace.bench.selection.op is not None and not workspace.graphs.tab.graph.chosen_box:
        workspace.panes.offer_inspector()


def _count_findings(workspace: Workspace, count: int) -> None:
    """The list is empty for a moment at each step, so it gives its room away only once a view has spoken."""
    if count:
        workspace.panes.fit_findings(True)


def _place_buttons(workspace: Workspace) -> None:
    panes, actions = workspace.panes, workspace.window.actions_table
    named, menus = actions.named, actions.menus
    panes.toolbar.set_menus(menus["File"], menus["Export"])
    panes.steps.add_buttons(*(named[name] for name in ("previous", "next", "add-pass", "remove-pass")))
    named["edit"].setIconText("Edit input")
    named["changes"].setIconText("±")
    panes.text_tabs.setCornerWidget(action_button(named["edit"]))
    for name in ("changes", "enlarge"):
        panes.graph_tabs.add_tool(action_button(named[name]))
    panes.result_tabs.setCornerWidget(panes.result_tools)
    actions.offer_result_buttons()


def _choose_result(workspace: Workspace) -> None:
    """The device, if the IR may come to have buffers and the graph in sight has no findings to show."""
    panes, text = workspace.panes, workspace.document.input.text
    has_buffers = text and (workspace.document.pipeline.entries or "memref" in text or "ttnn." in text)
    has_findings = not has_buffers or workspace.graphs.tab.view.name not in ("dataflow", "loops")
    panes.result_tabs.setCurrentWidget(panes.tabs["findings" if has_findings else "device"])


def _show_line(panes: Panes, line: int) -> None:
    panes.text_tabs.setCurrentWidget(panes.ir)
    panes.ir.view.scroll_to(line, 3)


def _show_title(workspace: Workspace) -> None:
    file, session = workspace.document.input, workspace.sessions.file
    name = Path(session.path).name if session else file.name
    name += " •" * (file.is_modified or workspace.sessions.has_unsaved_work)
    workspace.window.setWindowTitle(f"{name} – irlens" if name else "irlens")
    workspace.panes.toolbar.show_name(name)
