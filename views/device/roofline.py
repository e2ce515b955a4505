"""A roofline plot: each op's FLOP for a byte of DRAM, against the most FLOP/s that it could reach."""

from collections.abc import Sequence
from math import ceil, floor, hypot, log10, sqrt

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from irlens.core.diagrams.metrics import text_width
from irlens.core.records.device import Bound, Device, Rates
from irlens.core.records.diagram import Role
from irlens.core.records.trace import Run
from irlens.core.records.work import OpWork, flops_by_core
from irlens.core.simulator.ops_table import work_sentence
from irlens.core.support.phrasing import counted, format_bytes, format_count, format_time
from irlens.views.device.grid import Grid, draw_heading, exported_width
from irlens.views.export.picture import Picture, message_picture
from irlens.views.legend import Key, role_key
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current, faded, mix

_BOUNDS: dict[Bound, tuple[Role, str]] = {
    "compute": (Role.COMPUTE, "compute-bound"),
    "link": (Role.VIEW, "link-bound"),
    "dram": (Role.MEMORY, "DRAM-bound"),
}
_LEFT, _BOTTOM, _MOST_NAMED = 46, 16, 4


def roofline_keys() -> list[Key]:
    return [role_key(role, text) for role, text in _BOUNDS.values()]


def plotted(ops: Sequence[OpWork]) -> list[OpWork]:
    """The slowest first, so that small marks are drawn over large ones."""
    return sorted((op for op in ops if op.flops and op.least_ns), key=lambda op: -(op.least_ns or 0))


def describe_op(op: OpWork) -> str:
    lines = [f"{op.name}, line {op.line}", f"on {counted(op.cores, 'core')}"]
    lines += [] if op.flops is None else [format_count(op.flops, "FLOP")]
    lines += [] if op.dram_bytes is None else [f"{format_bytes(op.dram_bytes)} to and from DRAM"]
    if op.least_ns is not None and op.bound:
        lines.append(f"at least {format_time(op.least_ns)}, bound by {op.bound.replace('dram', 'DRAM')}")
    return "\n".join(filter(None, [*lines, op.why_unknown]))


