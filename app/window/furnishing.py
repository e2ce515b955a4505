"""Makes the window's panes and their presenters, and joins them, in steps short enough not to be felt."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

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
from irlens.app.window.exporting import Exporting
from irlens.app.window.files import Files
from irlens.app.window.panes import Panes
from irlens.app.window.recovery import Recovery
from irlens.app.window.review import Review
from irlens.app.window.sessions import Sessions
from irlens.views.controls import action_button
from irlens.views.widgets.layouts import row

if TYPE_CHECKING:
    from irlens.app.window.main_window import MainWindow


def furnish(window: MainWindow, unsaved_folder: Path | None) -> Iterator[None]:
    window.bench = Workbench(window)
    window.document = window.bench.document
    window.panes = Panes(window)
    yield from window.panes.build()
    yield
    _add_presenters(window)
    window.files, window.exporting, window.review = Files(window), Exporting(window), Review(window)
    # Before the sessions, which may know better.
    window.document.input.first_read.connect(partial(_choose_result, window))
    window.sessions = Sessions(window)
    window.recovery = Recovery(window, unsaved_folder)
    yield
    _connect(window)
    _place_buttons(window)
    window.actions_table.bind_to_panes()
    window.panes.restore_layout(window.settings.layout)
    _show_title(window)


def _add_presenters(window: MainWindow) -> None:
    bench, panes = window.bench, window.panes
    window.ir = IrPresenter(bench, panes.ir)
    window.diff = diff = DiffPresenter(bench, panes.diff)
    window.steps = StepsPresenter(bench, panes.steps)
    window.pipeline = PipelinePresenter(bench, panes.toolbar.pipeline, panes.steps.list)
    window.graphs = GraphsPresenter(bench, panes.graph_tabs, panes.views, lambda: diff.earlier)
    window.device = DevicePresenter(bench, panes.device)
    window.costs = CostsPresenter(bench, panes.costs)
    window.check = CheckPresenter(bench, panes.check, panes.steps.list)
    window.compare = ComparePresenter(bench, panes.compare, diff)
    SweepPresenter(bench, panes.sweep)
    window.notices = NoticesPresenter(bench, panes.banners, window.pipeline.use)
    window.status = StatusPresenter(bench, window.statusBar())
    ToolbarPresenter(bench, panes.toolbar)
    FindingsPresenter(bench, panes.findings, panes.result_tabs)
    InspectorPresenter(bench, panes.inspector)
    HistoryPresenter(bench, panes.history)


def _connect(window: MainWindow) -> None:
    panes, document, selection = window.panes, window.document, window.bench.selection
    window.device.csv_requested.connect(window.exporting.save_ops)
    panes.toolbar.run.clicked.connect(window.pipeline.run)
    panes.diff.gap_opened.connect(partial(_show_line, panes))
    window.steps.options_requested.connect(window.pipeline.edit)
    window.pipeline.misspelled.connect(window.notices.about_spelling)
    window.diff.pin_changed.connect(window.graphs.refresh)
    selection.pointed_at.connect(panes.ir.view.reveal)
    selection.changed.connect(lambda: None if selection.op is None else panes.offer_inspector())
    window.sessions.changed.connect(partial(_show_title, window))
    window.diff.wanted.connect(lambda: panes.text_tabs.setCurrentWidget(panes.diff))
    panes.toolbar.check.clicked.connect(window.actions_table.named["check"].trigger)
    panes.result_tabs.currentChanged.connect(window.actions_table.offer_result_buttons)
    for signal in (
        document.steps_changed,
        document.page_changed,
        document.input.status_changed,
        selection.changed,
        window.bench.findings.changed,
        panes.steps.list.cursor_moved,
        panes.findings.list.selectionModel().currentChanged,
        panes.ir.editing_changed,
        window.costs.channel.changed,
        window.compare.channel.changed,
    ):
        signal.connect(window.actions_table.update)


def _place_buttons(window: MainWindow) -> None:
    panes, named, menus = window.panes, window.actions_table.named, window.actions_table.menus
    panes.toolbar.set_menus(menus["File"], menus["Export"])
    panes.steps.add_buttons(*(named[name] for name in ("previous", "next", "add-pass", "remove-pass")))
    named["edit"].setIconText("Edit input")
    named["changes"].setIconText("±")
    for tabs, names in ((panes.text_tabs, ["edit"]), (panes.graph_tabs, ["changes", "enlarge"])):
        corner = QWidget()
        corner.setLayout(row(*(action_button(named[name]) for name in names), spacing=0))
        tabs.setCornerWidget(corner)
    panes.result_tabs.setCornerWidget(panes.result_tools)
    window.actions_table.offer_result_buttons()


def _choose_result(window: MainWindow) -> None:
    """The device, if the IR may come to have buffers and the graph in sight has no findings to show."""
    panes, text = window.panes, window.document.input.text
    has_buffers = text and (window.document.pipeline.entries or "memref" in text or "ttnn." in text)
    has_findings = not has_buffers or window.graphs.tab.view.name not in ("dataflow", "loops")
    panes.result_tabs.setCurrentWidget(panes.findings if has_findings else panes.device)


def _show_line(panes: Panes, line: int) -> None:
    panes.text_tabs.setCurrentWidget(panes.ir)
    panes.ir.view.scroll_to(line, 3)


def _show_title(window: MainWindow) -> None:
    file, session = window.document.input, window.sessions.file
    name = Path(session.path).name if session else file.name
    name += " •" * (file.is_modified or window.sessions.has_unsaved_work)
    window.setWindowTitle(f"{name} – irlens" if name else "irlens")
    window.panes.toolbar.show_name(name)
