"""The grid and the plot as widgets."""

from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QToolTip, QWidget

from irlens.core.diagrams.metrics import ROW_SIZE, text_width
from irlens.core.records.device import Core
from irlens.core.support.phrasing import format_bytes
from irlens.views.device.grid import Grid, describe_core
from irlens.views.device.moment import Moment, describe_buffer
from irlens.views.device.plot import Plot
from irlens.views.painting import draw_text, plain_tooltip
from irlens.views.theme import Theme, current

Shown = TypeVar("Shown")

_HEADING = 20
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Panel(QWidget, Generic[Shown]):
    """A heading over a drawing."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: Shown | None = None
        self.setMinimumSize(150, 90)

    def show_this(self, shown: Shown) -> None:
        self.shown = shown
        self.update()

    @property
    def body(self) -> QRectF:
        return QRectF(self.rect()).adjusted(8, _HEADING + 2, -8, -1)

    def draw(self, painter: QPainter, shown: Shown) -> tuple[str, str]:
        """Gives the heading, and a remark to follow it."""
        raise NotImplementedError

    def tooltip_at(self, shown: Shown, point: QPointF) -> str:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.shown:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                heading, remark = self.draw(painter, self.shown)
                room = QRectF(10, 0, self.width() - 14, _HEADING)
                used = draw_text(painter, room, heading, current().text, bold=True)
                room.adjust(used + 10, 0, 0, 0)
                if 3 * room.width() > 2 * text_width(remark, ROW_SIZE):  # any less would be a riddle
                    draw_text(painter, room, remark, current().muted)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.shown:
            text = self.tooltip_at(self.shown, QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        return super().event(event)


class GridPanel(Panel[Moment]):
    core_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def grid(self, moment: Moment) -> Grid:
        return Grid(moment.bank.trace.device, self.body)

    def draw(self, painter: QPainter, moment: Moment) -> tuple[str, str]:
        self.grid(moment).draw(painter, moment)
        device = moment.bank.trace.device
        if moment.copied:
            return "Copied", moment.bank.queries.busiest_copier
        return device.name, f"{format_bytes(device.l1.capacity)} of L1 a core"

    def tooltip_at(self, moment: Moment, point: QPointF) -> str:
        core = self.grid(moment).core_at(point)
        return "" if core is None else describe_core(moment, core)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.shown and (core := self.grid(self.shown).core_at(event.position())) is not None:
            self.core_chosen.emit(core)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.shown or event.key() not in _ARROWS:
            super().keyPressEvent(event)
            return
        (x, y), (dx, dy) = self.shown.bank.core or (0, 0), _ARROWS[Qt.Key(event.key())]
        device = self.shown.bank.trace.device
        self.core_chosen.emit(Core((x + dx) % device.columns, (y + dy) % device.rows))


class PlotPanel(Panel[Moment]):
    event_chosen = Signal(int)
    buffer_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._plot: Plot | None = None
        self._backdrop: tuple[Plot, Theme, QPixmap] | None = None

    def plot(self, moment: Moment) -> Plot:
        if self._plot is None or self._plot.bank is not moment.bank or self._plot.rect != self.body:
            self._plot = Plot(moment.bank, self.body)
        return self._plot

    def draw(self, painter: QPainter, moment: Moment) -> tuple[str, str]:
        plot, bank = self.plot(moment), moment.bank
        if self._backdrop is None or self._backdrop[:2] != (plot, current()):
            ratio = max(2.0, self.devicePixelRatioF())  # sharp in an export of the window, too
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(current().surface)
            with QPainter(pixmap) as onto:
                onto.setRenderHint(QPainter.RenderHint.Antialiasing)
                plot.draw_buffers(onto)
            self._backdrop = plot, current(), pixmap
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawPixmap(0, 0, self._backdrop[2])
        plot.draw_moment(painter, moment)
        return bank.name, f"{bank.describe_peak()} · largest gap {format_bytes(moment.gap.bytes)}"

    def tooltip_at(self, moment: Moment, point: QPointF) -> str:
        buffer = self.plot(moment).buffer_at(point)
        return describe_buffer(buffer) if buffer else self.plot(moment).layer_at(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self.shown and (buffer := self.plot(self.shown).buffer_at(event.position())):
            self.buffer_chosen.emit(buffer)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.shown and event.buttons():
            self.event_chosen.emit(self.plot(self.shown).event_at(event.position().x()))