class Roofline:
    """Both axes count powers of ten. An op that never touches DRAM stands at the right edge."""

    def __init__(self, device: Device, rates: Rates, ops: Sequence[OpWork], rect: QRectF) -> None:
        self._ops, self._slope = plotted(ops), rates.dram_gb_per_second
        self._roofs = {
            name: rates.flop_per_ns(name == "matrix") * device.core_count for name in ("matrix", "vector")
        }
        self.area = rect.adjusted(_LEFT, 4, -6, -_BOTTOM)
        ridges = [roof / self._slope for roof in self._roofs.values()]
        intensities = [(op.flops or 0) / op.dram_bytes for op in self._ops if op.dram_bytes]
        self._xs = floor(log10(min(1, *ridges, *intensities))), ceil(log10(2 * max(*ridges, *intensities)))
        speeds = [*self._roofs.values(), *map(_speed, self._ops)]
        self._ys = floor(log10(min(*speeds, self._slope * 10 ** self._xs[0]))), ceil(log10(1.5 * max(speeds)))
        self._has_edge = len(intensities) < len(self._ops)
        self._total = sum(op.least_ns or 0 for op in ops)

    def point(self, op: OpWork) -> QPointF:
        intensity = (op.flops or 0) / op.dram_bytes if op.dram_bytes else 10 ** (self._xs[1] - 0.1)
        return self._at(intensity, _speed(op))

    def op_at(self, point: QPointF) -> OpWork | None:
        def distance(op: OpWork) -> float:
            return hypot(*(self.point(op) - point).toTuple())

        nearest = min(self._ops, key=distance, default=None)
        return nearest if nearest and distance(nearest) <= self._radius(nearest) + 4 else None

    def draw(self, painter: QPainter, selected: OpWork | None = None) -> None:
        theme = current()
        self._draw_scales(painter)
        self._draw_roofs(painter)
        for op in self._ops:
            swatch = theme.role(_BOUNDS[op.bound or "compute"][0])
            painter.setBrush(faded(mix(swatch.fill, swatch.stroke, 0.45), 0.8))
            painter.setPen(QPen(swatch.stroke, 1))
            self._draw_mark(painter, op, 0)
        taken: list[QRectF] = []
        if selected and selected in self._ops:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(theme.accent, 2))
            self._draw_mark(painter, selected, 3)
            self._name(painter, selected, taken)
        for op in self._ops[:_MOST_NAMED] if self.area.height() > 160 else ():
            self._name(painter, op, taken)

    def _at(self, intensity: float, speed: float) -> QPointF:
        (left, right), (low, high), area = self._xs, self._ys, self.area
        return QPointF(
            area.left() + area.width() * (log10(intensity) - left) / (right - left),
            area.bottom() - area.height() * (log10(speed) - low) / (high - low),
        )

    def _radius(self, op: OpWork) -> float:
        return 2.5 + min(9, self.area.height() / 18) * sqrt((op.least_ns or 0) / self._total)

    def _draw_mark(self, painter: QPainter, op: OpWork, margin: float) -> None:
        centre, radius = self.point(op), self._radius(op) + margin
        if op.bound == "compute":
            painter.drawEllipse(centre, radius, radius)
        elif op.bound == "dram":
            painter.drawRect(QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius))
        else:
            corners = ((-1.3, 0), (0, -1.3), (1.3, 0), (0, 1.3))
            painter.drawPolygon([centre + QPointF(x, y) * radius for x, y in corners])

    def _name(self, painter: QPainter, op: OpWork, taken: list[QRectF]) -> None:
        text, centre = f"{op.name.rpartition('.')[2]}, line {op.line}", self.point(op)
        room = QRectF(centre.x() + 4, centre.y() + self._radius(op) + 4, text_width(text, 10) + 2, 12)
        if room.right() > self.area.right() - 2:
            room.moveRight(centre.x() - self._radius(op) - 6)
        if room.bottom() > self.area.bottom():
            room.moveBottom(centre.y() - self._radius(op) - 4)
        if not any(room.adjusted(-4, -2, 4, 2).intersects(other) for other in taken):
            taken.append(room)
            painter.fillRect(room, current().surface)
            draw_text(painter, room, text, current().text, 10)

    def _draw_roofs(self, painter: QPainter) -> None:
        theme, least, most = current(), 10.0 ** self._xs[0], 10.0 ** self._xs[1]
        highest = max(self._roofs.values())
        painter.setPen(QPen(theme.muted, 1.4))
        painter.drawLine(self._at(least, least * self._slope), self._at(highest / self._slope, highest))
        for name, roof in self._roofs.items():
            ridge, end = self._at(roof / self._slope, roof), self._at(most, roof)
            painter.setPen(
                QPen(theme.muted, 1.4, Qt.PenStyle.SolidLine if roof == highest else Qt.PenStyle.DashLine)
            )
            painter.drawLine(ridge, end)
            top = ridge.y() + (-15 if roof == highest else 3)
            room = QRectF(self.area.left(), top, end.x() - self.area.left() - 3, 12)
            draw_text(painter, room, f"{name} units", theme.muted, 10, align=1)
        room = QRectF(self.area.left() + 5, self.area.top() + 2, self.area.width() / 2, 12)
        draw_text(painter, room, f"DRAM {self._slope:,} GB/s", theme.muted, 10)

    def _draw_scales(self, painter: QPainter) -> None:
        theme, area = current(), self.area
        rule = QPen(mix(theme.surface, theme.border, 0.5), 1)
        (left, right), (low, high) = self._xs, self._ys
        edge = QRectF(area.right() - 44, area.bottom() + 2, 48, 12)
        for power in range(left, right + 1, 1 + int(40 * (right - left) / area.width())):
            x = self._at(10.0**power, 10.0**low).x()
            painter.setPen(rule)
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            room = QRectF(min(x - 20, area.right() - 32), area.bottom() + 2, 40, 12)
            if not (self._has_edge and x + 10 > edge.left()):
                draw_text(painter, room, format_count(10.0**power), theme.muted, 10, align=0.5)
        if self._has_edge:
            draw_text(painter, edge, "no DRAM", theme.muted, 10, align=1)
        for power in range(low, high + 1, 1 + int(14 * (high - low) / max(area.height(), 1))):
            y = self._at(10.0**left, 10.0**power).y()
            painter.setPen(rule)
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            room = QRectF(area.left() - _LEFT, y - 6, _LEFT - 5, 12)
            draw_text(painter, room, format_count(10.0 ** (power + 9)), theme.muted, 10, align=1)
        draw_box(painter, area, None, theme.border)


def _speed(op: OpWork) -> float:
    return (op.flops or 0) / (op.least_ns or 1)


def _work_remark(ops: Sequence[OpWork], device: Device) -> str:
    flops = flops_by_core(ops)
    most = format_count(max(flops.values(), default=0), "FLOP")
    return f"{len(flops)} of {counted(device.core_count, 'core')}, at most {most} on one"


def why_no_roofline(run: Run) -> str:
    if plotted(run.ops):
        return ""
    return next((op.why_unknown for op in run.ops if op.why_unknown), "no op does any arithmetic")


def roofline_picture(run: Run, selected: OpWork | None = None) -> Picture:
    device, rates = run.trace.device, run.trace.device.rates
    title = f"Work of @{run.function} on {device.name}"
    if (why := why_no_roofline(run)) or rates is None:
        return message_picture(title, f"There is no roofline: {why}.")
    grid_width, top, height = exported_width(device), 42, 360

    def paint(painter: QPainter) -> None:
        plot = QRectF(grid_width + 28, top, 640, height)
        draw_heading(painter, QRectF(0, 0, grid_width, 0), "FLOP on each core", _work_remark(run.ops, device))
        axes = "FLOP/s at the least time, by FLOP for each byte of DRAM"
        draw_heading(painter, plot.translated(0, -top), "Roofline", axes)
        Grid(device, QRectF(0, top, grid_width, height - 12)).draw_work(painter, run.ops)
        Roofline(device, rates, run.ops, plot).draw(painter, selected)

    note = f"{work_sentence(run.ops)}. A mark's area is the op's share of that time."
    return Picture(title, grid_width + 668, top + height, paint, roofline_keys(), note)
