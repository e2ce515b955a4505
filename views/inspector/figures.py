"""The inspector's two pictures: a tile in its tensor, and a grid of cores."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from irlens.core.records.diagram import Role
from irlens.core.records.inspection import Cell, GridFigure, Tile, TileFigure
from irlens.views.painting import draw_box, plain_tooltip
from irlens.views.theme import current, faded, mix, mono_font

_HEIGHT = 190
_MAX_ASPECT = 6.0  # a long thin tensor is drawn thicker than it is
_SMALLEST = 3.0  # pixels, so that a tiny tile still shows


class TileView(QWidget):
    def __init__(self, figure: TileFigure) -> None:
        super().__init__()
        self.figure = figure
        self.setFont(mono_font(0.85))
        self._aspect = min(max(figure.columns / figure.rows, 1 / _MAX_ASPECT), _MAX_ASPECT)
        self.setFixedHeight(round(min(_HEIGHT, 230 / self._aspect + 24)))

    def tensor_rect(self) -> QRectF:
        left = self.fontMetrics().horizontalAdvance(str(self.figure.rows)) + 8
        top = self.fontMetrics().height() + 3
        height = min(self.height() - top - 3, (self.width() - left - 3) / self._aspect)
        return QRectF(left, top, height * self._aspect, height)

    def tile_rect(self, tile: Tile) -> QRectF:
        whole = self.tensor_rect()
        across, down = whole.width() / self.figure.columns, whole.height() / self.figure.rows
        return QRectF(
            whole.left() + tile.column * across,
            whole.top() + tile.row * down,
            max(tile.columns * across, _SMALLEST),
            max(tile.rows * down, _SMALLEST),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, figure, whole = current(), self.figure, self.tensor_rect()
        hue = theme.role(Role.VIEW).stroke
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_box(painter, whole, theme.raised, theme.faint)
            for rect in map(self.tile_rect, figure.others):
                draw_box(
                    painter, rect, mix(theme.surface, hue, 0.1), mix(theme.surface, hue, 0.45), width=0.8
                )
            for rect in map(self.tile_rect, figure.enclosing):
                draw_box(
                    painter, rect, faded(hue, 45 / 255), theme.text, width=1.2, style=Qt.PenStyle.DashLine
                )
            draw_box(painter, self.tile_rect(figure.tile), hue, theme.text, width=1.2)
            painter.setPen(theme.muted)
            # Each size stands at the far end of its axis, where it also reads as a tick.
            far_end = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextDontClip
            painter.drawText(QRectF(0, 0, whole.right(), whole.top() - 2), far_end, str(figure.columns))
            painter.drawText(QRectF(0, 0, whole.left() - 4, whole.bottom()), far_end, str(figure.rows))


class GridView(QWidget):
    def __init__(self, figure: GridFigure) -> None:
        super().__init__()
        self.figure = figure
        self.setFont(mono_font(0.75))
        self.setFixedHeight(min(_HEIGHT + 30, 30 * max(figure.rows, 1)))

    def cell_rect(self, x: int, y: int) -> QRectF:
        pitch = min(self.width() / max(self.figure.columns, 1), self.height() / max(self.figure.rows, 1))
        gap = min(1.5, pitch / 8)
        return QRectF(x * pitch, y * pitch, pitch, pitch).adjusted(gap, gap, -gap, -gap)

    def cell_at(self, point: QPointF) -> Cell | None:
        return next(
            (cell for cell in self.figure.cells if self.cell_rect(cell.x, cell.y).contains(point)), None
        )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (cell := self.cell_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), plain_tooltip(cell.tooltip), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for y in range(self.figure.rows):
                for x in range(self.figure.columns):
                    draw_box(painter, self.cell_rect(x, y), theme.surface, theme.border)
            for cell in self.figure.cells:
                swatch, rect = theme.role(cell.role), self.cell_rect(cell.x, cell.y)
                draw_box(painter, rect, swatch.wash, swatch.stroke)
                empty = rect.height() * (1 - min(max(cell.fill, 0), 1))
                painter.fillRect(
                    rect.adjusted(0.5, empty + 0.5, -0.5, -0.5), mix(theme.surface, swatch.stroke, 0.4)
                )
                if self.fontMetrics().horizontalAdvance(cell.label) <= rect.width() - 2:
                    painter.setPen(theme.text)
                    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, cell.label)
