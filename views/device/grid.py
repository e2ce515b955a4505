"""The core grid. Each core is a gauge of its L1, or of its work."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from irlens.core.diagrams.metrics import text_width
from irlens.core.records.device import Core, Device
from irlens.core.records.diagram import Role
from irlens.core.records.work import OpWork, flops_by_core
from irlens.core.support.phrasing import format_bytes, format_count
from irlens.views.device.holdings import Holding, draw_holding
from irlens.views.device.moment import Moment
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current, mix

_LEFT, _TOP = 18, 13
_THINNEST = 2  # a few bytes still show


def exported_width(device: Device) -> int:
    return max(min(device.columns * 54, 760) + _LEFT, 300)


def draw_heading(painter: QPainter, at: QRectF, heading: str, remark: str) -> None:
    """Over a part of an exported picture."""
    draw_text(painter, QRectF(at.x(), at.y(), at.width(), 18), heading, current().text, 12, bold=True)
    draw_text(painter, QRectF(at.x(), at.y() + 18, at.width(), 16), remark, current().muted)


class Grid:
    def __init__(self, device: Device, rect: QRectF) -> None:
        self.device, self.rect = device, rect
        self.width = min((rect.width() - _LEFT) / device.columns, 96)
        self.height = min((rect.height() - _TOP) / device.rows, self.width)

    def cell(self, core: Core) -> QRectF:
        gap = 3 if self.height > 24 else 2 if self.height > 8 else 0
        x, y = self.rect.x() + _LEFT + core.x * self.width, self.rect.y() + _TOP + core.y * self.height
        left, top = round(x), round(y)
        return QRectF(left, top, round(x + self.width) - left - gap, round(y + self.height) - top - gap)

    def core_at(self, point: QPointF) -> Core | None:
        x = int((point.x() - self.rect.x() - _LEFT) // self.width)
        y = int((point.y() - self.rect.y() - _TOP) // self.height)
        return Core(x, y) if 0 <= x < self.device.columns and 0 <= y < self.device.rows else None

    def draw_work(self, painter: QPainter, ops: Sequence[OpWork]) -> None:
        """Each core as a gauge of its FLOP, beside the busiest core's."""
        theme, flops = current(), flops_by_core(ops)
        most, swatch = max(flops.values(), default=0), theme.role(Role.COMPUTE)
        self._draw_scales(painter)
        for core in self.device.cores:
            cell = self.cell(core)
            has_room = self._has_room(cell)
            painter.fillRect(cell, swatch.fill if core in flops else mix(theme.surface, theme.raised, 0.6))
            bar = cell.adjusted(0, cell.height() * 0.55, 0, 0) if has_room else cell
            if flops.get(core):
                bar.setWidth(max(_THINNEST, bar.width() * flops[core] / most))
                painter.fillRect(bar, mix(swatch.fill, swatch.stroke, 0.75))
            if has_room and core in flops:
                self._draw_label(painter, cell, format_count(flops[core]).replace(" ", ""), theme.text)

    def _has_room(self, cell: QRectF) -> bool:
        return cell.height() >= 26 and cell.width() >= text_width("1000.0K", 10) + 2

    def _draw_label(self, painter: QPainter, cell: QRectF, label: str, colour: QColor) -> None:
        draw_text(
            painter, QRectF(cell.x() + 3, cell.y(), cell.width() - 3, cell.height() * 0.55), label, colour, 10
        )

    def _draw_scales(self, painter: QPainter) -> None:
        theme = current()
        for x in range(0, self.device.columns, 1 + int(12 / self.width)):
            cell = self.cell(Core(x, 0))
            room = QRectF(cell.center().x() - 12, self.rect.y(), 24, _TOP - 2)
            draw_text(painter, room, str(x), theme.faint, 9, align=0.5)
        for y in range(0, self.device.rows, 1 + int(8 / self.height)):
            cell = self.cell(Core(0, y))
            room = QRectF(self.rect.x() - 6, cell.y(), _LEFT + 2, cell.height())
            draw_text(painter, room, str(y), theme.faint, 9, align=1)

    def draw(self, painter: QPainter, moment: Moment) -> None:
        theme, fault = current(), moment.bank.run.fault
        self._draw_scales(painter)
        for core in self.device.cores:
            self._draw_gauge(painter, moment, core)
        bad = theme.role(Role.BAD)
        for core in fault.cores if fault and moment.event >= moment.bank.trace.event_count - 1 else ():
            cell = self.cell(core)
            draw_box(painter, cell.adjusted(0.5, 0.5, -0.5, -0.5), None, bad.stroke, 1, 1.4)
            corner = QRectF(cell.right() - 11, cell.y(), 9, min(cell.height(), 13))
            draw_text(painter, corner, bad.glyph, bad.ink, 11, bold=True, align=1)
        if moment.bank.core is not None:
            draw_box(painter, self.cell(moment.bank.core).adjusted(-1, -1, 1, 1), None, theme.text, 2, 1.6)

    def _draw_gauge(self, painter: QPainter, moment: Moment, core: Core) -> None:
        theme, cell, used = current(), self.cell(core), moment.occupancy[core]
        has_room = self._has_room(cell)
        own = used.data + used.circular  # all cores reserve alike, so this is what tells them apart
        ground = theme.raised if own else mix(theme.surface, theme.raised, 0.6)
        if moment.most_data and has_room:  # in a small cell the tint would pass for a part of the bar
            ground = mix(ground, theme.role(Holding.DATA.value[1]).stroke, 0.3 * used.data / moment.most_data)
        painter.fillRect(cell, ground)
        bar = cell.adjusted(0, cell.height() * 0.55, 0, 0) if has_room else cell
        x = bar.x()
        for holding, size in zip(Holding, (used.data, used.reserved_only, used.circular), strict=True):
            if size:
                width = min(max(_THINNEST, bar.width() * size / self.device.l1.capacity), bar.right() - x)
                draw_holding(painter, QRectF(x, bar.y(), width, bar.height()), holding, 0.75)
                x += width
        if copied := moment.copied.get(core, 0):
            share = copied / max(moment.copied.values())
            painter.fillRect(cell, mix(theme.raised, theme.role(Role.MEMORY).stroke, 0.12 + 0.3 * share))
        if has_room and (used.total or copied):
            size = own or copied
            label = format_bytes(size).replace(" ", "").removesuffix("iB") if size else "idle"
            self._draw_label(painter, cell, label, theme.text if size else theme.muted)


def describe_core(moment: Moment, core: Core) -> str:
    queries, used = moment.bank.queries, moment.occupancy[core]
    figures = (
        ("holds data", used.data),
        ("reserved only", used.reserved_only or None),
        ("circular buffers", used.circular or None),
        ("largest free gap", queries.largest_gap(core, moment.event).bytes),
        ("peak", queries.peak_bytes[core]),
        ("copied so far", queries.bytes_moved(moment.event)[core]),
    )
    return "\n".join([f"core {core}", *(f"{name}: {size:,} B" for name, size in figures if size is not None)])
