"""A small map of the whole graph, for as long as less than half of it is in sight."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from irlens.views.graph.canvas import Canvas
from irlens.views.graph.scene import GraphScene
from irlens.views.theme import faded

_WIDTH, _HEIGHT, _MARGIN, _NARROWEST = 150, 130, 8, 24


class Overview(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._map: tuple[GraphScene, QPixmap] | None = None
        self.setAccessibleName("Overview of the graph")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()
        canvas.view_changed.connect(self._follow)

    def _follow(self) -> None:
        canvas, graph = self._canvas, self._canvas.graph
        has_room = canvas.width() > 2.5 * _WIDTH and canvas.height() > 2.5 * _HEIGHT
        whole = QRectF(0, 0, graph.layout.width, graph.layout.height) if graph else QRectF()
        seen = canvas.visible_rect() & whole
        self.setVisible(has_room and 2 * seen.width() * seen.height() < whole.width() * whole.height())
        if graph and not self.isHidden():
            scale = min(_WIDTH / graph.bounds.width(), _HEIGHT / graph.bounds.height())
            width = max(round(graph.bounds.width() * scale), _NARROWEST)
            height = max(round(graph.bounds.height() * scale), _NARROWEST)
            self.setGeometry(
                canvas.width() - width - _MARGIN, canvas.height() - height - _MARGIN, width, height
            )
            self.update()

    def _onto(self, graph: GraphScene, rect: QRectF) -> QRectF:
        across, down = self.width() / graph.bounds.width(), self.height() / graph.bounds.height()
        rect = rect.translated(-graph.bounds.topLeft())
        return QRectF(
            rect.x() * across, rect.y() * down, max(rect.width() * across, 1), max(rect.height() * down, 1)
        )

    def _drawn(self, graph: GraphScene) -> QPixmap:
        if self._map is None or self._map[0] is not graph:
            pixmap = QPixmap(self.size() * 2)
            pixmap.setDevicePixelRatio(2)
            pixmap.fill(graph.theme.surface)
            with QPainter(pixmap) as painter:
                for card in graph.layout.cards:
                    colour = faded(graph.theme.role(card.role).stroke, 0.1 if card.kind == "open" else 0.55)
                    painter.fillRect(self._onto(graph, QRectF(*card.rect)), colour)
            self._map = graph, pixmap
        return self._map[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        if graph := self._canvas.graph:
            frame = QRectF(self.rect()).adjusted(0, 0, -1, -1)
            with QPainter(self) as painter:
                painter.drawPixmap(0, 0, self._drawn(graph))
                painter.setPen(graph.theme.border)
                painter.drawRect(frame)
                painter.setPen(graph.theme.accent)
                painter.drawRect(self._onto(graph, self._canvas.visible_rect()) & frame)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if graph := self._canvas.graph:
            share, bounds = event.position(), graph.bounds
            x, y = share.x() / self.width() * bounds.width(), share.y() / self.height() * bounds.height()
            self._canvas.pin(
                bounds.topLeft() + QPointF(x, y), QRectF(self._canvas.viewport().rect()).center()
            )
