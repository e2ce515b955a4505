"""The Ops page of the device pane: work on each core, the roofline, and the table of ops."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy, QTableView, QWidget

from irlens.core.records.diagram import Role
from irlens.core.records.source import Site
from irlens.core.records.trace import Run
from irlens.core.records.work import OpWork, flops_by_core, outside_the_cores
from irlens.core.simulator.ops_table import Column, columns_for, work_sentence
from irlens.core.support.phrasing import counted, format_count
from irlens.views.device.grid import Grid
from irlens.views.device.roofline import Roofline, describe_op, roofline_keys, why_no_roofline
from irlens.views.device.widgets import Panel
from irlens.views.legend import Legend
from irlens.views.widgets import layouts
from irlens.views.widgets.tables import Cell, Rows, compact_table
from irlens.views.widgets.text import plain_label, text_button

Shown = tuple[Run, OpWork | None]  # and the selected op


class OpsModel(Rows):
    def __init__(self) -> None:
        super().__init__()
        self.ops: list[OpWork] = []
        self.columns: list[Column] = []
        self._sorted_by: dict[int, str] = {}
        self._flagged: set[Site | None] = set()

    def show(self, ops: Sequence[OpWork]) -> None:
        self.ops, self.columns = list(ops), columns_for(ops)
        self._flagged = {op.site for op in ops if op.l1.headroom < 0}
        self._flagged |= {op.site for op in outside_the_cores(ops)}
        titles = [each.title + self._sorted_by.get(at, "") for at, each in enumerate(self.columns)]
        self.reset(titles, [at for at, each in enumerate(self.columns) if not each.is_text], self.ops)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.columns):
            value = self.columns[column].value
            self._sorted_by = {column: "▴" if order == Qt.SortOrder.AscendingOrder else "▾"}
            known = [op for op in self.ops if value(op) is not None]
            known.sort(key=value, reverse=order == Qt.SortOrder.DescendingOrder)
            self.show([*known, *(op for op in self.ops if value(op) is None)])

    def cell(self, row: int, column: int) -> Cell:
        op, part = self.ops[row], self.columns[column]
        is_flagged = op.site in self._flagged and part.key == "name"
        return Cell(
            "▲ " * is_flagged + part.text(op), Role.WARNING if is_flagged else Role.PLAIN, describe_op(op)
        )


class WorkPanel(Panel[Shown]):
    def draw(self, painter: QPainter, shown: Shown) -> tuple[str, str]:
        run, op = shown
        ops = [op] if op else run.ops
        Grid(run.trace.device, self.body).draw_work(painter, ops)
        return f"Line {op.line}" if op else "All ops", f"FLOP on {counted(len(flops_by_core(ops)), 'core')}"

    def tooltip_at(self, shown: Shown, point: QPointF) -> str:
        run, op = shown
        core = Grid(run.trace.device, self.body).core_at(point)
        if core is None:
            return ""
        return f"core {core}\n{format_count(flops_by_core([op] if op else run.ops).get(core, 0), 'FLOP')}"


class RooflinePanel(Panel[Shown]):
    op_chosen = Signal(object)

    def roofline(self, run: Run) -> Roofline | None:
        device = run.trace.device
        if not device.rates or why_no_roofline(run):
            return None
        return Roofline(device, device.rates, run.ops, self.body)

    def draw(self, painter: QPainter, shown: Shown) -> tuple[str, str]:
        if not (roofline := self.roofline(shown[0])):
            return "No roofline", why_no_roofline(shown[0])
        roofline.draw(painter, shown[1])
        return "Roofline", "most FLOP/s, by FLOP per DRAM byte"

    def op_at(self, point: QPointF) -> OpWork | None:
        roofline = self.roofline(self.shown[0]) if self.shown else None
        return roofline.op_at(point) if roofline else None

    def tooltip_at(self, shown: Shown, point: QPointF) -> str:
        return describe_op(op) if (op := self.op_at(point)) else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if op := self.op_at(event.position()):
            self.op_chosen.emit(op)


class OpsPage(QWidget):
    site_selected = Signal(object)  # Site
    csv_requested = Signal(object)  # the ops, in the order shown

    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.selected: OpWork | None = None
        self.model, self.grid, self.roofline = OpsModel(), WorkPanel(), RooflinePanel()
        self.table, self.summary = compact_table(self.model), plain_label()
        self.export_button = text_button("Export CSV…")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        header = self.table.horizontalHeader()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        header.setSortIndicatorShown(False)  # it would cover titles that end at the right
        self.table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        legend = Legend()
        legend.setContentsMargins(10, 0, 0, 0)
        legend.set_keys(roofline_keys())
        panels = layouts.split(
            self.grid, layouts.stacked(self.roofline, legend), self.table, sizes=[1500, 2400, 6100]
        )
        bar = layouts.row(self.summary, self.export_button, margins=(10, 2, 8, 0), grow=self.summary)
        self.setLayout(layouts.column(bar, panels, grow=panels))
        layouts.on_base(self)
        self.export_button.clicked.connect(lambda: self.csv_requested.emit(self.model.ops))
        self.roofline.op_chosen.connect(self._choose)
        self.model.modelReset.connect(self._mark_row)
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(lambda index: self._choose(self.model.ops[index.row()]))

    def show_run(self, run: Run) -> None:
        self.run, header = run, self.table.horizontalHeader()
        self.summary.setText(work_sentence(run.ops) + (", up to the fault" if run.stopped else ""))
        self.model.show(run.ops)
        self.model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        for at, column in enumerate(self.model.columns):
            longest = max(map(column.text, run.ops), key=len, default="")
            width = self.table.fontMetrics().horizontalAdvance(f"▲ {longest}" if column.is_text else longest)
            self.table.setColumnWidth(
                at, max(width, header.fontMetrics().horizontalAdvance(f"{column.title}▾")) + 16
            )
        self.select(None)

    def select(self, site: Site | None) -> None:
        if self.run:
            self.selected = next(
                (op for op in self.run.ops if site and op.site and op.site.op == site.op), None
            )
            self.grid.show_this((self.run, self.selected))
            self.roofline.show_this((self.run, self.selected))
            self._mark_row()

    def _mark_row(self) -> None:
        row = next((at for at, op in enumerate(self.model.ops) if op is self.selected), None)
        if row is None:
            self.table.clearSelection()
        else:
            self.table.selectRow(row)

    def _choose(self, op: OpWork) -> None:
        if op.site:
            self.select(op.site)
            self.site_selected.emit(op.site)
