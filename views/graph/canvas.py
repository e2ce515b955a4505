"""Panning, zooming and clicking on a graph."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QRegion,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGraphicsView, QToolTip

from irlens.core.diagrams.metrics import text_width
from irlens.core.records.diagram import Role
from irlens.core.records.layout import Card
from irlens.views.graph.scene import GraphScene, button_rect, has_toggle, toggle_rect
from irlens.views.painting import draw_box, draw_text, plain_tooltip

_LARGEST, _LARGEST_FIT, _READABLE, _SMALLEST_TEXT = 4.0, 1.1, 0.7, 0.3
_WORTH_FITTING = 0.6  # any smaller, and the labels cannot be read
_MARGIN, _NARROWEST_NAMED = 8, 70


class Canvas(QGraphicsView):
    card_clicked = Signal(object)
    toggle_clicked = Signal(object)
    action_clicked = Signal(object)  # AddPass; the others give a card
    enter_clicked = Signal(object)
    view_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.graph: GraphScene | None = None
        self._pressed_at: QPoint | None = None
        self._dragged_to: QPoint | None = None
        self._automatic: str | None = "start"  # how to frame the graph until the user moves it
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.viewport().setMouseTracking(True)
        self.setAcceptDrops(False)  # a dropped file is for the window to open

    @property
    def magnification(self) -> float:
        return self.transform().m11()

    def visible_rect(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def show_graph(self, graph: GraphScene, keep_view: bool) -> None:
        corner = self.mapToScene(QPoint())
        self.setScene(graph)
        self.graph = graph
        if keep_view and self._automatic is None:
            self._set_view(self.magnification, corner, QPointF())
            if self.visible_rect().intersects(graph.bounds):
                return
        self._frame(self._automatic if keep_view and self._automatic else "start")

    def fit(self) -> None:
        self._frame("whole")

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        around = around if around is not None else QRectF(self.viewport().rect()).center()
        scale = min(max(self.magnification * factor, min(self._fitting_scale() / 2, 0.2)), _LARGEST)
        self.pin(self.viewportTransform().inverted()[0].map(around), around, scale)

    def pin(self, point: QPointF, at: QPointF, scale: float | None = None) -> None:
        """Puts a point of the scene at a point of the viewport, and keeps the view from then on."""
        self._automatic = None
        self._set_view(scale or self.magnification, point, at)

    @property
    def was_moved(self) -> bool:
        """By the user. Until then the view keeps the selection in sight."""
        return self._automatic is None

    def reveal(self, card: Card) -> None:
        sight, whole = self.visible_rect(), QRectF(*card.rect)
        fits = whole.width() < sight.width() and whole.height() < sight.height()
        if not sight.contains(whole if fits else _header(card)):
            self._look_at(card, self.magnification)

    def _look_at(self, card: Card, scale: float) -> None:
        """The card in the middle, or its start if it is too large, with no room wasted beside the graph."""
        assert self.graph
        room, bounds = QRectF(self.viewport().rect()), self.graph.bounds
        width, height = room.width() / scale, room.height() / scale
        x = min(card.rect.x + card.rect.width / 2, card.rect.x - _MARGIN + width / 2)
        y = min(card.rect.y + card.rect.height / 2, card.rect.y - _MARGIN + height / 2)
        centre = QPointF(
            _within(x, bounds.left(), bounds.right(), width),
            _within(y, bounds.top(), bounds.bottom(), height),
        )
        self._set_view(scale, centre, room.center())

    def _fitting_scale(self) -> float:
        if self.graph is None:
            return 1
        room, size = self.viewport().size(), self.graph.bounds.size()
        width, height = max(room.width() - 2 * _MARGIN, 50), max(room.height() - 2 * _MARGIN, 50)
        return min(width / size.width(), height / size.height(), _LARGEST_FIT)

    def _frame(self, how: str) -> None:
        """All of the graph; or, where that could not be read, the selection or else its start."""
        self._automatic = how
        if self.graph is None:
            return
        scale, room, bounds = self._fitting_scale(), QRectF(self.viewport().rect()), self.graph.bounds
        cards = self.graph.layout.cards
        # A box that states a problem at the head of the picture is there to be read.
        has_headline = cards[0].kind == "open" and cards[0].role in (Role.BAD, Role.WARNING)
        if how == "whole" or scale >= (_READABLE if has_headline else _WORTH_FITTING):
            self._set_view(scale, bounds.center(), room.center())
            return
        first = cards[0] if has_headline else _start(cards)
        scale = max(_READABLE, min(0.9, room.width() / bounds.width(), room.height() / bounds.height() * 3))
        self._look_at(next(iter(self.graph.selected), first), scale)

    def _set_view(self, scale: float, point: QPointF, at: QPointF) -> None:
        if self.graph is None:
            return
        # Leave room to pan until only an edge of the graph is in sight.
        dx, dy = (max(side - 40, 0) / scale for side in (self.viewport().width(), self.viewport().height()))
        self.setSceneRect(self.graph.bounds.adjusted(-dx, -dy, dx, dy))
        self.setTransform(QTransform.fromScale(scale, scale))
        self.horizontalScrollBar().setValue(round(point.x() * scale - at.x()))
        self.verticalScrollBar().setValue(round(point.y() * scale - at.y()))
        if self.graph.shows_text != (scale >= _SMALLEST_TEXT):
            self.graph.show_text(scale >= _SMALLEST_TEXT)
            self.graph.highlight(self.graph.selected)
        self.view_changed.emit()

    def _pan(self, by: QPoint) -> None:
        self._automatic = None
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - by.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() - by.y())
        self.view_changed.emit()

    def _target(self, event: QMouseEvent) -> tuple[Card | None, str]:
        point = self.mapToScene(event.position().toPoint())
        card = self.graph.card_at(point) if self.graph else None
        if card and self.graph and self.graph.shows_text:
            if card.action and button_rect(card).contains(point.x(), point.y()):
                return card, "action"
            if has_toggle(card) and QRectF(*toggle_rect(card)).adjusted(-5, -5, 5, 5).contains(point):
                return card, "toggle"
        return card, ""

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        """With the text dropped, the outer boxes still say what they are."""
        if self.graph is None or self.graph.shows_text:
            return
        onto_screen, taken = painter.transform(), QRegion()
        painter.save()
        painter.resetTransform()
        for card in self.graph.layout.cards:
            if card.kind != "node" and card.rect.width * onto_screen.m11() >= _NARROWEST_NAMED:
                box = onto_screen.mapRect(QRectF(*card.rect))
                tag = QRectF(box.x(), box.y(), min(box.width(), text_width(card.face.title, 10) + 9), 14)
                if not taken.intersects(tag.toRect()):
                    taken += tag.toRect()
                    swatch = self.graph.theme.role(card.role)
                    draw_box(painter, tag, swatch.fill, radius=2)
                    draw_text(painter, tag.adjusted(4, 0, -4, 0), card.face.title, swatch.ink, 10, bold=True)
        painter.restore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        corner = self.mapToScene(QPoint())
        super().resizeEvent(event)
        if self._automatic:
            self._frame(self._automatic)
        else:
            self._set_view(self.magnification, corner, QPointF())

    def wheelEvent(self, event: QWheelEvent) -> None:
        is_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if is_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._pan(event.angleDelta() / 4 if event.pixelDelta().isNull() else event.pixelDelta())
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(event.angleDelta())
        else:
            self.zoom(1.2 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._dragged_to = event.position().toPoint(), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, shape = event.position().toPoint(), Qt.CursorShape.ArrowCursor
        if self._pressed_at is None:
            shape = Qt.CursorShape.PointingHandCursor if self._target(event)[1] else shape
        elif (
            self._dragged_to is not None
            or (position - self._pressed_at).manhattanLength() > QApplication.startDragDistance() / 2
        ):
            self._pan(position - (self._pressed_at if self._dragged_to is None else self._dragged_to))
            self._dragged_to, shape = position, Qt.CursorShape.ClosedHandCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_click = self._pressed_at is not None and self._dragged_to is None
        self._pressed_at = self._dragged_to = None
        self.viewport().unsetCursor()
        card, part = self._target(event)
        if was_click and card and event.button() == Qt.MouseButton.LeftButton:
            if part == "action":
                self.action_clicked.emit(card.action)
            else:
                (self.toggle_clicked if part == "toggle" else self.card_clicked).emit(card)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Selects the op, and leaves its menu to the window. The menu key is for the one that is selected."""
        self._pressed_at = None  # the menu will get the release
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        card = self.graph.card_at(self.mapToScene(event.pos())) if self.graph and by_mouse else None
        if card:
            self.card_clicked.emit(card)
        event.setAccepted(by_mouse and card is None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        card, part = self._target(event)
        if card and not part and has_toggle(card):
            on_header = self.mapToScene(event.position().toPoint()).y() <= card.rect.y + card.face.height
            if on_header:
                goes_in = card.layer and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
                (self.enter_clicked if goes_in else self.toggle_clicked).emit(card)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.graph:
            text = self.graph.tooltip_at(self.mapToScene(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)


def _start(cards: Sequence[Card]) -> Card:
    """The first node of the first outer box of some size. A module may start with rows of globals."""
    outer: list[QRectF] = []
    for box in (QRectF(*card.rect) for card in cards if card.kind == "open"):
        if not any(each.contains(box) for each in outer):
            outer.append(box)
    largest = max((box.width() * box.height() for box in outer), default=0)
    main = next((box for box in outer if 4 * box.width() * box.height() >= largest), QRectF())
    nodes = [card for card in cards if card.kind != "open"]
    inside = [card for card in nodes if main.contains(card.rect.x, card.rect.y)]
    return min(inside or nodes, key=lambda card: card.rect.y * 4 + card.rect.x, default=cards[0])


def _header(card: Card) -> QRectF:
    return QRectF(card.rect.x, card.rect.y, card.face.width, card.face.height)


def _within(wish: float, low: float, high: float, span: float) -> float:
    """The centre nearest to `wish` at which a window of that span shows nothing beyond the ends."""
    return (low + high) / 2 if span >= high - low else min(max(wish, low + span / 2), high - span / 2)
