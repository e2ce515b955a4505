"""The device pane's contents composed as one picture."""

import textwrap

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from irlens.core.diagrams.metrics import text_width
from irlens.core.records.diagram import Role
from irlens.core.support.phrasing import counted, format_bytes
from irlens.views.device.grid import Grid, draw_heading, exported_width
from irlens.views.device.holdings import device_keys, draw_holding, holding_of
from irlens.views.device.moment import Moment, nothing_to_draw, verdict_of
from irlens.views.device.plot import Plot
from irlens.views.device.table import COLUMNS, NUMERIC, is_culprit, largest_first
from irlens.views.export.picture import Picture, message_picture
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current

_PLOT_WIDTH, _PANEL_HEIGHT, _GAP = 620, 320, 28
_ROW, _HEADING, _MOST_ROWS = 19, 42, 12
_COLUMN_WIDTHS = (170, 50, 100, 70, 100)
_BAR = 120


def poster(moment: Moment) -> Picture:
    bank, run = moment.bank, moment.bank.run
    device = run.trace.device
    title = f"Memory of @{run.function} on {device.name}"
    if why := nothing_to_draw(run):
        return message_picture(title, f"There are no buffers to draw. {why}")
    grid_width = exported_width(device)
    width = grid_width + _GAP + _PLOT_WIDTH
    fault = textwrap.wrap(verdict_of(run), int((width - 24) / text_width("m", 12)))
    panels_top = len(fault) * _ROW + 28 if fault else 0
    table_top = panels_top + _HEADING + _PANEL_HEIGHT + 14
    # After a fault, what matters is what was in the way.
    listed = largest_first(bank, bank.live_at(moment.event if bank.overflow else bank.peak.event))
    table_height = _HEADING + (min(len(listed), _MOST_ROWS + 1) + 1) * _ROW if len(listed) else 0

    def paint(painter: QPainter) -> None:
        _draw_fault(painter, fault, width)
        busy = sum(bool(used.total) for used in moment.occupancy.values())
        remark = (
            f"{busy} of {counted(device.core_count, 'core')} in use, {format_bytes(device.l1.capacity)} each"
        )
        heading = f"L1 at event {moment.event + 1:,}"
        if moment.most_data:
            remark = bank.queries.describe_sharing(moment.event)
        if moment.copied:
            heading, remark = "Bytes that each core copies", f"the most is {bank.queries.busiest_copier}"
        draw_heading(painter, QRectF(0, panels_top, grid_width, 0), heading, remark)
        Grid(device, QRectF(0, panels_top + _HEADING, grid_width, _PANEL_HEIGHT - 12)).draw(painter, moment)
        room = QRectF(grid_width + _GAP, panels_top + _HEADING, _PLOT_WIDTH, _PANEL_HEIGHT)
        gap = f"largest gap at event {moment.event + 1:,}: {format_bytes(moment.gap.bytes)}"
        remark = f"{bank.describe_peak()} · {gap}"
        draw_heading(painter, room.translated(0, -_HEADING), f"Addresses of {bank.name} over time", remark)
        plot = Plot(bank, room)
        plot.draw_buffers(painter)
        plot.draw_moment(painter, moment)
        if len(listed):
            _draw_table(painter, moment, listed.tolist(), QRectF(0, table_top, width, 0))

    note = "" if moment.bank.queries.l1_peak.bytes or bank.overflow else "Nothing was placed in L1."
    if bank.queries.busiest_copier and not moment.copied:
        note = f"{note} The most copied is {bank.queries.busiest_copier}.".strip()
    if bank.core is not None and (dram := bank.queries.dram_peak.bytes):
        note = f"DRAM peaks at {dram:,} B in each bank. {note}".strip()
    return Picture(title, width, table_top + table_height, paint, device_keys(run), note)


def _draw_fault(painter: QPainter, rows: list[str], width: float) -> None:
    bad = current().role(Role.BAD)
    if rows:
        draw_box(painter, QRectF(0, 0, width, len(rows) * _ROW + 14), bad.fill, bad.stroke, 6)
    for index, row in enumerate(rows):
        draw_text(painter, QRectF(12, 7 + index * _ROW, width - 24, _ROW), row, bad.ink, 12)


def _draw_table(painter: QPainter, moment: Moment, indices: list[int], at: QRectF) -> None:
    theme, bank = current(), moment.bank
    sizes = bank.trace.buffer_rows["bytes_per_bank"][indices]
    heading = "What was in the way" if bank.overflow else "What the peak is made of"
    draw_heading(
        painter, at, heading, f"{sizes.sum():,} B in {counted(len(indices), 'buffer')} on {bank.name}"
    )

    def draw_row(row: int, cells: list[str], role: Role) -> QRectF:
        x, y = at.x() + _BAR + 12, at.y() + _HEADING + row * _ROW
        for title, text, width in zip(COLUMNS, cells, (*_COLUMN_WIDTHS, 0), strict=True):
            room = QRectF(x, y, width - 14 if width else at.right() - x, _ROW)
            draw_text(painter, room, text, theme.role(role).ink, align=title in NUMERIC)
            x += width
        painter.fillRect(QRectF(at.x(), y + _ROW, at.width(), 0.6), theme.border)
        return QRectF(at.x(), y + 4, _BAR, _ROW - 7)

    draw_row(0, list(COLUMNS), Role.MUTED)
    for row, buffer in enumerate(map(bank.trace.buffer, indices[:_MOST_ROWS]), 1):
        role = Role.BAD if is_culprit(bank, buffer) else Role.PLAIN
        bar = draw_row(row, [cell(bank, buffer) for cell in COLUMNS.values()], role)
        bar.setWidth(max(2, _BAR * buffer.bytes_per_bank / max(sizes.sum(), 1)))
        draw_holding(painter, bar, holding_of(buffer, bank.core), 0.75)
    if rest := indices[_MOST_ROWS:]:
        cells = [f"{len(rest):,} more", "", f"{sizes[_MOST_ROWS:].sum():,}", "", "", ""]
        draw_row(_MOST_ROWS + 1, cells, Role.MUTED)
